#pragma once

#include <string_view>

#include "graph/uses.h"
#include "ops/call.h"

namespace cairn::fe {

/// One rule's pass over a graph. Nodes keep their positions until the pass ends, and `uses`
/// describes the graph as it stood when the pass began.
class Rewrite {
 public:
  Rewrite(graph::Graph& graph, const graph::Uses& uses, std::string_view rule)
      : graph(graph), uses(uses), rule_(rule) {}

  graph::Graph& graph;
  const graph::Uses& uses;

  const graph::Value& value(graph::ValueId id) const { return graph.values[id]; }

  /// Null if the value has no producer that may join `reader`.
  graph::Node* producer(graph::ValueId id, const graph::Node& reader);

  /// The one node that needs `node`'s first output; null if there is none that may join it.
  graph::Node* sole_reader(const graph::Node& node);

  /// Counts one use of the rule, whose result is `node`. Every change to a node needs one.
  void record(graph::Node& node);

  /// Removes `part`, whose work `whole` now does.
  static void absorb(graph::Node& whole, graph::Node& part);

  int64_t count() const { return count_; }

 private:
  graph::Node* partner(graph::NodeId id, const graph::Node& other);

  std::string_view rule_;
  int64_t count_ = 0;
};

// activations.cpp
void recognize_gelu(Rewrite& rewrite);
void recognize_silu(Rewrite& rewrite);

// attention.cpp
void unflatten_softmax(Rewrite& rewrite);
void move_scales_behind_matmul(Rewrite& rewrite);
void join_attention(Rewrite& rewrite);

// logistic.cpp
void recognize_logistic(Rewrite& rewrite);

// softmax.cpp
void recognize_softmax(Rewrite& rewrite);

// normalization.cpp
void recognize_layer_norm(Rewrite& rewrite);
void recognize_rms_norm(Rewrite& rewrite);

// affine.cpp
void fold_scale_into_conv(Rewrite& rewrite);
void fold_shift_into_conv(Rewrite& rewrite);
void fold_scale_into_matmul(Rewrite& rewrite);
void fold_shift_into_matmul(Rewrite& rewrite);

// quantization.cpp
void snap_sums_in_products(Rewrite& rewrite);
void snap_inputs_in_products(Rewrite& rewrite);

// pad.cpp
void fold_pad_into_conv(Rewrite& rewrite);

// elementwise.cpp
void join_elementwise_chains(Rewrite& rewrite);
void attach_conv_epilogues(Rewrite& rewrite);
void attach_matmul_epilogues(Rewrite& rewrite);

}  // namespace cairn::fe
