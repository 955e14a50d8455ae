#pragma once

#include <map>
#include <mutex>
#include <optional>

namespace bitbudget {

/// Computes each key's result once, however many threads ask. References stay valid.
template <class Key, class Result>
class Memo {
 public:
  template <class Compute>
  const Result& get(const Key& key, const Compute& compute) const {
    Slot& slot = find(key);
    const std::lock_guard lock(slot.mutex);
    if (!slot.result) slot.result.emplace(compute());
    return *slot.result;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Result> result;
  };

  Slot& find(const Key& key) const {
    const std::lock_guard lock(mutex_);
    return slots_[key];
  }

  mutable std::mutex mutex_;
  mutable std::map<Key, Slot> slots_;
};

}  // namespace bitbudget
