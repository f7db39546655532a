#pragma once

// From a graph's Data nodes to a model's inputs.

#include "ops/layouts.h"
#include "parsers/common/source_model.h"
#include "parsers/draft/draft.h"

namespace cairn::draft {

/// The Data nodes, in the order of a model's inputs.
std::vector<Node*> data_nodes(const Draft& draft);

/// What a Data node says of its tensor, if anything.
const std::optional<::ge::TensorDesc>& declared_desc(const Node& node);

/// Makes a Data node the model's next input, and gives its format.
ops::CardFormat declare_input(const Node& node, parsers::ParsedModel& model);

/// Gives the declared inputs the shapes that `request` asks for.
void settle_inputs(const Draft& draft, const parsers::Request& request,
                   parsers::ParsedModel& model);

}  // namespace cairn::draft
