#include "ops/evaluate.h"

#include <algorithm>

#include "graph/limits.h"
#include "ops/partial_values.h"
#include "tbe/interpret.h"

namespace cairn::ops {
namespace {

using graph::kAbsent;
using graph::Node;
using graph::ValueId;

/// Gives each unknown size a symbol of its own, so that the sizes which follow from it are seen to
/// be equal. The symbols come from the value's position, and lie above any that inputs have.
void name_unknown_sizes(Shape& shape, ValueId id) {
  constexpr int64_t kFirstSymbol = 100'000;
  constexpr int64_t kMostAxes = 10;
  for (int64_t axis = 0; axis < std::min(std::ssize(shape), kMostAxes); ++axis) {
    const int64_t symbol = kFirstSymbol + id * kMostAxes + axis;
    if (shape[axis] == kUnknownDim && symbol < INT32_MAX)
      shape[axis] = symbolic_dim(static_cast<int32_t>(symbol));
  }
}

void compute_views(const Operator& definition, const Call& call, Outputs outputs) {
  const Tensor& input = call.tensor(0);
  for (size_t index = 0; index < outputs.size(); ++index) {
    const Tensor& output = outputs[index];
    if (!output) continue;
    copy_strided(input.data(), definition.view(call, Layout::dense(input.shape()), index),
                 output.data(), Layout::dense(output.shape()), size_of(input.dtype()));
  }
}

}  // namespace

void check_inputs(const Operator& definition, const Call& call) {
  if (call.input_count() > definition.max_inputs) {
    reject("it has {} inputs, but takes at most {}", call.input_count(), definition.max_inputs);
  }
  const size_t required = definition.max_inputs == kMany && definition.min_inputs == 1
                              ? std::max<size_t>(call.input_count(), 1)
                              : definition.min_inputs;
  for (size_t index = 0; index < required; ++index) call.input(index);
  for (size_t index = 0; index < call.input_count(); ++index) {
    if (!call.has(index)) continue;
    graph::check_axis_count(call.shape(index).size());
    if (!definition.takes_sequences && call.input(index).is_sequence())
      reject("input {} is a sequence, not a tensor", index);
  }
}

void infer(const Node& node, std::span<Value> values) {
  const Operator& definition = operator_of(node);
  if (definition.infer == nullptr) reject("it is a composition, and was not prepared");
  const Call call(node, values);
  check_inputs(definition, call);
  Types types = definition.infer(call);
  if (node.outputs.empty() || node.outputs.size() > types.size()) {
    reject("it has {} outputs, but gives 1 to {}", node.outputs.size(), types.size());
  }
  if (std::ranges::count(node.outputs, kAbsent) == std::ssize(node.outputs))
    reject("its output has no name");
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    if (node.outputs[index] == kAbsent) continue;
    graph::check_axis_count(types[index].shape.size());
    element_count(types[index].shape);  // Rejects a size that cannot be addressed.
    Value& output = values[node.outputs[index]];
    output.dtype = types[index].dtype;
    output.shape = std::move(types[index].shape);
    output.container = types[index].container;
    if (!output.is_sequence()) name_unknown_sizes(output.shape, node.outputs[index]);
  }
  infer_partial_values(definition, call, node, values);
}

task::Program program_of(const Operator& definition, const Call& call) {
  tbe::ProgramBuilder builder;
  Elements elements{call.attributes(), {}};
  for (size_t index = 0; index < call.input_count(); ++index) {
    const Tensor& known = call.tensor(index);
    if (!call.has(index)) {
      elements.inputs.emplace_back();
    } else if (known && known.count() == 1 && is_floating(known.dtype())) {
      elements.inputs.emplace_back(known.to_vector<double>()[0]);
    } else {
      elements.inputs.emplace_back(builder.input(static_cast<int32_t>(index)));
    }
  }
  return builder.finish(definition.formula(elements));
}

void compute(const Operator& definition, const Call& call, Outputs outputs) {
  if (std::ranges::all_of(outputs, [](const Tensor& t) { return !t || t.count() == 0; })) return;
  if (definition.formula != nullptr) {
    std::vector<Tensor> inputs;
    for (size_t index = 0; index < call.input_count(); ++index)
      inputs.push_back(call.tensor(index));
    tbe::interpret(program_of(definition, call), inputs, outputs[0]);
  } else if (definition.view != nullptr) {
    compute_views(definition, call, outputs);
  } else if (definition.reshapes) {
    std::ranges::copy(call.tensor(0).bytes(), outputs[0].data());
  } else {
    definition.reference(call, outputs);
  }
}

std::vector<Tensor> run(const Operator& definition, const Call& call) {
  check_inputs(definition, call);
  const Types types = definition.infer(call);
  if (definition.produce != nullptr) return definition.produce(call);
  if (definition.reshapes) {
    return {call.input(0).is_sequence() ? call.tensor(0) : call.tensor(0).reshaped(types[0].shape)};
  }
  std::vector<Tensor> outputs;
  outputs.reserve(call.output_count());
  for (size_t index = 0; index < call.output_count(); ++index)
    outputs.emplace_back(types.at(index).dtype, types[index].shape);
  compute(definition, call, outputs);
  return outputs;
}

bool is_computable(const Node& node, std::span<const Value> values) {
  const Operator& definition = operator_of(node);
  // A loop might take any time, and a sequence cannot be stored.
  if (definition.random || definition.prepare_bodies != nullptr) return false;
  const auto all = [&](const std::vector<ValueId>& ids, bool (*test)(const Value&)) {
    return std::ranges::all_of(ids, [&](ValueId id) { return id == kAbsent || test(values[id]); });
  };
  if (!all(node.outputs,
           [](const Value& v) { return !v.is_sequence() && v.format == graph::Format::kPlain; }))
    return false;
  if (node.type == "Shape" || node.type == "Size") {
    if (is_static(values[node.inputs[0]].shape)) return true;
  }
  return all(node.outputs, is_known_from_parts) || all(node.inputs, [](const Value& v) {
           return v.constant && v.format == graph::Format::kPlain;
         });
}

bool is_shape_arithmetic(const Node& node, std::span<const Value> values) {
  // A reshaped constant shares its elements, so it is free at any size.
  const auto is_small = [&](ValueId id) {
    return id == kAbsent ||
           (is_static(values[id].shape) && element_count(values[id].shape) <= kLongestShapeList);
  };
  return is_computable(node, values) &&
         (operator_of(node).reshapes || std::ranges::all_of(node.outputs, is_small));
}

void fold(const Node& node, std::span<Value> values) {
  const auto known = [&](ValueId id) { return id == kAbsent || is_known_from_parts(values[id]); };
  const bool from_parts = std::ranges::all_of(node.outputs, known);
  const std::vector<Tensor> results =
      from_parts ? std::vector<Tensor>() : run(operator_of(node), Call(node, values));
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    if (node.outputs[index] == kAbsent) continue;
    Value& output = values[node.outputs[index]];
    output = Value::of(
        from_parts ? Tensor::of(output.dtype, output.shape, output.partial) : results.at(index),
        std::move(output.name));
  }
}

std::vector<Tensor> evaluate(const graph::Graph& graph, std::span<const Tensor> inputs) {
  if (inputs.size() != graph.inputs.size()) {
    reject("graph '{}' takes {} inputs, but was given {}", graph.name, graph.inputs.size(),
           inputs.size());
  }
  std::vector<Value> values = graph.values;
  for (size_t index = 0; index < inputs.size(); ++index) {
    values[graph.inputs[index]] = Value::of(inputs[index]);
  }
  for (const Node& node : graph.nodes) {
    with_context([&] { return node.describe(); },
                 [&] {
                   infer(node, values);
                   fold(node, values);
                 });
  }
  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (const ValueId id : graph.outputs) outputs.push_back(values[id].constant);
  return outputs;
}

}  // namespace cairn::ops
