#include "executor/program.h"

#include <algorithm>

#include "executor/layers.h"
#include "ops/bodies.h"
#include "ops/evaluate.h"
#include "ops/partial_values.h"
#include "profiler/recorder.h"

namespace cairn::executor {

using graph::kAbsent;
using graph::Node;
using graph::Value;
using graph::ValueId;

class Program::Execution {
 public:
  Execution(const Program& program, const OutputPlacer* place, Watchers watchers,
            const LayerVisitor* visit)
      : program_(program),
        graph_(program.graph()),
        place_(place),
        watchers_(watchers),
        visit_(visit),
        held_(graph_.values.size()),
        outputs_(graph_.outputs.size()) {}

  std::vector<Tensor> run(std::span<const Tensor> inputs) && {
    if (inputs.size() != graph_.inputs.size()) {
      fail(code::kInvalidGraph, "graph '{}' takes {} inputs, but was given {}", graph_.name,
           graph_.inputs.size(), inputs.size());
    }
    for (size_t index = 0; index < inputs.size(); ++index)
      hold(graph_.inputs[index], inputs[index]);
    visit_ != nullptr ? run_single_nodes() : run_segments();
    for (size_t port = 0; port < outputs_.size(); ++port) {
      if (!outputs_[port]) deliver(port, tensor_of(graph_.outputs[port]));
    }
    return std::move(outputs_);
  }

 private:
  void run_segments() {
    for (size_t next = 0; next < graph_.nodes.size();) {
      const std::shared_ptr<const Binding> binding = program_.bindings_.bind(next, held_);
      run_segment(*binding);
      next = binding->end();
      if (next == graph_.nodes.size()) break;
      if (run_unbound(next)) ++next;
      release_before(next);
    }
  }

  void run_single_nodes() {
    for (size_t next = 0; next < graph_.nodes.size();) {
      const std::shared_ptr<const Binding> binding = program_.single_nodes_.bind(next, held_);
      run_segment(*binding);
      if (binding->end() == next && !run_unbound(next)) continue;
      const Node& node = graph_.nodes[next];
      bring_to_host(node.inputs);
      bring_to_host(node.outputs);
      if (node.kernel != "transdata") (*visit_)(layer_of(graph_, node, held_));
      release_before(++next);
    }
  }

  /// False if the node is left for the next segment.
  bool run_unbound(size_t position) {
    return with_context([&] { return graph_.nodes[position].describe(); },
                        [&] { return run_on_host(position); });
  }

  /// Kernels were chosen for the value's declared type, so nothing else may stand in for it.
  void hold(ValueId id, const Tensor& tensor) {
    const Value& declared = graph_.values[id];
    const auto fits = [](Dim expected, Dim size) { return !surely_differ(expected, size); };
    if (tensor.dtype() != declared.dtype || (tensor.items() != nullptr) != declared.is_sequence() ||
        (!declared.is_sequence() && !std::ranges::equal(declared.shape, tensor.shape(), fits))) {
      fail(code::kExecutionFailed, "tensor '{}' is {}{}, but the graph was compiled for {}{}",
           declared.name, name_of(tensor.dtype()), to_string(tensor.shape()),
           name_of(declared.dtype), to_string(declared.shape));
    }
    held_[id] = {tensor, tensor.shape()};
  }

  void bring_to_host(std::span<const ValueId> ids) {
    task::OwnMemory* const own = program_.device_.own_memory();
    if (own == nullptr) return;
    for (const ValueId id : ids) {
      if (id == kAbsent || !held_[id].tensor || !own->holds(held_[id].tensor.data())) continue;
      Tensor& tensor = held_[id].tensor;
      const Tensor copy(tensor.dtype(), tensor.shape());
      own->copy({copy.data(), tensor.data(), copy.byte_size()});
      tensor = copy;
    }
  }

  const Tensor& tensor_of(ValueId id) const {
    return held_[id].tensor ? held_[id].tensor : graph_.values[id].constant;
  }

  Tensor room_for(int32_t port, DType dtype, const Shape& shape) const {
    if (port < 0 || place_ == nullptr)
      return Tensor::deferred(dtype, shape, [](std::span<std::byte>) {});
    return Tensor::borrow(dtype, shape, (*place_)(port, dtype, shape));
  }

  void deliver(size_t port, const Tensor& tensor) {
    outputs_[port] = place_ == nullptr
                         ? tensor
                         : room_for(static_cast<int32_t>(port), tensor.dtype(), tensor.shape());
    if (place_ != nullptr)
      task::copy_bytes(program_.device_, outputs_[port].data(), tensor.data(), tensor.byte_size());
  }

  void run_segment(const Binding& binding) {
    std::vector<std::byte*> inputs;
    inputs.reserve(binding.inputs().size());
    for (const ValueId id : binding.inputs()) inputs.push_back(held_[id].tensor.data());
    std::vector<std::byte*> outputs;
    for (const Binding::Result& result : binding.results()) {
      if (result.known) {
        held_[result.value] = {result.known, result.shape,
                               result.known.count() <= ops::kLongestShapeList};
        continue;
      }
      const Tensor room =
          room_for(result.port, graph_.values[result.value].dtype, result.stored_shape);
      outputs.push_back(room.data());
      held_[result.value] = {room, result.shape};
      if (result.port >= 0) outputs_[result.port] = room;
    }
    if (binding.tasks().empty()) return;
    program_.arenas_.lend(binding.arena_size(), [&](std::byte* arena) {
      binding.run(inputs, outputs, arena, watchers_);
    });
  }

  /// A kernel that works on blocked images is bound again instead, knowing its short inputs.
  bool reveal_settings(const Node& node) {
    const auto is_plain = [&](ValueId id) {
      return id == kAbsent || graph_.values[id].format == graph::Format::kPlain;
    };
    if (std::ranges::all_of(node.inputs, is_plain) && std::ranges::all_of(node.outputs, is_plain))
      return false;
    bool revealed = false;
    for (const ValueId id : node.inputs) {
      if (id == kAbsent || !is_plain(id) || !held_[id].tensor || held_[id].decides_shapes) continue;
      revealed |= held_[id].decides_shapes = held_[id].tensor.count() <= ops::kLongestShapeList;
    }
    if (!revealed) fail(code::kInternal, "its shape cannot be bound");
    return true;
  }

  bool run_on_host(size_t position) {
    const Node& node = graph_.nodes[position];
    bring_to_host(node.inputs);
    if (reveal_settings(node)) return false;
    const int64_t start = watchers_ ? profiler::now() : 0;
    std::vector<Value> inputs;
    inputs.reserve(node.inputs.size());
    for (const ValueId id : node.inputs)
      inputs.push_back(id == kAbsent ? Value() : Value::of(tensor_of(id)));
    const auto run_body = [&](std::string_view attribute, std::span<const Tensor> arguments) {
      return program_.bodies_.at({position, std::string(attribute)})->run(arguments);
    };
    const ops::BodyRunner runner = run_body;
    ops::Call call(node.attributes, inputs, node.outputs.size());
    call.use_runner(runner);
    const std::vector<Tensor> results = ops::run(ops::operator_of(node), call);
    for (size_t index = 0; index < node.outputs.size(); ++index) {
      const ValueId id = node.outputs[index];
      if (id == kAbsent) continue;
      const Tensor& result = results.at(index);
      check_rank(node, graph_.values[id], result.shape());
      if (node.attributes.flag(ops::kAnyRank) && program_.loaded_.last_read[id] < 0) {
        held_[id] = {result, result.shape()};
      } else {
        hold(id, result);
      }
    }
    if (watchers_) report_host_task(position, start);
    return true;
  }

  void report_host_task(size_t position, int64_t start) const {
    const TaskReport task{position, "aicpu", "reference", seconds_between(start, profiler::now())};
    if (watchers_.profile != nullptr) watchers_.profile->push_back(task);
    if (watchers_.traced_model == nullptr) return;
    record_since(start, profiler::Category::kTask, [&] {
      const auto node = static_cast<int32_t>(position);
      const auto shape_of = [&](ValueId id) -> const Shape& { return tensor_of(id).shape(); };
      return task_label(graph_, {&node, 1}, shape_of, task, *watchers_.traced_model);
    });
  }

  void release_before(size_t next) {
    const std::vector<int32_t>& last_read = program_.loaded_.last_read;
    for (; released_ < next; ++released_) {
      for (const ValueId id : graph_.nodes[released_].inputs) {
        if (id == kAbsent || !held_[id].tensor || last_read[id] != static_cast<int32_t>(released_))
          continue;
        if (!program_.loaded_.is_output[id]) held_[id] = {};
      }
    }
  }

  const Program& program_;
  const graph::Graph& graph_;
  const OutputPlacer* place_;
  Watchers watchers_;
  const LayerVisitor* visit_;
  std::vector<Held> held_;
  std::vector<Tensor> outputs_;
  size_t released_ = 0;
};

Program::Program(graph::Graph loaded, task::Device& device, ArenaPool& arenas)
    : loaded_(std::move(loaded)),
      device_(device),
      arenas_(arenas),
      bindings_(loaded_, device, Extent::kSegment),
      single_nodes_(loaded_, device, Extent::kOneNode) {
  for (size_t position = 0; position < graph().nodes.size(); ++position) {
    for (const auto& [attribute, body] : ops::bodies_of(graph().nodes[position])) {
      bodies_[{position, attribute}] = std::make_unique<Program>(*body, device, arenas);
    }
  }
}

std::shared_ptr<const Binding> Program::bind(std::span<const Shape> shapes) const {
  std::vector<Held> held(graph().values.size());
  for (size_t index = 0; index < shapes.size(); ++index)
    held[graph().inputs[index]].shape = shapes[index];
  return bindings_.bind(0, held);
}

std::vector<Tensor> Program::run(std::span<const Tensor> inputs, const OutputPlacer* place,
                                 Watchers watchers, const LayerVisitor* visit) const {
  return Execution(*this, place, watchers, visit).run(inputs);
}

}  // namespace cairn::executor
