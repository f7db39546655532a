#include "fe/task_builder.h"

#include <algorithm>

#include "fe/formats.h"
#include "fe/op_info.h"

namespace cairn::fe {

using graph::Format;
using graph::kAbsent;
using graph::Node;
using graph::Value;
using graph::ValueId;
using task::Buffer;
using task::View;

task::TaskList generate_tasks(const graph::Graph& graph, const Segment& segment,
                              std::span<const Value> values, int64_t block) {
  return TaskBuilder(graph, segment, values, block).build();
}

TaskBuilder::TaskBuilder(const graph::Graph& graph, const Segment& segment,
                         std::span<const Value> values, int64_t block)
    : graph_(graph), segment_(segment), values_(values), block_(block) {
  constexpr size_t kUsualValuesOfNode = 3;
  const size_t expected = std::min(values.size(), kUsualValuesOfNode * segment.nodes.size());
  places_.reserve(expected);
  list_.tasks.reserve(segment.nodes.size());
  list_.buffers.reserve(expected);
  const auto port = [&](Buffer::Kind kind, size_t index, ValueId id) {
    View view = add_buffer({kind, 0, index}, value(id).dtype, stored_shape(value(id), block));
    if (!segment.layouts.empty()) view.layout = segment.layouts[view.buffer];
    return view;
  };
  for (size_t index = 0; index < segment.inputs.size(); ++index) {
    alias(segment.inputs[index], port(Buffer::Kind::kInput, index, segment.inputs[index]));
  }
  for (const ValueId id : segment.outputs) {
    const View& result = results_.emplace_back(port(Buffer::Kind::kOutput, results_.size(), id));
    if (result.layout.is_dense()) places_[id].home = result;
  }
  choose_homes();
}

task::TaskList TaskBuilder::build() && {
  for (const int32_t position : segment_.nodes) {
    const Node& node = graph_.nodes[node_ = position];
    bool has_work = false;
    for (const ValueId id : node.outputs) {
      if (id == kAbsent) continue;
      places_[id].producer = node_;
      has_work |= element_count(value(id).shape) > 0;
    }
    if (has_work)
      with_context([&] { return node.describe(); }, [&] { kernel_of(node).lower(*this, node); });
  }
  for (size_t index = 0; index < results_.size(); ++index) {
    node_ = places_[segment_.outputs[index]].producer;
    copy(view(segment_.outputs[index]), results_[index]);
  }
  return std::move(list_);
}

void TaskBuilder::choose_homes() {
  for (auto position = segment_.nodes.rbegin(); position != segment_.nodes.rend(); ++position) {
    const Node& node = graph_.nodes[*position];
    if (node.kernel == "concat") choose_homes_of_parts(node);
    if (node.kernel != "reshape") continue;
    const std::optional<View>& later = places_[node.outputs[0]].home;
    std::optional<View>& home = places_[node.inputs[0]].home;
    if (!later || home) continue;
    home = View{later->buffer, later->dtype,
                later->layout.reshaped(value(node.inputs[0]).shape).value()};
  }
}

void TaskBuilder::choose_homes_of_parts(const Node& concat) {
  const View whole = output(concat.outputs[0]);
  const size_t axis = stored_axis(value(concat.outputs[0]), call(concat).axis("axis", 0), block_);
  int64_t start = 0;
  for (const ValueId id : concat.inputs) {
    if (element_count(value(id).shape) == 0) continue;
    const int64_t length = stored_shape(value(id), block_)[axis];
    Layout part = whole.layout.sliced(axis, start, length);
    start += length;
    if (places_[id].home || !part.is_dense()) continue;
    places_[id].home = View{whole.buffer, whole.dtype, part.reshaped(part.shape).value()};
  }
}

View TaskBuilder::view(ValueId id) {
  std::optional<View>& place = places_[id].view;
  if (place) return *place;
  const Value& known = value(id);
  // Only a constant or an empty value has no task before it.
  if (!known.constant) return output(id);
  return place.emplace(add_buffer({Buffer::Kind::kConstant, 0, 0, known.constant}, known.dtype,
                                  stored_shape(known, block_)));
}

View TaskBuilder::dense(ValueId id) {
  std::optional<View>& place = places_[id].view;
  View result = dense(place ? *place : view(id));
  if (result.buffer != place->buffer) place = result;
  return result;
}

View TaskBuilder::dense(const View& view) {
  const Layout& layout = view.layout;
  // Axes of size 1 get their usual strides too, which kernels read.
  if (layout.is_dense()) return {view.buffer, view.dtype, layout.reshaped(layout.shape).value()};
  View target = temporary(view.dtype, layout.shape);
  copy(view, target);
  return target;
}

std::optional<View> TaskBuilder::dense_if_present(ValueId id) {
  if (id == kAbsent) return std::nullopt;
  return dense(id);
}

View TaskBuilder::operand(ValueId id, const Shape& shape, Format format) {
  View result = view(id);
  Layout& layout = result.layout;
  if (format == Format::kBlocked) {
    if (value(id).format != Format::kBlocked) {
      layout.shape.push_back(1);
      layout.strides.push_back(0);
    } else if (value(id).shape[1] != shape[1]) {
      layout.shape.back() = 1;  // Its one channel serves every lane.
    }
  }
  layout = layout.broadcast_to(stored_shape({"", result.dtype, shape, {}, format}, block_));
  return result;
}

View TaskBuilder::output(ValueId id) {
  Places& places = places_[id];
  if (!places.home) places.home = temporary(value(id).dtype, stored_shape(value(id), block_));
  return places.view.emplace(*places.home);
}

std::optional<View> TaskBuilder::output_if_present(const Node& node, size_t index) {
  if (index >= node.outputs.size() || node.outputs[index] == kAbsent) return std::nullopt;
  return output(node.outputs[index]);
}

View TaskBuilder::temporary(DType dtype, Shape shape) {
  return add_buffer({}, dtype, std::move(shape));
}

View TaskBuilder::constant(const Tensor& tensor) {
  return add_buffer({Buffer::Kind::kConstant, 0, 0, tensor}, tensor.dtype(), tensor.shape());
}

View TaskBuilder::zeros(DType dtype, const Shape& shape) {
  View zero = constant(Tensor(dtype, {}));
  zero.layout = zero.layout.broadcast_to(shape);
  return zero;
}

void TaskBuilder::copy(const View& source, const View& target) {
  const bool in_place = source.buffer == target.buffer &&
                        source.layout.offset == target.layout.offset && source.layout.is_dense() &&
                        target.layout.is_dense();
  if (!in_place && source.layout.count() > 0) emit(task::Copy{source, target});
}

View TaskBuilder::add_buffer(Buffer buffer, DType dtype, Shape shape) {
  buffer.size = byte_size(dtype, shape);
  list_.buffers.push_back(std::move(buffer));
  return {static_cast<task::BufferId>(list_.buffers.size() - 1), dtype,
          Layout::dense(std::move(shape))};
}

}  // namespace cairn::fe
