#pragma once

// What the operator tables say of an operator, and what its entry points pass on.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cairn::nn {

enum class Kind : uint8_t {
  kTensor,
  kTensorList,
  kScalar,
  kScalarList,
  kIntArray,
  kFloatArray,
  kBoolArray,
  kString,
  // The rest are passed by value.
  kInteger,
  kReal,
  kDataType,
};

struct Parameter {
  const char* name;
  Kind kind;
  const char* types;  ///< Such as "floats|int32". Empty for every type that Cairn computes with.
  bool optional = false;
  bool out = false;
  bool inout = false;
  bool key = false;     ///< A scalar whose value the graph depends on.
  bool live = false;    ///< A plain number that is an input of the graph.
  bool factor = false;  ///< Its elements are read many times, so no output may replace them.
  bool part = false;    ///< It may be a view into an output.
  bool picked = false;  ///< Only some elements are written, so two streams may share it.

  bool is_tensor() const { return kind == Kind::kTensor || kind == Kind::kTensorList; }
  bool is_pointer() const { return kind < Kind::kInteger; }
  bool is_written() const { return out || inout; }
};

union Argument {
  const void* pointer;
  int64_t integer;
  double real;
};

struct Definition;

struct Signature {
  const char* name;  ///< Such as "aclnnAdd".
  std::span<const Parameter> parameters;
  const char* definition;
  const Definition& (*find_definition)(std::string_view name);
};

/// Such as "self float32[2,3], alpha 1", for messages.
std::string describe(const Signature& signature, const Argument* arguments);

/// Phase one of an operator of the tables. It returns an aclnnStatus.
int32_t plan_call(const Signature& signature, const Argument* arguments, uint64_t* workspace_size,
                  void* executor);

/// Phase two of any operator.
int32_t launch_call(const char* name, void* workspace, uint64_t workspace_size,
                    const void* executor, const void* stream);

}  // namespace cairn::nn
