#pragma once

#include <bitbudget/columns.hpp>
#include <span>
#include <utility>
#include <vector>

namespace bitbudget::samples {

/// A k-d tree: the middle of each stretch of `order_` divides the rest of it.
class Nearest {
 public:
  using Found = std::vector<std::pair<double, std::size_t>>;  ///< Squared distances and rows.

  explicit Nearest(Columns points);

  [[nodiscard]] const Columns& points() const { return points_; }
  /// The `count` rows nearest to `place`, the nearest first.
  [[nodiscard]] Found find(std::span<const double> place, std::size_t count) const;

 private:
  void divide(std::size_t first, std::size_t end);
  void search(std::size_t first, std::size_t end, std::span<const double> place, std::size_t count,
              Found& found) const;

  Columns points_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> axes_;  ///< Along which each entry of `order_` divides.
};

}  // namespace bitbudget::samples
