#pragma once

// What CAIRN_CHECK=1 holds a program to. docs/check-mode.md has a row for each rule.

#include <span>
#include <string_view>

namespace cairn::check {

enum class Rule {
  kHostAccess,
  kCopyKind,
  kMemoryPlace,
  kCopyAlignment,
  kPeerAccess,
  kOverrun,
  kUseAfterFree,
  kDoubleFree,
  kChipMemory,
  kNoContext,
  kWrongContext,
  kWrongChip,
  kMediaLimit,
  kAippLimit,
  kHcclTimeout,
  kKernel,
  kUnwritten,
  kFreeInUse,
  kMissingSync,
  kStreamRace,
  kOverlap,
  kLooseCopy,
  kLeak,
};

enum class Kind {
  kRefusal,  ///< The program is stopped, or its call fails.
  kHazard,   ///< A card says nothing and may go wrong, so the call goes on here too.
  kWarning,
};

struct RuleInfo {
  Rule rule;
  std::string_view name;
  Kind kind;
  std::string_view remedy;
};

std::span<const RuleInfo> all_rules();
const RuleInfo& info_of(Rule rule);

/// Null if no rule has that name.
const RuleInfo* find_rule(std::string_view name);

/// Whether CAIRN_CHECK_IGNORE names it. Throws if that names something that is no rule.
bool is_silenced(Rule rule);

/// Whether check mode is on, and the rule is not silenced.
bool applies(Rule rule);

}  // namespace cairn::check
