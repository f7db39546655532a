// The operators that GE lacks, or has with another meaning.

#include <algorithm>

#include "ops/layouts.h"
#include "parsers/tensorflow/operators.h"
#include "parsers/tensorflow/tensors.h"

namespace cairn::tensorflow {
namespace {

using U = const Use&;
using enum DType;

constexpr int64_t kMostOutputs = 1 << 16;

Terms unchanged(U u) { return {u[0]}; }

Term as_list(Term x) { return x.rank() == 1 ? x.cast(kInt64) : x.cast(kInt64).reshape({-1}); }

Terms constant(U u) {
  const pb::Setting* value = u.node.setting("value");
  if (value == nullptr) reject("it has no value");
  return {u.composer.constant(tensor_of(value->tensor()))};
}

// ---- Along axes. -------------------------------------------------------------------------------

/// Without axes it changes nothing, where GE's would take them all.
Terms reduction(U u) {
  if (u.list(1).empty()) return {u[0]};
  return u.as_built_in("Reduce" + u.node.type);
}

Terms position(U u) {
  const auto type = static_cast<int64_t>(u.type("output_type", kInt64));
  return u.as_built_in(u.node.type == "ArgMax" ? "ArgMaxV2" : "ArgMin", {{"dtype", type}});
}

Terms top(U u) {
  const Terms found = u.composer.op("TopK", {u[0], as_list(u[1])}, {}, 2);
  return {found[0], found[1].cast(u.type("index_type", kInt32))};
}

Terms parts(U u) {
  const int64_t count = u.attributes.integer(u.node.type == "Unpack" ? "num" : "num_split", 0);
  if (count < 1) reject("it is to make {} parts", count);
  if (count > kMostOutputs) reject("it is to make {} parts; the limit is {}", count, kMostOutputs);
  return u.as_built_in(u.node.type, {}, count);
}

Terms gather(U u) {
  const int64_t batch = u.attributes.integer("batch_dims", 0);
  if (batch == 0) return u.as_built_in("GatherV2");
  const int64_t shared = batch < 0 ? batch + u[1].rank() : batch;
  if (u.list(2).size() != 1 ||
      static_cast<int64_t>(ops::normalize_axis(u.list(2)[0], u[0].rank())) != shared)
    fail(code::kUnsupportedOperator, "Cairn takes batch_dims only where the axis is the next one");
  return {u.composer.op("GatherND", {u[0], u[1].cast(kInt64).unsqueeze({-1})},
                        {{"batch_dims", shared}})};
}

Terms mirror_pad(U u) {
  if (u.attributes.choice("mode", {"REFLECT", "SYMMETRIC"}) == "REFLECT")
    return u.as_built_in("PadV3", {{"mode", std::string("reflect")}});
  const Ints pairs = u.list(1);
  Term x = u[0];
  if (std::ssize(pairs) != 2 * x.rank()) reject("it needs two paddings for each axis");
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const auto mirrored = [&](Term part) { return slice(part, axis, -1, INT64_MIN, -1); };
    Terms pieces{x};
    if (pairs[2 * axis] > 0)
      pieces.insert(pieces.begin(), mirrored(slice(x, axis, 0, pairs[2 * axis])));
    if (pairs[2 * axis + 1] > 0)
      pieces.push_back(mirrored(slice(x, axis, -pairs[2 * axis + 1], INT64_MAX)));
    if (pieces.size() > 1) x = concat(pieces, axis);
  }
  return {x};
}

/// A negative count keeps that whole triangle.
Terms band_part(U u) {
  Term x = u[0];
  for (const int64_t upper : {1, 0}) {
    const Ints count = u.list(2 - upper);
    if (count.size() != 1) reject("num_lower and num_upper must be scalars");
    if (count[0] < 0) continue;
    x = u.composer.op("Trilu",
                      {x, u.composer.list({upper == 1 ? -count[0] : count[0]}).squeeze({0})},
                      {{"upper", upper}});
  }
  return {x};
}

Terms roll(U u) {
  const Ints axes = u.list(2);
  const Term shifts = as_list(u[1]);
  Term x = u[0];
  for (int64_t at = 0; at < std::ssize(axes); ++at) {
    const Term size = axis_size(x, axes[at]);
    const Term cut = size - u.composer.op("Mod", {slice(shifts, 0, at, at + 1), size});
    x = ops::concat({slice(x, axes[at], cut, size), slice(x, axes[at], u.composer.list({0}), cut)},
                    axes[at]);
  }
  return {x};
}

Terms scatter_into_zeros(U u) {
  const Term zeros = u.composer.op("Expand", {u[1].like(0), as_list(u[2])});
  return {u.composer.op("ScatterND", {zeros, u[0].cast(kInt64), u[1]},
                        {{"reduction", std::string("add")}})};
}

Terms reverse_sequence(U u) {
  return {u.composer.op("ReverseSequence", {u[0], u[1].cast(kInt64)},
                        {{"batch_axis", u.attributes.integer("batch_dim", 0)},
                         {"time_axis", u.attributes.integer("seq_dim", 0)}})};
}

Terms broadcast_shape(U u) {
  const Term stand_in = u.composer.op("Expand", {u[0].like(0), as_list(u[0])});
  return {u.composer.op("Expand", {stand_in, as_list(u[1])}).apply("Shape").cast(u[0].dtype())};
}

// ---- Images. -----------------------------------------------------------------------------------

ops::CardFormat format_of(U u) {
  return ops::format_named(u.attributes.text("data_format", u[0].rank() == 5 ? "NDHWC" : "NHWC"));
}

/// A filter with fewer channels than the image makes groups.
Terms convolution(U u) {
  const int64_t rank = u[0].rank();
  if (rank < 4 || u[1].rank() != rank) reject("it needs an image and a filter of 4 or 5 axes");
  const Dim channels = u[0].shape()[axes_of(format_of(u), rank)[1]];
  const Dim each = u[1].shape()[rank - 2];
  return u.as_built_in(u.node.type == "DepthwiseConv2dNative" ? "DepthwiseConv2D" : u.node.type,
                       {{"groups", channels > 0 && each > 0 ? channels / each : 1},
                        {"filter_format", std::string(rank == 5 ? "DHWCN" : "HWCN")}});
}

Terms batch_norm(U u) {
  if (!u.attributes.flag("is_training", true)) return u.as_built_in("BatchNorm", {}, 3);
  // The statistics are then empty tensors.
  const Terms given{u[0], u[1], u[2]};
  return Use{u.node, u.composer, given, u.attributes}.as_built_in("BatchNorm", {}, 3);
}

/// How many spatial axes the blocks of SpaceToBatchND and its inverse span.
int64_t block_rank(U u) {
  const auto count = std::ssize(u.list(1));
  if (count >= u[0].rank() || std::ssize(u.list(2)) != 2 * count ||
      std::ranges::any_of(u.list(1), [](int64_t size) { return size < 1; }))
    reject("it needs a positive block size and a pair of margins for each spatial axis");
  return count;
}

/// Adds `sign` times the margins to the spatial axes.
Term with_margins(U u, Term x, int64_t sign) {
  const Ints pairs = u.list(2);
  Ints pads(2 * x.rank());
  for (int64_t at = 0; at < std::ssize(pairs); ++at)
    pads[1 + at / 2 + at % 2 * x.rank()] = sign * pairs[at];
  return u.composer.op("Pad", {x, u.composer.list(pads)});
}

/// From [batch, cells, block, cells, block, ..., rest] to [blocks..., batch, cells..., rest].
Ints blocks_first(int64_t count, int64_t rank) {
  Ints order;
  for (int64_t axis = 0; axis < count; ++axis) order.push_back(2 + 2 * axis);
  order.push_back(0);
  for (int64_t axis = 0; axis < count; ++axis) order.push_back(1 + 2 * axis);
  for (int64_t axis = 1 + 2 * count; axis < rank + count; ++axis) order.push_back(axis);
  return order;
}

Terms space_to_batch(U u) {
  const int64_t count = block_rank(u);
  const Term x = with_margins(u, u[0], 1);
  Terms split{axis_size(x, 0)};
  Terms joined{axis_size(x, 0) * static_cast<double>(element_count(u.list(1)))};
  for (int64_t axis = 0; axis < count; ++axis) {
    const Term block = u.composer.list({u.list(1)[axis]});
    joined.push_back(axis_size(x, 1 + axis) / block);
    split.insert(split.end(), {joined.back(), block});
  }
  for (Terms* sizes : {&split, &joined}) sizes->push_back(sizes_of(x, 1 + count, x.rank()));
  return {reshaped(reshaped(x, split).transpose(blocks_first(count, x.rank())), joined)};
}

Terms batch_to_space(U u) {
  const int64_t count = block_rank(u);
  const Term x = u[0];
  const Term block = u.composer.list(u.list(1));
  const Term batch = axis_size(x, 0) / u.composer.list({element_count(u.list(1))});
  const Ints forward = blocks_first(count, x.rank());
  Ints back(forward.size());
  for (int64_t axis = 0; axis < std::ssize(forward); ++axis) back[forward[axis]] = axis;
  const Term spread = reshaped(x, {block, batch, sizes_of(x, 1, x.rank())}).transpose(back);
  return {with_margins(u,
                       reshaped(spread, {batch, sizes_of(x, 1, 1 + count) * block,
                                         sizes_of(x, 1 + count, x.rank())}),
                       -1)};
}

Terms suppress(U u) {
  const auto single = [&](size_t index) { return u[index].reshape({1}); };
  const Term kept = u.composer.op(
      "NonMaxSuppression", {u[0].unsqueeze({0}), u[1].unsqueeze({0, 1}), as_list(u[2]), single(3),
                            u.inputs.size() > 4 ? single(4) : Term()});
  return {slice(kept, 1, 2, 3).squeeze({1}).cast(kInt32)};
}

// ---- A TensorList is one tensor, with an axis in front of its items'.
// ----------------------------

/// Its items' open sizes are 1 until the first is set.
Terms reserve_list(U u) {
  if (u[0].rank() != 1)
    fail(code::kUnsupportedOperator,
         "the list does not say how many axes its items have; give the TensorArray an "
         "element_shape");
  const Term sizes = as_list(u[0]);
  const Term zero = u.composer.constant(Tensor(u.type("element_dtype", kFloat32), {}));
  return {u.composer.op("Expand", {zero, ops::concat({as_list(u[1]), sizes.apply("Abs")})})};
}

Terms set_item(U u) {
  if (u.attributes.flag("resize_if_index_out_of_bounds"))
    fail(code::kUnsupportedOperator, "the list grows; give the TensorArray its size");
  const Term item = u[2].unsqueeze({0});
  const Term list = u.composer.op("Expand", {u[0], item.apply("Shape")});
  return {u.composer.op("ScatterND", {list, u[1].cast(kInt64).reshape({1, 1}), item})};
}

}  // namespace

std::span<const Translation> own_operators() {
  static const std::vector<Translation> all{
      {"Const", constant},
      {"CheckNumerics", unchanged},
      {"EnsureShape", unchanged},
      {"Identity", unchanged},
      {"PlaceholderWithDefault", unchanged},
      {"PreventGradient", unchanged},
      {"Snapshot", unchanged},
      // Freezing leaves it behind, reading a constant.
      {"ReadVariableOp", unchanged},
      {"IdentityN", [](U u) { return u.inputs; }},
      {"Cast", [](U u) { return Terms{u[0].cast(u.type("DstT", kFloat32))}; }},
      {"Reshape", [](U u) { return Terms{reshaped(u[0], {as_list(u[1])})}; }},
      {"Shape", [](U u) { return Terms{u[0].apply("Shape").cast(u.type("out_type", kInt32))}; }},
      {"Size", [](U u) { return Terms{u[0].apply("Size").cast(u.type("out_type", kInt32))}; }},
      {"Erfc", [](U u) { return Terms{u[0].like(1) - u[0].apply("Erf")}; }},
      {"DivNoNan",
       [](U u) {
         return Terms{
             where(u.composer.op("Equal", {u[1], u[1].like(0)}), u[1].like(0), u[0] / u[1])};
       }},
      {"LeakyRelu",
       [](U u) {
         return Terms{u[0].apply("LeakyRelu", {{"alpha", u.attributes.real("alpha", 0.2F)}})};
       }},
      {"Einsum",
       [](U u) {
         return Terms{
             u.composer.op("Einsum", u.inputs, {{"equation", u.attributes.text("equation", "")}})};
       }},
      {"Where", [](U u) { return Terms{transposed(u[0].apply("NonZero"))}; }},
      {"All", reduction},
      {"Any", reduction},
      {"Max", reduction},
      {"Mean", reduction},
      {"Min", reduction},
      {"Prod", reduction},
      {"Sum", reduction},
      {"ArgMax", position},
      {"ArgMin", position},
      {"TopKV2", top},
      {"Split", parts},
      {"SplitV", parts},
      {"Unpack", parts},
      {"GatherV2", gather},
      {"MirrorPad", mirror_pad},
      {"Roll", roll},
      {"ScatterNd", scatter_into_zeros},
      {"ReverseSequence", reverse_sequence},
      {"BroadcastArgs", broadcast_shape},
      {"MulNoNan",
       [](U u) {
         return Terms{
             where(u.composer.op("Equal", {u[1], u[1].like(0)}), u[1].like(0), u[0] * u[1])};
       }},
      {"MaxPoolV2",
       [](U u) {
         const Terms image{u[0]};
         return Use{u.node, u.composer, image, u.attributes}.as_built_in(
             "MaxPool", {{"ksize", u.list(1)}, {"strides", u.list(2)}});
       }},
      {"Conv3DBackpropInputV2",
       [](U u) {
         return u.as_built_in("Conv2DBackpropInput", {{"filter_format", std::string("DHWCN")}});
       }},
      {"MatrixBandPart", band_part},
      {"Conv2D", convolution},
      {"Conv3D", convolution},
      {"DepthwiseConv2dNative", convolution},
      {"Conv2DBackpropInput",
       [](U u) {
         return u.as_built_in("Conv2DBackpropInput", {{"filter_format", std::string("HWCN")}});
       }},
      {"FusedBatchNorm", batch_norm},
      {"FusedBatchNormV2", batch_norm},
      {"FusedBatchNormV3", batch_norm},
      {"LRN",
       [](U u) {
         return u.as_built_in("LRN", {{"data_format", std::string("NHWC")}});
       }},
      {"ResizeBilinear",
       [](U u) {
         const Terms given{u[0].cast(kFloat32), u[1]};
         return Use{u.node, u.composer, given, u.attributes}.as_built_in("ResizeBilinearV2");
       }},
      {"ResizeNearestNeighbor", [](U u) { return u.as_built_in("ResizeNearestNeighborV2"); }},
      {"SpaceToBatchND", space_to_batch},
      {"BatchToSpaceND", batch_to_space},
      {"NonMaxSuppressionV2", suppress},
      {"NonMaxSuppressionV3", suppress},
      {"TensorListFromTensor", unchanged},
      {"TensorListStack", unchanged},
      {"TensorListReserve", reserve_list},
      {"TensorListSetItem", set_item},
      {"TensorListGetItem",
       [](U u) {
         return Terms{u.composer.op("Gather", {u[0], u[1]})};
       }},
      {"TensorListLength", [](U u) { return Terms{axis_size(u[0], 0).squeeze({0}).cast(kInt32)}; }},
  };
  return all;
}

}  // namespace cairn::tensorflow
