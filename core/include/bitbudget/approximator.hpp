#pragma once

#include <bitbudget/builder.hpp>
#include <bitbudget/cost_model.hpp>
#include <bitbudget/problem.hpp>
#include <bitbudget/setting.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace bitbudget {

/// One thing that the optimizer decides.
struct Parameter {
  enum class Role {
    count,  ///< Of units: the error falls as a power of it.
    width,  ///< Bits per entry of one group: its share of the error halves with each.
    /// The error to aim at, a real number, from which the approximator derives the whole design. It
    /// goes with choices only, and `tables` need only be a rough guess.
    tolerance,
    choice  ///< The position of one of `words`.
  };
  /// An Option of the plugin, which pins it. Several parameters share one as `option.suffix`.
  std::string name;
  Role role = Role::count;
  Interval range;
  double start = 0;  ///< A cheap count, or an ample width, to measure first.
  std::vector<std::string> words;

  static Parameter count(std::string name, Interval range, double start);
  static Parameter width(std::string name, Interval range, double start);
  static Parameter tolerance(std::string name, Interval range);
  static Parameter choice(std::string name, std::vector<std::string> words);
};

/// One value per parameter, in their order.
using Point = std::vector<double>;

/// `value` * 2^-fraction_bits, in output units. Core rounds it to the port's type.
struct Fixed {
  Value value;
  int fraction_bits = 0;
  bool holds_half =
      false;  ///< Half a code of an integer port is in it, so rounding takes no addition.
};

struct Approximation {
  std::vector<Fixed> outputs;  ///< Per channel.
  /// Per axis, if the design has cells: the first code of each. Verification looks at both sides.
  std::vector<std::vector<std::int64_t>> edges;
  /// Roughly the operations of a costly fit, of which a core does 4e9 a second. The optimizer asks
  /// for fewer such fits.
  double work = 0;
  /// What it derived from the parameters, such as a number of segments, to be shown beside them.
  std::vector<Setting> derived;
};

/// Thrown by an approximator's constructor: this kind of problem is not for it, and why.
class Unsuitable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A family of designs for one Problem. All methods may be called from several threads at once, and
/// their results depend on their arguments alone. Keep costly fits in a Memo.
class Approximator {
 public:
  virtual ~Approximator() = default;

  [[nodiscard]] virtual std::vector<Parameter> parameters() const = 0;

  /// Adapts the ranges and starts of `parameters` to the choices in `point`, or returns false if
  /// those do not go together. A parameter that they do not use gets a range of one value.
  [[nodiscard]] virtual bool narrow(const Point& /*point*/,
                                    std::vector<Parameter>& /*parameters*/) const {
    return true;
  }

  /// The tables that a point implies, smooth in its counts and widths, which need not be whole.
  [[nodiscard]] virtual std::vector<TableSize> tables(const Point& point) const = 0;

  /// Fits the design at a whole-numbered point and writes it down. `inputs` has one code per axis.
  [[nodiscard]] virtual Approximation build(const Point& point, Builder& builder,
                                            std::span<const Value> inputs) const = 0;
};

/// An approximator that can bound its error without building anything derives from this too.
class ClosedForm {
 public:
  virtual ~ClosedForm() = default;
  [[nodiscard]] virtual double error_bound(const Point& point) const = 0;
};

}  // namespace bitbudget
