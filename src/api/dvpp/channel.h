#pragma once

#include <functional>
#include <vector>

#include "acl/ops/acl_dvpp.h"
#include "dvpp/colour.h"
#include "ts/memory.h"
#include "ts/use.h"

namespace cairn::acl {

/// Throws unless the chip has such an acldvppCscMatrix.
dvpp::ColourMatrix colour_matrix(uint32_t number);

/// Throws unless the channel has been created. Returns its colour matrix.
dvpp::ColourMatrix use_channel(const acldvppChannelDesc* channel, acldvppChannelMode unit);

/// Memory that is not empty. `role`, such as "the input", opens the message.
ts::Range resolve_buffer(const char* role, const void* data, size_t size, ts::Place place);

/// Queues the work of the API function `call`. It keeps `memory` alive, or where that is not the
/// runtime's, waits until the work is done.
/// `memory` is an input, then its output, and so on.
void queue_picture_work(const char* call, aclrtStream stream, std::vector<ts::Range> memory,
                        std::function<void()> work, ts::Touch of_output = ts::Touch::kWrite);

}  // namespace cairn::acl
