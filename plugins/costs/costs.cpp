#include <bitbudget/plugin.hpp>

namespace bitbudget {
namespace {

class TableBits final : public CostModel {
 public:
  [[nodiscard]] CostUnit unit() const override { return {"bit", 1}; }
  [[nodiscard]] double cost(const Footprint& footprint) const override {
    return footprint.table_bits();
  }
};

class FlashBytes final : public CostModel {
 public:
  [[nodiscard]] CostUnit unit() const override { return {"B", 8}; }
  [[nodiscard]] double cost(const Footprint& footprint) const override {
    return footprint.flash_bytes();
  }
};

}  // namespace
}  // namespace bitbudget

BITBUDGET_PLUGIN(offers) {
  offers.cost_models.push_back({.name = "bits",
                                .summary = "Bits of the packed tables alone, as Brause counts.",
                                .make = [] { return std::make_unique<bitbudget::TableBits>(); }});
  offers.cost_models.push_back({.name = "flash",
                                .summary = "Bytes of code and tables on a Cortex-M4.",
                                .make = [] { return std::make_unique<bitbudget::FlashBytes>(); }});
}
