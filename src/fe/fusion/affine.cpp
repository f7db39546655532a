// A constant scale or shift of each output channel of a product goes into its weights and bias.
// Batch normalisation arrives here as one of each.

#include <algorithm>
#include <cmath>
#include <optional>

#include "fe/fusion/rules.h"
#include "ops/lanes.h"
#include "ops/quantized_products.h"

namespace cairn::fe {
namespace {

using graph::kAbsent;
using graph::Node;
using graph::Value;
using graph::ValueId;

bool is_conv(const Node& node) { return node.type == "Conv" || node.type == ops::kQuantizedConv; }

bool is_matmul(const Node& node) {
  return node.type == "MatMul" || node.type == ops::kQuantizedMatMul ||
         (node.type == "FusedMatMul" && !node.attributes.has("body"));
}

/// A product's output channels, in its weights and in its output.
struct Channels {
  size_t weight_axis;
  size_t output_axis;
  Dim count;
};

std::optional<Channels> channels_of(const Rewrite& rewrite, const Node& product) {
  const Shape& weights = rewrite.value(product.inputs[1]).shape;
  const bool bias_known = product.input(2) == kAbsent || rewrite.value(product.inputs[2]).constant;
  if (weights.size() < 2 || !is_static(weights) || !bias_known) return std::nullopt;
  if (is_conv(product)) return Channels{0, 1, weights[0]};
  return Channels{weights.size() - 1, rewrite.value(product.outputs[0]).shape.size() - 1,
                  weights.back()};
}

/// What `reader` combines each channel of `product` with, if that is finite and constant, and
/// `reader` is of the type `either_way`, or of the type `inverse` with the product first.
std::optional<std::vector<double>> channel_constants(const Rewrite& rewrite, const Node& product,
                                                     const Channels& channels, const Node& reader,
                                                     std::string_view either_way,
                                                     std::string_view inverse) {
  if (reader.type != either_way && reader.type != inverse) return std::nullopt;
  const bool product_first = reader.inputs[0] == product.outputs[0];
  const Value& other = rewrite.value(reader.inputs[product_first ? 1 : 0]);
  const int64_t added_axes = rewrite.value(product.outputs[0]).rank() - other.rank();
  if (!other.constant || added_axes < 0 || (reader.type == inverse && !product_first))
    return std::nullopt;
  for (size_t axis = 0; axis < other.shape.size(); ++axis) {
    const bool is_channel = axis + added_axes == channels.output_axis;
    if (other.shape[axis] != 1 && !(is_channel && other.shape[axis] == channels.count))
      return std::nullopt;
  }
  std::vector<double> numbers = other.constant.to_vector<double>();
  if (numbers.size() == 1) numbers = std::vector(channels.count, numbers[0]);
  for (double& number : numbers) {
    if (reader.type == "Div") number = 1 / number;
    if (reader.type == "Sub") number = -number;
    if (!std::isfinite(static_cast<float>(number))) return std::nullopt;
  }
  return numbers;
}

ValueId add_scaled(graph::Graph& graph, ValueId id, size_t axis,
                   const std::vector<double>& scales) {
  const Tensor& original = graph.values[id].constant;
  const Tensor scaled(DType::kFloat32, original.shape());
  const ops::Lanes lanes(original.shape(), axis);
  const float* from = original.as<float>().data();
  float* to = scaled.as<float>().data();
  for (int64_t outer = 0; outer < lanes.outer; ++outer) {
    for (const double scale : scales) {
      for (int64_t i = 0; i < lanes.inner; ++i) *to++ = static_cast<float>(*from++ * scale);
    }
  }
  return graph.add_value(Value::of(scaled, graph.values[id].name));
}

bool fold_scale(Rewrite& rewrite, Node& product, const Channels& channels, const Node& reader) {
  if (ops::is_quantized_product(product.type)) return false;
  // Weights that other nodes read too would have to be stored twice.
  const ValueId weights = product.inputs[1];
  if (!rewrite.value(weights).constant || rewrite.uses.sole_reader(weights) == graph::kNoNode)
    return false;
  const auto scales = channel_constants(rewrite, product, channels, reader, "Mul", "Div");
  if (!scales) return false;
  product.inputs[1] = add_scaled(rewrite.graph, weights, channels.weight_axis, *scales);
  if (product.input(2) != kAbsent)
    product.inputs[2] = add_scaled(rewrite.graph, product.inputs[2], 0, *scales);
  // At once, so that the model's weights are never all held twice.
  if (product.inputs[0] != weights) rewrite.graph.values[weights].constant = {};
  return true;
}

bool fold_shift(Rewrite& rewrite, Node& product, const Channels& channels, const Node& reader) {
  auto bias = channel_constants(rewrite, product, channels, reader, "Add", "Sub");
  if (!bias) return false;
  if (product.input(2) != kAbsent) {
    std::ranges::transform(*bias, rewrite.value(product.inputs[2]).constant.as<float>(),
                           bias->begin(), std::plus());
  }
  if (product.type == "MatMul") product.type = "FusedMatMul";
  product.inputs.resize(3);
  product.inputs[2] =
      rewrite.graph.add_value(Value::of(Tensor::of(DType::kFloat32, {channels.count}, *bias)));
  return true;
}

void fold_readers(Rewrite& rewrite, bool (*matches)(const Node&),
                  bool (*fold)(Rewrite&, Node&, const Channels&, const Node&)) {
  for (Node& product : rewrite.graph.nodes) {
    if (!matches(product)) continue;
    Node* reader = rewrite.sole_reader(product);
    const std::optional<Channels> channels = channels_of(rewrite, product);
    if (reader == nullptr || !channels || !fold(rewrite, product, *channels, *reader)) continue;
    product.outputs = reader->outputs;
    Rewrite::absorb(product, *reader);
    rewrite.record(product);
  }
}

}  // namespace

void fold_scale_into_conv(Rewrite& rewrite) { fold_readers(rewrite, is_conv, fold_scale); }
void fold_shift_into_conv(Rewrite& rewrite) { fold_readers(rewrite, is_conv, fold_shift); }
void fold_scale_into_matmul(Rewrite& rewrite) { fold_readers(rewrite, is_matmul, fold_scale); }
void fold_shift_into_matmul(Rewrite& rewrite) { fold_readers(rewrite, is_matmul, fold_shift); }

}  // namespace cairn::fe
