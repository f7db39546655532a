#pragma once

#include "ops/layouts.h"
#include "parsers/common/source_model.h"
#include "parsers/draft/draft.h"

namespace cairn::draft {

struct Variable {
  std::string name;
  Tensor initial;  ///< What it holds until it is assigned, if it says.
  ::ge::TensorDesc desc;
};

/// In a session, a model has more inputs and outputs than its graph. These follow the graph's own.
struct Effects {
  std::vector<Variable> read;            ///< Inputs.
  std::vector<Variable> written;         ///< Outputs.
  graph::Strings saved;                  ///< The last outputs: what Save operators read.
  std::vector<ops::CardFormat> formats;  ///< Of all the outputs.
};

/// The graph in Cairn's operators. Without `effects`, a variable can only be a constant.
parsers::ParsedModel lower(const Draft& draft, const parsers::Request& request,
                           Effects* effects = nullptr);

/// Sets the type and the shape in each port's description.
void infer(const Draft& draft);

}  // namespace cairn::draft
