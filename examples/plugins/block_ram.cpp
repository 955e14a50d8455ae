// A cost model: the 18-kbit memory blocks of an FPGA. Each table takes whole blocks.

#include <algorithm>
#include <bitbudget/plugin.hpp>
#include <cmath>
#include <limits>

namespace bb = bitbudget;

class BlockRam final : public bb::CostModel {
 public:
  [[nodiscard]] bb::CostUnit unit() const override { return {"block", 18 * 1024}; }

  [[nodiscard]] double cost(const bb::Footprint& footprint) const override {
    double blocks = 0;
    for (const bb::TableSize& table : footprint.tables) {
      if (table.entries > 1) blocks += blocks_for(table);  // A lone number is wired in.
    }
    return blocks;
  }

 private:
  static double blocks_for(const bb::TableSize& table) {
    constexpr bb::TableSize shapes[] = {{16384, 1}, {8192, 2},  {4096, 4},
                                        {2048, 9},  {1024, 18}, {512, 36}};
    double fewest = std::numeric_limits<double>::infinity();
    for (const bb::TableSize& shape : shapes) {
      fewest = std::min(
          fewest, std::ceil(table.entries / shape.entries) * std::ceil(table.bits / shape.bits));
    }
    return fewest;
  }
};

BITBUDGET_PLUGIN(offers) {
  offers.cost_models.push_back({.name = "block-ram",
                                .summary = "18-kbit memory blocks of an FPGA",
                                .make = [] { return std::make_unique<BlockRam>(); }});
}
