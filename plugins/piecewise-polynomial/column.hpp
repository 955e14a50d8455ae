#pragma once

#include <bitbudget/builder.hpp>
#include <bitbudget/cost_model.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bitbudget::piecewise {

/// One group of numbers in its cheapest form: common zeros shifted out, a common sign left to the
/// code, and the least value taken off where that pays.
class Column {
 public:
  /// The values are multiples of 2^exponent.
  Column(const CostModel& cost_model, std::span<const double> values, int exponent);

  /// What it adds to the cost, with a share of the decoder if it is packed.
  [[nodiscard]] double price() const { return price_; }
  /// The values are multiples of 2^exponent().
  [[nodiscard]] int exponent() const { return exponent_; }

  /// Reads entries, in steps of 2^exponent().
  using Reader = std::function<Value(Value index)>;
  [[nodiscard]] Reader store(Builder& builder, const std::string& name,
                             const std::string& meaning) const;
  /// In steps of a finer power of two.
  [[nodiscard]] Reader store(Builder& builder, const std::string& name, const std::string& meaning,
                             int exponent) const;

 private:
  std::vector<std::int64_t> codes_;
  int exponent_;
  bool negated_ = false;
  std::int64_t bias_ = 0;
  double price_ = 0;
};

double total_price(std::span<const Column> columns);

/// The cost of so many bytes of code.
double code_price(const CostModel& cost_model, double bytes);

}  // namespace bitbudget::piecewise
