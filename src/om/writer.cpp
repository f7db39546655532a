#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_map>

#include "om/header.h"
#include "om/model.h"
#include "om/model_generated.h"

namespace cairn::om {
namespace {

using flatbuffers::Offset;

/// The earliest that describes the model, so that as many releases as can be will open it.
uint32_t format_version_of(const Model& model) {
  return std::ranges::count(model.inputs, PortFormat::kNhwc, &Input::format) > 0 ? 2 : 1;
}

class Writer {
 public:
  explicit Writer(const Model& model) : format_version_(format_version_of(model)) {
    const auto graph = add(model.graph);
    const auto outputs = add_all(model.outputs);
    const auto outline = add_all(model.outline);
    const auto single_operator =
        model.single_operator.has("op") ? add_all(model.single_operator) : 0;
    std::vector<Offset<fb::Blob>> blobs;
    for (const Tensor& blob : blobs_) {
      blobs.push_back(fb::CreateBlob(builder_, static_cast<int8_t>(blob.dtype()), blob.count(),
                                     weights_size_, checksum(blob.bytes())));
      weights_size_ += blob.byte_size();
    }
    const auto name = add(model.name);
    const auto soc_version = add(model.soc_version);
    const auto compiler = add(model.compiler);
    const auto inputs = add_all(model.inputs);
    const auto gears = model.gears ? add(model.gears) : 0;
    builder_.Finish(fb::CreateModel(builder_, name, soc_version, compiler, graph, outputs, outline,
                                    builder_.CreateVector(blobs), inputs, gears, single_operator));
  }

  void write(FunctionRef<void(std::span<const std::byte>)> sink) const {
    const auto description =
        std::as_bytes(std::span(builder_.GetBufferPointer(), builder_.GetSize()));
    Header header{.format_version = format_version_,
                  .description_size = description.size(),
                  .weights_size = weights_size_,
                  .description_checksum = checksum(description)};
    header.seal();
    sink(std::as_bytes(std::span(&header, 1)));
    sink(description);
    for (const Tensor& blob : blobs_) sink(blob.bytes());
  }

 private:
  // Each part is named before it is passed on, because the order in which arguments are evaluated
  // would otherwise decide the file's bytes.

  Offset<flatbuffers::String> add(const std::string& text) {
    const auto [entry, is_new] = string_of_.try_emplace(text);
    if (is_new) entry->second = builder_.CreateString(text);
    return entry->second;
  }

  Offset<fb::Tensor> add(const Tensor& tensor) {
    const auto [entry, is_new] =
        blob_of_.try_emplace({tensor.data(), tensor.dtype(), tensor.count()}, blobs_.size());
    if (is_new) blobs_.push_back(tensor);
    return fb::CreateTensor(builder_, entry->second, builder_.CreateVector(tensor.shape()));
  }

  Offset<fb::Value> add(const graph::Value& value) {
    const auto name = add(value.name);
    const auto shape = builder_.CreateVector(value.shape);
    return fb::CreateValue(builder_, name, static_cast<int8_t>(value.dtype), shape,
                           value.constant ? add(value.constant) : 0,
                           static_cast<uint8_t>(value.container));
  }

  Offset<fb::Int> setting(int64_t value) { return fb::CreateInt(builder_, value); }
  Offset<fb::Float> setting(float value) { return fb::CreateFloat(builder_, value); }
  Offset<fb::Text> setting(const std::string& value) {
    return fb::CreateText(builder_, add(value));
  }
  Offset<fb::Ints> setting(const graph::Ints& list) {
    return fb::CreateIntsDirect(builder_, &list);
  }
  Offset<fb::Floats> setting(const graph::Floats& list) {
    return fb::CreateFloatsDirect(builder_, &list);
  }
  Offset<fb::Texts> setting(const graph::Strings& list) {
    return fb::CreateTexts(builder_, add_all(list));
  }
  Offset<fb::Tensor> setting(const Tensor& tensor) { return add(tensor); }
  Offset<fb::Graph> setting(const graph::Subgraph& body) { return add(*body); }

  Offset<fb::Attribute> add(const graph::Attributes::Entry& entry) {
    const auto name = add(entry.first);
    const auto create = [&]<typename Table>(Offset<Table> value) {
      return fb::CreateAttribute(builder_, name, fb::SettingTraits<Table>::enum_value,
                                 value.Union());
    };
    return std::visit([&](const auto& value) { return create(setting(value)); }, entry.second);
  }

  Offset<fb::Node> add(const graph::Node& node) {
    const auto type = add(node.type);
    const auto name = add(node.name);
    const auto inputs = builder_.CreateVector(node.inputs);
    const auto outputs = builder_.CreateVector(node.outputs);
    const auto attributes = add_all(node.attributes);
    const auto sources = add_all(node.sources);
    return fb::CreateNode(builder_, type, name, inputs, outputs, attributes, sources,
                          add_all(node.fusions));
  }

  Offset<fb::Graph> add(const graph::Graph& graph) {
    const auto name = add(graph.name);
    const auto values = add_all(graph.values);
    const auto nodes = add_all(graph.nodes);
    const auto inputs = builder_.CreateVector(graph.inputs);
    return fb::CreateGraph(builder_, name, values, nodes, inputs,
                           builder_.CreateVector(graph.outputs));
  }

  Offset<fb::Output> add(const Output& output) {
    const auto name = add(output.name);
    return fb::CreateOutput(builder_, name, add(output.producer),
                            static_cast<int8_t>(output.format));
  }

  Offset<fb::Input> add(const Input& input) {
    graph::Ints ends;
    for (const SizeRange& range : input.ranges) ends.insert(ends.end(), {range.low, range.high});
    return fb::CreateInputDirect(builder_, static_cast<int8_t>(input.format), &ends);
  }

  Offset<fb::Gears> add(const Gears& gears) {
    std::vector<Offset<fb::Ints>> list;
    list.reserve(gears.list.size());
    for (const Gear& gear : gears.list) list.push_back(setting(gear));
    return fb::CreateGearsDirect(builder_, static_cast<uint8_t>(gears.kind), &list, &gears.inputs);
  }

  Offset<fb::SourceNode> add(const SourceNode& node) {
    const auto name = add(node.name);
    const auto type = add(node.type);
    const auto inputs = add_all(node.inputs);
    return fb::CreateSourceNode(builder_, name, type, inputs, add_all(node.outputs));
  }

  template <typename List>
  auto add_all(const List& list) -> Offset<flatbuffers::Vector<decltype(add(*list.begin()))>> {
    std::vector<decltype(add(*list.begin()))> offsets;
    offsets.reserve(std::distance(list.begin(), list.end()));
    for (const auto& item : list) offsets.push_back(add(item));
    return builder_.CreateVector(offsets);
  }

  uint32_t format_version_;
  flatbuffers::FlatBufferBuilder builder_;
  /// Its keys are the model's. The builder's own table is a tree, which is slow for a large graph.
  std::unordered_map<std::string_view, Offset<flatbuffers::String>> string_of_;
  std::vector<Tensor> blobs_;
  std::map<std::tuple<const std::byte*, DType, int64_t>, uint32_t> blob_of_;
  uint64_t weights_size_ = 0;
};

}  // namespace

void write(const Model& model, FunctionRef<void(std::span<const std::byte>)> sink) {
  Writer(model).write(sink);
}

}  // namespace cairn::om
