#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "executor/binding.h"

namespace cairn::executor {

/// The bindings of one graph that were used most recently, within a bound on their tasks.
class BindingCache {
 public:
  /// Borrows both.
  BindingCache(const LoadedGraph& loaded, task::Device& device, Extent extent);

  /// The segment from node `start`, for the values in `held`. Safe from many threads.
  std::shared_ptr<const Binding> bind(size_t start, std::span<const Held> held);

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const Binding> binding;
  };

  /// The earlier values that a binding from `start` may read. The caller holds the lock.
  const std::vector<graph::ValueId>& read_from(size_t start);

  const LoadedGraph& loaded_;
  task::Device& device_;
  Extent extent_;
  size_t budget_;
  size_t spent_ = 0;
  std::mutex mutex_;
  std::map<size_t, std::vector<graph::ValueId>> read_;  ///< By the start of the binding.
  std::vector<graph::Value> spare_values_;
  std::list<Entry> entries_;  ///< The most recent first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
};

}  // namespace cairn::executor
