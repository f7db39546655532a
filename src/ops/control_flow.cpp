// If, Loop and Scan.

#include <algorithm>

#include "ops/bodies.h"
#include "ops/families.h"
#include "ops/stacking.h"

namespace cairn::ops {
namespace {

using graph::Graph;
using graph::Node;

constexpr auto kBranches = {"then_branch", "else_branch"};

TensorType output_type(const Graph& body, size_t index) {
  if (index >= body.outputs.size()) reject("its body '{}' has no output {}", body.name, index);
  return outside_type(body.values[body.outputs[index]]);
}

int64_t single_integer(const Tensor& tensor, std::string_view role) {
  if (tensor.count() != 1) {
    fail(code::kExecutionFailed, "its {} has shape {}, but must be one element", role,
         to_string(tensor.shape()));
  }
  return tensor.to_vector<int64_t>()[0];
}

// ---- If(condition, captures...) ----------------------------------------------------------------

/// The attribute that says why a branch is gone: it cannot run on these types and shapes.
std::string fault_of(std::string_view branch) { return fmt::format("{}_fault", branch); }

/// A branch is often invalid for just the shapes that its condition keeps it from.
void prepare_if(Node& node, std::span<const Value> values) {
  bool one_is_gone = false;
  for (const char* branch : kBranches) {
    const Call call(node, values);
    const Graph& source = body_of(call, branch);
    try {
      node.attributes.set(branch, std::make_shared<Graph>(prepared_body(source, {}, call)));
    } catch (const Error& error) {
      const int number = error.code().number;
      if (one_is_gone ||
          (number != code::kInvalidGraph.number && number != code::kExecutionFailed.number))
        throw;
      node.attributes.erase(branch);
      node.attributes.set(fault_of(branch), error.what());
      one_is_gone = true;
    }
  }
  drop_constant_captures(node, values);
}

TensorType either_type(const Call& call, size_t index) {
  Types types;
  for (const char* branch : kBranches) {
    if (!call.attributes().has(fault_of(branch)))
      types.push_back(output_type(body_of(call, branch), index));
  }
  if (types.empty()) reject("it has no branch");
  const TensorType& a = types.front();
  const TensorType& b = types.back();
  const bool tensors = a.container == graph::Container::kTensor && b.container == a.container;
  if (!tensors || a.dtype != b.dtype || a.shape.size() == b.shape.size()) return join_types(a, b);
  return (a.shape.size() < b.shape.size()) != call.attributes().flag(kAssumeOtherwise) ? a : b;
}

Types infer_if(const Call& call) {
  Types types;
  for (size_t index = 0; index < call.output_count(); ++index)
    types.push_back(either_type(call, index));
  return types;
}

std::vector<Tensor> produce_if(const Call& call) {
  const char* branch =
      single_integer(call.tensor(0), "condition") != 0 ? "then_branch" : "else_branch";
  if (const auto* fault = call.attributes().find<std::string>(fault_of(branch))) {
    fail(code::kExecutionFailed, "it takes its {}, which cannot run: {}", branch, *fault);
  }
  return run_body(call, branch, {});
}

// ---- What Loop and Scan share. -----------------------------------------------------------------

/// Prepares the body for `inputs`, of which `count` from `first` are fed again by its outputs from
/// `fed_by`. Their types are widened until they cover every iteration's.
void prepare_repeated_body(Node& node, std::span<const Value> values, Types inputs, size_t first,
                           size_t count, size_t fed_by) {
  const Call call(node, values);
  while (true) {
    Graph body = prepared_body(body_of(call, "body"), inputs, call);
    bool settled = true;
    for (size_t index = 0; index < count; ++index) {
      TensorType& carried = inputs[first + index];
      const TensorType wider = join_types(carried, output_type(body, fed_by + index));
      settled &= wider.shape == carried.shape && wider.container == carried.container;
      carried = wider;
    }
    if (!settled) continue;
    node.attributes.set("body", std::make_shared<Graph>(std::move(body)));
    return drop_constant_captures(node, values);
  }
}

/// The type of what each iteration gives as body output `index`, stacked along `axis`.
TensorType stacked_type(const Graph& body, size_t index, int64_t axis, Dim length) {
  TensorType type = output_type(body, index);
  if (type.container != graph::Container::kTensor)
    reject("its body's output {} must be a tensor", index);
  const size_t position = normalize_axis(axis, std::ssize(type.shape) + 1);
  type.shape.insert(type.shape.begin() + static_cast<int64_t>(position), length);
  return type;
}

Tensor stacked(const std::vector<Tensor>& parts, int64_t axis, TensorType type) {
  if (!parts.empty()) return join_tensors(parts, axis, true);
  std::ranges::replace(type.shape, kUnknownDim, 0);
  return {type.dtype, type.shape};
}

TensorType carried_type(const Graph& body, size_t input) {
  if (input >= body.inputs.size()) reject("its body '{}' has no input {}", body.name, input);
  return outside_type(body.values[body.inputs[input]]);
}

// ---- Loop(limit, condition, carried..., captures...) -------------------------------------------

size_t carried_count(const Call& call) {
  return std::max<size_t>(call.input_count() - capture_count(call), 2) - 2;
}

/// The body says whether it takes the iteration and the condition as scalars or as vectors.
Shape counter_shape(const Call& call, size_t input) {
  return carried_type(body_of(call, "body"), input).shape.empty() ? Shape{} : Shape{1};
}

void prepare_loop(Node& node, std::span<const Value> values) {
  const Call call(node, values);
  Types inputs{{DType::kInt64, counter_shape(call, 0)}, {DType::kBool, counter_shape(call, 1)}};
  for (size_t index = 0; index < carried_count(call); ++index)
    inputs.push_back(outside_type(call.input(2 + index)));
  prepare_repeated_body(node, values, inputs, 2, carried_count(call), 1);
}

Types infer_loop(const Call& call) {
  const Graph& body = body_of(call, "body");
  const size_t carried = carried_count(call);
  output_type(body, carried);
  Types types;
  for (size_t index = 0; index + 1 < body.outputs.size(); ++index) {
    types.push_back(index < carried ? carried_type(body, 2 + index)
                                    : stacked_type(body, 1 + index, 0, kUnknownDim));
  }
  return types;
}

std::vector<Tensor> produce_loop(const Call& call) {
  const Types types = infer_loop(call);
  const int64_t limit = call.has(0) ? single_integer(call.tensor(0), "trip count") : INT64_MAX;
  bool going = !call.has(1) || single_integer(call.tensor(1), "condition") != 0;
  std::vector<Tensor> state;
  for (size_t index = 0; index < carried_count(call); ++index)
    state.push_back(call.input(2 + index).constant);
  std::vector<std::vector<Tensor>> collected(types.size() - state.size());

  for (int64_t iteration = 0; going && iteration < limit; ++iteration) {
    std::vector<Tensor> inputs{Tensor::of(DType::kInt64, counter_shape(call, 0), Ints{iteration}),
                               Tensor::of(DType::kBool, counter_shape(call, 1), Ints{1})};
    inputs.insert(inputs.end(), state.begin(), state.end());
    const std::vector<Tensor> outputs = run_body(call, "body", std::move(inputs));
    // Even without a condition to start from, as in ONNX Runtime and ONNX's own evaluator.
    going = single_integer(outputs[0], "body's condition") != 0;
    std::copy_n(outputs.begin() + 1, state.size(), state.begin());
    for (size_t index = 0; index < collected.size(); ++index)
      collected[index].push_back(outputs[1 + state.size() + index]);
  }
  for (const std::vector<Tensor>& parts : collected)
    state.push_back(stacked(parts, 0, types[state.size()]));
  return state;
}

// ---- Scan(states..., scanned..., captures...) --------------------------------------------------

struct ScanPlan {
  explicit ScanPlan(const Call& call) {
    const int64_t own = static_cast<int64_t>(call.input_count() - capture_count(call));
    const int64_t scanned = call.attributes().required<int64_t>("num_scan_inputs");
    const int64_t outputs = std::ssize(body_of(call, "body").outputs);
    if (scanned < 1 || scanned > own || own - scanned > outputs)
      reject("it cannot scan {} of its {} inputs", scanned, own);
    states = own - scanned;
    const int64_t results = outputs - (own - scanned);
    const auto setting = [&](std::string_view name, int64_t count) {
      Ints list = call.attributes().integers(name, Ints(count));
      if (std::ssize(list) != count)
        reject("{} has {} values, but needs {}", name, list.size(), count);
      return list;
    };
    input_backward = setting("scan_input_directions", scanned);
    output_backward = setting("scan_output_directions", results);
    output_axes = setting("scan_output_axes", results);
    for (const int64_t axis : setting("scan_input_axes", scanned)) {
      const Value& input = call.input(states + input_axes.size());
      if (input.is_sequence()) reject("it cannot scan a sequence");
      const Dim size = input.shape[input_axes.emplace_back(normalize_axis(axis, input.rank()))];
      if (surely_differ(length, size)) reject("it scans inputs of lengths {} and {}", length, size);
      if (is_known(size)) length = size;
    }
  }

  size_t states = 0;
  Dim length = kUnknownDim;
  std::vector<size_t> input_axes;
  Ints input_backward;
  Ints output_axes;
  Ints output_backward;
};

void prepare_scan(Node& node, std::span<const Value> values) {
  const Call call(node, values);
  const ScanPlan plan(call);
  Types inputs;
  for (size_t index = 0; index < plan.states + plan.input_axes.size(); ++index) {
    Shape& shape = inputs.emplace_back(outside_type(call.input(index))).shape;
    if (index >= plan.states)
      shape.erase(shape.begin() + static_cast<int64_t>(plan.input_axes[index - plan.states]));
  }
  prepare_repeated_body(node, values, inputs, 0, plan.states, 0);
}

Types infer_scan(const Call& call) {
  const ScanPlan plan(call);
  const Graph& body = body_of(call, "body");
  Types types;
  for (size_t index = 0; index < plan.states; ++index) types.push_back(carried_type(body, index));
  for (const int64_t axis : plan.output_axes)
    types.push_back(stacked_type(body, types.size(), axis, plan.length));
  return types;
}

std::vector<Tensor> produce_scan(const Call& call) {
  const ScanPlan plan(call);
  const Types types = infer_scan(call);
  std::vector<Tensor> state;
  for (size_t index = 0; index < plan.states; ++index) state.push_back(call.input(index).constant);
  std::vector<std::vector<Tensor>> collected(plan.output_axes.size());

  for (int64_t step = 0; step < plan.length; ++step) {
    std::vector<Tensor> inputs = state;
    for (size_t index = 0; index < plan.input_axes.size(); ++index) {
      const int64_t position = plan.input_backward[index] != 0 ? plan.length - 1 - step : step;
      inputs.push_back(
          pick_from_tensor(call.tensor(plan.states + index), plan.input_axes[index], position));
    }
    const std::vector<Tensor> outputs = run_body(call, "body", std::move(inputs));
    std::copy_n(outputs.begin(), state.size(), state.begin());
    for (size_t index = 0; index < collected.size(); ++index)
      collected[index].push_back(outputs[plan.states + index]);
  }
  for (size_t index = 0; index < collected.size(); ++index) {
    if (plan.output_backward[index] != 0) std::ranges::reverse(collected[index]);
    state.push_back(stacked(collected[index], plan.output_axes[index], types[state.size()]));
  }
  return state;
}

Operator define(std::string_view type, size_t min_inputs,
                void (*prepare)(Node&, std::span<const Value>), Types (*infer)(const Call&),
                std::vector<Tensor> (*produce)(const Call&)) {
  return {.type = type,
          .min_inputs = min_inputs,
          .max_inputs = kMany,
          .infer = infer,
          .produce = produce,
          .takes_sequences = true,
          .prepare_bodies = prepare};
}

}  // namespace

Family control_flow_operators() {
  return {
      define("If", 1, prepare_if, infer_if, produce_if),
      define("Loop", 0, prepare_loop, infer_loop, produce_loop),
      define("Scan", 1, prepare_scan, infer_scan, produce_scan),
  };
}

}  // namespace cairn::ops
