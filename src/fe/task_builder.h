#pragma once

#include <memory_resource>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "fe/segment.h"
#include "ops/call.h"
#include "task/task.h"

namespace cairn::fe {

/// Turns a segment of a loaded graph into tasks. `values` are the graph's own, with the segment's
/// shapes bound. The tasks refer to `graph`, which must outlive them.
task::TaskList generate_tasks(const graph::Graph& graph, const Segment& segment,
                              std::span<const graph::Value> values, int64_t block);

/// What a kernel's lowering works with. Views are of values as they are stored.
class TaskBuilder {
 public:
  TaskBuilder(const graph::Graph& graph, const Segment& segment,
              std::span<const graph::Value> values, int64_t block);

  task::TaskList build() &&;

  int64_t block() const { return block_; }
  std::span<const graph::Value> values() const { return values_; }
  const graph::Value& value(graph::ValueId id) const { return values_[id]; }
  ops::Call call(const graph::Node& node) const { return {node, values_}; }

  /// Where a value is, with any strides.
  task::View view(graph::ValueId id);

  /// The same without gaps, through a copy if need be.
  task::View dense(graph::ValueId id);
  task::View dense(const task::View& view);
  std::optional<task::View> dense_if_present(graph::ValueId id);

  /// An elementwise operand, broadcast to `shape` as that is stored in `format`.
  task::View operand(graph::ValueId id, const Shape& shape, graph::Format format);

  /// Dense memory for a value that the node's tasks will write.
  task::View output(graph::ValueId id);
  std::optional<task::View> output_if_present(const graph::Node& node, size_t index);

  /// Says that a value needs no task: its elements are already there.
  void alias(graph::ValueId id, task::View view) { places_[id].view = std::move(view); }

  task::View temporary(DType dtype, Shape shape);
  task::View constant(const Tensor& tensor);
  task::View zeros(DType dtype, const Shape& shape);

  void emit(task::Work work) { list_.tasks.push_back({std::move(work), node_}); }

  /// Emits a Copy, unless it would move nothing.
  void copy(const task::View& source, const task::View& target);

 private:
  struct Places {
    std::optional<task::View> view;
    /// Where it had best be written: in the segment's output, or the Concat that it is part of.
    std::optional<task::View> home;
    int32_t producer = -1;
  };

  task::View add_buffer(task::Buffer buffer, DType dtype, Shape shape);
  void choose_homes();
  void choose_homes_of_parts(const graph::Node& concat);

  const graph::Graph& graph_;
  const Segment& segment_;
  std::span<const graph::Value> values_;
  int64_t block_;
  int32_t node_ = -1;
  task::TaskList list_;
  std::vector<task::View> results_;
  std::pmr::monotonic_buffer_resource memory_;
  /// Only of the segment's values, so that a short segment of a large graph costs little.
  std::pmr::unordered_map<graph::ValueId, Places> places_{&memory_};
};

}  // namespace cairn::fe
