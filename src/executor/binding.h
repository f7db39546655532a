#pragma once

#include <memory>
#include <span>
#include <vector>

#include "executor/report.h"
#include "executor/task_labels.h"
#include "fe/segment.h"
#include "ge/memory_plan.h"
#include "task/device.h"

namespace cairn::executor {

/// What an execution holds of a value that outlives a segment.
struct Held {
  Tensor tensor;  ///< As it is stored, which for a blocked value is not its shape.
  Shape shape;
  /// Later shapes may depend on its elements, so they are part of what a binding is for.
  bool decides_shapes = false;
};

/// Throws if `shape` has other axes than the graph was compiled to expect of this output of `node`.
void check_rank(const graph::Node& node, const graph::Value& output, const Shape& shape);

/// How far a binding goes. With one node to each, every tensor exists whole, and can be looked at.
enum class Extent : uint8_t { kSegment, kOneNode };

/// A loaded graph, with what binding needs to know of it.
struct LoadedGraph {
  explicit LoadedGraph(graph::Graph loaded);

  /// The values that are made before node `start`, and read by it or a later one, given those
  /// that were `alive` at an `earlier` node, or the inputs for node 0.
  std::vector<graph::ValueId> alive_at(size_t start, size_t earlier,
                                       std::vector<graph::ValueId> alive) const;
  /// What the node reads, less the constants.
  std::vector<graph::ValueId> read_by(size_t position) const;

  graph::Graph graph;
  std::vector<int32_t> made_by;    ///< -1 for an input; past the end for a constant.
  std::vector<int32_t> last_read;  ///< -1 if no node reads it.
  std::vector<bool> is_output;
};

/// Who is told of the tasks of one run.
struct Watchers {
  Profile* profile = nullptr;
  const std::string* traced_model = nullptr;  ///< Its name, if they go to the profiler.

  explicit operator bool() const { return profile != nullptr || traced_model != nullptr; }
};

/// Of two readings of the profiler's clock.
inline double seconds_between(int64_t start, int64_t end) {
  return static_cast<double>(end - start) * 1e-9;
}

/// A segment of a graph, made ready for one set of shapes: the nodes from some start up to the
/// first whose shape depends on data. It holds no data, so many executions may share it.
class Binding {
 public:
  /// A tensor that the segment gives. The graph's outputs come first, then what later nodes read.
  struct Result {
    graph::ValueId value;
    int32_t port;  ///< Which of the graph's outputs it is, or -1.
    Shape shape;
    Shape stored_shape;
    Tensor known;  ///< Set if binding computed it, so that no task does.
  };

  /// `held` has the values in `read`. The graph must outlive the binding. `values` is working
  /// space: empty, or left by an earlier binding of this graph, which saves copying the constants.
  Binding(const LoadedGraph& loaded, size_t start, std::span<const graph::ValueId> read,
          std::span<const Held> held, task::Device& device, std::vector<graph::Value>& values,
          Extent extent);

  /// The node that ends the segment, and is no part of it; or the number of nodes.
  size_t end() const { return end_; }
  const std::vector<graph::ValueId>& inputs() const { return segment_.inputs; }
  const std::vector<Result>& results() const { return results_; }
  size_t arena_size() const { return plan_->arena_size; }
  const std::vector<TaskReport>& tasks() const { return reports_; }

  /// `outputs` has the address of each result that is not known.
  void run(std::span<std::byte* const> inputs, std::span<std::byte* const> outputs,
           std::byte* arena, Watchers watchers) const;

 private:
  void choose_nodes(size_t start, size_t limit, std::vector<graph::Value>& values);
  void choose_results(const LoadedGraph& loaded, size_t start, std::span<const graph::Value> values,
                      int64_t block);

  const graph::Graph& graph_;
  size_t end_ = 0;
  fe::Segment segment_;
  std::vector<Result> results_;
  std::vector<task::Buffer> buffers_;
  std::shared_ptr<const ge::MemoryPlan> plan_;
  std::unique_ptr<task::Sequence> sequence_;
  std::vector<TaskReport> reports_;
  TaskLabels labels_;
};

}  // namespace cairn::executor
