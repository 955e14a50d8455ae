#pragma once

#include <string>
#include <vector>

namespace bitbudget {

/// Real-valued, because the optimizer asks between whole numbers too.
struct TableSize {
  double entries = 0;
  double bits = 0;  ///< Per entry, as stored.
};

/// What a design occupies.
struct Footprint {
  std::vector<TableSize> tables;  ///< Every number that depends on the target.
  double other_bytes = 0;         ///< Flash beyond those tables: code, padding, library helpers.
  double instructions = 0;        ///< For one call, at worst.

  [[nodiscard]] double table_bits() const {
    double sum = 0;
    for (const TableSize& table : tables) sum += table.entries * table.bits;
    return sum;
  }
  [[nodiscard]] double flash_bytes() const { return table_bits() / 8 + other_bytes; }
};

struct CostUnit {
  std::string name;
  double bits = 1;  ///< Turns a scenario's budget into this unit.
};

/// Prices a design. All methods may be called from several threads at once.
class CostModel {
 public:
  virtual ~CostModel() = default;

  [[nodiscard]] virtual CostUnit unit() const = 0;
  /// Finite, and never lower for a larger footprint.
  [[nodiscard]] virtual double cost(const Footprint& footprint) const = 0;
};

}  // namespace bitbudget
