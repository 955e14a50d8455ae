#pragma once

#include <bitbudget/approximator.hpp>
#include <bitbudget/design.hpp>
#include <bitbudget/settings.hpp>
#include <cmath>
#include <vector>

namespace bitbudget {

/// The least whole number in a range for which `holds`, which stays true above it; else one past
/// it.
template <class Predicate>
double first_that(Interval range, const Predicate& holds) {
  double low = range.low;
  double end = range.high + 1;
  while (low < end) {
    const double middle =
        std::floor(end > 4 * low + 4 ? std::sqrt((low + 1) * end) : (low + end) / 2);
    if (holds(middle)) {
      end = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// One number that the optimizer varies: a count, a width, or all widths under `equal_bits`.
struct Dimension {
  std::vector<std::size_t> members;  ///< Its parameters.
  Parameter::Role role = Parameter::Role::count;
  Interval range;

  [[nodiscard]] bool is_count() const { return role == Parameter::Role::count; }
  [[nodiscard]] bool is_free() const { return range.width() > 0; }
  [[nodiscard]] double of(const Point& point) const { return point[members.front()]; }
  /// The point with this dimension at `value`, or as near as its range allows.
  [[nodiscard]] Point with(Point point, double value) const;
};

/// An approximator's points for one combination of its choices, with the scenario's pins applied.
struct Space {
  std::vector<Parameter> parameters;
  std::vector<Dimension> dimensions;
  Point start;

  /// The dimension whose steps are finest at this point; null if all are pinned.
  [[nodiscard]] const Dimension* pivot(const Point& point) const;
  /// Null if it has none.
  [[nodiscard]] const Dimension* tolerance() const;
  /// In how many choices they differ.
  [[nodiscard]] int choices_apart(const Space& other) const;
  /// A doubled count and two more bits are about equally far.
  [[nodiscard]] double squared_distance(const Point& from, const Point& to) const;
  /// Without the parameters that its choices do not use.
  [[nodiscard]] std::vector<Setting> settings(const Point& point) const;
  /// The same with whole-numbered pins.
  [[nodiscard]] Space whole() const;
};

/// One per combination of the choices that are left open. Throws InputError for a bad pin.
std::vector<Space> spaces_of(const Approximator& approximator, const Settings& pins,
                             bool equal_bits);

/// Throws InputError for a pin of a parameter that the approximator lacks with this target.
void refuse_idle_pins(const Approximator& approximator, std::span<const Option> options,
                      const Settings& pins);

}  // namespace bitbudget
