// The plain copies and the atomic modes.

#include "harness.h"

using namespace AscendC;

namespace {

/// A zeroed piece of UB.
class Scratch {
 public:
  explicit Scratch(uint32_t bytes) {
    pipe_.InitBuffer(buffer_, bytes);
    for (uint32_t i = 0; i < bytes; ++i) get<uint8_t>().SetValue(i, 0);
  }

  template <typename T>
  LocalTensor<T> get() {
    return buffer_.Get<T>();
  }

 private:
  TPipe pipe_;
  TBuf<> buffer_;
};

constexpr uint32_t kBytes = 2048;

DataCopyParams blocks_from(const kernel_test::Arguments& args) {
  return {args.number<uint16_t>(2), args.number<uint16_t>(3), args.number<uint16_t>(4),
          args.number<uint16_t>(5)};
}

DataCopyExtParams bytes_from(const kernel_test::Arguments& args) {
  return {args.number<uint16_t>(2), args.number<uint32_t>(3), args.number<uint32_t>(4),
          args.number<uint32_t>(5), 0};
}

template <typename T>
void store_atomically(const kernel_test::Arguments& args) {
  const auto count = args.number<uint32_t>(3);
  Scratch scratch(count * sizeof(T));
  DataCopy(scratch.get<T>(), args.global<T>(0)[GetBlockIdx() * count], count);
  PipeBarrier<PIPE_ALL>();
  if (args.number(2) == 0) SetAtomicAdd<T>();
  if (args.number(2) == 1) SetAtomicMax<T>();
  if (args.number(2) == 2) SetAtomicMin<T>();
  DataCopy(args.global<T>(1), scratch.get<T>(), count);
  SetAtomicNone();
}

}  // namespace

TEST_KERNEL(blocks_in) {
  Scratch scratch(kBytes);
  DataCopy(scratch.get<uint8_t>(), args.global<uint8_t>(0), blocks_from(args));
  PipeBarrier<PIPE_ALL>();
  DataCopy(args.global<uint8_t>(1), scratch.get<uint8_t>(), kBytes);
}

TEST_KERNEL(blocks_out) {
  Scratch scratch(kBytes);
  DataCopy(scratch.get<uint8_t>(), args.global<uint8_t>(0), kBytes);
  PipeBarrier<PIPE_ALL>();
  DataCopy(args.global<uint8_t>(1), scratch.get<uint8_t>(), blocks_from(args));
}

TEST_KERNEL(blocks_within) {
  Scratch scratch(2 * kBytes);
  const LocalTensor<uint8_t> local = scratch.get<uint8_t>();
  copy_gm_to_ubuf(local.GetPhyAddr(), args.address(0), 0, 1, kBytes / 32, 0, 0);
  PipeBarrier<PIPE_ALL>();
  DataCopy(local[kBytes], local, blocks_from(args));
  PipeBarrier<PIPE_ALL>();
  DataCopy(args.global<uint8_t>(1), local[kBytes], kBytes);
}

TEST_KERNEL(padded_in) {
  Scratch scratch(kBytes);
  DataCopyPad(scratch.get<int16_t>(), args.global<int16_t>(0), bytes_from(args),
              {true, args.number<uint8_t>(6), args.number<uint8_t>(7), -7});
  PipeBarrier<PIPE_ALL>();
  DataCopy(args.global<uint8_t>(1), scratch.get<uint8_t>(), kBytes);
}

/// (source, target, length in bytes, left, right): one burst that fits a block.
TEST_KERNEL(padded_with_no_value) {
  Scratch scratch(kBytes);
  DataCopyPad(scratch.get<int16_t>(), args.global<int16_t>(0),
              DataCopyExtParams{1, args.number<uint32_t>(2), 0, 0, 0},
              {false, args.number<uint8_t>(3), args.number<uint8_t>(4), 0});
  PipeBarrier<PIPE_ALL>();
  DataCopy(args.global<uint8_t>(1), scratch.get<uint8_t>(), 32);
}

TEST_KERNEL(padded_out) {
  Scratch scratch(kBytes);
  DataCopy(scratch.get<uint8_t>(), args.global<uint8_t>(0), kBytes);
  PipeBarrier<PIPE_ALL>();
  DataCopyPad(args.global<uint8_t>(1), scratch.get<uint8_t>(), bytes_from(args));
}

/// (source, target, source offset, local offset, target offset, count), all in floats.
TEST_KERNEL(relay) {
  Scratch scratch(kBytes);
  const LocalTensor<float> local = scratch.get<float>()[args.number(3)];
  DataCopy(local, args.global<float>(0)[args.number<int64_t>(2)], args.number(5));
  PipeBarrier<PIPE_ALL>();
  DataCopy(args.global<float>(1)[args.number<int64_t>(4)], local, args.number(5));
}

TEST_KERNEL(store_to_host) {
  float on_stack[8] = {};
  GlobalTensor<float> target;
  target.SetGlobalBuffer(on_stack);
  Scratch scratch(32);
  DataCopy(target, scratch.get<float>(), 8);
}

TEST_KERNEL(fill_global) { InitGlobalMemory(args.global<half>(0), args.number(1), 1.5F); }

TEST_KERNEL(atomic_float32) { store_atomically<float>(args); }
TEST_KERNEL(atomic_float16) { store_atomically<half>(args); }
TEST_KERNEL(atomic_bfloat16) { store_atomically<bfloat16_t>(args); }
TEST_KERNEL(atomic_int8) { store_atomically<int8_t>(args); }
TEST_KERNEL(atomic_int16) { store_atomically<int16_t>(args); }
TEST_KERNEL(atomic_int32) { store_atomically<int32_t>(args); }

TEST_KERNEL(relay_long) {
  Scratch scratch(kBytes * sizeof(float));
  DataCopy(scratch.get<float>(), args.global<float>(0), kBytes);
  PipeBarrier<PIPE_ALL>();
  DataCopy(args.global<float>(1)[args.number(2)], scratch.get<float>(), kBytes);
}
