#include "executor/binding_cache.h"

#include <algorithm>
#include <utility>

namespace cairn::executor {
namespace {

// A task's tables take a few kilobytes, so this is some megabytes. A larger graph still keeps a
// few whole sets of shapes.
constexpr size_t kTaskBudget = 4096;
constexpr size_t kFewestShapeSets = 8;

size_t cost_of(const Binding& binding) { return binding.tasks().size() + 4; }

void append(std::string& key, std::span<const std::byte> bytes) {
  key.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

std::string key_of(size_t start, std::span<const graph::ValueId> read, std::span<const Held> held) {
  std::string key;
  append(key, std::as_bytes(std::span(&start, 1)));
  for (const graph::ValueId id : read) {
    const Held& value = held[id];
    key += static_cast<char>(value.shape.size() * 2 + (value.decides_shapes ? 1 : 0));
    append(key, std::as_bytes(std::span(value.shape)));
    if (value.decides_shapes) append(key, value.tensor.bytes());
  }
  return key;
}

}  // namespace

BindingCache::BindingCache(const LoadedGraph& loaded, task::Device& device, Extent extent)
    : loaded_(loaded),
      device_(device),
      extent_(extent),
      budget_(std::max(kTaskBudget, kFewestShapeSets * loaded.graph.nodes.size())) {}

const std::vector<graph::ValueId>& BindingCache::read_from(size_t start) {
  const auto place = read_.lower_bound(start);
  if (place != read_.end() && place->first == start) return place->second;
  std::vector<graph::ValueId> read;
  if (extent_ == Extent::kOneNode) {
    read = loaded_.read_by(start);
  } else if (place == read_.begin()) {
    read = loaded_.alive_at(start, 0, loaded_.graph.inputs);
  } else {
    read = loaded_.alive_at(start, std::prev(place)->first, std::prev(place)->second);
  }
  return read_.emplace_hint(place, start, std::move(read))->second;
}

std::shared_ptr<const Binding> BindingCache::bind(size_t start, std::span<const Held> held) {
  std::unique_lock lock(mutex_);
  const std::vector<graph::ValueId>& read = read_from(start);
  std::string key = key_of(start, read, held);
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
    return entries_.front().binding;
  }

  std::vector<graph::Value> values = std::exchange(spare_values_, {});
  lock.unlock();
  auto binding =
      std::make_shared<const Binding>(loaded_, start, read, held, device_, values, extent_);
  lock.lock();
  spare_values_ = std::move(values);
  if (by_key_.contains(key)) return binding;
  // Joined last, so that a failed allocation leaves the two in step.
  decltype(entries_) fresh{{std::move(key), binding}};
  by_key_.emplace(fresh.front().key, fresh.begin());
  entries_.splice(entries_.begin(), fresh);
  for (spent_ += cost_of(*binding); spent_ > budget_ && entries_.size() > 1; entries_.pop_back()) {
    spent_ -= cost_of(*entries_.back().binding);
    by_key_.erase(entries_.back().key);
  }
  return binding;
}

}  // namespace cairn::executor
