#pragma once

#include <bitbudget/classes.hpp>

namespace bitbudget {

/// Labelled rows of small codes.
struct CodedRows {
  std::size_t features = 0;
  std::vector<std::int16_t> codes;
  std::span<const std::int32_t> labels;

  [[nodiscard]] std::span<const std::int16_t> row(std::size_t index) const {
    return std::span(codes).subspan(index * features, features);
  }
};

/// Where a feature's code goes in a row of columns, and with which value.
struct Placed {
  Value column;
  Value value;
};
/// Writes the kernel's code for the feature with this index.
using FeatureReader = std::function<Placed(Value feature)>;

/// Turns features of any type and scale into codes, and codes into columns. A number is one column.
/// A category has a column for each of its levels, of which one is `hot`, so they have no order.
struct Encoding {
  enum class Kind : std::uint8_t {
    numbers,  ///< Any features.
    binary,   ///< Each has two values, and one column.
    levels    ///< Each has a few whole values, and is treated as a category.
  };
  static constexpr std::int64_t kTop = 1023;

  bool floating = false;
  std::int64_t top = kTop;  ///< The highest value of a column.
  std::int64_t hot = 256;
  std::vector<std::int64_t> shifts;  ///< Per feature: it is multiplied by 2^shift.
  std::vector<std::int64_t> lows;    ///< Per feature: what becomes code 0.
  std::vector<std::int64_t> firsts;  ///< Per feature, and one more: its first column.

  /// From the first `rows` training rows. Nothing if the features are not of this kind.
  static std::optional<Encoding> of(const Dataset& data, std::size_t rows, Kind kind);
  /// Of features that are codes already.
  static Encoding plain(std::size_t features);

  [[nodiscard]] std::size_t features() const { return shifts.size(); }
  [[nodiscard]] std::size_t columns() const { return firsts.back(); }
  [[nodiscard]] std::int64_t levels(std::size_t feature) const {
    return firsts[feature + 1] - firsts[feature];
  }

  [[nodiscard]] CodedRows encode(const Examples& examples) const;
  void expand(std::span<const std::int16_t> codes, std::span<float> row) const;

  [[nodiscard]] std::vector<TableSize> tables() const;
  /// The kernel's twin of encode() and expand().
  [[nodiscard]] FeatureReader reader(Builder& builder) const;
};

}  // namespace bitbudget
