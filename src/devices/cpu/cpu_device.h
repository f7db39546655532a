#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/cpu_info.h"
#include "base/thread_pool.h"
#include "task/device.h"

namespace cairn::cpu {

/// The instruction sets that this processor can run, from "portable" up to the best.
std::vector<std::string_view> available_isas();

/// The best one, capped by CAIRN_ISA. Throws if that names none.
std::string_view selected_isa();

/// A device on one of available_isas(), which plans for a level 2 cache of `l2_bytes`. `pool` must
/// outlive it.
std::unique_ptr<task::Device> make_device(std::string_view isa, ThreadPool& pool,
                                          int64_t l2_bytes = cache_size(2));

/// Like the process's device, but it refuses what needs more than `memory_bytes`.
std::unique_ptr<task::Device> make_small_device(size_t memory_bytes);

/// The process's device: selected_isa() on the shared pool.
task::Device& default_device();

}  // namespace cairn::cpu
