// Elementwise nodes join one another, and then the product that feeds them: activations, residual
// additions, gates.

#include <algorithm>
#include <array>
#include <utility>

#include "fe/fusion/body.h"
#include "fe/fusion/rules.h"
#include "ops/fused.h"
#include "ops/quantized_products.h"

namespace cairn::fe {
namespace {

using graph::kAbsent;
using graph::kNoNode;
using graph::Node;
using graph::NodeId;
using graph::ValueId;

// A longer program would no longer keep its tiles in the level 1 cache.
constexpr size_t kMostNodesInChain = 48;

bool is_elementwise(const Node& node) {
  // A Cast to a half type rounds, which a program cannot.
  if (node.type == "Cast" && is_half(static_cast<DType>(node.attributes.integer("to", 0))))
    return false;
  return node.engine == graph::Engine::kAiCore && ops::operator_of(node).formula != nullptr;
}

/// A comparison or a logical operator on what float32 holds exactly. The vector unit stores no
/// bool, so alone it is the AI CPU's; but within a chain its result is a 0 or a 1 like any other
/// number.
bool makes_mask(const Rewrite& rewrite, const Node& node) {
  const auto is_exact = [&](ValueId id) {
    const DType type = rewrite.value(id).dtype;
    return type == DType::kBool || (is_floating(type) && type != DType::kFloat64);
  };
  // Only these formulas are sure to give a 0 or a 1: a Cast, or an Add of bools, relies on the
  // store.
  constexpr std::array kTypes{"And",   "Equal", "Greater", "GreaterOrEqual",
                              "IsInf", "IsNaN", "Less",    "LessOrEqual",
                              "Not",   "Or",    "Xor"};
  return std::ranges::find(kTypes, node.type) != kTypes.end() &&
         std::ranges::all_of(node.inputs, is_exact);
}

/// A value that is broadcast would be computed again for each repeat. An open size is taken not to
/// be 1, which can cost time but never changes a result.
bool is_not_repeated(const Shape& part, const Shape& whole) {
  return std::ranges::equal(part, whole, [](Dim a, Dim b) { return a == b || !is_known(a); });
}

/// The last node of the chain that `id` can join, given the chains of all later nodes.
NodeId chain_to_join(const Rewrite& rewrite, NodeId id, const std::vector<NodeId>& chain_of) {
  const Node& node = rewrite.graph.nodes[id];
  const ValueId output = node.outputs[0];
  const std::span<const NodeId> readers = rewrite.uses.readers(output);
  if (readers.empty() || rewrite.uses.is_output(output)) return kNoNode;
  const NodeId chain = chain_of[readers[0]];
  if (chain == kNoNode ||
      std::ranges::any_of(readers, [&](NodeId r) { return chain_of[r] != chain; }))
    return kNoNode;
  const Node& last = rewrite.graph.nodes[chain];
  return is_not_repeated(rewrite.value(output).shape, rewrite.value(last.outputs[0]).shape)
             ? chain
             : kNoNode;
}

/// Of the products that only `reader` needs, the latest, whose result is the most likely cached.
Node* product_feeding(Rewrite& rewrite, const Node& reader, bool (*matches)(const Node&)) {
  Node* latest = nullptr;
  for (const ValueId id : reader.inputs) {
    Node* product = rewrite.producer(id, reader);
    if (product == nullptr || !matches(*product) || product->attributes.has("body")) continue;
    if (rewrite.sole_reader(*product) != &reader || rewrite.value(product->inputs[1]).rank() < 2)
      continue;
    if (!is_not_repeated(rewrite.value(id).shape, rewrite.value(reader.outputs[0]).shape)) continue;
    if (latest == nullptr || product > latest) latest = product;
  }
  return latest;
}

void attach_epilogues(Rewrite& rewrite, bool (*matches)(const Node&), const char* fused_type) {
  for (Node& reader : rewrite.graph.nodes) {
    if (!is_elementwise(reader)) continue;
    Node* product = product_feeding(rewrite, reader, matches);
    if (product == nullptr) continue;
    const Node* const parts[] = {&reader};
    const Body body = make_body(parts, product->outputs[0]);

    // It takes the reader's place, since the operands may be computed after the product.
    Node fused = std::exchange(*product, {});
    if (!ops::is_quantized_product(fused.type)) fused.type = fused_type;
    fused.inputs.resize(ops::kProductInputs, kAbsent);
    fused.inputs.insert(fused.inputs.end(), body.operands.begin() + 1, body.operands.end());
    fused.outputs = reader.outputs;
    fused.partition = reader.partition;
    fused.attributes.set("body", body.graph);
    fused.inherit(reader);
    reader = std::move(fused);
    rewrite.record(reader);
  }
}

}  // namespace

void join_elementwise_chains(Rewrite& rewrite) {
  std::vector<Node>& nodes = rewrite.graph.nodes;
  std::vector<NodeId> chain_of(nodes.size(), kNoNode);
  std::vector<std::vector<Node*>> members(nodes.size());
  for (auto id = static_cast<NodeId>(nodes.size()); id-- > 0;) {
    const bool may_end_chain = is_elementwise(nodes[id]);
    if (!may_end_chain && !makes_mask(rewrite, nodes[id])) continue;
    const NodeId chain = chain_to_join(rewrite, id, chain_of);
    const bool joins = chain != kNoNode && members[chain].size() < kMostNodesInChain;
    if (!joins && !may_end_chain) continue;
    chain_of[id] = joins ? chain : id;
    members[chain_of[id]].push_back(&nodes[id]);
  }
  for (std::vector<Node*>& chain : members) {
    if (chain.size() < 2) continue;
    std::ranges::reverse(chain);
    Body body = make_body(chain);
    Node& last = *chain.back();
    Node fused{"FusedElementwise",
               last.name,
               std::move(body.operands),
               last.outputs,
               {{"body", body.graph}}};
    fused.engine = last.engine;
    fused.partition = last.partition;
    for (Node* member : chain) Rewrite::absorb(fused, *member);
    last = std::move(fused);
    rewrite.record(last);
  }
}

void attach_conv_epilogues(Rewrite& rewrite) {
  attach_epilogues(
      rewrite,
      [](const Node& node) { return node.type == "Conv" || node.type == ops::kQuantizedConv; },
      "FusedConv");
}

void attach_matmul_epilogues(Rewrite& rewrite) {
  attach_epilogues(
      rewrite,
      [](const Node& node) {
        return node.type == "MatMul" || node.type == "FusedMatMul" ||
               node.type == ops::kQuantizedMatMul;
      },
      "FusedMatMul");
}

}  // namespace cairn::fe
