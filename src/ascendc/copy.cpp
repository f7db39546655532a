#include "ascendc/cairn/copy.h"

#include <algorithm>

#include "ascendc/cairn/cube_store.h"
#include "ascendc/checker/core_checker.h"
#include "ascendc/core.h"
#include "ascendc/cube/routes.h"
#include "ascendc/transfer.h"

namespace cairn::aicore {

using namespace ascendc;

namespace {

constexpr int64_t kMostBursts = 4095;
constexpr int64_t kMostBlocksInBurst = 65535;
constexpr int64_t kMostBytesInBurst = 2097151;

struct PadValue {
  std::optional<uint64_t> bits;
};

/// The pipe that joins two memories, or none.
std::optional<Pipe> engine_between(Memory source, Memory target) {
  using enum Memory;
  const auto is_staging = [](Memory memory) { return memory == kUnified || memory == kL1; };
  if (source == kGlobal && is_staging(target)) return Pipe::kMte2;
  if (source == kUnified && target == kUnified) return Pipe::kVector;
  if (source == kL1 && target == kUnified) return Pipe::kMte1;
  if (is_staging(source) && target == kGlobal) return Pipe::kMte3;
  if (source == kUnified && target == kL1) return Pipe::kMte3;
  return std::nullopt;
}

void issue_copy(const Call& call, const Operand& target, const Operand& source,
                FunctionRef<void(Instruction&)> body) {
  const std::optional<Pipe> pipe = engine_between(source.memory, target.memory);
  issue(call, pipe.value_or(Pipe::kScalar), cube::unit_between(source.memory, target.memory),
        [&](Instruction& op) {
          if (!pipe) {
            fail(code::kCoreFault, "this form does not copy from {} to {}", name_of(source.memory),
                 name_of(target.memory));
          }
          if (source.memory == Memory::kL1 && target.memory == Memory::kUnified) {
            op.chip().require(k910 | k310P | k310B, "a way from L1 to UB");
          }
          body(op);
        });
}

void check_range(const char* name, int64_t value, int64_t most) {
  if (value > most) fail(code::kCoreFault, "{} is {}; it must be at most {}", name, value, most);
}

/// `count` runs of `bytes`, each a pitch from the start of the last.
struct Runs {
  int64_t count;
  int64_t bytes;
  int64_t source_pitch;
  int64_t target_pitch;

  int64_t span(int64_t pitch) const { return (count - 1) * pitch + bytes; }
};

void move_runs(Instruction& op, std::byte* target, bool to_global, Source source, Runs runs) {
  if (runs.source_pitch == runs.bytes && runs.target_pitch == runs.bytes) {
    runs = {1, runs.count * runs.bytes, 0, 0};
  }
  for (int64_t run = 0; run < runs.count; ++run) {
    std::byte* to = target + run * runs.target_pitch;
    const std::byte* from = source.data + run * runs.source_pitch;
    if (to_global) {
      op.reads(from, runs.bytes);
      op.store_global(to, from, runs.bytes);
      if (op.checking()) op.core().checker()->carry(to, 1, runs.bytes, {{from, 1}});
      continue;
    }
    const int64_t present =
        std::clamp<int64_t>(source.bytes - run * runs.source_pitch, 0, runs.bytes);
    op.maps(to, 1, present, {{from, 1}});
    transfer(to, from, present, from);
    if (present == runs.bytes) continue;
    std::memset(to + present, 0, runs.bytes - present);
    op.mixes(to + present, runs.bytes - present, {});
  }
}

void fill(std::byte* target, int64_t count, int64_t width, uint64_t value) {
  for (int64_t i = 0; i < count; ++i) std::memcpy(target + i * width, &value, width);
}

/// What follows a run up to its block's end is padding too. Where none was asked for on either
/// side, a card repeats the run's first element there, and kernels take a block's maximum to read
/// it.
void pad_runs(Instruction& op, std::byte* target, const Runs& runs, int64_t width, int64_t left,
              int64_t whole, std::optional<uint64_t> value, bool repeats_first) {
  const bool filled = value || repeats_first;
  const Origin unfilled = filled ? 0 : op.garbage();
  for (int64_t run = 0; run < runs.count; ++run) {
    std::byte* start = target + run * runs.target_pitch;
    const int64_t end = left + runs.bytes;
    uint64_t bits = value.value_or(0);
    if (repeats_first) std::memcpy(&bits, start, width);
    const Origin origin = repeats_first ? op.undefined(start, width) : unfilled;
    for (const auto& [offset, bytes] : {std::pair<int64_t, int64_t>{0, left}, {end, whole - end}}) {
      if (filled) fill(start + offset, bytes / width, width, bits);
      op.writes(start + offset, bytes);
      op.mark(start + offset, bytes, origin);
    }
  }
}

}  // namespace

void copy_bytes(const Call& call, const Operand& target, const Operand& source, int64_t bytes) {
  if (const int64_t unit = cube::table_unit(target.memory); unit != 0)
    return copy_to_table(call, target, source, {1, (bytes + unit - 1) / unit, 0, 0});
  // Kernels that run on cards load half a block of int4b_t, and count on getting it.
  if (target.type == Type::kInt4 && target.memory != Memory::kGlobal)
    bytes = round_up(bytes, kBlockBytes);
  copy_blocks(call, target, source, {1, bytes / kBlockBytes, 0, 0});
  const Core* core = Core::current();
  if (bytes % kBlockBytes == 0 || core == nullptr || core->checker() == nullptr) return;
  core->checker()->complain(
      call, "misaligned",
      fmt::format("{} bytes are no whole number of 32-byte blocks, so the last {} are not copied",
                  bytes, bytes % kBlockBytes),
      "round the count up, or use DataCopyPad");
}

void copy_blocks(const Call& call, const Operand& target, const Operand& source,
                 const Bursts& bursts) {
  if (cube::table_unit(target.memory) != 0) return copy_to_table(call, target, source, bursts);
  issue_copy(call, target, source, [&](Instruction& op) {
    check_range("blockCount", bursts.count, kMostBursts);
    check_range("the length in blocks", bursts.length, kMostBlocksInBurst);
    if (bursts.count == 0 || bursts.length == 0) return;
    const Runs runs{bursts.count, bursts.length * kBlockBytes,
                    (bursts.length + bursts.source_gap) * kBlockBytes,
                    (bursts.length + bursts.target_gap) * kBlockBytes};
    const Source from = op.reach_partly(source, "src", runs.span(runs.source_pitch));
    std::byte* to = op.reach(target, "dst", runs.span(runs.target_pitch));
    move_runs(op, to, target.memory == Memory::kGlobal, from, runs);
  });
}

void copy_padded(const Call& call, const Operand& target, const Operand& source,
                 const Bursts& bursts, const Padding& padding) {
  issue_copy(call, target, source, [&](Instruction& op) {
    op.chip().require(k310B | k910B, "DataCopyPad");
    check_range("blockCount", bursts.count, kMostBursts);
    check_range("blockLen", bursts.length, kMostBytesInBurst);
    if (bursts.count == 0 || bursts.length == 0) return;
    const int64_t width = width_of(target.type);
    const int64_t left = padding.left * width;
    const int64_t right = padding.right * width;
    check_range("leftPadding, in bytes,", left, kBlockBytes);
    check_range("rightPadding, in bytes,", right, kBlockBytes);
    const int64_t whole = round_up(left + bursts.length + right, kBlockBytes);
    if (target.memory == Memory::kGlobal) {
      const Runs runs{bursts.count, bursts.length, whole + bursts.source_gap * kBlockBytes,
                      bursts.length + bursts.target_gap};
      const Source from = op.reach_partly(source, "src", runs.span(runs.source_pitch));
      move_runs(op, op.reach(target, "dst", runs.span(runs.target_pitch)), true, from, runs);
      return;
    }
    const Runs runs{bursts.count, bursts.length, bursts.length + bursts.source_gap,
                    whole + bursts.target_gap * kBlockBytes};
    const Source from = op.reach_partly(source, "src", runs.span(runs.source_pitch));
    std::byte* to = op.reach(target, "dst", (runs.count - 1) * runs.target_pitch + whole);
    move_runs(op, to + left, false, from, runs);
    if (whole == runs.bytes) return;
    pad_runs(op, to, runs, width, left, whole,
             padding.has_value ? padding.value : op.state().get<PadValue>().bits,
             left + right == 0);
  });
}

void set_pad_value(const Call& call, uint64_t value) {
  on_core(call, [&](Core& core) {
    core.chip().require(k310B | k910B, "DataCopyPad");
    core.state().get<PadValue>().bits = value;
  });
}

void fill_global(const Call& call, const Operand& target, int64_t count, uint64_t value) {
  issue(call, Pipe::kLibrary, Unit::kVector, [&](Instruction& op) {
    const int64_t width = width_of(target.type);
    check_range("the count", count, INT64_MAX / width);
    std::byte* data = op.reach(target, "the tensor", count * width);
    op.writes(data, count * width);
    op.core().note_global_write();
    fill(data, count, width, value);
  });
}

}  // namespace cairn::aicore
