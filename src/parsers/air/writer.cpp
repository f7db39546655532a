#include <algorithm>
#include <set>

#include "parsers/air/air.h"
#include "parsers/air/numbers.h"
#include "parsers/air/schema.pb.h"
#include "parsers/draft/inputs.h"
#include "parsers/draft/values.h"

namespace cairn::air {
namespace {

using Attributes = google::protobuf::RepeatedPtrField<pb::Attribute>;

int32_t number_of(int64_t type) {
  return static_cast<int32_t>((std::ranges::find(kTypes, type) - kTypes.begin()) %
                              std::ssize(kTypes));
}

void store(const std::string& name, const attr::Value& value, Attributes& attributes);

void store(const ::ge::TensorDesc& desc, pb::Description& stored) {
  stored.set_name(desc.GetName());
  stored.set_type(number_of(desc.GetDataType()));
  for (const int64_t size : desc.GetShape().GetDims()) stored.mutable_shape()->add_sizes(size);
  stored.set_format(std::string(name_of(draft::format_of(desc))));
  std::vector<std::pair<int64_t, int64_t>> ranges;
  desc.GetShapeRange(ranges);
  std::vector<graph::Ints> rows;
  for (const auto& [low, high] : ranges) rows.push_back({low, high});
  if (!rows.empty()) store(kRanges, attr::value_of(rows), *stored.mutable_attributes());
}

void store(const ::ge::Tensor& tensor, pb::Tensor& stored) {
  store(tensor.GetTensorDesc(), *stored.mutable_description());
  stored.mutable_data()->assign(tensor.GetData(), tensor.GetData() + tensor.GetSize());
}

std::string text_of(const ::ge::AscendString& text) { return {text.GetString(), text.GetLength()}; }

void store_list(const attr::Value& value, pb::Setting::List& list) {
  using enum attr::Kind;
  list.set_kind(value.kind == kString   ? list.TEXTS
                : value.kind == kFloat  ? list.FLOATS
                : value.kind == kBool   ? list.FLAGS
                : value.kind == kTensor ? list.TENSORS
                : value.kind == kType   ? list.TYPES
                                        : list.INTEGERS);
  for (const ::ge::AscendString& text : value.texts) list.add_texts(text_of(text));
  for (const float number : value.floats) list.add_floats(number);
  for (const ::ge::Tensor& tensor : value.tensors) store(tensor, *list.add_tensors());
  for (const int64_t number : value.integers) {
    if (value.kind == kBool) list.add_flags(number != 0);
    if (value.kind == kType) list.add_types(number_of(number));
    if (value.kind == kInt) list.add_integers(number);
  }
}

void store(const std::string& name, const attr::Value& value, Attributes& attributes) {
  using enum attr::Kind;
  pb::Attribute& attribute = *attributes.Add();
  attribute.set_name(name);
  pb::Setting& setting = *attribute.mutable_setting();
  if (value.kind == kByte)
    return setting.set_octets(std::string(value.integers.begin(), value.integers.end()));
  if (value.kind == kIntList) {
    pb::Setting::Rows& rows = *setting.mutable_rows();
    for (const graph::Ints& row : value.rows)
      rows.add_rows()->mutable_integers()->Add(row.begin(), row.end());
    return;
  }
  if (value.is_list) return store_list(value, *setting.mutable_list());
  if (value.kind == kString) setting.set_text(text_of(value.texts.at(0)));
  if (value.kind == kFloat) setting.set_real(value.floats.at(0));
  if (value.kind == kTensor) store(value.tensors.at(0), *setting.mutable_tensor());
  if (value.kind == kBool) setting.set_flag(value.integers.at(0) != 0);
  if (value.kind == kType) setting.set_type(number_of(value.integers.at(0)));
  if (value.kind == kInt) setting.set_integer(value.integers.at(0));
}

class GraphWriter {
 public:
  GraphWriter(const draft::Draft& draft, pb::Graph& stored) {
    if (!draft.mistake.empty()) fail(code::kInvalidGraph, "{}", draft.mistake);
    stored.set_name(draft.name);
    for (const draft::Node* node : draft.in_order())
      with_context([&] { return node->describe(); },
                   [&] { store_node(*node, *stored.add_nodes()); });
    for (draft::Node* node : draft::data_nodes(draft)) stored.add_inputs(name_of({node, 0}));
    graph::Strings names;
    graph::Strings producers;
    for (const draft::Result& output : draft.outputs) {
      stored.add_outputs(name_of({output.node.get(), output.index}));
      names.push_back(output.name);
      producers.push_back(output.producer);
    }
    store(kOutputNames, attr::value_of(names), *stored.mutable_attributes());
    store(kOutputProducers, attr::value_of(producers), *stored.mutable_attributes());
    store(kSizesAreSettled, attr::value_of(draft.sizes_are_settled), *stored.mutable_attributes());
  }

 private:
  static std::string name_of(draft::Source source) {
    return source.node != nullptr ? fmt::format("{}:{}", source.node->name, source.index) : "";
  }

  void store_node(const draft::Node& node, pb::Node& stored) {
    if (!node.mistake.empty()) fail(code::kInvalidGraph, "{}", node.mistake);
    if (!names_.insert(node.name).second)
      fail(code::kInvalidGraph, "another node has this name, and a file tells them apart by it");
    if (node.bodies.begin() != node.bodies.end())
      fail(code::kUnsupported, "Cairn saves no subgraphs");
    stored.set_name(node.name);
    stored.set_type(node.type);
    for (const auto& [name, value] : node.attributes)
      store(name, value, *stored.mutable_attributes());
    const auto describe = [](const draft::Port& port, pb::Description* description) {
      if (port.desc) store(*port.desc, *description);
    };
    for (const draft::Port& input : node.inputs) {
      stored.add_inputs(name_of(input.source));
      describe(input, stored.add_input_descriptions());
    }
    for (const draft::Port& output : node.outputs)
      describe(output, stored.add_output_descriptions());
    for (const draft::Node* earlier : node.after) stored.add_inputs(earlier->name + ":-1");
  }

  std::set<std::string> names_;
};

}  // namespace

void write(const draft::Draft& draft, const std::string& path) {
  pb::Model model;
  model.set_name(draft.name);
  const GraphWriter writer(draft, *model.add_graphs());
  if (model.ByteSizeLong() > INT32_MAX)
    fail(code::kUnsupported, "the graph is over protobuf's limit of 2 GiB");
  FileWriter file(path);
  file.write(model.SerializeAsString());
  file.commit();
}

}  // namespace cairn::air
