#include "parsers/draft/defer.h"

#include <unordered_map>

#include "parsers/draft/inputs.h"
#include "parsers/draft/values.h"
#include "proto/apply.h"

namespace cairn::draft {
namespace {

using Values = std::vector<graph::ValueId>;

graph::Graph with_inputs(size_t count) {
  graph::Graph graph;
  while (graph.inputs.size() < count) graph.inputs.push_back(graph.add_value({}));
  return graph;
}

Values append(graph::Graph& graph, const Node& node, Values inputs, size_t outputs) {
  if (!node.mistake.empty()) fail(code::kInvalidGraph, "{}: {}", node.describe(), node.mistake);
  proto::OpDesc desc{node.type, {}, {}, attributes_of(node)};
  for (const Port& port : node.inputs) desc.inputs.push_back({.format = declared_format(port)});
  graph::Node& added = graph.nodes.emplace_back(proto::deferred(desc));
  added.inputs = std::move(inputs);
  while (added.outputs.size() < outputs) added.outputs.push_back(graph.add_value({}));
  return added.outputs;
}

}  // namespace

graph::Graph defer(const Draft& draft, size_t inputs) {
  if (!draft.mistake.empty()) fail(code::kInvalidGraph, "{}", draft.mistake);
  graph::Graph graph = with_inputs(inputs);
  std::unordered_map<const Node*, Values> built;
  const std::vector<Node*> data = data_nodes(draft);
  for (size_t position = 0; position < data.size(); ++position) {
    int64_t index = 0;
    if (data[position]->attributes.contains("index"))
      attr::read(data[position]->attributes.at("index"), index);
    const size_t input = std::max<int64_t>(index, static_cast<int64_t>(position));
    if (input >= inputs) ops::reject("its plug-in reads input {}, and it has {}", input, inputs);
    built[data[position]] = {graph.inputs[input]};
  }
  const auto value = [&](const Node* node, size_t index) {
    if (node == nullptr) return graph::kAbsent;
    if (index >= built.at(node).size()) ops::reject("{} has no output {}", node->describe(), index);
    return built.at(node)[index];
  };
  for (const Node* node : draft.in_order()) {
    if (node->is_constant()) {
      const Tensor tensor = value_attribute(*node);
      if (!tensor) ops::reject("{} has no value", node->describe());
      built[node] = {graph.add_value(graph::Value::of(tensor))};
    } else if (node->type != "Data") {
      Values read;
      for (const Port& port : node->inputs)
        read.push_back(value(port.source.node, port.source.index));
      built[node] = append(graph, *node, read, node->outputs.size());
    }
  }
  for (const Result& output : draft.outputs)
    graph.outputs.push_back(value(output.node.get(), output.index));
  return graph;
}

graph::Graph defer(const Node& node, size_t inputs, size_t outputs) {
  graph::Graph graph = with_inputs(inputs);
  graph.outputs = append(graph, node, graph.inputs, outputs > 0 ? outputs : node.outputs.size());
  return graph;
}

}  // namespace cairn::draft
