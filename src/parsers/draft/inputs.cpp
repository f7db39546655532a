#include "parsers/draft/inputs.h"

#include <algorithm>
#include <map>

#include "ops/call.h"
#include "parsers/draft/values.h"

namespace cairn::draft {

using graph::ValueId;
using ops::CardFormat;
using ops::reject;

std::vector<Node*> data_nodes(const Draft& draft) {
  std::vector<Node*> nodes = draft.in_order();
  std::erase_if(nodes, [](const Node* node) { return node->type != "Data"; });
  // Their `index` decides, unless some were left at its default.
  std::map<int64_t, Node*> numbered;
  for (Node* node : nodes) {
    int64_t index = 0;
    if (node->attributes.contains("index")) attr::read(node->attributes.at("index"), index);
    if (!numbered.emplace(index, node).second) return nodes;
  }
  std::ranges::transform(numbered, nodes.begin(), [](const auto& entry) { return entry.second; });
  return nodes;
}

const std::optional<::ge::TensorDesc>& declared_desc(const Node& node) {
  if (node.outputs.empty()) reject("{} has no output", node.describe());
  // A client may describe either port, and a file has the default for the other.
  const std::optional<::ge::TensorDesc>& own = node.outputs[0].desc;
  const bool says_more =
      !node.inputs.empty() && node.inputs[0].desc && (!own || own->GetShape().GetDimNum() == 0);
  return says_more && (!own || node.inputs[0].desc->GetShape().GetDimNum() > 0)
             ? node.inputs[0].desc
             : own;
}

CardFormat declare_input(const Node& node, parsers::ParsedModel& model) {
  graph::Graph& graph = model.graph;
  const std::optional<::ge::TensorDesc>& declared = declared_desc(node);
  const ::ge::TensorDesc desc = declared.value_or(::ge::TensorDesc());
  const bool is_shapeless = !declared || desc.GetShape().GetDims() == ::ge::UNKNOWN_RANK;
  const ValueId id = graph.inputs.emplace_back(graph.add_value(
      {node.name, type_of(desc.GetDataType()), is_shapeless ? Shape() : shape_of(desc)}));
  if (is_shapeless) model.shapeless_inputs.push_back(id);
  const CardFormat format = format_of(desc);

  om::Input& input = model.inputs.emplace_back();
  const auto as_port = static_cast<om::PortFormat>(format);
  if (!name_of(as_port).empty() && names_axes(format, graph.values[id].rank()))
    input.format = as_port;
  std::vector<std::pair<int64_t, int64_t>> ranges;
  desc.GetShapeRange(ranges);
  if (ranges.size() != graph.values[id].shape.size() || is_static(graph.values[id].shape))
    return format;
  for (const auto& [low, high] : ranges) {
    if (low < 0 || (high >= 0 && high < low)) reject("{} to {} is no range of sizes", low, high);
    input.ranges.push_back({low, high < 0 ? om::SizeRange::kUnbounded : high});
  }
  return format;
}

void settle_inputs(const Draft& draft, const parsers::Request& request,
                   parsers::ParsedModel& model) {
  const graph::Graph& graph = model.graph;
  const std::vector<graph::Value> declared = graph.values;
  parsers::settle_inputs(model, request);
  for (const ValueId id : graph.inputs) {
    const Shape& now = graph.values[id].shape;
    const auto keeps = [](Dim before, Dim after) { return !is_known(before) || before == after; };
    if (!draft.sizes_are_settled || std::ranges::equal(declared[id].shape, now, keeps)) continue;
    fail(code::kInvalidValue,
         "input '{}' was parsed with the shape {}. To change that, give input_shape to the parser",
         declared[id].name, om::shape_text(declared[id].shape));
  }
}

}  // namespace cairn::draft
