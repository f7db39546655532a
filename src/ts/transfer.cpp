#include "ts/transfer.h"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/chip.h"
#include "base/settings.h"
#include "check/findings.h"
#include "profiler/recorder.h"
#include "ts/capture.h"
#include "ts/errors.h"
#include "ts/mirror.h"
#include "ts/poison.h"

namespace cairn::ts {
namespace {

using check::Rule;

Range resolve_rows(const char* role, const void* address, size_t pitch, const Copy& request,
                   std::optional<Place> place = std::nullopt) {
  return with_context(
      [&] { return role; },
      [&] {
        if (pitch < request.width) {
          fail(code::kRuntimeArgument, "rows of {} bytes do not fit a pitch of {}", request.width,
               pitch);
        }
        if (request.height - 1 > (SIZE_MAX - request.width) / pitch) {
          fail(code::kRuntimeArgument, "{} rows with a pitch of {} are more than can be addressed",
               request.height, pitch);
        }
        const size_t size = (request.height - 1) * pitch + request.width;
        return place ? resolve(address, size, *place, Rule::kCopyKind) : resolve(address, size);
      });
}

/// Huawei's ACLLite fetches every result by a synchronous copy "from host to host", so a card goes
/// by the addresses there. The opposite direction stays refused: it suggests swapped arguments.
void hold_to_kind(const Copy& request, const Range& target, const Range& source, bool queued) {
  if (!request.direction) return;
  const auto [from, to] = *request.direction;
  if (source.place() == from && target.place() == to) return;
  if (!queued && (source.place() != to || target.place() != from)) {
    const auto name = [](Place place) { return place == Place::kHost ? "host" : "device"; };
    const std::string cause =
        fmt::format("its kind is {} to {}, but it copies from {} to {} memory", name(from),
                    name(to), name(source.place()), name(target.place()));
    return check::report(Rule::kLooseCopy, check::InCall::current(), cause, cause);
  }
  resolve_rows("destination", request.target, request.target_pitch, request, to);
  resolve_rows("source", request.source, request.source_pitch, request, from);
}

/// The manual asks every chip for alignment, but ggml's 1-D convolution runs on these without it.
bool copies_from_any_address(const Chip& chip) {
  return chip.family == "310P" || chip.family == "910B" || chip.family == "910_93";
}

void refuse_as_a_card_does(const Copy& request, const Range& target, const Range& source,
                           bool queued) {
  hold_to_kind(request, target, source, queued);
  if (queued && target.device == nullptr && source.device == nullptr &&
      check::applies(Rule::kCopyKind)) {
    check::refuse(Rule::kCopyKind, code::kRuntimeUnsupported,
                  "a card's streams do not copy from host to host, as aclrtMemcpy does");
  }
  if (target.device == nullptr || source.device == nullptr) return;
  constexpr uintptr_t kAlignment = 64;
  const auto addresses =
      reinterpret_cast<uintptr_t>(request.target) | reinterpret_cast<uintptr_t>(request.source);
  if (queued && addresses % kAlignment != 0 && check::applies(Rule::kCopyAlignment)) {
    const std::string cause =
        fmt::format("a queued copy from {} to {} needs both aligned to {} bytes", request.source,
                    request.target, kAlignment);
    if (!copies_from_any_address(current_chip()))
      check::refuse(Rule::kCopyAlignment, code::kUnalignedAddress, "{}", cause);
    check::report(Rule::kLooseCopy, check::InCall::current(), cause);
  }
  const auto distance = static_cast<size_t>(std::abs(reinterpret_cast<intptr_t>(request.target) -
                                                     reinterpret_cast<intptr_t>(request.source)));
  if (target.owner == source.owner && request.height == 1 && distance > 0 &&
      distance < request.width)
    check::report(Rule::kOverlap, check::InCall::current(), "the destination overlaps the source");
  const int from = source.device->id();
  const int to = target.device->id();
  if (from != to && !source.device->has_peer(to) && !target.device->has_peer(from) &&
      check::applies(Rule::kPeerAccess)) {
    check::refuse(Rule::kPeerAccess, code::kRuntimeArgument, "device {} has no way to device {}",
                  from, to);
  }
}

auto profile(const char* name, size_t bytes) {
  return profiler::Span(profiler::Category::kCopy, [name, size = static_cast<Dim>(bytes)] {
    profiler::Label label{name, name};
    label.outputs.add(DType::kUint8, {&size, 1});
    return label;
  });
}

void move_rows(const Copy& request, const Range& target, const Range& source) {
  if (const Mirror* mirror = target.mirror != nullptr ? target.mirror : source.mirror) {
    return mirror->memory().copy({target.for_tasks(), source.for_tasks(), request.width,
                                  request.height, request.target_pitch, request.source_pitch});
  }
  const auto span = profile("Memcpy", request.width * request.height);
  for (size_t row = 0; row < request.height; ++row) {
    std::memmove(target.data + row * request.target_pitch, source.data + row * request.source_pitch,
                 request.width);
  }
}

/// Padding and spare room are copied all the time, so only a copy of nothing else is a mistake.
void look_for_poison(const std::string& call, const Copy& request, const Range& target) {
  for (size_t row = 0; row < request.height; ++row) {
    if (!is_poison({target.data + row * request.target_pitch, request.width})) return;
  }
  check::report(
      Rule::kUnwritten, call,
      fmt::format("the {} bytes at {} were never written, or were computed from such bytes",
                  request.width * request.height, request.source));
}

template <typename Work>
void dispatch(Work work, std::vector<Use> uses, Stream* stream, bool borrowed,
              const Device* device) {
  if (stream == nullptr) {
    const profiler::PlaceScope scope([&](profiler::Place& place) {
      if (device != nullptr) place.device = device->id();
    });
    Capture::refuse_synchronous_work();
    order::use_now(uses);
    work();
  } else if (borrowed) {
    stream->submit_and_wait({.run = std::move(work), .uses = std::move(uses)});
  } else {
    stream->submit({.run = std::move(work), .uses = std::move(uses)});
  }
}

}  // namespace

void copy(const Copy& request, Stream* stream) {
  if (request.width == 0 || request.height == 0) return;
  const Range target = resolve_rows("destination", request.target, request.target_pitch, request);
  const Range source = resolve_rows("source", request.source, request.source_pitch, request);
  if (check_mode()) refuse_as_a_card_does(request, target, source, stream != nullptr);
  std::vector<Use> uses;
  add_use(uses, source, Touch::kRead, source.size == request.width * request.height);
  add_use(uses, target, Touch::kWrite, target.size == request.width * request.height);
  const bool fetches_results =
      check::is_on() && source.device != nullptr && target.device == nullptr;
  const auto work = [request, target, source,
                     call = fetches_results ? check::InCall::current() : ""] {
    move_rows(request, target, source);
    if (!call.empty()) look_for_poison(call, request, target);
  };
  dispatch(work, std::move(uses), stream, target.borrowed() || source.borrowed(),
           target.device != nullptr ? target.device : source.device);
}

void fill(void* target, uint8_t value, size_t size, Stream* stream) {
  if (size == 0) return;
  const Range range = resolve(target, size);
  if (range.borrowed() && check::applies(Rule::kMemoryPlace)) {
    check::refuse(Rule::kMemoryPlace, code::kRuntimeArgument,
                  "a card fills only memory from aclrtMalloc or aclrtMallocHost, which {} is not",
                  target);
  }
  std::vector<Use> uses;
  add_use(uses, range, Touch::kWrite);
  dispatch(
      [range, value, size] {
        const auto span = profile("Memset", size);
        if (range.mirror != nullptr)
          return range.mirror->memory().fill(range.for_tasks(), value, size);
        std::memset(range.data, value, size);
      },
      std::move(uses), stream, range.borrowed(), range.device);
}

}  // namespace cairn::ts
