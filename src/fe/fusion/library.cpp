#include "fe/fusion/library.h"

#include <algorithm>
#include <array>

#include "fe/fusion/rules.h"

namespace cairn::fe {
namespace {

using graph::Node;

constexpr auto kRules = std::to_array<FusionRule>({
    {"LayerNormFusionPass", FusionKind::kGraph, recognize_layer_norm},
    {"RmsNormFusionPass", FusionKind::kGraph, recognize_rms_norm},
    {"GeluFusionPass", FusionKind::kGraph, recognize_gelu},
    {"LogisticFusionPass", FusionKind::kGraph, recognize_logistic},
    {"SiluFusionPass", FusionKind::kGraph, recognize_silu},
    {"SoftmaxPartsFusionPass", FusionKind::kGraph, recognize_softmax},
    {"SoftmaxFusionPass", FusionKind::kGraph, unflatten_softmax},
    {"MatMulInputScaleFusionPass", FusionKind::kGraph, move_scales_behind_matmul},
    {"PadFusionPass", FusionKind::kGraph, fold_pad_into_conv},
    {"ConvBatchnormFusionPass", FusionKind::kGraph, fold_scale_into_conv},
    {"ConvBiasAddFusionPass", FusionKind::kGraph, fold_shift_into_conv},
    {"MatMulScaleFusionPass", FusionKind::kGraph, fold_scale_into_matmul},
    {"MatMulBiasAddFusionPass", FusionKind::kGraph, fold_shift_into_matmul},
    {"TbeRequantFusionPass", FusionKind::kBuffer, snap_sums_in_products},
    {"TbeEltwiseFusionPass", FusionKind::kBuffer, join_elementwise_chains},
    {"TbeConvEltwiseFusionPass", FusionKind::kBuffer, attach_conv_epilogues},
    {"TbeMatmulEltwiseFusionPass", FusionKind::kBuffer, attach_matmul_epilogues},
    {"TbeQuantFusionPass", FusionKind::kBuffer, snap_inputs_in_products},
    {"AttentionFusionPass", FusionKind::kBuffer, join_attention},
});

// Enough for any real chain of foldable steps, and keeps a contrived one from taking n passes.
constexpr int kMostRounds = 8;

}  // namespace

Node* Rewrite::producer(graph::ValueId id, const Node& reader) {
  return id == graph::kAbsent ? nullptr : partner(uses.producer(id), reader);
}

Node* Rewrite::sole_reader(const Node& node) {
  return partner(uses.sole_reader(node.outputs[0]), node);
}

Node* Rewrite::partner(graph::NodeId id, const Node& other) {
  if (id == graph::kNoNode || other.engine != graph::Engine::kAiCore) return nullptr;
  Node& node = graph.nodes[id];
  return node.engine == graph::Engine::kAiCore ? &node : nullptr;
}

void Rewrite::record(Node& node) {
  if (std::ranges::count(node.fusions, rule_) == 0) node.fusions.emplace_back(rule_);
  ++count_;
}

void Rewrite::absorb(Node& whole, Node& part) {
  whole.inherit(part);
  part = {};
}

std::span<const FusionRule> fusion_rules() { return kRules; }

void fuse(graph::Graph& graph, const std::function<bool(const FusionRule&)>& enabled,
          FusionCounts& counts) {
  graph::Uses uses(graph);
  const auto apply_all = [&](FusionKind kind) {
    bool changed = false;
    for (const FusionRule& rule : kRules) {
      if (rule.kind != kind || !enabled(rule)) continue;
      Rewrite rewrite(graph, uses, rule.name);
      rule.apply(rewrite);
      if (rewrite.count() == 0) continue;
      counts[std::string(rule.name)] += rewrite.count();
      remove_dead_nodes(graph);
      uses = graph::Uses(graph);
      changed = true;
    }
    return changed;
  };
  for (int round = 0; round < kMostRounds; ++round) {
    if (!apply_all(FusionKind::kGraph)) break;
  }
  apply_all(FusionKind::kBuffer);
}

}  // namespace cairn::fe
