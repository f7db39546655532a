// Attention: a product, any elementwise steps, a softmax along the rows, and a second product.

#include <cmath>
#include <utility>

#include "fe/fusion/match.h"
#include "ops/fused.h"

namespace cairn::fe {
namespace {

using graph::kAbsent;
using graph::Node;
using graph::ValueId;

bool is_last_axis(int64_t axis, int64_t rank) { return axis == -1 || axis == rank - 1; }

/// If only `product` needs its input `side`, which is some tensor times a moderate number, has it
/// read that tensor instead, and gives the number.
double strip_scale(Rewrite& rewrite, Node& product, size_t side) {
  Match match(rewrite, product);
  const Node* scaled = match.node(product.inputs[side], "Mul");
  if (scaled == nullptr || rewrite.sole_reader(*scaled) != &product ||
      product.inputs[0] == product.inputs[1])
    return 1;
  const double scale = match.number(scaled->inputs[1]).value_or(0);
  const bool same_rank =
      rewrite.value(scaled->inputs[0]).rank() == rewrite.value(product.inputs[side]).rank();
  // An extreme scale may be what keeps the sum in range.
  if (!same_rank || !(std::fabs(scale) > 1e-3 && std::fabs(scale) < 1e3)) return 1;
  product.inputs[side] = scaled->inputs[0];
  product.inherit(*scaled);
  return scale;
}

}  // namespace

void unflatten_softmax(Rewrite& rewrite) {
  for (Node& root : rewrite.graph.nodes) {
    if (root.type != "Reshape") continue;
    Match match(rewrite, root);
    const Node* softmax = match.node(root.inputs[0], "Softmax");
    if (softmax == nullptr || !is_last_axis(softmax->attributes.integer("axis", -1), 2)) continue;
    const Node* flatten = match.node(softmax->inputs[0], "Flatten");
    if (flatten == nullptr) continue;
    const ValueId x = flatten->inputs[0];
    const Node* shape = match.node(root.inputs[1], "Shape");
    const bool restores =
        surely_equal(rewrite.value(x).shape, rewrite.value(root.outputs[0]).shape) ||
        (shape != nullptr && shape->inputs[0] == x && shape->attributes == graph::Attributes() &&
         root.attributes.flag("allowzero"));
    if (restores && is_last_axis(flatten->attributes.integer("axis", 1), rewrite.value(x).rank()))
      match.replace("Softmax", {x});
  }
}

void move_scales_behind_matmul(Rewrite& rewrite) {
  std::vector<std::pair<size_t, Node>> scalings;
  std::vector<Node>& nodes = rewrite.graph.nodes;
  for (size_t position = 0; position < nodes.size(); ++position) {
    Node& product = nodes[position];
    if (product.type != "MatMul" || rewrite.value(product.inputs[1]).constant) continue;
    const std::vector<ValueId> before = product.inputs;
    const double scale = strip_scale(rewrite, product, 0) * strip_scale(rewrite, product, 1);
    if (scale == 1) {
      if (product.inputs != before) rewrite.record(product);
      continue;
    }
    graph::Value bare = rewrite.value(product.outputs[0]);
    bare.name.clear();
    Node scaling = product;
    product.outputs = {rewrite.graph.add_value(bare)};
    scaling.type = "Mul";
    scaling.inputs = {product.outputs[0], add_number(rewrite.graph, scale)};
    rewrite.record(product);
    scalings.emplace_back(position, std::move(scaling));
  }
  if (scalings.empty()) return;
  auto next = scalings.begin();
  size_t position = 0;
  for (Node& node : std::exchange(nodes, {})) {
    nodes.push_back(std::move(node));
    if (next != scalings.end() && next->first == position)
      nodes.push_back(std::move((next++)->second));
    ++position;
  }
}

void join_attention(Rewrite& rewrite) {
  const auto is_matrix = [&](ValueId id) {
    return rewrite.value(id).rank() >= 2 && !rewrite.value(id).constant;
  };
  for (Node& root : rewrite.graph.nodes) {
    if (root.type != "MatMul" || !is_matrix(root.inputs[1]) || root.inputs[0] == root.inputs[1])
      continue;
    Match match(rewrite, root);
    const Node* softmax = match.node(root.inputs[0], "Softmax");
    if (softmax == nullptr || rewrite.sole_reader(*softmax) != &root) continue;
    const ValueId scores = softmax->inputs[0];
    const Node* product = match.node(scores, "MatMul");
    if (product == nullptr) product = match.node(scores, "FusedMatMul");
    if (product == nullptr || rewrite.sole_reader(*product) != softmax ||
        product->input(2) != kAbsent)
      continue;
    if (!is_matrix(product->inputs[0]) || !is_matrix(product->inputs[1]) ||
        !is_last_axis(softmax->attributes.integer("axis", -1), rewrite.value(scores).rank())) {
      continue;
    }
    std::vector<ValueId> inputs = product->inputs;
    inputs.resize(std::max(inputs.size(), ops::kProductInputs));
    inputs[2] = root.inputs[1];
    match.replace("FusedAttention", inputs, product->attributes);
  }
}

}  // namespace cairn::fe
