// Operators that make, rearrange and index tensors.

#include <algorithm>

#include "proto/prototype.h"

namespace cairn::proto {
namespace {

Term filled(Use& u, Term value, Term shape) { return u.op("Expand", {reshaped(value, {}), shape}); }

/// The counterpart of `x` and of the list that is the prototype's other input, or its attribute.
Terms with_list(Use& u, std::string_view name) {
  return {u.op(u.counterpart(), {u["x"], u.sizes(name)})};
}

/// The shape takes the place of `num_axes` axes, from `axis` on.
Terms reshape(Use& u) {
  const Term x = u["x"];
  const int64_t count = u.integer("num_axes", -1);
  const int64_t given = u.integer("axis", 0);
  if (given == 0 && count == -1) return with_list(u, "shape");
  const int64_t first = given < 0 ? given + x.rank() + 1 : given;
  if (first < 0 || first > x.rank() || count < -1 || count > x.rank() - first)
    reject("{} axes from {} on do not fit {}", count, given, to_string(x.shape()));
  const Term rest = sizes_of(x, count == -1 ? x.rank() : first + count, x.rank());
  return {u.op("Reshape", {x, ops::concat({sizes_of(x, 0, first), u.sizes("shape"), rest})})};
}

Terms squeeze(Use& u) {
  const Ints axes = u.list("axis", {});
  return {axes.empty() ? u["x"].apply("Squeeze") : u["x"].squeeze(axes)};
}

Terms flatten_between(Use& u) {
  const Term x = u["x"];
  const auto first = static_cast<int64_t>(ops::normalize_axis(u.integer("axis", 1), x.rank()));
  const auto last = static_cast<int64_t>(ops::normalize_axis(u.integer("end_axis", -1), x.rank()));
  if (last < first) reject("end_axis comes before axis");
  return {
      reshaped(x, {sizes_of(x, 0, first), reduce("ReduceProd", sizes_of(x, first, last + 1), {}),
                   sizes_of(x, last + 1, x.rank())})};
}

/// The axes that the order leaves out follow it.
Terms permute(Use& u) {
  Ints order = u.list("order", {0});
  for (int64_t axis = 0; axis < u["x"].rank(); ++axis) {
    if (std::ranges::count(order, axis) == 0) order.push_back(axis);
  }
  return {u["x"].transpose(order)};
}

Terms tile(Use& u) {
  const Term multiples = u.sizes("multiples");
  const int64_t count = std::max(multiples.shape()[0], u["x"].rank());
  return {u.op("Tile", {u["x"].unsqueeze(ops::axes_between(0, count - u["x"].rank())), multiples})};
}

Terms concatenate(Use& u) { return {concat(u.repeated(), u.integer("concat_dim"))}; }

Terms pack(Use& u) {
  const int64_t axis = u.integer("axis", 0);
  Terms parts = u.repeated();
  for (Term& part : parts) part = part.unsqueeze({axis});
  return {concat(parts, axis)};
}

/// Into as many parts as there are outputs, which are equal unless `sizes` says otherwise. One of
/// those may be -1, for the rest.
Terms split_along(Use& u, int64_t axis, Ints sizes) {
  const Term x = u["x"];
  const Dim length = x.shape()[ops::normalize_axis(axis, x.rank())];
  const auto count = std::ssize(u.desc().outputs);
  if (const int64_t said = u.integer("num_split", u.integer("num", count)); said != count)
    reject("it is to make {} parts, but has {} output(s)", said, count);
  if (!is_known(length) && sizes.empty())
    return u.op("Split", {x}, {{"axis", axis}, {"num_outputs", count}}, count);
  if (sizes.empty()) sizes.assign(count, length / count);
  if (const auto rest = std::ranges::find(sizes, -1); rest != sizes.end()) {
    int64_t others = 1;
    for (const int64_t size : sizes) {
      if (size < -1 || __builtin_add_overflow(others, size, &others))
        reject("a part of {} cannot have the size {}", to_string(x.shape()), size);
    }
    const Term left = axis_size(x, axis) - u.constant({others});
    return u.op("Split",
                {x, ops::concat({u.constant({sizes.begin(), rest}), left,
                                 u.constant({rest + 1, sizes.end()})})},
                {{"axis", axis}}, count);
  }
  return u.op("Split", {x, u.constant(sizes)}, {{"axis", axis}}, count);
}

Terms split(Use& u) { return split_along(u, u.integer("split_dim"), u.list("size_splits", {})); }

Terms unpack(Use& u) {
  const int64_t axis = u.integer("axis", 0);
  Terms parts = split_along(u, axis, {});
  for (Term& part : parts) part = part.squeeze({axis});
  return parts;
}

bool is_constant(Term term) { return static_cast<bool>(term.composer().value(term).constant); }

/// An axis at a time, so that those whose bounds are known keep a known size.
Term slice_by_open_size(Use& u, Term begins, Term sizes) {
  Term x = u["x"];
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Term begin = slice(begins, 0, axis, axis + 1);
    const Term size = slice(sizes, 0, axis, axis + 1);
    x = slice(x, axis, begin,
              where(less(size, size.like(0)), u.constant({INT64_MAX}), begin + size));
  }
  return x;
}

/// A size of -1 reaches to the end.
Terms slice_by_size(Use& u) {
  const Shape shape = u["x"].shape();
  if (!is_static(shape) || !is_constant(u.sizes("offsets")) || !is_constant(u.sizes("size")))
    return {slice_by_open_size(u, u.sizes("offsets"), u.sizes("size"))};
  const Ints begins = u.list("offsets");
  Ints ends = u.list("size");
  if (begins.size() != shape.size() || ends.size() != shape.size())
    reject("offsets and size need a number for each axis of {}", to_string(shape));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t size = ends[axis];
    if (begins[axis] < 0 || begins[axis] > shape[axis] || size < -1 ||
        size > shape[axis] - begins[axis])
      reject("{} elements from {} do not fit axis {} of {}", size, begins[axis], axis,
             to_string(shape));
    ends[axis] = size == -1 ? shape[axis] : begins[axis] + size;
  }
  return {u.op("Slice", {u["x"], u.constant(begins), u.constant(ends)})};
}

/// A view where the position is known.
Term element_along(Use& u, Term x, int64_t axis, Term position) {
  const Tensor known = position.composer().value(position).constant;
  if (!known) return u.op("Gather", {x, position.squeeze({0})}, {{"axis", axis}});
  const int64_t at = known.to_vector<int64_t>()[0];
  return slice(x, axis, at, at == -1 || at == INT64_MAX ? INT64_MAX : at + 1).squeeze({axis});
}

/// Python's subscripts, with a mask for each kind that is no plain range.
Terms strided_slice(Use& u) {
  const Term begins = u.sizes("begin");
  const Term ends = u.sizes("end");
  const Ints steps = u.list("strides");
  const auto count = std::ssize(steps);
  if (begins.shape() != Shape{count} || ends.shape() != Shape{count} || count >= 64)
    reject("begin, end and strides must have one length, below 64");
  const auto has = [&](const char* mask, int64_t at) {
    return (u.integer(mask, 0) >> at & 1) != 0;
  };
  Term x = u["x"];
  int64_t axis = 0;
  for (int64_t at = 0; at < count; ++at) {
    const Term begin = slice(begins, 0, at, at + 1);
    if (has("ellipsis_mask", at)) {
      int64_t later = 0;
      for (int64_t next = at + 1; next < count; ++next) later += has("new_axis_mask", next) ? 0 : 1;
      axis = std::max(axis, x.rank() - later);
    } else if (has("new_axis_mask", at)) {
      x = x.unsqueeze({axis++});
    } else if (has("shrink_axis_mask", at)) {
      x = element_along(u, x, axis, begin);
    } else {
      const int64_t far = steps[at] > 0 ? INT64_MAX : INT64_MIN;
      const int64_t near = steps[at] > 0 ? 0 : -1;
      Term end = has("end_mask", at) ? u.constant({far}) : slice(ends, 0, at, at + 1);
      // Going back from before the start takes nothing, where Slice would take the first element.
      if (steps[at] < 0 && !has("begin_mask", at))
        end = where(less(begin, axis_size(x, axis).apply("Neg")), u.constant({0}), end);
      if (!has("begin_mask", at) || !has("end_mask", at) || steps[at] != 1) {
        x = u.op("Slice", {x, has("begin_mask", at) ? u.constant({near}) : begin, end,
                           u.constant({axis}), u.constant({steps[at]})});
      }
      ++axis;
    }
  }
  return {x};
}

Terms reverse(Use& u) {
  Term x = u["x"];
  for (const int64_t axis : u.list("axis")) x = slice(x, axis, -1, INT64_MIN, -1);
  return {x};
}

/// The paddings are a pair for each axis, unless they are not `paddings_contiguous`.
Terms pad(Use& u) {
  Term pads = u.sizes("paddings");
  if (u.flag("paddings_contiguous", true)) pads = transposed(pads.reshape({-1, 2})).reshape({-1});
  const std::string mode(u.choice("mode", {"constant", "reflect", "edge"}));
  const Term value = u["constant_values"];
  return {u.op("Pad", {u["x"], pads, value ? reshaped(value, {}) : value}, {{"mode", mode}})};
}

Terms gather(Use& u) {
  if (u.integer("batch_dims", 0) != 0)
    fail(code::kUnsupportedOperator, "batch_dims is {}; Cairn takes only 0",
         u.integer("batch_dims"));
  return {u.op("Gather", {u["x"], u["indices"]}, {{"axis", u.integer("axis", 0)}})};
}

Terms scatter_elements(Use& u) {
  return {u.op("ScatterElements", u.inputs(),
               {{"axis", u.integer("axis", 0)}, {"reduction", u.text("reduction", "none")}})};
}

/// An index outside the depth, negative ones too, is off everywhere.
Terms one_hot(Use& u) {
  const Term x = u["x"].cast(DType::kInt64);
  const auto axis = static_cast<int64_t>(ops::normalize_axis(u.integer("axis", -1), x.rank() + 1));
  const Term classes = along_axis(positions(u.constant({u.integer("depth")})), axis, x.rank() + 1);
  return {where(u.op("Equal", {x.unsqueeze({axis}), classes}), reshaped(u["on_value"], {}),
                reshaped(u["off_value"], {}))};
}

Terms range(Use& u) {
  return {u.op("Range",
               {reshaped(u["start"], {}), reshaped(u["limit"], {}), reshaped(u["delta"], {})})};
}

template <bool kUpper>
Terms triangle(Use& u) {
  return {u.op("Trilu", {u["x"], u.constant({u.integer("diagonal", 0)}).squeeze({0})},
               {{"upper", int64_t{kUpper}}})};
}

Terms non_zero(Use& u) {
  const Term by_axis = u["x"].apply("NonZero");
  return {u.flag("transpose") ? by_axis : transposed(by_axis)};
}

/// The side that is plain says what the blocks hold. Between two blocked ones, an origin must.
Terms trans_data(Use& u) {
  const TensorDesc& source = u.desc().inputs[0];
  const TensorDesc& target = u.output();
  const CardFormat from = ops::format_named(u.text("src_format", name_of(source.format)));
  const CardFormat to = ops::format_named(u.text("dst_format", name_of(target.format)));
  if (u.integer("groups", 1) > 1)
    fail(code::kUnsupportedOperator, "groups is {}; Cairn takes only 1", u.integer("groups"));
  const bool fixed = is_static(target.shape) && !target.shape.empty();
  const int64_t block = fixed ? target.shape.back() : ops::default_block(source.dtype);
  if (!is_blocked(from)) return {to_stored(u["src"], from, to, block)};
  std::optional<ops::Origin> origin = source.origin ? source.origin : target.origin;
  if (!is_blocked(to) && is_static(target.shape)) origin = {to, target.shape};
  if (!origin) reject("it needs the original shape of what the {} input holds", name_of(from));
  return {to_stored(from_stored(u["src"], from, *origin), origin->format, to, block)};
}

}  // namespace

Prototypes array_prototypes() {
  const auto to_shape = [](Use& u) { return with_list(u, "shape"); };
  const auto transpose = [](Use& u) { return Terms{u["x"].transpose(u.list("perm"))}; };
  return {
      {"Reshape", "x shape!", "y", "axis:Int=0 num_axes:Int=-1", reshape, "Reshape"},
      {"BroadcastTo", "x shape!", "y", "", to_shape, "Expand"},
      {"BroadcastToD", "x", "y", "shape:ListInt", to_shape, "Expand"},
      {"ExpandDims", "x axis!", "y", "", [](Use& u) { return with_list(u, "axis"); }, "Unsqueeze"},
      {"Unsqueeze", "x", "y", "axes:ListInt=", [](Use& u) { return with_list(u, "axes"); },
       "Unsqueeze"},
      {"Squeeze", "x", "y", "axis:ListInt=", squeeze},
      {"Flatten", "x", "y", "axis:Int=1",
       [](Use& u) {
         return Terms{u["x"].apply("Flatten", {{"axis", u.integer("axis", 1)}})};
       }},
      {"FlattenV2", "x", "y", "axis:Int=1 end_axis:Int=-1", flatten_between},
      {"Shape", "x", "y", "dtype:Int=DT_INT32", directly},
      {"Size", "x", "y", "dtype:Int=DT_INT32", directly},
      {"Rank", "x", "y", "",
       [](Use& u) { return Terms{u.constant({u["x"].rank()}).squeeze({0})}; }},
      {"Permute", "x", "y", "order:ListInt=0", permute},
      {"Transpose", "x perm!", "y", "", transpose},
      {"TransposeD", "x", "y", "perm:ListInt", transpose},
      {"Tile", "x multiples!", "y", "", tile},
      {"TileD", "x", "y", "multiples:ListInt", tile},
      {"Concat", "concat_dim! x*", "y", "N:Int=1", concatenate},
      {"ConcatV2", "x* concat_dim!", "y", "N:Int=1", concatenate},
      {"ConcatD", "x*", "y", "concat_dim:Int N:Int=1", concatenate},
      {"ConcatV2D", "x*", "y", "concat_dim:Int N:Int=1", concatenate},
      {"Pack", "x*", "y", "axis:Int=0 N:Int", pack},
      {"Unpack", "x", "y*", "num:Int axis:Int=0", unpack},
      {"Split", "split_dim! x", "y*", "num_split:Int", split},
      {"SplitD", "x", "y*", "split_dim:Int num_split:Int", split},
      {"SplitV", "x size_splits! split_dim!", "y*", "num_split:Int", split},
      {"SplitVD", "x", "y*", "size_splits:ListInt split_dim:Int num_split:Int", split},
      {"Slice", "x offsets! size!", "y", "", slice_by_size},
      {"SliceD", "x", "y", "offsets:ListInt size:ListInt", slice_by_size},
      {"StridedSlice", "x begin! end! strides!", "y",
       "begin_mask:Int=0 end_mask:Int=0 ellipsis_mask:Int=0 new_axis_mask:Int=0 "
       "shrink_axis_mask:Int=0",
       strided_slice},
      {"StridedSliceD", "x", "y",
       "begin:ListInt end:ListInt strides:ListInt begin_mask:Int=0 end_mask:Int=0 "
       "ellipsis_mask:Int=0 new_axis_mask:Int=0 shrink_axis_mask:Int=0",
       strided_slice},
      {"ReverseV2", "x axis!", "y", "", reverse},
      {"Pad", "x paddings!", "y", "", pad},
      {"PadD", "x", "y", "paddings:ListListInt", pad},
      {"PadV2", "x paddings! constant_values", "y", "", pad},
      {"PadV3", "x paddings! constant_values?", "y",
       "mode:String=constant paddings_contiguous:Bool=true", pad},
      {"Gather", "x indices", "y", "validate_indices:Bool=true batch_dims:Int=0", gather},
      {"GatherV2", "x indices axis!", "y", "batch_dims:Int=0", gather},
      {"GatherV2D", "x indices", "y", "axis:Int", gather},
      {"GatherNd", "x indices", "y", "", directly, "GatherND"},
      {"GatherElements", "x index", "y", "dim:Int=0",
       [](Use& u) {
         return Terms{u.op("GatherElements", u.inputs(), {{"axis", u.integer("dim", 0)}})};
       }},
      {"ScatterElements", "data indices updates", "y", "axis:Int=0 reduction:String=none",
       scatter_elements},
      {"TensorScatterUpdate", "x indices updates", "y", "", directly, "ScatterND"},
      {"OneHot", "x depth! on_value off_value", "y", "axis:Int=-1", one_hot},
      {"OneHotD", "x on_value off_value", "y", "depth:Int axis:Int=-1", one_hot},
      {"Range", "start! limit! delta!", "y", "", range},
      {"Fill", "dims! value", "y", "",
       [](Use& u) { return Terms{filled(u, u["value"], u.sizes("dims"))}; }},
      {"ZerosLike", "x", "y", "",
       [](Use& u) { return Terms{filled(u, u["x"].like(0), u["x"].apply("Shape"))}; }},
      {"OnesLike", "x", "y", "",
       [](Use& u) { return Terms{filled(u, u["x"].like(1), u["x"].apply("Shape"))}; }},
      {"Tril", "x", "y", "diagonal:Int=0", triangle<false>},
      {"Triu", "x", "y", "diagonal:Int=0", triangle<true>},
      {"NonZero", "x", "y", "transpose:Bool=false dtype:Type=DT_INT64", non_zero},
      {"TransData", "src", "dst", "src_format:String dst_format:String groups:Int=1", trans_data},
  };
}

}  // namespace cairn::proto
