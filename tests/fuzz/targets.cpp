// Whatever compiles is also loaded and, if it is small, run.

#include "fuzz/targets.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "api/acl/config_file.h"
#include "atc/convert.h"
#include "atc/fusion_switches.h"
#include "atc/keep_list.h"
#include "atc/mix_list.h"
#include "atc/reports.h"
#include "atc/single_ops.h"
#include "atc/text.h"
#include "bisheng/translate.h"
#include "devices/cpu/cpu_device.h"
#include "executor/model.h"
#include "hccl/control/rank_table.h"
#include "om/header.h"
#include "ops/bodies.h"
#include "proto/op_file.h"

namespace cairn::fuzz {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kChip = "Ascend910B3";

/// Lets through only what would reach a user as an internal error.
void allow_refusal(FunctionRef<void()> body) {
  try {
    body();
  } catch (const Error& error) {
    if (std::string_view(error.code().tag) == code::kInternal.tag) throw;
  } catch (const std::bad_alloc&) {
    return;
  }
}

/// Not a FileWriter, which waits for the disk.
std::string put(const Workplace& place, std::string_view name, std::string_view content) {
  std::string path = fmt::format("{}/{}", place.folder, name);
  std::remove(path.c_str());
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) throw std::runtime_error("cannot open " + path);
  const size_t written = content.empty() ? 0 : std::fwrite(content.data(), 1, content.size(), file);
  if (std::fclose(file) != 0 || written != content.size())
    throw std::runtime_error("cannot write " + path);
  return path;
}

/// A sound model may ask for any amount of work: by its sizes, by a window's, or with a Loop.
bool is_quick(const graph::Graph& graph) {
  constexpr int64_t kMostElements = 1 << 13;
  constexpr int64_t kLargestWindow = 1 << 10;
  for (const graph::Value& value : graph.values) {
    Shape known = value.shape;
    std::erase_if(known, [](Dim size) { return size <= 0; });
    if (element_count(known) > kMostElements) return false;
  }
  return std::ranges::all_of(graph.nodes, [](const graph::Node& node) {
    return node.type != "Loop" &&
           element_count(node.attributes.integers("kernel_shape")) <= kLargestWindow &&
           std::ranges::all_of(ops::bodies_of(node),
                               [](const auto& body) { return is_quick(*body.second); });
  });
}

std::vector<Tensor> inputs_for(const executor::ModelInfo& info) {
  std::vector<Tensor> inputs;
  for (const executor::Port& port : info.inputs) {
    Shape shape = info.gears ? executor::gear_shapes(info)[0][inputs.size()] : port.shape;
    for (Dim& size : shape) size = is_known(size) ? size : 2;
    const Tensor& input = inputs.emplace_back(port.dtype, shape);
    std::vector<int64_t> numbers(input.count());
    for (size_t at = 0; at < numbers.size(); ++at) numbers[at] = static_cast<int64_t>(at + 1) % 3;
    input.assign(std::span<const int64_t>(numbers));
  }
  return inputs;
}

void load_and_run(std::string_view bytes) {
  const auto source = open_memory(std::as_bytes(std::span(bytes)), "the model");
  const om::OpenModel file = om::open(source);
  atc::model_summary(file.model);
  proto::desc_in(file.model);
  // Loading takes time in proportion to the tensors, which only the device's memory bounds.
  static const auto device = cpu::make_small_device(size_t{256} << 20);
  const executor::Model model(source, *device, {.quiet = true});
  if (is_quick(model.graph())) model.run(inputs_for(model.info()));
}

void try_out(const om::Model& model, const Workplace& place) {
  std::string bytes;
  om::write(model, [&](std::span<const std::byte> part) {
    bytes.append(reinterpret_cast<const char*>(part.data()), part.size());
  });
  place.on_compiled(bytes);
  try {
    load_and_run(bytes);
  } catch (const Error& error) {
    if (error.code().number != code::kModelDamaged.number) throw;
    fail(code::kInternal, "atc wrote a model that does not open: {}", error.what());
  }
}

void convert(const Words& words, const Workplace& place, atc::Parser* own_parser = nullptr) {
  std::vector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  allow_refusal([&] {
    const atc::CommandLine flags(pointers);
    const auto parse = [&](const parsers::Request& request) {
      return own_parser != nullptr ? (*own_parser)(request) : atc::parse_source(flags, request);
    };
    try_out(atc::convert(flags, "model", kChip, parse).model, place);
  });
}

template <int kFramework>
void read_model(std::string_view input, const Workplace& place) {
  convert({fmt::format("--framework={}", kFramework), "--model=" + put(place, "model", input)},
          place);
}

/// The network, a zero byte, and the weights.
void read_caffe(std::string_view input, const Workplace& place) {
  const size_t end = std::min(input.find('\0'), input.size());
  convert({"--framework=0", "--model=" + put(place, "model", input.substr(0, end)),
           "--weight=" + put(place, "weights", input.substr(std::min(end + 1, input.size())))},
          place);
}

void read_offline_model(std::string_view input, const Workplace& /*place*/) {
  allow_refusal([&] { om::open(open_memory(std::as_bytes(std::span(input)), "the model")); });
  allow_refusal([&] { load_and_run(resealed(input)); });
}

/// Converts, with these flags, a model from the images "x" and "z" through "conv", "relu" and
/// "add".
void convert_sample(const Words& words, const Workplace& place) {
  const auto build = [](const parsers::Request& request) {
    parsers::ParsedModel model;
    graph::Graph& graph = model.graph;
    const graph::ValueId x = graph.add_value({"x", DType::kFloat32, {1, 3, 8, 8}});
    const graph::ValueId z = graph.add_value({"z", DType::kFloat32, {1, 1, 8, 8}});
    const graph::ValueId w =
        graph.add_value(graph::Value::of({DType::kFloat32, {4, 3, 1, 1}}, "w"));
    graph.inputs = {x, z};
    const auto append = [&](const char* type, const char* name,
                            std::vector<graph::ValueId> inputs) {
      graph.nodes.push_back({type, name, std::move(inputs), {graph.add_value({name})}, {}, {name}});
      return graph.nodes.back().outputs[0];
    };
    const graph::ValueId relu = append("Relu", "relu", {append("Conv", "conv", {x, w})});
    graph.outputs = {relu, append("Add", "add", {relu, z})};
    parsers::settle_inputs(model, request);
    return model;
  };
  atc::Parser parser = build;
  convert(words, place, &parser);
}

void read_aipp(std::string_view input, const Workplace& place) {
  const std::string flag = "--insert_op_conf=" + put(place, "aipp", input);
  convert_sample({flag}, place);
  convert_sample({flag, "--input_shape=x:-1,3,8,8", "--dynamic_batch_size=1,2"}, place);
}

/// A word on each line.
void read_flags(std::string_view input, const Workplace& place) {
  // A flag may name a file, and this keeps it to the working folder.
  if (input.find('/') != std::string_view::npos) return;
  Words words;
  for (const std::string_view word : atc::split(input, '\n')) words.emplace_back(word);
  convert_sample(words, place);
}

void read_single_operators(std::string_view input, const Workplace& place) {
  allow_refusal([&] {
    for (const om::Model& model :
         atc::single_operator_models(put(place, "operators", input), kChip))
      try_out(model, place);
  });
}

void read_settings(std::string_view input, const Workplace& place) {
  const std::string path = put(place, "settings", input);
  const std::vector<om::SourceNode> nodes{{"conv", "Conv"}, {"relu", "Relu"}};
  allow_refusal([&] { acl::read_config_file(path); });
  allow_refusal([&] { const atc::FusionSwitches switches(path); });
  allow_refusal([&] { const atc::MixList list(path); });
  allow_refusal([&] { atc::read_keep_list(path, nodes); });
#ifdef CAIRN_HAS_HCCL
  allow_refusal([&] { hccl::read_rank_table(path); });
#endif
}

/// As the preprocessor leaves it.
void translate_kernels(std::string_view input, const Workplace& /*place*/) {
  using namespace bisheng;
  const Options options{.launcher_folder = "launchers"};
  for (const bool has_halves : {false, true}) {
    try {
      Source source{std::string(input)};
      Source cube{std::string(has_halves ? input : "")};
      missing_header(source);
      translate(source, options, choose_target("", has_halves ? kChip : "Ascend310P3"),
                has_halves ? &cube : nullptr);
      translate_cube_half(cube);
      cube.edited();
      // The compiler's messages name the user's lines only if none was added or lost.
      if (std::ranges::count(source.edited(), '\n') != std::ranges::count(input, '\n'))
        fail(code::kInternal, "the translation changed the number of lines");
    } catch (const SourceError&) {
      continue;
    }
  }
}

constexpr auto kTargets = std::to_array<Target>({
    {"onnx", Syntax::kProtobuf, read_model<5>},
    {"caffe", Syntax::kTextThenProtobuf, read_caffe},
    {"tensorflow", Syntax::kProtobuf, read_model<3>},
    {"air", Syntax::kProtobuf, read_model<1>},
    {"om", Syntax::kOfflineModel, read_offline_model},
    {"aipp", Syntax::kText, read_aipp},
    {"singleop", Syntax::kText, read_single_operators},
    {"settings", Syntax::kText, read_settings},
    {"flags", Syntax::kText, read_flags},
    {"bisheng", Syntax::kText, translate_kernels},
});

}  // namespace

std::span<const Target> all_targets() { return kTargets; }

std::string resealed(std::string_view model) {
  std::string sealed(model);
  om::Header header;
  if (model.size() < sizeof header) return sealed;
  std::memcpy(&header, model.data(), sizeof header);
  const auto body = std::as_bytes(std::span(model)).subspan(sizeof header);
  header.description_size = std::min<uint64_t>(header.description_size, body.size());
  header.weights_size = body.size() - header.description_size;
  header.description_checksum = om::checksum(body.first(header.description_size));
  header.seal();
  std::memcpy(sealed.data(), &header, sizeof header);
  return sealed;
}

}  // namespace cairn::fuzz
