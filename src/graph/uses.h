#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/ir.h"

namespace cairn::graph {

/// A position in Graph::nodes.
using NodeId = int32_t;
inline constexpr NodeId kNoNode = -1;

/// Who writes and who reads each value, as the graph stood when this was made.
class Uses {
 public:
  explicit Uses(const Graph& graph);

  NodeId producer(ValueId value) const { return entries_[value].producer; }

  /// Each reading node once, in order.
  std::span<const NodeId> readers(ValueId value) const {
    return std::span(readers_).subspan(entries_[value].first, entries_[value].count);
  }

  bool is_output(ValueId value) const { return entries_[value].is_output; }

  /// The one node that needs `value`; kNoNode if there are more or none, or it leaves the graph.
  NodeId sole_reader(ValueId value) const;

 private:
  struct Entry {
    NodeId producer = kNoNode;
    uint32_t first = 0;  ///< Its stretch of `readers_`.
    uint32_t count = 0;
    bool is_output = false;
  };
  std::vector<Entry> entries_;
  std::vector<NodeId> readers_;
};

}  // namespace cairn::graph
