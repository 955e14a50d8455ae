#pragma once

#include <bitbudget/target.hpp>
#include <memory>
#include <string>
#include <vector>

namespace bitbudget {

/// A target that is known from rows of data derives from this too.
class Measured {
 public:
  struct Split {
    std::unique_ptr<Target> kept;  ///< The same ports and ranges, from most of the rows.
    Columns left_out;              ///< The real inputs of the others.
  };

  virtual ~Measured() = default;

  /// The real inputs of the rows, each on a value that its port can hold. Every design is tried
  /// there.
  [[nodiscard]] virtual const Columns& rows() const = 0;
  /// The limit holds at the rows alone. Between them, `reference` is only a guide for fitting.
  [[nodiscard]] virtual bool is_scattered() const = 0;
  /// Per output, in real units: how far from `reference` a result may be without counting as an
  /// error, as the data leave that open. It is 0 at the rows. Empty if it is 0 everywhere.
  [[nodiscard]] virtual Columns doubt(const Columns& inputs) const = 0;
  /// For scattered rows, so that the error between them can be estimated.
  [[nodiscard]] virtual Split split() const = 0;
  /// What the user should know about the data.
  [[nodiscard]] virtual std::vector<std::string> warnings() const = 0;
};

}  // namespace bitbudget
