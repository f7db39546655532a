#include "api/dvpp/channel.h"

#include <algorithm>

#include "api/dvpp/objects.h"
#include "dvpp/memory.h"
#include "dvpp/rules.h"
#include "profiler/recorder.h"
#include "ts/context.h"

namespace cairn::acl {
namespace {

constexpr uint32_t kAllUnits =
    DVPP_CHNMODE_VPC | DVPP_CHNMODE_JPEGD | DVPP_CHNMODE_JPEGE | DVPP_CHNMODE_PNGD;

struct PictureChannel {
  static constexpr const char* kNoun = "DVPP channel description";

  uint32_t mode = kAllUnits;
  uint32_t matrix = 0;
  /// The largest picture, for which a card sets memory aside. Cairn needs none.
  uint32_t width = 0;
  uint32_t height = 0;
  bool created = false;
};

uint32_t PictureChannel::*member_of(const acldvppChannelDescParamType& type) {
  switch (number_of(type)) {
    case ACL_DVPP_CSC_MATRIX_UINT32:
      return &PictureChannel::matrix;
    case ACL_DVPP_MODE_UINT32:
      return &PictureChannel::mode;
    case ACL_DVPP_CHANNEL_WIDTH_UINT32:
      return &PictureChannel::width;
    case ACL_DVPP_CHANNEL_HEIGHT_UINT32:
      return &PictureChannel::height;
    default:
      fail(code::kInvalidArgument, "paramType is {}; it must be 0, 1, 3 or 4, or 2 to read the id",
           number_of(type));
  }
}

void set_parameter(const acldvppChannelDesc* desc, const acldvppChannelDescParamType& type,
                   uint32_t value) {
  const auto member = member_of(type);
  if (member == &PictureChannel::mode && (value == 0 || value > kAllUnits)) {
    fail(code::kInvalidArgument, "the mode is {}; it must be from 1 to {}", value, kAllUnits);
  }
  if (member == &PictureChannel::matrix) colour_matrix(value);
  (*object_of<PictureChannel>(desc)).*member = value;
}

uint64_t channel_id(const acldvppChannelDesc* desc) {
  object_of<PictureChannel>(desc);
  return ts::serial_of(handle_of(desc)) - 1;
}

}  // namespace

dvpp::ColourMatrix colour_matrix(uint32_t number) {
  const auto matrix = static_cast<dvpp::ColourMatrix>(number);
  checked(matrix, dvpp::ColourMatrix::kBt2020Narrow, "the matrix");
  if (number != 0 && !dvpp::media_rules().selects_matrix) {
    dvpp::card_refuses("it has no colour matrix but the default, and {} is asked for", number);
  }
  return matrix;
}

dvpp::ColourMatrix use_channel(const acldvppChannelDesc* channel, acldvppChannelMode unit) {
  const auto found = object_of<PictureChannel>(channel);
  if (!found->created) {
    fail(code::kInvalidArgument, "the channel does not exist; call acldvppCreateChannel first");
  }
  if ((found->mode & unit) == 0) {
    dvpp::card_refuses("the channel's mode is {}, and this call needs mode {} in it", found->mode,
                       number_of(unit));
  }
  return static_cast<dvpp::ColourMatrix>(found->matrix);
}

ts::Range resolve_buffer(const char* role, const void* data, size_t size, ts::Place place) {
  if (size == 0) fail(code::kInvalidArgument, "{} has a size of 0", role);
  return with_context([&] { return role; }, [&] { return ts::resolve(data, size, place); });
}

void queue_picture_work(const char* call, aclrtStream stream, std::vector<ts::Range> memory,
                        std::function<void()> work, ts::Touch of_output) {
  const bool borrowed = std::ranges::any_of(memory, &ts::Range::borrowed);
  std::vector<ts::Use> uses;
  for (size_t at = 0; at < memory.size(); ++at)
    ts::add_use(uses, memory[at], at % 2 == 0 ? ts::Touch::kRead : of_output);
  ts::Task task{.run =
                    [call, memory = std::move(memory), work = std::move(work)] {
                      const auto span = profiler::named_span(profiler::Category::kDvpp, call);
                      ts::on_host(memory, [&] { with_context([&] { return call; }, work); });
                    },
                .describe = [call] { return ts::Operation{call}; },
                .uses = std::move(uses)};
  const auto queue = ts::use_stream(handle_of(stream));
  if (borrowed) {
    queue->submit_and_wait(std::move(task));
  } else {
    queue->submit_paced(std::move(task), false);
  }
}

}  // namespace cairn::acl

using namespace cairn;
using namespace cairn::acl;

aclError acldvppMalloc(void** devPtr, size_t size) {
  return guard(__func__, [&] {
    required(devPtr, "devPtr");
    *devPtr = dvpp::allocate_media_memory(size);
  });
}

aclError acldvppFree(void* devPtr) {
  return guard(__func__,
               [&] { ts::free_client_memory(required(devPtr, "devPtr"), ts::Place::kDevice); });
}

acldvppChannelDesc* acldvppCreateChannelDesc() {
  return create_object<acldvppChannelDesc, PictureChannel>(__func__);
}

aclError acldvppDestroyChannelDesc(acldvppChannelDesc* channelDesc) {
  return destroy_object<PictureChannel>(__func__, channelDesc);
}

aclError acldvppSetChannelDescMode(acldvppChannelDesc* channelDesc, uint32_t mode) {
  return guard(__func__, [&] { set_parameter(channelDesc, ACL_DVPP_MODE_UINT32, mode); });
}

aclError acldvppSetChannelDescParam(acldvppChannelDesc* channelDesc,
                                    acldvppChannelDescParamType paramType, size_t length,
                                    const void* param) {
  return guard(__func__, [&] {
    set_parameter(channelDesc, paramType, read_parameter<uint32_t>(param, length));
  });
}

uint64_t acldvppGetChannelDescChannelId(const acldvppChannelDesc* channelDesc) {
  return guard_value<uint64_t>(__func__, 0, [&] { return channel_id(channelDesc); });
}

aclError acldvppGetChannelDescParam(const acldvppChannelDesc* channelDesc,
                                    acldvppChannelDescParamType paramType, size_t length,
                                    size_t* paramRetSize, void* param) {
  return guard(__func__, [&] {
    const auto give = [&](auto value) { write_parameter(value, param, length, paramRetSize); };
    if (number_of(paramType) == ACL_DVPP_CHANNEL_ID_UINT64) return give(channel_id(channelDesc));
    give((*object_of<PictureChannel>(channelDesc)).*member_of(paramType));
  });
}

aclError acldvppCreateChannel(acldvppChannelDesc* channelDesc) {
  return guard(__func__, [&] {
    const auto channel = object_of<PictureChannel>(channelDesc);
    ts::current_context();
    if (channel->created) fail(code::kInvalidArgument, "the channel exists already");
    channel->created = true;
  });
}

// Queued work owns all that it needs, so there is nothing to wait for.
aclError acldvppDestroyChannel(acldvppChannelDesc* channelDesc) {
  return guard(__func__, [&] {
    const auto channel = object_of<PictureChannel>(channelDesc);
    if (!channel->created) fail(code::kInvalidArgument, "the channel does not exist");
    channel->created = false;
  });
}
