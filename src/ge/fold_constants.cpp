#include <algorithm>

#include "ge/passes.h"
#include "ops/evaluate.h"

namespace cairn::ge {
namespace {

using graph::ValueId;

// A result may outgrow its inputs this far, such as a widening cast or a small mask. Beyond it, as
// with a large Expand, storing the result would cost more than computing it.
constexpr size_t kGrowthAllowed = 4;
constexpr size_t kBytesAlwaysAllowed = size_t{1} << 20;

// Results that feed one another could double at every step. Real weights are cast, scaled and
// transposed a few times over.
constexpr size_t kTotalGrowthAllowed = 32;
constexpr size_t kTotalBytesAlwaysAllowed = size_t{64} << 20;

size_t bytes_of_constants(const graph::Graph& graph) {
  size_t total = 0;
  for (const graph::Value& value : graph.values)
    total += value.constant ? value.constant.byte_size() : 0;
  return total;
}

size_t bytes_of(const graph::Graph& graph, const std::vector<ValueId>& ids) {
  size_t total = 0;
  for (const ValueId id : ids) {
    if (id != graph::kAbsent && is_static(graph.values[id].shape))
      total += byte_size(graph.values[id].dtype, graph.values[id].shape);
  }
  return total;
}

/// Frees a constant once all that read it are folded, so that the weights are never held twice.
class FoldedReads {
 public:
  explicit FoldedReads(graph::Graph& graph) : values_(graph.values), left_(values_.size()) {
    for (const ValueId id : graph.outputs) ++left_[id];
    for (const graph::Node& node : graph.nodes) {
      for (const ValueId id : node.inputs) {
        if (id != graph::kAbsent) ++left_[id];
      }
    }
  }

  void drop(const graph::Node& folded) {
    for (const ValueId id : folded.inputs) {
      if (id != graph::kAbsent && --left_[id] == 0) values_[id].constant = {};
    }
  }

 private:
  std::vector<graph::Value>& values_;
  std::vector<size_t> left_;
};

}  // namespace

void fold_constants(graph::Graph& graph) {
  size_t room = kTotalGrowthAllowed * bytes_of_constants(graph) + kTotalBytesAlwaysAllowed;
  FoldedReads reads(graph);
  for (graph::Node& node : graph.nodes) {
    with_context([&] { return node.describe(); },
                 [&] {
                   // Again, since an earlier result may be what this node's shape depends on.
                   ops::infer(node, graph.values);
                   if (!ops::is_computable(node, graph.values)) return;
                   const size_t bytes = bytes_of(graph, node.outputs);
                   if (bytes > kGrowthAllowed * bytes_of(graph, node.inputs) + kBytesAlwaysAllowed)
                     return;
                   if (bytes > room && !ops::is_shape_arithmetic(node, graph.values)) return;
                   room -= std::min(bytes, room);
                   ops::fold(node, graph.values);
                   reads.drop(node);
                   node = {};
                 });
  }
  compact(graph);
}

}  // namespace cairn::ge
