#include "graph/uses.h"

#include <utility>

namespace cairn::graph {

Uses::Uses(const Graph& graph) : entries_(graph.values.size()) {
  // The nodes' lists lie all over the heap, so they are visited only once.
  std::vector<std::pair<ValueId, NodeId>> reads;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    for (const ValueId input : graph.nodes[id].inputs) {
      if (input == kAbsent) continue;
      reads.emplace_back(input, id);
      ++entries_[input].count;
    }
    for (const ValueId output : graph.nodes[id].outputs) {
      if (output != kAbsent) entries_[output].producer = id;
    }
  }
  for (const ValueId output : graph.outputs) entries_[output].is_output = true;

  uint32_t next = 0;
  for (Entry& entry : entries_) {
    entry.first = next;
    next += std::exchange(entry.count, 0);
  }
  readers_.resize(reads.size());
  for (const auto& [value, reader] : reads) {
    Entry& entry = entries_[value];
    if (entry.count == 0 || readers(value).back() != reader)
      readers_[entry.first + entry.count++] = reader;
  }
}

NodeId Uses::sole_reader(ValueId value) const {
  const Entry& entry = entries_[value];
  return entry.count == 1 && !entry.is_output ? readers_[entry.first] : kNoNode;
}

}  // namespace cairn::graph
