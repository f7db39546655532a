// Clients that break one rule each, or keep it: check_programs NAME wrong|right [MODEL]

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

#include "acl/acl.h"
#include "acl/ops/acl_dvpp.h"
#include "aclnnop/aclnn_neg.h"

namespace {

constexpr int64_t kCount = 256;
constexpr size_t kBytes = kCount * sizeof(float);

bool wrong = false;
const char* model_path = nullptr;
std::array<float, kCount> host{};

class Memory {
 public:
  explicit Memory(size_t size = kBytes, bool filled = true) {
    aclrtMalloc(&start_, size, ACL_MEM_MALLOC_HUGE_FIRST);
    if (filled) aclrtMemset(start_, size, 0, size);
  }
  Memory(const Memory&) = delete;
  ~Memory() {
    if (start_ != nullptr) free();
  }

  float* at(int64_t element = 0) const { return static_cast<float*>(start_) + element; }
  void fetch() const {
    aclrtMemcpy(host.data(), kBytes, start_, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
  }
  void free() {
    aclrtFree(start_);
    start_ = nullptr;
  }

 private:
  void* start_ = nullptr;
};

struct Stream {
  Stream() { aclrtCreateStream(&handle); }
  Stream(const Stream&) = delete;
  ~Stream() { aclrtDestroyStream(handle); }

  void fill(void* start, size_t size = kBytes) const {
    aclrtMemsetAsync(start, size, 1, size, handle);
  }
  void wait() const { aclrtSynchronizeStream(handle); }

  void negate(float* from, float* to, int64_t count = kCount, int64_t step = 1) const {
    const int64_t storage = count * step;
    const auto describe = [&](float* data) {
      return aclCreateTensor(&count, 1, ACL_FLOAT, &step, 0, ACL_FORMAT_ND, &storage, 1, data);
    };
    aclTensor* const input = describe(from);
    aclTensor* const output = describe(to);
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    if (aclnnNegGetWorkspaceSize(input, output, &size, &executor) == 0)
      aclnnNeg(nullptr, 0, executor, handle);
    aclDestroyTensor(input);
    aclDestroyTensor(output);
  }

  aclrtStream handle = nullptr;
};

struct Event {
  Event() { aclrtCreateEvent(&handle); }
  Event(const Event&) = delete;
  ~Event() { aclrtDestroyEvent(handle); }

  void record(const Stream& stream) const { aclrtRecordEvent(handle, stream.handle); }
  void hold(const Stream& stream) const { aclrtStreamWaitEvent(stream.handle, handle); }

  aclrtEvent handle = nullptr;
};

struct Dataset {
  explicit Dataset(void* data) : buffer(aclCreateDataBuffer(data, kBytes)) {
    aclmdlAddDatasetBuffer(handle, buffer);
  }
  Dataset(const Dataset&) = delete;
  ~Dataset() {
    aclmdlDestroyDataset(handle);
    aclDestroyDataBuffer(buffer);
  }

  aclmdlDataset* handle = aclmdlCreateDataset();
  aclDataBuffer* buffer;
};

struct Model {
  Model() { aclmdlLoadFromFile(model_path, &id); }
  Model(const Model&) = delete;
  ~Model() {
    if (id != 0) aclmdlUnload(id);
  }

  void run(void* from, void* to) const {
    aclmdlExecute(id, Dataset(from).handle, Dataset(to).handle);
  }
  void queue(void* from, void* to, const Stream& stream) const {
    aclmdlExecuteAsync(id, Dataset(from).handle, Dataset(to).handle, stream.handle);
  }

  uint32_t id = 0;
};

/// The work has ended by then, though the program cannot know: timing must hide nothing.
void dawdle() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

void copy_on_device(void* to, void* from, const Stream& stream) {
  aclrtMemcpyAsync(to, 64, from, 64, ACL_MEMCPY_DEVICE_TO_DEVICE, stream.handle);
}

void resize_picture(uint32_t stride, bool waits) {
  const Stream stream;
  const Memory source(8192);
  const Memory target(8192);
  const auto describe = [](void* data, uint32_t width_stride) {
    acldvppPicDesc* const picture = acldvppCreatePicDesc();
    acldvppSetPicDescData(picture, data);
    acldvppSetPicDescSize(picture, 8192);
    acldvppSetPicDescFormat(picture, PIXEL_FORMAT_YUV_SEMIPLANAR_420);
    acldvppSetPicDescWidth(picture, 64);
    acldvppSetPicDescHeight(picture, 48);
    acldvppSetPicDescWidthStride(picture, width_stride);
    acldvppSetPicDescHeightStride(picture, 48);
    return picture;
  };
  acldvppChannelDesc* const channel = acldvppCreateChannelDesc();
  acldvppCreateChannel(channel);
  acldvppResizeConfig* const config = acldvppCreateResizeConfig();
  acldvppPicDesc* const input = describe(source.at(), 64);
  acldvppPicDesc* const output = describe(target.at(), stride);
  acldvppVpcResizeAsync(channel, input, output, config, stream.handle);
  if (waits) stream.wait();
  target.fetch();
  stream.wait();
  acldvppDestroyPicDesc(input);
  acldvppDestroyPicDesc(output);
  acldvppDestroyResizeConfig(config);
  acldvppDestroyChannel(channel);
  acldvppDestroyChannelDesc(channel);
}

void host_access() {
  const Memory memory;
  memory.fetch();
  std::printf("%g\n", wrong ? *memory.at(3) : host[3]);
}

void copy_kind() {
  aclrtMemcpy(Memory().at(), kBytes, host.data(), kBytes,
              wrong ? ACL_MEMCPY_DEVICE_TO_HOST : ACL_MEMCPY_HOST_TO_DEVICE);
}

void queued_kind() {
  const Stream stream;
  const Memory memory;
  const auto fetch_kind = wrong ? ACL_MEMCPY_DEVICE_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_HOST;
  aclrtMemcpyAsync(host.data(), kBytes, memory.at(), kBytes, fetch_kind, stream.handle);
  stream.wait();
}

void loose_kind() {
  const Memory memory;
  aclrtMemcpy(memory.at(), kBytes, host.data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
  const auto kind = wrong ? ACL_MEMCPY_HOST_TO_HOST : ACL_MEMCPY_DEVICE_TO_HOST;
  if (aclrtMemcpy(host.data(), kBytes, memory.at(), kBytes, kind) != 0) std::abort();
}

void memory_place() { Model().run(wrong ? host.data() : Memory().at(), Memory().at()); }

void copy_alignment() {
  const Stream stream;
  const Memory memory;
  copy_on_device(memory.at(wrong ? 33 : 32), memory.at(), stream);
  stream.wait();
}

void peer_access() {
  const Memory here;
  aclrtSetDevice(1);
  if (!wrong) aclrtDeviceEnablePeerAccess(0, 0);
  aclrtMemcpy(Memory().at(), kBytes, here.at(), kBytes, ACL_MEMCPY_DEVICE_TO_DEVICE);
  aclrtResetDevice(1);
  aclrtSetDevice(0);
}

void overrun() { Memory(wrong ? kBytes / 2 : kBytes).fetch(); }

void use_after_free() {
  Memory memory;
  void* const start = memory.at();
  if (wrong) memory.free();
  // Its address must not come to mean one of these.
  for (int round = 0; round < 50; ++round) Memory().free();
  const std::array<Memory, 8> others;
  aclrtMemset(start, kBytes, 0, kBytes);
}

void double_free() {
  void* const start = Memory().at();
  if (wrong) aclrtFree(start);
}

void chip_memory() {
  constexpr size_t kMost = size_t{8} << 30;
  const Memory first(1 << 20, false);
  void* start = nullptr;
  if (aclrtMalloc(&start, wrong ? kMost - 4096 : 4096, ACL_MEM_MALLOC_HUGE_FIRST) == 0)
    aclrtFree(start);
}

void no_context() {
  std::thread([] {
    int32_t device = 0;
    aclrtGetDevice(&device);  // To ask is no mistake.
    if (!wrong) aclrtSetDevice(0);
    aclrtMemcpy(host.data(), 4, &device, 4, ACL_MEMCPY_HOST_TO_HOST);
  }).join();
}

void wrong_context() {
  aclrtContext first = nullptr;
  aclrtContext second = nullptr;
  aclrtGetCurrentContext(&first);
  const Stream stream;
  aclrtCreateContext(&second, 0);
  if (!wrong) aclrtSetCurrentContext(first);
  stream.wait();
  aclrtDestroyContext(second);
  aclrtSetCurrentContext(first);
}

void wrong_chip() {
  if (wrong) setenv("CAIRN_SOC", "Ascend310P3", 1);
  const Model model;
}

void unwritten() {
  const Memory input;
  const Memory output(kBytes, false);
  if (!wrong) Model().run(input.at(), output.at());
  output.fetch();
}

void unwritten_input() {
  const Stream stream;
  const Memory input(kBytes, !wrong);
  const Memory output;
  copy_on_device(output.at(), input.at(), stream);
  aclrtMemcpyAsync(host.data(), 64, output.at(), 64, ACL_MEMCPY_DEVICE_TO_HOST, stream.handle);
  stream.wait();
}

void free_in_use() {
  const Stream stream;
  const Memory memory;
  stream.fill(memory.at());
  dawdle();
  if (!wrong) stream.wait();
}

void unload_in_use() {
  const Stream stream;
  const Memory memory;
  {
    const Model model;
    model.queue(memory.at(), memory.at(), stream);
    if (!wrong) stream.wait();
  }
  stream.wait();
}

/// `learn` is how the right program finds out that the work is over.
template <typename Learn>
void fetch_after(const Learn& learn) {
  const Stream stream;
  const Memory input;
  const Memory output;
  stream.negate(input.at(), output.at());
  input.fetch();  // Both only read it.
  dawdle();
  if (!wrong) learn(stream);
  output.fetch();
  stream.wait();
}

void wait_for_event(const Stream& stream) {
  const Event event;
  event.record(stream);
  aclrtSynchronizeEvent(event.handle);
}

void poll_event(const Stream& stream) {
  const Event event;
  event.record(stream);
  aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
  while (status != ACL_EVENT_RECORDED_STATUS_COMPLETE) aclrtQueryEventStatus(event.handle, &status);
}

void poll_stream(const Stream& stream) {
  aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
  while (status != ACL_STREAM_STATUS_COMPLETE) aclrtStreamQuery(stream.handle, &status);
}

void hear_from_host_function(const Stream& stream) {
  std::atomic<bool> reached = false;
  aclrtLaunchHostFunc(
      stream.handle, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &reached);
  while (!reached) std::this_thread::yield();
}

void wait_for_a_follower(const Stream& stream) {
  const Stream follower;
  const Event event;
  event.record(stream);
  event.hold(follower);
}

void early_event() {
  const Stream stream;
  const Memory memory;
  const Event event;
  if (wrong) event.record(stream);
  stream.fill(memory.at());
  if (!wrong) event.record(stream);
  aclrtSynchronizeEvent(event.handle);
  memory.fetch();
  stream.wait();
}

void model_before_its_input() {
  const Stream stream;
  const Memory input;
  stream.fill(input.at());
  if (!wrong) stream.wait();
  Model().run(input.at(), Memory().at());
  stream.wait();
}

void replay() {
  const Stream stream;
  const Memory memory;
  aclmdlRI captured = nullptr;
  aclmdlRICaptureBegin(stream.handle, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  stream.fill(memory.at());
  aclmdlRICaptureEnd(stream.handle, &captured);
  memory.fetch();  // Nothing has been queued yet.
  aclmdlRIExecuteAsync(captured, stream.handle);
  if (!wrong) stream.wait();
  memory.fetch();
  stream.wait();
  aclmdlRIDestroy(captured);
}

void stream_race() {
  const Memory shared;
  const Memory output;
  const Model model;
  const Event event;
  const std::array<Stream, 3> streams;
  streams[0].fill(shared.at());
  event.record(streams[0]);
  event.hold(streams[1]);
  if (!wrong) event.record(streams[1]);
  if (!wrong) event.hold(streams[2]);
  dawdle();
  model.queue(shared.at(), output.at(), streams[2]);
  aclrtSynchronizeDevice();
}

void halves() {
  const Memory memory;
  const std::array<Stream, 2> streams;
  streams[0].fill(memory.at(), kBytes / 2);
  streams[1].fill(memory.at(wrong ? kCount / 2 - 1 : kCount / 2), kBytes / 2);
}

void columns() {
  const Memory input;
  const Memory output;
  const std::array<Stream, 2> streams;
  streams[0].negate(input.at(), output.at(), kCount / 2, 2);
  streams[1].negate(input.at(), output.at(wrong ? 0 : 1), kCount / 2, 2);
}

void wait_before_record() {
  const Memory memory;
  const Event event;
  const std::array<Stream, 2> streams;
  event.hold(streams[0]);
  streams[0].fill(memory.at());
  if (!wrong) streams[1].fill(memory.at());
  event.record(streams[1]);
  if (wrong) streams[1].fill(memory.at());
  streams[0].negate(memory.at(), memory.at());
}

void wait_first_then_fetch() {
  const Memory memory;
  const Event event;
  const std::array<Stream, 2> streams;
  streams[0].fill(memory.at());
  event.hold(streams[1]);
  event.record(streams[0]);
  if (wrong) streams[0].fill(memory.at());
  streams[1].wait();
  memory.fetch();
}

void replay_after_free() {
  const Stream stream;
  Memory memory;
  aclmdlRI captured = nullptr;
  aclmdlRICaptureBegin(stream.handle, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  stream.fill(memory.at());
  aclmdlRICaptureEnd(stream.handle, &captured);
  if (wrong) memory.free();
  aclmdlRIExecuteAsync(captured, stream.handle);
  stream.wait();
  aclmdlRIDestroy(captured);
}

void overlapping_copy() {
  const Memory memory;
  aclrtMemcpy(memory.at(wrong ? 15 : 16), 64, memory.at(), 64, ACL_MEMCPY_DEVICE_TO_DEVICE);
}

void overlap() {
  const Memory memory;
  Stream().negate(memory.at(), memory.at(wrong ? 1 : 0), kCount - 1);
}

void leak() {
  void* start = nullptr;
  aclrtStream stream = nullptr;
  aclrtMalloc(&start, 1000, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtCreateStream(&stream);
  const std::array descriptions{aclmdlCreateDesc(), aclmdlCreateDesc()};
  const aclIntArray* const array = aclCreateIntArray(&kCount, 1);
  if (wrong) return;
  aclrtFree(start);
  aclrtDestroyStream(stream);
  for (aclmdlDesc* description : descriptions) aclmdlDestroyDesc(description);
  aclDestroyIntArray(array);
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> programs{
      {"host_access", host_access},
      {"copy_kind", copy_kind},
      {"queued_kind", queued_kind},
      {"loose_kind", loose_kind},
      {"memory_place", memory_place},
      {"copy_alignment", copy_alignment},
      {"peer_access", peer_access},
      {"overrun", overrun},
      {"use_after_free", use_after_free},
      {"double_free", double_free},
      {"chip_memory", chip_memory},
      {"no_context", no_context},
      {"wrong_context", wrong_context},
      {"wrong_chip", wrong_chip},
      {"stride", [] { resize_picture(wrong ? 72 : 64, true); }},
      {"unwritten", unwritten},
      {"unwritten_input", unwritten_input},
      {"free_in_use", free_in_use},
      {"unload_in_use", unload_in_use},
      {"synchronize", [] { fetch_after([](const Stream& stream) { stream.wait(); }); }},
      {"synchronize_device", [] { fetch_after([](const Stream&) { aclrtSynchronizeDevice(); }); }},
      {"wait_for_event", [] { fetch_after(wait_for_event); }},
      {"poll_event", [] { fetch_after(poll_event); }},
      {"poll_stream", [] { fetch_after(poll_stream); }},
      {"host_function", [] { fetch_after(hear_from_host_function); }},
      {"follower", [] { fetch_after(wait_for_a_follower); }},
      {"early_event", early_event},
      {"model_before_its_input", model_before_its_input},
      {"picture", [] { resize_picture(64, !wrong); }},
      {"replay", replay},
      {"stream_race", stream_race},
      {"halves", halves},
      {"columns", columns},
      {"wait_before_record", wait_before_record},
      {"wait_first_then_fetch", wait_first_then_fetch},
      {"replay_after_free", replay_after_free},
      {"overlapping_copy", overlapping_copy},
      {"overlap", overlap},
      {"leak", leak},
  };
  if (count != 4 || !programs.contains(arguments[1])) return 2;
  wrong = std::string(arguments[2]) == "wrong";
  model_path = arguments[3];
  if (aclInit(nullptr) != 0 || aclrtSetDevice(0) != 0) return 1;
  programs.at(arguments[1])();
  aclrtResetDevice(0);
  return aclFinalize();
}
