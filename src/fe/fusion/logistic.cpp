// Sigmoid and tanh, however they are spelt with Exp. Matching spellings would never end, so each
// value is worked out as a fraction of powers of an exponential, and compared with theirs.

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "fe/fusion/fraction.h"
#include "fe/fusion/match.h"

namespace cairn::fe {
namespace {

using graph::kAbsent;
using graph::Node;
using graph::ValueId;

constexpr int kHighestPower = 8;
constexpr size_t kMostTerms = 24;

/// A multiple of `base`. Forms that avoid overflow take another where that is negative.
struct Ray {
  ValueId base = kAbsent;
  double positive = 1;
  double negative = 1;

  Ray times(double factor) const { return {base, positive * factor, negative * factor}; }
  Ray at_least_zero() const { return {base, std::max(positive, 0.0), std::min(negative, 0.0)}; }
};

/// `factor`, if there is one, times a fraction of exp(unit * base), for each sign of `base`.
struct Form {
  ValueId factor = kAbsent;
  ValueId base = kAbsent;  ///< Absent where the fractions are numbers.
  Fraction positive{1};
  Fraction negative{1};
};

/// `scale` times `type` of `slope` times the base.
struct Logistic {
  const char* type;
  double slope;
  double scale;
};

class Algebra {
 public:
  explicit Algebra(const graph::Graph& graph) : values_(graph.values) {
    for (const Node& node : graph.nodes) {
      if (node.engine != graph::Engine::kAiCore || node.outputs.size() != 1 ||
          node.inputs.size() > 2 || values_[node.outputs[0]].dtype != DType::kFloat32)
        continue;
      if (const auto ray = ray_of(node)) rays_[node.outputs[0]] = *ray;
      const std::optional<Form> form = form_of(node);
      if (form && std::max(form->positive.size(), form->negative.size()) <= kMostTerms)
        forms_[node.outputs[0]] = *form;
    }
  }

  Form form(ValueId id) const {
    if (const auto found = forms_.find(id); found != forms_.end()) return found->second;
    const std::optional<double> known = number(id);
    return known ? Form{kAbsent, kAbsent, Fraction(*known), Fraction(*known)} : Form{id};
  }

  std::optional<Logistic> logistic(const Form& form) const {
    if (form.base == kAbsent) return std::nullopt;
    for (int power = -kHighestPower; power <= kHighestPower; ++power) {
      const Fraction sigmoid = (Fraction(1) + Fraction(1, -power)).inverse();
      const double slope = power * units_.at(form.base);
      if (const auto scale = multiple(form, sigmoid); scale && power != 0)
        return Logistic{"Sigmoid", slope, *scale};
      if (const auto scale = multiple(form, sigmoid * Fraction(2) + Fraction(-1));
          scale && slope > 0)
        return Logistic{"Tanh", slope / 2, *scale};
    }
    return std::nullopt;
  }

  bool has_logistic() const {
    return std::ranges::any_of(
        forms_, [&](const auto& entry) { return logistic(entry.second).has_value(); });
  }

 private:
  static std::optional<double> multiple(const Form& form, const Fraction& of) {
    const std::optional<double> scale = (form.positive * of.inverse()).constant();
    const bool is_even = scale == (form.negative * of.inverse()).constant();
    return is_even && scale && std::isnormal(static_cast<float>(*scale)) ? scale : std::nullopt;
  }

  std::optional<double> number(ValueId id) const {
    if (id == kAbsent || !values_[id].constant || values_[id].constant.count() != 1)
      return std::nullopt;
    return values_[id].constant.to_vector<double>()[0];
  }

  Ray ray(ValueId id) const { return rays_.contains(id) ? rays_.at(id) : Ray{id}; }

  std::optional<Ray> ray_of(const Node& node) const {
    const bool is_swapped = node.type != "Div" && node.inputs.size() == 2 && number(node.input(0));
    const Ray x = ray(node.input(is_swapped ? 1 : 0));
    const std::optional<double> other = number(node.input(is_swapped ? 0 : 1));
    if (node.type == "Neg") return x.times(-1);
    if (node.type == "Abs") return Ray{x.base, std::fabs(x.positive), -std::fabs(x.negative)};
    if (node.type == "Relu" || (node.type == "Max" && other == 0)) return x.at_least_zero();
    if (node.type == "Min" && other == 0) return x.times(-1).at_least_zero().times(-1);
    if (node.type == "Mul" && other) return x.times(*other);
    if (node.type == "Div" && other) return x.times(1 / *other);
    return std::nullopt;
  }

  std::optional<Form> exponential(const Ray& x) {
    // The first exponential of a base sets the unit, leaving room for one of half its slope.
    const double half = std::max(std::fabs(x.positive), std::fabs(x.negative)) / 2;
    if (!std::isnormal(static_cast<float>(half))) return std::nullopt;
    const double unit = units_.try_emplace(x.base, half).first->second;
    const auto is_power = [&](double slope) {
      return std::fabs(slope / unit) <= kHighestPower && slope / unit == std::round(slope / unit);
    };
    if (!is_power(x.positive) || !is_power(x.negative)) return std::nullopt;
    return Form{kAbsent, x.base, Fraction(1, static_cast<int>(x.positive / unit)),
                Fraction(1, static_cast<int>(x.negative / unit))};
  }

  std::optional<Form> form_of(const Node& node) {
    if (node.type == "Exp") return exponential(ray(node.inputs[0]));
    const bool negates = node.type == "Sub" || node.type == "Neg";
    const bool inverts = node.type == "Div" || node.type == "Reciprocal";
    const bool adds = node.type == "Add" || node.type == "Sub";
    if (!negates && !inverts && !adds && node.type != "Mul") return std::nullopt;

    const Form a = node.inputs.size() == 2 ? form(node.inputs[0]) : Form{};
    const Form b = form(node.inputs.back());
    const auto clash = [](ValueId x, ValueId y) { return x != kAbsent && y != kAbsent; };
    if ((clash(a.base, b.base) && a.base != b.base) || (inverts && b.factor != kAbsent) ||
        (adds ? a.factor != b.factor : clash(a.factor, b.factor)))
      return std::nullopt;
    const auto join = [&](const Fraction& x, const Fraction& y) {
      const Fraction other = inverts ? y.inverse() : y * Fraction(negates ? -1 : 1);
      return adds ? x + other : x * other;
    };
    return Form{std::max(a.factor, b.factor), std::max(a.base, b.base),
                join(a.positive, b.positive), join(a.negative, b.negative)};
  }

  const std::vector<graph::Value>& values_;
  std::map<ValueId, Ray> rays_;
  std::map<ValueId, Form> forms_;
  std::map<ValueId, double> units_;
};

/// The nodes that compute `root` anew, in order.
std::vector<Node> respelt(graph::Graph& graph, const Node& root, const Form& form,
                          const Logistic& logistic) {
  std::vector<Node> nodes;
  ValueId last = form.base;
  const auto append = [&](const char* type, std::vector<ValueId> inputs) {
    Node& node = nodes.emplace_back(root);
    node.type = type;
    node.inputs = std::move(inputs);
    last = node.outputs[0] = graph.add_value({"", DType::kFloat32, graph.values[form.base].shape});
  };
  if (logistic.slope != 1) append("Mul", {last, add_number(graph, logistic.slope)});
  append(logistic.type, {last});
  if (logistic.scale != 1) append("Mul", {last, add_number(graph, logistic.scale)});
  if (form.factor != kAbsent) append("Mul", {last, form.factor});
  nodes.back().outputs = root.outputs;
  return nodes;
}

/// Gives `whole` the sources of the nodes between the form's operands and `root`.
void inherit_parts(const Rewrite& rewrite, const Node& root, const Form& form, Node& whole) {
  std::set<graph::NodeId> parts;
  for (std::vector<ValueId> waiting = root.inputs; !waiting.empty();) {
    const ValueId id = waiting.back();
    waiting.pop_back();
    const graph::NodeId part = rewrite.uses.producer(id);
    if (id == form.base || id == form.factor || part == graph::kNoNode ||
        !parts.insert(part).second)
      continue;
    std::ranges::copy(rewrite.graph.nodes[part].inputs, std::back_inserter(waiting));
  }
  for (const graph::NodeId part : parts) whole.inherit(rewrite.graph.nodes[part]);
}

}  // namespace

void recognize_logistic(Rewrite& rewrite) {
  graph::Graph& graph = rewrite.graph;
  if (std::ranges::count(graph.nodes, "Exp", &Node::type) == 0) return;
  const Algebra algebra(graph);
  if (!algebra.has_logistic()) return;
  const auto rank_of = [&](ValueId id) { return id == kAbsent ? 0 : rewrite.value(id).rank(); };

  // From the last, so that a tanh inside a sigmoid goes with it.
  std::set<ValueId> needed(graph.outputs.begin(), graph.outputs.end());
  std::vector<Node> reversed;
  for (size_t position = graph.nodes.size(); position-- > 0;) {
    const Node& root = graph.nodes[position];
    const auto is_needed = [&](ValueId id) { return needed.contains(id); };
    if (std::ranges::none_of(root.outputs, is_needed)) continue;
    const Form form = root.outputs[0] == kAbsent ? Form{} : algebra.form(root.outputs[0]);
    const std::optional<Logistic> logistic = algebra.logistic(form);
    std::vector<Node> nodes{root};
    // A constant of a higher rank would have added axes.
    if (logistic &&
        rank_of(root.outputs[0]) == std::max(rank_of(form.base), rank_of(form.factor))) {
      nodes = respelt(graph, root, form, *logistic);
      inherit_parts(rewrite, root, form, nodes.back());
      rewrite.record(nodes.back());
    }
    for (const Node& node : nodes) needed.insert(node.inputs.begin(), node.inputs.end());
    std::move(nodes.rbegin(), nodes.rend(), std::back_inserter(reversed));
  }
  if (rewrite.count() > 0) graph.nodes.assign(reversed.rbegin(), reversed.rend());
}

}  // namespace cairn::fe
