#include "executor/binding.h"

#include <algorithm>

#include "fe/buffers.h"
#include "fe/formats.h"
#include "fe/task_builder.h"
#include "ops/evaluate.h"
#include "profiler/recorder.h"

namespace cairn::executor {

using graph::kAbsent;
using graph::Node;
using graph::Value;
using graph::ValueId;

namespace {

/// Drops what an earlier binding found out.
void forget_elements(Value& value) {
  value.constant = {};
  value.partial.clear();
}

}  // namespace

void check_rank(const Node& node, const Value& output, const Shape& shape) {
  if (output.is_sequence() || shape.size() == output.shape.size() ||
      node.attributes.flag(ops::kAnyRank))
    return;
  fail(code::kExecutionFailed,
       "its output has shape {} here, and the nodes after it were compiled for {} axes. Convert "
       "the model "
       "with --input_shape fixed at these sizes",
       to_string(shape), output.shape.size());
}

LoadedGraph::LoadedGraph(graph::Graph loaded)
    : graph(std::move(loaded)),
      made_by(graph.values.size(), INT32_MAX),
      last_read(graph.values.size(), -1),
      is_output(graph.values.size()) {
  for (const ValueId id : graph.outputs) is_output[id] = true;
  for (const ValueId id : graph.inputs) made_by[id] = -1;
  for (int32_t position = 0; position < std::ssize(graph.nodes); ++position) {
    for (const ValueId id : graph.nodes[position].inputs) {
      if (id != kAbsent) last_read[id] = position;
    }
    for (const ValueId id : graph.nodes[position].outputs) {
      if (id != kAbsent) made_by[id] = position;
    }
  }
}

std::vector<ValueId> LoadedGraph::alive_at(size_t start, size_t earlier,
                                           std::vector<ValueId> alive) const {
  for (const Node& node : std::span(graph.nodes).subspan(earlier, start - earlier))
    alive.insert(alive.end(), node.outputs.begin(), node.outputs.end());
  std::erase_if(alive, [&](ValueId id) {
    return id == kAbsent || last_read[id] < static_cast<int32_t>(start);
  });
  alive.shrink_to_fit();
  return alive;
}

std::vector<ValueId> LoadedGraph::read_by(size_t position) const {
  std::vector<ValueId> read = graph.nodes[position].inputs;
  std::erase_if(read, [&](ValueId id) { return id == kAbsent || made_by[id] == INT32_MAX; });
  std::ranges::sort(read);
  read.erase(std::unique(read.begin(), read.end()), read.end());
  return read;
}

Binding::Binding(const LoadedGraph& loaded, size_t start, std::span<const ValueId> read,
                 std::span<const Held> held, task::Device& device, std::vector<Value>& values,
                 Extent extent)
    : graph_(loaded.graph) {
  if (values.empty()) values = graph_.values;
  for (const ValueId id : read) {
    forget_elements(values[id]);
    if (values[id].is_sequence()) continue;
    values[id].shape = held[id].shape;
    if (held[id].decides_shapes) {
      // A copy, since the binding outlives the execution whose memory that is.
      values[id].constant = Tensor(values[id].dtype, held[id].shape);
      std::ranges::copy(held[id].tensor.bytes(), values[id].constant.data());
    } else {
      segment_.inputs.push_back(id);
    }
  }
  choose_nodes(start, extent == Extent::kOneNode ? start + 1 : graph_.nodes.size(), values);
  choose_results(loaded, start, values, device.channel_block());

  task::TaskList list = fe::generate_tasks(graph_, segment_, values, device.channel_block());
  fe::narrow_buffers(list, device);
  std::vector<int32_t> task_nodes;
  task_nodes.reserve(list.tasks.size());
  for (const task::Task& task : list.tasks) task_nodes.push_back(task.node);
  fe::chain_tasks(list, graph_, device);
  plan_ = std::make_shared<const ge::MemoryPlan>(ge::plan_memory(list));
  size_t needed = plan_->arena_size;
  for (const task::Buffer& buffer : list.buffers)
    needed += buffer.kind == task::Buffer::Kind::kArena ? 0 : buffer.size;
  // Before the kernels, whose tables grow with the tensors.
  if (needed > device.memory_size()) {
    fail(code::kOutOfMemory, "at these shapes it needs {} bytes, and the device has {}", needed,
         device.memory_size());
  }
  sequence_ = device.prepare(list);
  buffers_ = std::move(list.buffers);
  reports_.reserve(list.tasks.size());
  std::span<const int32_t> unlabelled = task_nodes;
  for (const task::Task& task : list.tasks) {
    const auto* chain = std::get_if<task::Chain>(&task.work);
    const size_t joined = chain != nullptr ? chain->links.size() : 1;
    labels_.add(graph_, unlabelled.first(joined), values);
    reports_.push_back({static_cast<size_t>(task.node), std::string(task::unit_of(task.work)),
                        std::string(sequence_->kernel_name(reports_.size()))});
    reports_.back().cost = task::cost_of(task.work, buffers_);
    for (const int32_t node : unlabelled.first(joined - 1)) reports_.back().chained.push_back(node);
    unlabelled = unlabelled.subspan(joined);
  }
  if (!reports_.empty()) reports_.front().plan = plan_;
}

void Binding::choose_nodes(size_t start, size_t limit, std::vector<Value>& values) {
  const auto is_bound = [&](ValueId id) {
    return id == kAbsent || (!values[id].is_sequence() && is_static(values[id].shape));
  };
  const auto takes = [&](const Node& node) {
    for (const ValueId id : node.outputs) {
      if (id != kAbsent) forget_elements(values[id]);
    }
    if (node.kernel == "transdata") {
      values[node.outputs[0]].shape = values[node.inputs[0]].shape;
    } else {
      if (ops::operator_of(node).produce != nullptr || !std::ranges::all_of(node.inputs, is_bound))
        return false;
      ops::infer(node, values);
      if (!std::ranges::all_of(node.outputs, is_bound)) return false;
      for (const ValueId id : node.outputs) {
        if (id != kAbsent) check_rank(node, graph_.values[id], values[id].shape);
      }
      if (ops::is_shape_arithmetic(node, values)) {
        ops::fold(node, values);
        return true;
      }
    }
    segment_.nodes.push_back(static_cast<int32_t>(end_));
    return true;
  };
  for (end_ = start; end_ < limit; ++end_) {
    const Node& node = graph_.nodes[end_];
    if (!with_context([&] { return node.describe(); }, [&] { return takes(node); })) break;
  }
}

void Binding::choose_results(const LoadedGraph& loaded, size_t start, std::span<const Value> values,
                             int64_t block) {
  const auto first = static_cast<int32_t>(start);
  const auto last = static_cast<int32_t>(end_);
  const auto give = [&](ValueId id, int32_t port) {
    results_.push_back(
        {id, port, values[id].shape, fe::stored_shape(values[id], block), values[id].constant});
    if (!values[id].constant) segment_.outputs.push_back(id);
  };
  for (int32_t port = 0; port < std::ssize(graph_.outputs); ++port) {
    const ValueId id = graph_.outputs[port];
    if (loaded.made_by[id] >= first && loaded.made_by[id] < last) give(id, port);
  }
  for (const Node& node : std::span(graph_.nodes).subspan(start, end_ - start)) {
    for (const ValueId id : node.outputs) {
      if (id != kAbsent && !loaded.is_output[id] && loaded.last_read[id] >= last) give(id, -1);
    }
  }
}

void Binding::run(std::span<std::byte* const> inputs, std::span<std::byte* const> outputs,
                  std::byte* arena, Watchers watchers) const {
  using Kind = task::Buffer::Kind;
  std::vector<std::byte*> addresses(buffers_.size());
  for (size_t id = 0; id < buffers_.size(); ++id) {
    const task::Buffer& buffer = buffers_[id];
    switch (buffer.kind) {
      case Kind::kInput:
        addresses[id] = inputs[buffer.index];
        break;
      case Kind::kOutput:
        addresses[id] = outputs[buffer.index];
        break;
      case Kind::kConstant:
        addresses[id] = buffer.constant.data();
        break;
      case Kind::kArena:
        addresses[id] = arena + plan_->offsets[id];
        break;
    }
  }

  const std::vector<std::string>* labels = nullptr;
  if (watchers.traced_model != nullptr)
    labels = &labels_.encoded(graph_, reports_, *watchers.traced_model);
  size_t index = 0;
  int64_t start = watchers ? profiler::now() : 0;
  const auto report = [&] {
    const int64_t end = profiler::now();
    if (labels != nullptr) record(profiler::Category::kTask, (*labels)[index], start, end);
    if (watchers.profile != nullptr)
      watchers.profile->emplace_back(reports_[index]).seconds = seconds_between(start, end);
    start = profiler::now();
  };
  const FunctionRef<void()> ended = report;
  with_context([&] { return graph_.nodes[reports_[index].node].describe(); },
               [&] { sequence_->run(task::Frame(addresses), index, watchers ? &ended : nullptr); });
}

}  // namespace cairn::executor
