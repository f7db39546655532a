#include "api/graph/session_state.h"

#include "parsers/draft/inputs.h"
#include "parsers/draft/values.h"
#include "ts/device.h"

namespace cairn::graph_api {

void SessionState::add(uint32_t id, const draft::Draft& graph, const ::ge::CairnOptions& options) {
  const std::scoped_lock lock(mutex_);
  if (entries_.contains(id)) fail(code::kInvalidValue, "the session has a graph {} already", id);
  Entry added{graph.copy(), options_.with(options, Options::Unknown::kIgnored)};
  if (added.graph.members.empty()) fail(code::kInvalidGraph, "the graph is empty");
  for (const draft::Node* node : draft::data_nodes(added.graph)) {
    const std::optional<::ge::TensorDesc>& desc = draft::declared_desc(*node);
    added.follows.push_back(!desc || desc->GetShape().GetDimNum() == 0 ||
                            desc->GetShape().GetDims() == ::ge::UNKNOWN_RANK);
  }
  entries_.emplace(id, std::move(added));
}

void SessionState::remove(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  entry(id);
  entries_.erase(id);
}

bool SessionState::has(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  return entries_.contains(id);
}

void SessionState::build(uint32_t id, const Tensors& inputs) {
  const std::scoped_lock lock(mutex_);
  built(id, inputs);
}

SessionState::Tensors SessionState::run(uint32_t id, const Tensors& inputs) {
  std::unique_lock lock(mutex_);
  const Entry& ready = built(id, inputs);
  const draft::Effects& effects = ready.effects;
  std::vector<Tensor> arguments;
  for (const ::ge::Tensor& input : inputs) {
    arguments.push_back(with_context([&] { return fmt::format("input {}", arguments.size()); },
                                     [&] { return draft::borrowed(input); }));
  }
  for (const draft::Variable& variable : effects.read) arguments.push_back(value_of(variable));
  const std::vector<Tensor> results = ready.model->run(arguments);

  size_t next = 0;
  const auto take = [&] {
    ++next;
    return draft::shared(results[next - 1], effects.formats[next - 1]);
  };
  Tensors outputs;
  while (next < results.size() - effects.written.size() - effects.saved.size())
    outputs.push_back(take());
  for (const draft::Variable& variable : effects.written)
    variables_[variable.name] = {results[next++], draft::format_of(variable.desc)};
  Named saved;
  for (const std::string& name : effects.saved) saved[name.c_str()] = take();
  const Callback callback = on_save_;
  // The client's function may call the session.
  lock.unlock();
  if (const uint32_t status = callback && !saved.empty() ? callback(id, saved) : 0)
    fail(code::kExecutionFailed, "the graph ran, but the function for Save returned {}", status);
  return outputs;
}

::ge::Tensor SessionState::variable(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = variables_.find(name);
  if (found == variables_.end())
    fail(code::kUnknownNode, "no graph has assigned a variable '{}'", name);
  return draft::shared(draft::copy_of(found->second.tensor), found->second.format);
}

void SessionState::on_save(Callback callback) {
  const std::scoped_lock lock(mutex_);
  on_save_ = std::move(callback);
}

SessionState::Entry& SessionState::entry(uint32_t id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) fail(code::kInvalidValue, "the session has no graph {}", id);
  return found->second;
}

SessionState::Entry& SessionState::built(uint32_t id, const Tensors& inputs) {
  Entry& found = entry(id);
  if (inputs.size() != found.follows.size())
    fail(code::kInvalidValue, "graph {} takes {} input(s), but is given {}", id,
         found.follows.size(), inputs.size());
  for (size_t index = 0; found.model && index < inputs.size(); ++index) {
    const ::ge::TensorDesc given = inputs[index].GetTensorDesc();
    const executor::Port& port = found.model->info().inputs.at(index);
    if (found.follows[index] &&
        (port.shape != draft::shape_of(given) || port.dtype != draft::type_of(given.GetDataType())))
      found.model.reset();
  }
  if (found.model) return found;

  const std::vector<draft::Node*> data = draft::data_nodes(found.graph);
  for (size_t index = 0; index < data.size(); ++index) {
    if (!found.follows[index]) continue;
    for (draft::Port& port : data[index]->inputs) port.desc.reset();
    data[index]->outputs[0].desc = inputs[index].GetTensorDesc();
  }
  found.effects = {};
  const std::vector<std::byte> bytes =
      compile(found.options, found.graph.name, [&](const parsers::Request& request) {
        return draft::lower(found.graph, request, &found.effects);
      });
  found.model = std::make_unique<executor::Model>(open_memory(bytes, fmt::format("graph {}", id)),
                                                  ts::processor());
  return found;
}

Tensor SessionState::value_of(const draft::Variable& variable) const {
  if (const auto found = variables_.find(variable.name); found != variables_.end())
    return found->second.tensor;
  if (variable.initial) return variable.initial;
  fail(code::kExecutionFailed, "variable '{}' is read before any graph has assigned it",
       variable.name);
}

}  // namespace cairn::graph_api
