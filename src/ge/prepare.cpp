#include <algorithm>
#include <optional>
#include <utility>

#include "ge/passes.h"
#include "ge/quantized_forms.h"
#include "graph/uses.h"
#include "ops/bodies.h"
#include "ops/builder.h"

namespace cairn::ge {
namespace {

using graph::Graph;
using graph::kAbsent;
using graph::Node;
using graph::ValueId;

/// An If, or a Squeeze without axes, can give a number of axes that depends on data.
bool may_assume_rank(const Node& node) {
  return node.type == "If" || (node.type == "Squeeze" && node.input(1) == kAbsent);
}

bool assumes_ranks(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) {
    return may_assume_rank(node) || std::ranges::any_of(ops::bodies_of(node), [](const auto& body) {
             return assumes_ranks(*body.second);
           });
  });
}

/// Has every node of `type` make its second assumption. False if there is none.
bool assume_otherwise(Graph& graph, std::string_view type) {
  bool found = false;
  for (Graph* body : ops::open_bodies(graph)) found |= assume_otherwise(*body, type);
  for (Node& node : graph.nodes) {
    if (node.type != type || !may_assume_rank(node)) continue;
    node.attributes.set(ops::kAssumeOtherwise, int64_t{1});
    found = true;
  }
  return found;
}

void free_unread_ranks(Graph& graph) {
  const graph::Uses uses(graph);
  const auto is_unread = [&](ValueId id) { return id == kAbsent || uses.readers(id).empty(); };
  for (Node& node : graph.nodes) {
    if (may_assume_rank(node) && std::ranges::all_of(node.outputs, is_unread))
      node.attributes.set(ops::kAnyRank, int64_t{1});
  }
}

Graph prepared(Graph graph, bool integer_products) {
  QuantizedForms forms(graph);
  std::string unsupported;
  int64_t unchecked = 0;
  for (const Node& node : std::exchange(graph.nodes, {})) {
    const bool follows_failure = std::ranges::any_of(node.inputs, [&](ValueId id) {
      return id != kAbsent && graph.values[id].dtype == DType::kUndefined;
    });
    if (follows_failure && !unsupported.empty()) {
      ++unchecked;
      continue;
    }
    try {
      integer_products ? forms.append(node) : ops::append_node(graph, node);
    } catch (Error& error) {
      error.add_context(node.describe());
      if (std::string_view(error.code().tag) != code::kUnsupportedOperator.tag) throw;
      unsupported += fmt::format("\n  {}", error.what());
    }
  }
  if (unchecked > 0)
    unsupported +=
        fmt::format("\n  {} node(s) that depend on these could not be checked", unchecked);
  if (!unsupported.empty())
    fail(code::kUnsupportedOperator, "Cairn cannot run these nodes:{}", unsupported);
  for (const ValueId id : graph.outputs) {
    const graph::Value& output = graph.values[id];
    if (output.is_sequence())
      fail(code::kUnsupportedOperator, "output '{}' is a sequence; AscendCL carries only tensors",
           output.name);
  }
  // Before constants are folded, which would turn every weight into float32 too.
  forms.found_any() ? remove_dead_nodes(graph) : compact(graph);
  return graph;
}

/// The graph under the first of the other assumptions about ranks that its later nodes fit.
std::optional<Graph> prepared_otherwise(const Graph& source, bool integer_products) {
  for (const graph::Strings& types :
       {graph::Strings{"If"}, {"Squeeze"}, graph::Strings{"If", "Squeeze"}}) {
    Graph graph = source;
    if (!std::ranges::all_of(types,
                             [&](const auto& type) { return assume_otherwise(graph, type); }))
      continue;
    try {
      return prepared(std::move(graph), integer_products);
    } catch (const Error&) {
      continue;  // The first attempt's error is the one to report.
    }
  }
  return std::nullopt;
}

}  // namespace

void prepare(Graph& graph, bool integer_products) {
  free_unread_ranks(graph);
  if (!assumes_ranks(graph)) {
    graph = prepared(std::move(graph), integer_products);
    return;
  }
  try {
    graph = prepared(graph, integer_products);
  } catch (const Error&) {
    std::optional<Graph> other = prepared_otherwise(graph, integer_products);
    if (!other) throw;
    graph = std::move(*other);
  }
}

}  // namespace cairn::ge
