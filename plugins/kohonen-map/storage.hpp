#pragma once

#include <bitbudget/builder.hpp>
#include <bitbudget/cost_model.hpp>
#include <bitbudget/quantize.hpp>

#include "training/map.hpp"

namespace bitbudget::kohonen {

/// What shares a range: each entry of w, theta and A across the neurons, or each of the three.
enum class Ranges { entry, group };

/// One entry of all neurons, rounded. Code c stands for (low + c * step) * 2^-fraction_bits.
struct Stored {
  std::vector<std::int64_t> codes;
  int bits = 0;
  int fraction_bits = 0;
  Ranges ranges = Ranges::group;
  std::int64_t low = 0;
  std::int64_t step = 1;

  [[nodiscard]] double value(std::size_t neuron) const;
  [[nodiscard]] double resolution() const;
};

/// Rounds a group, given as one column per entry.
std::vector<Stored> store(const Columns& group, int bits, Ranges ranges);

/// Adds the tables that `store` makes of a group.
void add_tables(std::vector<TableSize>& tables, std::size_t entries, TableSize each, Ranges ranges);

/// A Stored inside a kernel.
class StoredTable {
 public:
  StoredTable(Builder& builder, const std::string& name, const std::string& meaning,
              const Stored& stored);
  /// In steps of 2^-fraction_bits.
  Value operator[](Value neuron) const { return low_ + codes_[neuron] * step_; }

 private:
  TableRef codes_;
  Value low_ = 0;
  Value step_ = 1;
};

/// A map's groups, one column per entry. Those of A run through the axes for each output in turn.
Columns centres_of(const Map& map);
Columns values_of(const Map& map);
Columns slopes_of(const Map& map);

}  // namespace bitbudget::kohonen
