#include "graph/ir.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/error.h"

namespace cairn::graph {
namespace {

void append_new(Strings& list, const Strings& more) {
  constexpr size_t kFewEnoughToSearch = 16;
  if (more.size() <= kFewEnoughToSearch) {
    for (const std::string& name : more) {
      if (std::ranges::find(list, name) == list.end()) list.push_back(name);
    }
    return;
  }
  std::unordered_set<std::string> known(list.begin(), list.end());
  for (const std::string& name : more) {
    if (known.insert(name).second) list.push_back(name);
  }
}

}  // namespace

std::string_view name_of(Format format) {
  if (format == Format::kPlain) return "ND";
  return format == Format::kBlocked ? "NC1HWC0" : "PACKED";
}

Value Value::of(Tensor tensor, std::string name) {
  Value value{std::move(name), tensor.dtype(), tensor.shape()};
  if (const std::vector<Tensor>* items = tensor.items()) {
    value.container = items->empty() ? Container::kEmptySequence : Container::kSequence;
    value.shape.assign(items->empty() ? 0 : items->front().shape().size(), kUnknownDim);
  }
  value.constant = std::move(tensor);
  return value;
}

std::string Node::describe() const { return fmt::format("node '{}' ({})", name, type); }

void Node::inherit(const Node& other) {
  append_new(sources, other.sources);
  append_new(fusions, other.fusions);
}

ValueId Graph::add_value(Value value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size() - 1);
}

void compact(Graph& graph) {
  std::erase_if(graph.nodes, [](const Node& node) { return node.type.empty(); });
  std::vector<ValueId> renumbered(graph.values.size(), kAbsent);
  ValueId kept = 0;
  const auto keep = [&](std::vector<ValueId>& ids) {
    for (ValueId& id : ids) {
      if (id == kAbsent) continue;
      if (renumbered[id] == kAbsent) renumbered[id] = kept++;
      id = renumbered[id];
    }
  };
  keep(graph.inputs);
  for (Node& node : graph.nodes) {
    keep(node.inputs);
    keep(node.outputs);
  }
  keep(graph.outputs);

  // In place, since most passes leave most values where they are.
  for (ValueId id = 0; id < std::ssize(renumbered); ++id) {
    while (renumbered[id] != id && renumbered[id] != kAbsent) {
      const ValueId target = renumbered[id];
      std::swap(graph.values[id], graph.values[target]);
      std::swap(renumbered[id], renumbered[target]);
    }
  }
  graph.values.resize(kept);
}

}  // namespace cairn::graph
