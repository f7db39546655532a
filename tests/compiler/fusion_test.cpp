#include "compiler/compiled.h"

namespace cairn::test {
namespace {

graph::Graph residual_block() {
  GraphBuilder g;
  const ValueId x = g.input({1, 6, 5, 5});
  const ValueId normalized = g.batch_norm(g.conv(x, 6, 6, 3), 6);
  return g.finish({g.op("Relu", {g.op("Add", {normalized, x})})});
}

TEST(Fusion, AResidualBlockIsOneNodeThatRemembersItsSources) {
  const graph::Graph graph = fused(residual_block());
  ASSERT_THAT(types_of(graph), ElementsAre("FusedConv"));
  EXPECT_THAT(graph.nodes[0].sources,
              ElementsAre("Conv_0", "BatchNormalization_1", "Add_2", "Relu_3"));
  EXPECT_THAT(graph.nodes[0].fusions,
              ElementsAre("ConvBatchnormFusionPass", "ConvBiasAddFusionPass",
                          "TbeEltwiseFusionPass", "TbeConvEltwiseFusionPass"));
}

TEST(Fusion, AComparisonJoinsTheChainThatItSteers) {
  const auto choosing = [](DType compared, bool mask_is_output) {
    GraphBuilder g;
    const ValueId x = g.input({3, 40});
    const ValueId below = g.op("Less", {g.input({3, 40}, compared), g.input({40}, compared)});
    const ValueId mask = g.op("Not", {below});
    const ValueId chosen = g.op("Where", {mask, g.op("Neg", {x}), x});
    return types_of(fused(mask_is_output ? g.finish({chosen, mask}) : g.finish({chosen})));
  };
  EXPECT_THAT(choosing(DType::kFloat32, false), ElementsAre("FusedElementwise"));
  EXPECT_THAT(choosing(DType::kInt64, false), ElementsAre("Less", "FusedElementwise"));
  EXPECT_THAT(choosing(DType::kFloat32, true), ElementsAre("Less", "Not", "FusedElementwise"));
}

TEST(Fusion, RulesCanBeSwitchedOffByName) {
  const auto all_but_epilogues = [](const fe::FusionRule& rule) {
    return rule.name != "TbeConvEltwiseFusionPass";
  };
  EXPECT_THAT(types_of(fused(residual_block(), {.fusion_enabled = all_but_epilogues})),
              ElementsAre("Conv", "FusedElementwise"));
  EXPECT_THAT(
      types_of(fused(residual_block(), {.fusion_enabled = [](const auto&) { return false; }})),
      ElementsAre("Conv", "Mul", "Add", "Add", "Relu"));
}

TEST(Fusion, ScalesAndShiftsFoldInAnyOrder) {
  GraphBuilder g;
  ValueId y = g.op("Sub", {g.conv(g.input({1, 3, 4, 4}), 3, 4), g.weights({4, 1, 1})});
  y = g.op("Add", {g.weights({1, 4, 1, 1}), g.op("Div", {g.batch_norm(y, 4), g.scalar(3)})});
  EXPECT_THAT(types_of(fused(g.finish({y}))), ElementsAre("Conv"));
}

TEST(Fusion, WhatIsNoChannelScaleOrShiftStaysOutOfTheWeights) {
  const auto check = [](const char* type, const Tensor& constant, bool constant_first) {
    GraphBuilder g;
    std::vector<ValueId> inputs{g.conv(g.input({1, 3, 4, 4}), 3, 4), g.constant(constant)};
    if (constant_first) std::swap(inputs[0], inputs[1]);
    EXPECT_THAT(fused(g.finish({g.op(type, inputs)})).nodes[0].fusions,
                ElementsAre("TbeConvEltwiseFusionPass"))
        << type;
  };
  check("Mul", random_tensor({4}, 1), false);  // As long as the channels, but along the width.
  check("Sub", random_tensor({4, 1, 1}, 1), true);
  check("Div", Tensor(DType::kFloat32, {}), false);
}

TEST(Fusion, AValueThatOthersNeedIsKept) {
  GraphBuilder g;
  const ValueId y = g.conv(g.input({1, 3, 4, 4}), 3, 4);
  EXPECT_THAT(types_of(fused(g.finish({y, g.batch_norm(y, 4)}))),
              ElementsAre("Conv", "FusedElementwise"));
}

TEST(Fusion, SiluJoinsItsConvolutionThoughItReadsItTwice) {
  GraphBuilder g;
  const ValueId y = g.conv(g.input({1, 3, 4, 4}), 3, 4);
  EXPECT_THAT(types_of(fused(g.finish({g.op("Mul", {y, g.op("Sigmoid", {y})})}))),
              ElementsAre("FusedConv"));
}

TEST(Fusion, AGateIsNotRecomputedForEveryPixel) {
  GraphBuilder g;
  const ValueId x = g.input({1, 4, 5, 5});
  const ValueId gate = g.op("Sigmoid", {g.conv(g.op("GlobalAveragePool", {x}), 4, 4)});
  EXPECT_THAT(types_of(fused(g.finish({g.op("Mul", {x, gate})}))),
              ElementsAre("ReduceMean", "FusedConv", "Mul"));
}

TEST(Fusion, GemmTakesItsScaleBiasAndActivation) {
  GraphBuilder g;
  const ValueId y = g.op("Gemm", {g.input({2, 30}), g.weights({7, 30}), g.weights({7})},
                         {{"transB", int64_t{1}}, {"alpha", 3.0F}});
  const graph::Graph graph = fused(g.finish({g.op("Tanh", {y})}));
  ASSERT_THAT(types_of(graph), ElementsAre("FusedMatMul"));
  EXPECT_THAT(graph.nodes[0].fusions,
              ElementsAre("MatMulScaleFusionPass", "MatMulBiasAddFusionPass",
                          "TbeMatmulEltwiseFusionPass"));
}

TEST(Fusion, ScalesThatCancelAreDropped) {
  GraphBuilder g;
  const ValueId queries = g.op("MatMul", {g.input({8, 8}), g.weights({8, 8})});
  const ValueId y = g.op("MatMul", {g.op("Mul", {queries, g.scalar(2)}),
                                    g.op("Mul", {g.input({8, 8}), g.scalar(0.5F)})});
  EXPECT_THAT(types_of(fused(g.finish({y}))), ElementsAre("MatMul", "MatMul"));
}

TEST(Fusion, OnlyZerosPaddedBeforeAConvolutionAreFolded) {
  const auto types_with = [](float filler, bool pool) {
    GraphBuilder g;
    const ValueId padded =
        g.op("Pad", {g.input({1, 3, 4, 4}), g.list({0, 0, 1, 0, 0, 0, 2, 1}), g.scalar(filler)});
    return types_of(fused(g.finish({pool ? g.op("MaxPool", {padded}, {{"kernel_shape", Ints{3, 3}}})
                                         : g.conv(padded, 3, 4, 3)})));
  };
  EXPECT_THAT(types_with(0, false), ElementsAre("Conv"));
  EXPECT_THAT(types_with(1, false), ElementsAre("Pad", "Conv"));
  EXPECT_THAT(types_with(0, true), ElementsAre("Pad", "MaxPool"));
}

TEST(Fusion, NeverTakesInAnAiCpuNode) {
  GraphBuilder g;
  const ValueId x = g.op("Relu", {g.input({5})});
  const ValueId picked = g.op("Gather", {x, g.list({4, 3, 2, 1, 0})});
  EXPECT_THAT(types_of(fused(g.finish({g.op("Tanh", {g.op("Add", {picked, g.op("Exp", {x})})})}))),
              ElementsAre("Relu", "Gather", "FusedElementwise"));
}

TEST(Fusion, AVeryLongChainIsCut) {
  GraphBuilder g;
  ValueId y = g.input({5});
  for (int i = 0; i < 100; ++i) y = g.op("Tanh", {y});
  EXPECT_EQ(fused(g.finish({y})).nodes.size(), 3);
}

}  // namespace
}  // namespace cairn::test
