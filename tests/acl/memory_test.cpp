#include <cstring>
#include <numeric>
#include <thread>

#include "acl/support.h"

namespace acl_test {
namespace {

using MemoryTest = DeviceFixture;

constexpr auto kPolicy = ACL_MEM_MALLOC_NORMAL_ONLY;
constexpr auto kToDevice = ACL_MEMCPY_HOST_TO_DEVICE;
constexpr auto kToHost = ACL_MEMCPY_DEVICE_TO_HOST;
constexpr auto kOnDevice = ACL_MEMCPY_DEVICE_TO_DEVICE;

uint8_t* host_memory(size_t size) {
  void* memory = nullptr;
  EXPECT_OK(aclrtMallocHost(&memory, size));
  return static_cast<uint8_t*>(memory);
}

void* past(void* memory, size_t bytes) { return static_cast<char*>(memory) + bytes; }

TEST_F(MemoryTest, AllocationsAreAlignedAndPaddedAsOnACard) {
  struct Case {
    decltype(&aclrtMalloc) allocate;
    size_t size;
    size_t held;
  };
  for (const Case& c :
       {Case{aclrtMalloc, 1, 64}, Case{aclrtMalloc, 32, 64}, Case{aclrtMalloc, 33, 96},
        Case{aclrtMallocCached, 33, 96}, Case{aclrtMallocAlign32, 33, 64}}) {
    void* memory = nullptr;
    ASSERT_OK(c.allocate(&memory, c.size, kPolicy));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 64, 0U);
    EXPECT_OK(aclrtMemset(memory, c.held, 0, c.held));
    EXPECT_OK(aclrtMemFlush(memory, c.held));
    EXPECT_REFUSED(aclrtMemInvalidate(memory, c.held + 1), ACL_ERROR_RT_PARAM_INVALID,
                   "holds " + std::to_string(c.held));
  }
}

TEST_F(MemoryTest, RefusesImpossibleSizes) {
  void* memory = nullptr;
  EXPECT_REFUSED(aclrtMalloc(&memory, 0, kPolicy), ACL_ERROR_INVALID_PARAM, "size is 0");
  EXPECT_REFUSED(aclrtMallocHost(&memory, 0), ACL_ERROR_INVALID_PARAM, "size is 0");
  for (const size_t size : {SIZE_MAX, SIZE_MAX / 2, size_t{1} << 50}) {
    EXPECT_REFUSED(aclrtMalloc(&memory, size, kPolicy), ACL_ERROR_RT_MEMORY_ALLOCATION, "cannot");
    EXPECT_REFUSED(aclrtMallocHost(&memory, size), ACL_ERROR_RT_MEMORY_ALLOCATION, "cannot");
  }
  EXPECT_EQ(memory, nullptr);
}

TEST_F(MemoryTest, FreeMemoryLeavesOutWhatIsAllocated) {
  constexpr size_t kSize = size_t{64} << 20;
  size_t free = 0;
  size_t total = 0;
  device_memory(kSize);
  ASSERT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  EXPECT_GT(free, 0U);
  EXPECT_LE(free + kSize, total);
}

TEST_F(MemoryTest, PromisesNoMoreThanThereIs) {
  size_t free = 0;
  size_t total = 0;
  ASSERT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  // None is touched, so the system itself would give them all.
  const size_t size = free / 4;
  std::vector<void*> blocks;
  void* memory = nullptr;
  while (blocks.size() * size <= total && aclrtMalloc(&memory, size, kPolicy) == ACL_SUCCESS)
    blocks.push_back(memory);
  EXPECT_LE(blocks.size() * size, total);
  EXPECT_REFUSED(aclrtMalloc(&memory, size, kPolicy), ACL_ERROR_RT_MEMORY_ALLOCATION, "are free");
  for (void* block : blocks) EXPECT_OK(aclrtFree(block));
  ASSERT_OK(aclrtMalloc(&memory, size, kPolicy));
}

TEST_F(MemoryTest, RefusesWrongFrees) {
  void* device = device_memory(100);
  void* host = host_memory(100);
  int local = 0;
  EXPECT_REFUSED(aclrtFree(nullptr), ACL_ERROR_INVALID_PARAM, "null");
  EXPECT_REFUSED(aclrtFree(&local), ACL_ERROR_RT_PARAM_INVALID, "not memory that the runtime");
  EXPECT_REFUSED(aclrtFree(host), ACL_ERROR_RT_PARAM_INVALID, "with aclrtFreeHost");
  EXPECT_REFUSED(aclrtFreeHost(device), ACL_ERROR_RT_PARAM_INVALID, "is device memory");
  EXPECT_REFUSED(aclrtFree(past(device, 8)), ACL_ERROR_RT_PARAM_INVALID, "not the start");
  ASSERT_OK(aclrtFree(device));
  ASSERT_OK(aclrtFreeHost(host));
  EXPECT_REFUSED(aclrtFree(device), ACL_ERROR_RT_PARAM_INVALID, "freed");
  EXPECT_REFUSED(aclrtFreeHost(host), ACL_ERROR_RT_PARAM_INVALID, "freed");
}

TEST_F(MemoryTest, RefusesCopiesThatDoNotFitAndChangesNothing) {
  void* device = upload(Bytes(32, 1));
  Bytes host(200, 2);
  EXPECT_REFUSED(aclrtMemcpy(device, 8, host.data(), 9, kToDevice), ACL_ERROR_RT_PARAM_INVALID,
                 "said to hold 8");
  EXPECT_REFUSED(aclrtMemset(device, 8, 0, 9), ACL_ERROR_RT_PARAM_INVALID, "said to hold 8");
  EXPECT_REFUSED(aclrtMemcpy(device, 200, host.data(), 200, kToDevice), ACL_ERROR_RT_PARAM_INVALID,
                 "destination: 200 bytes are needed");
  EXPECT_REFUSED(aclrtMemcpyAsync(host.data(), 200, past(device, 60), 5, kToHost, stream),
                 ACL_ERROR_RT_PARAM_INVALID, "holds 4 from there");
  EXPECT_REFUSED(aclrtMemcpy(device, 8, nullptr, 8, kToDevice), ACL_ERROR_INVALID_PARAM, "source");
  EXPECT_OK(aclrtMemcpy(nullptr, 0, nullptr, 0, kToDevice));
  EXPECT_EQ(download(device, 32), Bytes(32, 1));
  EXPECT_EQ(host, Bytes(200, 2));
}

TEST_F(MemoryTest, AFreedPointerIsRefusedWhateverIsAllocatedNext) {
  for (const size_t size : {size_t{16}, size_t{40} << 20}) {
    void* stale = device_memory(size);
    ASSERT_OK(aclrtFree(stale));
    device_memory(size);
    const Bytes host(size);
    EXPECT_REFUSED(aclrtMemcpy(stale, 4, host.data(), 4, ACL_MEMCPY_HOST_TO_HOST),
                   ACL_ERROR_RT_PARAM_INVALID, "device memory that has been freed");
  }
}

TEST_F(MemoryTest, QueuedWorkKeepsMemoryThatIsFreedEarly) {
  constexpr size_t kSize = size_t{20} << 20;
  uint8_t* source = host_memory(kSize);
  uint8_t* result = host_memory(kSize);
  void* device = device_memory(kSize);
  std::memset(source, 6, kSize);
  const Gate gate(stream);
  ASSERT_OK(aclrtMemcpyAsync(device, kSize, source, kSize, kToDevice, stream));
  ASSERT_OK(aclrtMemcpyAsync(result, kSize, device, kSize, kToHost, stream));
  ASSERT_OK(aclrtFreeHost(source));
  ASSERT_OK(aclrtFree(device));
  gate.open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(std::memcmp(result, Bytes(kSize, 6).data(), kSize), 0);
  EXPECT_OK(aclrtFreeHost(result));
}

TEST_F(MemoryTest, AQueuedCopyOfOrdinaryMemoryKeepsItsTurnAndIsDoneOnReturn) {
  constexpr size_t kSize = 1 << 20;
  void* device = device_memory(kSize);
  Bytes host(kSize);
  ASSERT_OK(aclrtMemsetAsync(device, kSize, 3, kSize, stream));
  ASSERT_OK(aclrtMemcpyAsync(host.data(), kSize, device, kSize, kToHost, stream));
  EXPECT_TRUE(host == Bytes(kSize, 3));
}

TEST_F(MemoryTest, CopiesRectangles) {
  Bytes source(11);
  std::iota(source.begin(), source.end(), 1);
  void* device = upload(Bytes(8, 0));
  ASSERT_OK(aclrtMemcpy2d(device, 3, source.data(), 4, 2, 3, kToDevice));
  EXPECT_EQ(download(device, 8), (Bytes{1, 2, 0, 5, 6, 0, 9, 10}));
  Bytes column(3);
  ASSERT_OK(aclrtMemcpy2dAsync(column.data(), 1, device, 3, 1, 3, kToHost, stream));
  EXPECT_EQ(column, (Bytes{1, 5, 9}));
  EXPECT_REFUSED(aclrtMemcpy2d(device, 1, source.data(), 4, 2, 3, kToDevice),
                 ACL_ERROR_RT_PARAM_INVALID, "pitch of 1");
  EXPECT_REFUSED(aclrtMemcpy2d(device, 40, source.data(), 4, 2, 3, kToDevice),
                 ACL_ERROR_RT_PARAM_INVALID, "82 bytes are needed");
  EXPECT_REFUSED(aclrtMemcpy2d(device, SIZE_MAX / 2, source.data(), 4, 2, 3, kToDevice),
                 ACL_ERROR_RT_PARAM_INVALID, "more than can be addressed");
}

TEST_F(MemoryTest, OnlyCheckModeRefusesWhatACardWould) {
  const ScopedVariable chip("CAIRN_SOC", "Ascend310");
  void* device = upload(Bytes(128, 1));
  Bytes host(128);
  ASSERT_OK(aclrtSetDevice(1));
  void* remote = device_memory(8);
  const auto mistakes = [&] {
    return std::vector<aclError>{
        aclrtMemcpy(host.data(), 8, device, 8, kToDevice),
        aclrtMemcpyAsync(past(device, 68), 8, device, 8, kOnDevice, nullptr),
        aclrtMemcpyAsync(&host[8], 8, host.data(), 8, ACL_MEMCPY_HOST_TO_HOST, nullptr),
        aclrtMemset(&host[16], 8, 0, 8), aclrtMemcpy(remote, 8, device, 8, kOnDevice)};
  };
  EXPECT_THAT(mistakes(), testing::Each(ACL_SUCCESS));
  EXPECT_EQ(host[15], 1);
  const ScopedVariable check("CAIRN_CHECK", "1");
  EXPECT_THAT(mistakes(),
              testing::ElementsAre(ACL_ERROR_RT_PARAM_INVALID, ACL_ERROR_RT_ADDR_UNALIGNED,
                                   ACL_ERROR_RT_FEATURE_NOT_SUPPORT, ACL_ERROR_RT_PARAM_INVALID,
                                   ACL_ERROR_RT_PARAM_INVALID));
  EXPECT_OK(aclrtMemcpy(host.data(), 8, device, 8, ACL_MEMCPY_DEFAULT));
  std::thread([&] {
    EXPECT_REFUSED(aclrtFree(device), ACL_ERROR_RT_CONTEXT_NULL, "no context");
  }).join();

  int32_t reachable = 0;
  ASSERT_OK(aclrtDeviceCanAccessPeer(&reachable, 1, 0));
  EXPECT_EQ(reachable, 1);
  EXPECT_REFUSED(aclrtDeviceEnablePeerAccess(1, 0), ACL_ERROR_RT_PARAM_INVALID, "own peer");
  ASSERT_OK(aclrtDeviceEnablePeerAccess(0, 0));
  EXPECT_OK(aclrtMemcpy(remote, 8, device, 8, kOnDevice));
  ASSERT_OK(aclrtDeviceDisablePeerAccess(0));
  EXPECT_REFUSED(aclrtMemcpy(remote, 8, device, 8, kOnDevice), ACL_ERROR_RT_PARAM_INVALID,
                 "aclrtDeviceEnablePeerAccess");
}

TEST_F(MemoryTest, InCheckModeTheHostCannotTouchDeviceMemory) {
  const ScopedVariable check("CAIRN_CHECK", "1");
  void* device = upload(Bytes{1, 2, 3});
  EXPECT_EQ(download(past(device, 1), 2), (Bytes{2, 3}));
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(*static_cast<volatile char*>(device) = 0, "");
  ASSERT_OK(aclrtFree(device));
  EXPECT_REFUSED(aclrtMemset(device, 1, 0, 1), ACL_ERROR_RT_PARAM_INVALID, "freed");
}

}  // namespace
}  // namespace acl_test
