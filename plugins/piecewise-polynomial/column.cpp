#include "column.hpp"

#include <algorithm>
#include <bit>
#include <bitbudget/error.hpp>
#include <bitbudget/footprint.hpp>
#include <cmath>

namespace bitbudget::piecewise {
namespace {

double table_price(const CostModel& cost_model, std::size_t count, CodeRange codes) {
  constexpr double kDecoderShare = 28;
  const auto entries = static_cast<double>(count);
  const int bits = bits_needed(codes);
  if (count == 1) return cost_model.cost({{{1, static_cast<double>(bits)}}});
  return std::min(cost_model.cost({{{entries, static_cast<double>(native_bits(bits))}}}),
                  cost_model.cost({{{entries, static_cast<double>(bits)}}, kDecoderShare}));
}

}  // namespace

Column::Column(const CostModel& cost_model, std::span<const double> values, int exponent)
    : exponent_(exponent) {
  std::uint64_t all_bits = 0;
  for (const double value : values) {
    const double code = std::ldexp(value, -exponent);
    if (!(std::abs(code) < 0x1p52)) throw KernelError("a coefficient is too wide");
    codes_.push_back(std::llround(code));
    all_bits |= static_cast<std::uint64_t>(codes_.back());
  }
  if (all_bits == 0) return;
  negated_ = std::ranges::max(codes_) <= 0;
  const int zeros = std::countr_zero(all_bits);
  exponent_ += zeros;
  for (std::int64_t& code : codes_) code = (negated_ ? -code : code) >> zeros;
  const auto [low, high] = std::ranges::minmax(codes_);
  price_ = table_price(cost_model, codes_.size(), {low, high});
  if (codes_.size() == 1 || low == 0) return;
  const double biased = (high > low ? table_price(cost_model, codes_.size(), {0, high - low}) : 0) +
                        table_price(cost_model, 1, {low, low}) + code_price(cost_model, 4);
  if (biased >= price_) return;
  price_ = biased;
  bias_ = low;
  for (std::int64_t& code : codes_) code -= low;
}

Column::Reader Column::store(Builder& builder, const std::string& name,
                             const std::string& meaning) const {
  return store(builder, name, meaning, exponent_);
}

Column::Reader Column::store(Builder& builder, const std::string& name, const std::string& meaning,
                             int exponent) const {
  const std::string about = (negated_ ? "Minus: " : "") + meaning;
  const Value bias =
      bias_ == 0 ? Value(0) : builder.number(name + "_least", about + ", the least", bias_);
  const bool is_flat = std::ranges::all_of(codes_, [](std::int64_t code) { return code == 0; });
  const TableRef table =
      builder.table(name, about + (bias_ == 0 ? "" : ", above the least"), codes_);
  return [=, shift = exponent_ - exponent, negated = negated_,
          single = codes_.size() == 1](Value index) {
    const Value value = (is_flat ? bias : table[single ? 0 : index] + bias) << shift;
    return negated ? -value : value;
  };
}

double total_price(std::span<const Column> columns) {
  double sum = 0;
  for (const Column& column : columns) sum += column.price();
  return sum;
}

double code_price(const CostModel& cost_model, double bytes) {
  return cost_model.cost({{}, bytes}) - cost_model.cost({});
}

}  // namespace bitbudget::piecewise
