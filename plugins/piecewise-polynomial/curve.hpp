#pragma once

#include <bitbudget/builder.hpp>
#include <bitbudget/problem.hpp>
#include <span>
#include <vector>

namespace bitbudget::piecewise {

/// At each x, a result within `half` of `centre` holds the tolerance.
struct Bands {
  std::vector<double> x;
  std::vector<double> centre;
  std::vector<double> half;

  [[nodiscard]] std::size_t size() const { return x.size(); }
};

/// One output at one tolerance, as a corridor for the polynomials. Rounding to an integer port is
/// part of it: a result is rounded down. Flat ends are cut off, so its codes count from where it
/// begins.
class Curve {
 public:
  /// The share of the corridor that is left to the kernel's arithmetic and to what rows miss.
  static constexpr double kReserve = 0.03;

  /// Throws KernelError if the port's rounding leaves no corridor.
  Curve(const Problem& problem, std::size_t port, double tolerance);

  [[nodiscard]] const Channel& channel() const { return *channel_; }
  [[nodiscard]] const CostModel& cost_model() const { return *cost_model_; }
  [[nodiscard]] const Axis& axis() const { return axis_; }
  [[nodiscard]] std::int64_t first() const { return first_; }
  /// From the problem's code to the curve's.
  [[nodiscard]] Value code(Value input) const;
  /// The narrowest half-width.
  [[nodiscard]] double finest() const { return finest_; }

  /// Enough rows from `from` to `to`, both included, to hold a polynomial of this degree.
  [[nodiscard]] Bands rows(std::int64_t from, std::int64_t to, int degree) const;
  /// Whether results at rising codes keep the channel's direction.
  [[nodiscard]] bool keeps_direction(std::span<const double> results) const;

 private:
  [[nodiscard]] Interval corridor(double wanted, double allowance) const;
  [[nodiscard]] Interval corridor_at(double code, std::size_t& hint) const;
  void cut_flat_ends(const Sample& sample, std::size_t port);
  void find_rough_codes();

  const Channel* channel_;
  const CostModel* cost_model_;
  double tolerance_;
  std::span<const double> codes_;  // The densest sample there is.
  std::span<const double> wanted_;
  std::span<const double> allowance_;
  bool counts_codes_ =
      false;  // Every code is a row, and gets the slack that its own rounding leaves.
  double finest_ = 0;
  std::int64_t first_ = 0;
  Axis axis_;
  std::vector<std::pair<double, Interval>>
      narrowings_;  // Exact points, and what the cut ends need.
  std::vector<double> rough_codes_;
};

}  // namespace bitbudget::piecewise
