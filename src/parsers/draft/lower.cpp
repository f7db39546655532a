#include "parsers/draft/lower.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/log.h"
#include "graph/uses.h"
#include "parsers/draft/declared.h"
#include "parsers/draft/inputs.h"
#include "parsers/draft/values.h"
#include "proto/apply.h"

namespace cairn::draft {
namespace {

using graph::kAbsent;
using graph::ValueId;
using ops::CardFormat;
using ops::reject;

bool changes_variables(const Node& node) {
  const proto::Prototype* prototype = proto::find_prototype(node.type);
  return prototype != nullptr && prototype->needs_graph() && prototype->build != nullptr;
}

/// An attribute that nothing read matters where it is not its default.
void warn_of_unread(const Node& node, const graph::Attributes& given,
                    const graph::Strings& unread) {
  for (const proto::DeclaredAttribute& attribute :
       declared_attributes(proto::prototype_of(node.type))) {
    if (!attribute.usual || std::ranges::count(unread, attribute.name) == 0) continue;
    graph::Attributes usual = given;
    set_attribute(usual, std::string(attribute.name), usual_value(attribute));
    if (!(usual == given))
      log(LogLevel::kWarning,
          fmt::format("{}: the attribute '{}' has no effect", node.describe(), attribute.name));
  }
}

class Lowering {
 public:
  Lowering(const Draft& draft, const parsers::Request& request, Effects* effects)
      : draft_(draft),
        request_(request),
        effects_(effects),
        order_(draft.in_order()),
        graph_(model_.graph) {
    if (!draft.mistake.empty()) fail(code::kInvalidGraph, "{}", draft.mistake);
    graph_.name = draft.name;
  }

  parsers::ParsedModel run() && {
    const std::vector<Result> outputs = chosen_outputs();
    mark_needed(outputs);
    // Left as they are, a parser's nodes take the very way that they would in atc.
    infers_ = std::ranges::any_of(needed_, [](const Node* node) {
      return !node->is_own() && !node->is_constant() && node->type != "Data";
    });
    build();
    for (const Result& output : outputs) add_output(output);
    if (effects_ != nullptr) add_effects();
    if (graph_.outputs.empty()) fail(code::kInvalidGraph, "the graph has no outputs");
    return std::move(model_);
  }

  void describe_ports() && {
    needed_.insert(order_.begin(), order_.end());
    build();
    const auto describe = [&](Port& port, const Built& built) {
      if (built.value == kAbsent) return;
      const ::ge::TensorDesc found =
          desc_of(graph_.values[built.value].dtype, graph_.values[built.value].shape, built.format);
      if (!port.desc) port.desc = found;
      port.desc->SetShape(found.GetShape());
      port.desc->SetDataType(found.GetDataType());
    };
    for (Node* node : order_) {
      for (Port& input : node->inputs) describe(input, built(input.source));
      for (size_t index = 0; index < node->outputs.size(); ++index)
        describe(node->outputs[index], built({node, index}));
    }
  }

 private:
  struct Built {
    ValueId value = kAbsent;
    CardFormat format = CardFormat::kNd;
    std::string variable;  ///< The one that it is, if any.
  };

  struct State {
    Variable variable;
    ValueId first;
    ValueId latest;
  };

  /// For each variable that was changed before a node, the value that it has there.
  using Changes = std::map<std::string, ValueId>;

  std::vector<Result> chosen_outputs() const {
    std::vector<Result> outputs;
    for (const std::string_view text : request_.outputs) {
      const parsers::OutputName name(text);
      const auto found = std::ranges::find(order_, name.node, &Node::name);
      if (found == order_.end())
        fail(code::kUnknownNode, "--out_nodes names '{}', which is no node of the graph", text);
      outputs.push_back({(*found)->shared(), name.index.value_or(0)});
    }
    if (!outputs.empty() || !draft_.outputs.empty())
      return outputs.empty() ? draft_.outputs : outputs;
    std::unordered_set<const Node*> read;
    for (const Node* node : order_) {
      for (const Node* source : node->earlier()) read.insert(source);
    }
    for (Node* node : order_) {
      if (read.contains(node) || node->is_constant() || node->type == "Data") continue;
      for (size_t index = 0; index < node->outputs.size(); ++index)
        outputs.push_back({node->shared(), index});
    }
    return outputs;
  }

  void mark_needed(const std::vector<Result>& outputs) {
    for (const Result& output : outputs) needed_.insert(output.node.get());
    for (auto node = order_.rbegin(); node != order_.rend(); ++node) {
      const bool has_effect =
          changes_variables(**node) || (effects_ != nullptr && (*node)->type == "Save");
      if (has_effect && request_.outputs.empty()) needed_.insert(*node);
      if (!needed_.contains(*node)) continue;
      for (const Node* source : (*node)->earlier()) needed_.insert(source);
    }
  }

  void build() {
    parsers::UnknownNodes unknown;
    for (const Node* node : order_) {
      if (!node->mistake.empty())
        fail(code::kInvalidGraph, "{}: {}", node->describe(), node->mistake);
      const bool is_known =
          node->is_own() ? ops::find_operator(node->type.substr(kOwnPrefix.size())) != nullptr
                         : proto::find_prototype(node->type) != nullptr;
      if (!is_known && needed_.contains(node)) unknown.add(node->type, node->name);
    }
    unknown.refuse();
    declare_inputs();
    for (const Node* node : order_) {
      if (needed_.contains(node) && node->type != "Data") append(*node);
    }
  }

  void declare_inputs() {
    for (const Node* node : data_nodes(draft_)) {
      if (!needed_.contains(node) && !request_.outputs.empty()) {
        model_.unneeded_inputs.push_back(node->name);
        continue;
      }
      const CardFormat format = with_context([&] { return node->describe(); },
                                             [&] { return declare_input(*node, model_); });
      built_[node] = {{graph_.inputs.back(), format}};
    }
    settle_inputs(draft_, request_, model_);
  }

  Built built(Source source) const {
    if (source.node == nullptr) return {};
    const std::vector<Built>& outputs = built_.at(source.node);
    return source.index < outputs.size() ? outputs[source.index] : Built();
  }

  Built required(Source source) const {
    Built result = built(source);
    if (source.node != nullptr && result.value == kAbsent)
      fail(code::kUnsupportedOperator, "Cairn computes no output {} of {}", source.index,
           source.node->describe());
    return result;
  }

  /// A node sees a variable as the run began, unless it comes after a change.
  std::vector<Built> inputs_of(const Node& node) {
    Changes& changes = changes_[&node];
    for (const Node* source : node.earlier()) {
      for (const auto& [name, value] : changes_[source])
        changes[name] = std::max(changes[name], value);
    }
    std::vector<Built> inputs;
    for (const Port& port : node.inputs) {
      Built& input = inputs.emplace_back(required(port.source));
      if (changes.contains(input.variable)) input.value = changes.at(input.variable);
      if (declared_format(port) != CardFormat::kNd) input.format = declared_format(port);
    }
    return inputs;
  }

  void append(const Node& node) {
    om::SourceNode& outline = model_.outline.emplace_back(
        om::SourceNode{node.name,
                       node.is_own() ? node.type.substr(kOwnPrefix.size()) : node.type,
                       {},
                       {node.name + ":0"}});
    for (const Port& port : node.inputs) {
      const Source source = port.source;
      outline.inputs.push_back(
          source.node != nullptr ? fmt::format("{}:{}", source.node->name, source.index) : "");
    }
    const auto in_context = [&](const auto& body) {
      return with_context([&] { return node.describe(); }, body);
    };
    const std::vector<Built> inputs = in_context([&] { return inputs_of(node); });
    std::vector<Built>& outputs = built_[&node];
    if (node.is_own()) {
      outputs = in_context([&] { return append_own(node, inputs); });
    } else if (node.is_constant() || node.type == "Variable") {
      outputs = {in_context([&] { return node.is_constant() ? constant(node) : variable(node); })};
    } else if (node.type == "Save") {
      for (size_t index = 0; index < inputs.size(); ++index) {
        if (inputs[index].value != kAbsent)
          saved_.emplace_back(node.inputs[index].source.node->name, inputs[index]);
      }
    } else if (node.type != "NoOp") {
      outputs = append_built_in(node, inputs);
    }
  }

  Built constant(const Node& node) {
    const Tensor tensor = value_attribute(node);
    if (!tensor) reject("it has no value");
    const CardFormat own = format_of(node.attributes.at("value").tensors[0].GetTensorDesc());
    return {
        graph_.add_value(graph::Value::of(tensor, node.name)),
        own != CardFormat::kNd || node.outputs.empty() ? own : declared_format(node.outputs[0])};
  }

  Built variable(const Node& node) {
    Variable variable{node.name, value_attribute(node)};
    if (declared_desc(node)) {
      variable.desc = *declared_desc(node);
    } else if (variable.initial) {
      variable.desc = node.attributes.at("value").tensors[0].GetTensorDesc();
    } else {
      reject("it needs a description, from update_output_desc_y");
    }
    if (effects_ == nullptr) {
      if (!variable.initial) reject("a variable without a value needs a ge::Session");
      return constant(node);
    }
    const graph::Value value{node.name, type_of(variable.desc.GetDataType()),
                             shape_of(variable.desc)};
    if (!is_static(value.shape)) reject("a variable's shape must be fixed");
    if (!states_.contains(node.name)) {
      const ValueId id = graph_.inputs.emplace_back(graph_.add_value(value));
      states_.emplace(node.name, State{variable, id, id});
    }
    const ValueId first = states_.at(node.name).first;
    if (graph_.values[first].dtype != value.dtype || graph_.values[first].shape != value.shape)
      reject("another variable of this name is described differently");
    return {first, format_of(variable.desc), node.name};
  }

  std::vector<Built> append_own(const Node& node, const std::vector<Built>& inputs) {
    graph::Node own{
        node.type.substr(kOwnPrefix.size()), node.name, {}, {}, attributes_of(node), {node.name}};
    for (const Built& input : inputs) own.inputs.push_back(input.value);
    if (node.outputs.empty()) reject("it has no outputs");
    graph::Ints absent;
    if (node.attributes.contains(kAbsentOutputs))
      attr::read(node.attributes.at(kAbsentOutputs), absent);
    std::vector<Built> outputs(node.outputs.size());
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (std::ranges::count(absent, static_cast<int64_t>(index)) == 0)
        outputs[index].value = graph_.add_value({fmt::format("{}:{}", node.name, index)});
      own.outputs.push_back(outputs[index].value);
    }
    add(std::move(own));
    return outputs;
  }

  void add(graph::Node node) {
    infers_ ? ops::append_node(graph_, std::move(node)) : graph_.nodes.push_back(std::move(node));
  }

  std::vector<Built> append_built_in(const Node& node, std::vector<Built> inputs) {
    const std::vector<proto::Slot> slots =
        proto::declared_slots(proto::prototype_of(node.type).inputs);
    std::vector<State*> changed;
    for (size_t index = 0; index < std::min(slots.size(), inputs.size()) && slots[index].is_changed;
         ++index) {
      if (effects_ == nullptr)
        reject("{} changes a variable, and so needs a ge::Session", node.describe());
      if (inputs[index].variable.empty())
        reject("{}: its input '{}' must be a variable", node.describe(), slots[index].name);
      inputs[index].value = changed.emplace_back(&states_.at(inputs[index].variable))->latest;
    }
    parsers::Values ids;
    for (const Built& input : inputs) ids.push_back(input.value);
    const auto build = [&](ops::Composer& composer, const ops::Terms& terms) {
      proto::OpDesc desc{node.type, {}, {}, attributes_of(node)};
      for (const Built& input : inputs) desc.inputs.push_back({.format = input.format});
      for (const Port& port : node.outputs)
        desc.outputs.push_back({.format = declared_format(port)});
      if (desc.outputs.empty()) reject("it has no outputs");
      graph::Strings unread;
      ops::Terms results = proto::apply(desc, composer, terms, &unread);
      warn_of_unread(node, desc.attributes, unread);
      for (size_t index = 0; index < changed.size(); ++index)
        results[index] = assigned(terms[index], results[index]);
      return results;
    };
    std::vector<Built> outputs;
    for (const ValueId id : parsers::append_source_node(graph_, node.name, node.type, ids, build))
      outputs.push_back({id, format_after(node, outputs.size(), inputs, id)});
    for (size_t index = 0; index < changed.size(); ++index) {
      outputs[index].variable = changed[index]->variable.name;
      changes_[&node][outputs[index].variable] = changed[index]->latest = outputs[index].value;
    }
    return outputs;
  }

  /// A new value, so that later ones have higher numbers.
  static ops::Term assigned(ops::Term old, ops::Term fresh) {
    if (fresh.dtype() != old.dtype() || fresh.shape() != old.shape()) {
      reject("a variable of {} {} cannot take {} {}", name_of(old.dtype()), to_string(old.shape()),
             name_of(fresh.dtype()), to_string(fresh.shape()));
    }
    return fresh.apply("Identity");
  }

  /// An image keeps its format, unless its axes are moved.
  CardFormat format_after(const Node& node, size_t index, const std::vector<Built>& inputs,
                          ValueId result) const {
    if (result == kAbsent || index >= node.outputs.size()) return CardFormat::kNd;
    const auto is = [&](const char* part) { return node.type.find(part) != std::string::npos; };
    const CardFormat declared = declared_format(node.outputs[index]);
    if (declared != CardFormat::kNd || node.type.starts_with("Trans") || is("Permute") ||
        is("Reshape") || is("BackpropFilter"))
      return declared;
    const int64_t rank = graph_.values[result].rank();
    for (size_t at = 0; at < inputs.size(); ++at) {
      const Built& input = inputs[at];
      if (input.value != kAbsent && node.inputs[at].name != "filter" &&
          graph_.values[input.value].rank() == rank && names_axes(input.format, rank))
        return input.format;
    }
    std::string used;
    if ((is("Conv") || is("Pool")) && node.attributes.contains("data_format"))
      attr::read(node.attributes.at("data_format"), used);
    return used.empty() ? declared : ops::format_named(used);
  }

  void add_output(const std::string& name, const std::string& producer, const Built& result) {
    const ValueId named = graph_.outputs.emplace_back(graph_.add_value({name}));
    const std::string node = parsers::OutputName(producer).node;
    add({"Identity", node, {result.value}, {named}, {}, {node}});
    model_.producers.push_back(producer);
    if (effects_ != nullptr) effects_->formats.push_back(result.format);
  }

  void add_output(const Result& output) {
    const std::string own = fmt::format("{}:{}", output.node->name, output.index);
    add_output(output.name.empty() ? own : output.name,
               output.producer.empty() ? own : output.producer,
               required({output.node.get(), output.index}));
  }

  void add_effects() {
    for (const auto& [name, state] : states_) {
      if (state.latest == state.first) continue;
      add_output(name + ":new", name + ":0", {state.latest});
      effects_->written.push_back(state.variable);
    }
    for (const auto& [name, result] : saved_) {
      add_output(name + ":saved", name + ":0", result);
      effects_->saved.push_back(name);
    }
    if (states_.empty()) return;
    // A variable that is only assigned need not hold anything yet.
    const size_t data_count = graph_.inputs.size() - states_.size();
    graph::remove_dead_nodes(graph_);
    const graph::Uses uses(graph_);
    const std::vector<ValueId> variables(graph_.inputs.begin() + static_cast<int64_t>(data_count),
                                         graph_.inputs.end());
    graph_.inputs.resize(data_count);
    for (const ValueId id : variables) {
      if (uses.readers(id).empty()) continue;
      graph_.inputs.push_back(id);
      effects_->read.push_back(states_.at(graph_.values[id].name).variable);
    }
    graph::compact(graph_);
  }

  const Draft& draft_;
  const parsers::Request& request_;
  Effects* effects_;
  std::vector<Node*> order_;
  std::unordered_set<const Node*> needed_;
  bool infers_ = true;
  parsers::ParsedModel model_;
  graph::Graph& graph_;
  std::unordered_map<const Node*, std::vector<Built>> built_;
  std::unordered_map<const Node*, Changes> changes_;
  std::map<std::string, State> states_;
  std::vector<std::pair<std::string, Built>> saved_;
};

}  // namespace

parsers::ParsedModel lower(const Draft& draft, const parsers::Request& request, Effects* effects) {
  return Lowering(draft, request, effects).run();
}

void infer(const Draft& draft) {
  Effects effects;
  const parsers::Request request;
  Lowering(draft, request, &effects).describe_ports();
}

}  // namespace cairn::draft
