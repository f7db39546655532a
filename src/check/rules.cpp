#include "check/rules.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/error.h"
#include "base/settings.h"

namespace cairn::check {
namespace {

constexpr auto kRules = std::to_array<RuleInfo>({
    {Rule::kHostAccess, "host-access", Kind::kRefusal,
     "Copy it to host memory with aclrtMemcpy, and use the copy"},
    {Rule::kCopyKind, "copy-kind", Kind::kRefusal,
     "Pass the aclrtMemcpyKind that matches the two addresses"},
    {Rule::kMemoryPlace, "memory-place", Kind::kRefusal,
     "Allocate it in the right place, and move the data with aclrtMemcpy"},
    {Rule::kCopyAlignment, "copy-alignment", Kind::kRefusal,
     "Align both addresses, or copy with aclrtMemcpy"},
    {Rule::kPeerAccess, "peer-access", Kind::kRefusal, "Call aclrtDeviceEnablePeerAccess first"},
    {Rule::kOverrun, "overrun", Kind::kRefusal,
     "Allocate more, or correct the size, shape or offset"},
    {Rule::kUseAfterFree, "use-after-free", Kind::kRefusal,
     "Keep an allocation until its last use, and stay within it"},
    {Rule::kDoubleFree, "double-free", Kind::kRefusal,
     "Free each allocation once, and before its device is reset"},
    {Rule::kChipMemory, "chip-memory", Kind::kRefusal,
     "Use less, or name a larger chip in CAIRN_SOC"},
    {Rule::kNoContext, "no-context", Kind::kRefusal,
     "Call aclrtSetDevice, aclrtCreateContext or aclrtSetCurrentContext on this thread"},
    {Rule::kWrongContext, "wrong-context", Kind::kRefusal,
     "Switch to the context that made it with aclrtSetCurrentContext"},
    {Rule::kWrongChip, "wrong-chip", Kind::kRefusal,
     "Build it for this chip, or name its own chip in CAIRN_SOC"},
    {Rule::kMediaLimit, "media-limit", Kind::kRefusal,
     "Stay within that limit, or name a chip without it in CAIRN_SOC"},
    {Rule::kAippLimit, "aipp-limit", Kind::kRefusal,
     "Change the AIPP settings, or prepare the picture with DVPP first"},
    {Rule::kHcclTimeout, "hccl-timeout", Kind::kRefusal, "Set HCCL_CONNECT_TIMEOUT to 120 or more"},
    {Rule::kKernel, "kernel", Kind::kRefusal,
     "The kernel's report on standard error has the lines and the remedy"},
    {Rule::kUnwritten, "unwritten", Kind::kHazard,
     "Check that the work which should write there was given this address, and ran"},
    {Rule::kFreeInUse, "free-in-use", Kind::kHazard, "Call aclrtSynchronizeStream first"},
    {Rule::kMissingSync, "missing-sync", Kind::kHazard,
     "Call aclrtSynchronizeStream first, or queue this work on that stream"},
    {Rule::kStreamRace, "stream-race", Kind::kHazard,
     "Order the two with aclrtRecordEvent and aclrtStreamWaitEvent"},
    {Rule::kOverlap, "overlap", Kind::kHazard, "Give the output memory of its own"},
    {Rule::kLooseCopy, "loose-copy", Kind::kWarning,
     "Cards are known to allow it, but the manual does not, so correct the call"},
    {Rule::kLeak, "leak", Kind::kWarning,
     "Release each with its matching call, before aclrtResetDevice and aclFinalize"},
});
static_assert(std::ranges::is_sorted(kRules, {}, &RuleInfo::rule) &&
              kRules.size() == static_cast<size_t>(Rule::kLeak) + 1);

[[noreturn]] void refuse_name(std::string_view name) {
  std::string known;
  for (const RuleInfo& info : kRules) known.append(known.empty() ? "" : ", ").append(info.name);
  fail(code::kInvalidValue, "CAIRN_CHECK_IGNORE names '{}'; the rules are {}", name, known);
}

}  // namespace

std::span<const RuleInfo> all_rules() { return kRules; }

const RuleInfo& info_of(Rule rule) { return kRules[static_cast<size_t>(rule)]; }

const RuleInfo* find_rule(std::string_view name) {
  const auto* const found = std::ranges::find(kRules, name, &RuleInfo::name);
  return found != kRules.end() ? found : nullptr;
}

bool is_silenced(Rule rule) {
  constexpr std::string_view kSeparators = ", \t\r\n";
  const std::string list = environment("CAIRN_CHECK_IGNORE");
  bool is_named = false;
  for (size_t end = 0, start = 0;
       (start = list.find_first_not_of(kSeparators, end)) != std::string::npos;) {
    end = list.find_first_of(kSeparators, start);
    const std::string_view name = std::string_view(list).substr(start, end - start);
    const RuleInfo* const named = find_rule(name);
    if (named == nullptr) refuse_name(name);
    is_named = is_named || named->rule == rule;
  }
  return is_named;
}

bool applies(Rule rule) { return check_mode() && !is_silenced(rule); }

}  // namespace cairn::check
