#pragma once

#include <bitbudget/conformance.hpp>
#include <bitbudget/plugin.hpp>
#include <functional>

namespace bitbudget {

/// Gathers the checks of one offer.
class Checklist {
 public:
  Checklist(std::string offer, std::vector<Check>& checks)
      : offer_(std::move(offer)), checks_(&checks) {}

  /// The promise is broken if `test` throws. Returns whether it was kept.
  bool check(const std::string& promise, const std::function<void()>& test) const;
  void skip(const std::string& promise, const std::string& reason) const;

 private:
  std::string offer_;
  std::vector<Check>* checks_;
};

/// Throws the complaint unless the condition holds.
void require(bool condition, const std::string& complaint);

/// Sets OpenMP's thread count for as long as it lives.
class ThreadCount {
 public:
  static constexpr int kSeveral = 3;

  explicit ThreadCount(int count);
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount();

 private:
  int before_;
};

void check_offer(const ApproximatorOffer& offer, const Checklist& list);
void check_offer(const CostModelOffer& offer, const Checklist& list);
void check_offer(const ErrorModelOffer& offer, const Checklist& list);
void check_offer(const TargetOffer& offer, std::span<const Scenario> scenarios,
                 const Checklist& list);

}  // namespace bitbudget
