#include "nn/overlap.h"

#include <fmt/format.h>

#include <array>
#include <vector>

namespace cairn::nn {
namespace {

/// The bytes of one port's elements.
struct Footprint {
  uintptr_t start;
  size_t reach;
  size_t width;
  Layout layout;

  /// Whether `holds` is true of any byte's address. It stops at the first.
  template <typename Predicate>
  bool any_byte(const Predicate& holds) const {
    std::vector<int64_t> index(layout.shape.size());
    for (bool more = true; more; more = next_index(index, layout.shape)) {
      const uintptr_t element = start + offset_of(layout, index) * width;
      for (size_t byte = 0; byte < width; ++byte) {
        if (holds(element + byte)) return true;
      }
    }
    return false;
  }

  bool operator==(const Footprint&) const = default;
};

bool repeats_itself(const Footprint& view) {
  if (view.layout.is_dense()) return false;
  std::vector<bool> taken(view.reach);
  return view.any_byte([&](uintptr_t byte) {
    const bool was_taken = taken[byte - view.start];
    taken[byte - view.start] = true;
    return was_taken;
  });
}

bool share_bytes(const Footprint& a, const Footprint& b) {
  if (a.start >= b.start + b.reach || b.start >= a.start + a.reach) return false;
  std::vector<bool> taken(a.reach);
  a.any_byte([&](uintptr_t byte) {
    taken[byte - a.start] = true;
    return false;
  });
  return b.any_byte(
      [&](uintptr_t byte) { return byte - a.start < a.reach && taken[byte - a.start]; });
}

}  // namespace

std::optional<std::string> find_overlap(const Plan& plan, std::span<std::byte* const> addresses) {
  const auto has_elements = [&](size_t port) {
    return plan.operand_of[port] != Plan::kNumber && plan.operation.reach(port) > 0;
  };
  const auto footprint = [&](size_t port) {
    std::array layouts{plan.ports[port].layout};
    coalesce(layouts);
    return Footprint{reinterpret_cast<uintptr_t>(addresses[port]), plan.operation.reach(port),
                     size_of(plan.ports[port].dtype), layouts[0]};
  };
  const auto parameter = [&](size_t port) -> const Parameter& {
    return plan.signature.parameters[plan.ports[port].argument];
  };
  const auto name = [&](size_t port) { return parameter(port).name; };
  for (size_t output = plan.input_count; output < plan.ports.size(); ++output) {
    if (!has_elements(output)) continue;
    const Footprint written = footprint(output);
    if (repeats_itself(written))
      return fmt::format("the elements of {} overlap, so what they hold is undefined",
                         name(output));
    for (size_t other = 0; other < output; ++other) {
      if (!has_elements(other)) continue;
      const bool is_input = other < plan.input_count;
      if (parameter(other).part) continue;
      const Footprint neighbour = footprint(other);
      if ((is_input && neighbour == written && !parameter(other).factor) ||
          !share_bytes(written, neighbour))
        continue;
      return fmt::format("{} overlaps {}, {}", name(output), name(other),
                         is_input ? "which a card may overwrite before it has read it"
                                  : "so what both hold is undefined");
    }
  }
  return std::nullopt;
}

}  // namespace cairn::nn
