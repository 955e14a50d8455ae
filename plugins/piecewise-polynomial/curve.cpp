#include "curve.hpp"

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace bitbudget::piecewise {
namespace {

Interval overlap(Interval a, Interval b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

}  // namespace

Curve::Curve(const Problem& problem, std::size_t port, double tolerance)
    : channel_(&problem.channels()[port]),
      cost_model_(&problem.cost_model()),
      tolerance_(tolerance),
      axis_(problem.axes().front()) {
  const Sample& dense = problem.sample(std::size_t{1} << 30);
  codes_ = dense.codes.front();
  wanted_ = dense.wanted[port];
  allowance_ = dense.allowance[port];
  const Sample& sparse = problem.sample(2048);
  const double tightest = std::ranges::min(sparse.allowance[port]);
  const bool is_integer = channel_->port.type.is_integer();
  counts_codes_ = is_integer && std::ssize(codes_) > axis_.last &&
                  (axis_.last < 1024 || tolerance * tightest < 0.75);
  finest_ =
      counts_codes_ ? std::max(0.5, tolerance * tightest - 0.5) : corridor(0, tightest).width() / 2;
  const double largest = std::max(-channel_->span.low, channel_->span.high);
  if (finest_ < (is_integer ? 0.01 : 0) || finest_ <= largest * 0x1p-48)
    throw KernelError("the output's rounding alone exceeds the tolerance");
  cut_flat_ends(sparse, port);
  for (const auto& [code, value] : channel_->exact) {
    const double whole = std::round(value);
    if (is_integer) narrowings_.push_back({static_cast<double>(code), {whole, whole + 1}});
  }
  find_rough_codes();
}

Interval Curve::corridor(double wanted, double allowance) const {
  const double limit = tolerance_ * allowance;
  const PortType type = channel_->port.type;
  if (!type.is_integer()) {
    const double half = limit - (type.bits == 32 ? std::abs(wanted) * 0x1p-24 : 0);
    return {wanted - half, wanted + half};
  }
  const double nearest = std::round(wanted);
  const Interval codes{std::min(nearest, std::ceil(wanted - limit)),
                       std::max(nearest, std::floor(wanted + limit)) + 1};
  // Staying below the type's top saves the clamp.
  const auto top = static_cast<double>(type.codes().high) + 1;
  if (codes.high > top && codes.low < top)
    return {counts_codes_ ? codes.low : std::min(wanted - limit + 1, top - 1), top};
  return counts_codes_ ? codes : Interval{wanted - limit + 1, wanted + limit};
}

Interval Curve::corridor_at(double code, std::size_t& hint) const {
  const auto rest = codes_.subspan(hint);
  if (rest.size() > 1 && rest[1] == code) {
    ++hint;
  } else {
    hint =
        std::min(hint + (std::ranges::lower_bound(rest, code) - rest.begin()), codes_.size() - 1);
  }
  const std::size_t row = hint;
  const double share =
      row == 0 || codes_[row] <= code ? 0 : (codes_[row] - code) / (codes_[row] - codes_[row - 1]);
  const std::size_t before = share > 0 ? row - 1 : row;
  return corridor(wanted_[row] + share * (wanted_[before] - wanted_[row]),
                  std::min(allowance_[row], allowance_[before]));
}

void Curve::cut_flat_ends(const Sample& sample, std::size_t port) {
  const std::vector<double>& codes = sample.codes.front();
  const auto flat_from = [&](std::size_t row, std::ptrdiff_t step) {
    const auto own = [&](std::size_t i) {
      return corridor(sample.wanted[port][i], sample.allowance[port][i]);
    };
    Interval common = own(row);
    for (; row + step < codes.size() && overlap(common, own(row + step)).width() >=
                                            std::min(1.5 * finest_, own(row + step).width());
         row += step) {
      common = overlap(common, own(row + step));
    }
    return std::pair(codes[row], common);
  };
  const auto [begin, head] = flat_from(0, 1);
  const auto [end, tail] = flat_from(codes.size() - 1, -1);
  const auto whole = static_cast<double>(axis_.last);
  if (begin >= end) return;
  if (end < 0.875 * whole) {  // Less would not pay for the clamp.
    // A round end suits cells whose length is a power of two.
    const int coarse = std::max(0, bits_needed({0, std::llround(end)}) - 4);
    axis_.last = std::llround(end) | ((std::int64_t{1} << coarse) - 1);
    narrowings_.emplace_back(static_cast<double>(axis_.last), tail);
  }
  if (begin > 0.125 * whole) {
    narrowings_.emplace_back(begin, head);
    first_ = std::llround(begin);
    axis_.last -= first_;
  }
}

/// Noise, kinks and spikes lie between the rows that suit a smooth curve.
void Curve::find_rough_codes() {
  const std::size_t block = std::max<std::size_t>(4, codes_.size() / 2048);
  for (std::size_t from = 0; from + 1 < codes_.size(); from += block) {
    const std::size_t to = std::min(from + block, codes_.size() - 1);
    const double slope = (wanted_[to] - wanted_[from]) / std::max(1.0, codes_[to] - codes_[from]);
    Interval offs;
    Between<std::size_t> rows{from, from};
    for (std::size_t row = from + 1; row < to; ++row) {
      const double off = wanted_[row] - wanted_[from] - slope * (codes_[row] - codes_[from]);
      if (off < offs.low) std::tie(offs.low, rows.low) = std::pair(off, row);
      if (off > offs.high) std::tie(offs.high, rows.high) = std::pair(off, row);
    }
    if (offs.width() > kReserve * tolerance_ * allowance_[from]) {
      rough_codes_.insert(rough_codes_.end(), {codes_[from], codes_[std::min(rows.low, rows.high)],
                                               codes_[std::max(rows.low, rows.high)]});
    }
  }
}

Value Curve::code(Value input) const { return clamp(input, first_, first_ + axis_.last) - first_; }

Bands Curve::rows(std::int64_t from, std::int64_t to, int degree) const {
  const auto low = static_cast<double>(first_ + from);
  const auto high = static_cast<double>(first_ + std::min(to, axis_.last));
  const int count = degree <= 1 ? 10 : 10 * degree;
  Bands bands;
  std::vector<double>& x = bands.x;
  if (high < low) return bands;
  if (counts_codes_ || high - low <= 2 * count) {
    x.resize(static_cast<std::size_t>(high - low) + 1);
    std::iota(x.begin(), x.end(), low);
  } else {
    x.assign(std::ranges::lower_bound(rough_codes_, low),
             std::ranges::upper_bound(rough_codes_, high));
    for (int i = 0; i <= count;
         ++i) {  // Closer toward the ends, where a polynomial's error turns faster.
      const double share = 1.0 * i / count;
      x.push_back(
          std::round(std::lerp(low, high, degree <= 1 ? share : share * share * (3 - 2 * share))));
    }
    for (const auto& [code, corridor] : narrowings_) {
      if (low < code && code < high) x.push_back(code);
    }
    std::ranges::sort(x);
    x.erase(std::unique(x.begin(), x.end()), x.end());
  }
  bands.centre.reserve(x.size());
  bands.half.reserve(x.size());
  std::size_t hint = 0;
  for (double& code : x) {
    Interval allowed = corridor_at(code, hint);
    for (const auto& [place, narrower] : narrowings_) {
      if (place == code)
        allowed = overlap(allowed, narrower).width() > finest_ / 2 ? overlap(allowed, narrower)
                                                                   : narrower;
    }
    bands.centre.push_back(std::midpoint(allowed.low, allowed.high));
    bands.half.push_back(std::max(allowed.width() / 2 - kReserve * finest_, 1e-3 * finest_));
    code -= static_cast<double>(first_);
  }
  return bands;
}

bool Curve::keeps_direction(std::span<const double> results) const {
  for (std::size_t i = 1; channel_->monotonic != 0 && i < results.size(); ++i) {
    const double rise = counts_codes_ ? std::floor(results[i]) - std::floor(results[i - 1])
                                      : results[i] - results[i - 1];
    if (rise * channel_->monotonic < 0) return false;
  }
  return true;
}

}  // namespace bitbudget::piecewise
