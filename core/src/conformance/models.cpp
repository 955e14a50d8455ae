#include <fmt/core.h>

#include <bitbudget/parallel.hpp>
#include <cmath>

#include "conformance/checklist.hpp"

namespace bitbudget {
namespace {

/// Per ladder, footprints that grow in one respect.
std::vector<std::vector<Footprint>> ladders() {
  std::vector<std::vector<Footprint>> all(5);
  for (int step = 0; step < 124; ++step) {
    const double size = std::exp2(step / 6.0);
    all[0].push_back({{{size, 12}}, 100, 50});
    all[1].push_back({{{3000, 1 + step / 2.0}}, 100, 50});
    all[2].push_back({std::vector(step, TableSize{300, 12}), 100, 50});
    all[3].push_back({{{300, 12}}, size - 1, 50});
    all[4].push_back({{{300, 12}}, 100, size - 1});
  }
  return all;
}

std::string describe(const Footprint& footprint) {
  return fmt::format("{} tables of {:.6g} bits in all, {:.6g} other bytes and {:.6g} instructions",
                     footprint.tables.size(), footprint.table_bits(), footprint.other_bytes,
                     footprint.instructions);
}

/// A table of `cells` entries, with the error of linear interpolation.
class PlainTable final : public Approximator, public ClosedForm {
 public:
  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return {Parameter::count("cells", {1, 4096}, 8), Parameter::width("bits", {1, 32}, 16)};
  }
  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    return {{point[0], point[1]}};
  }
  [[nodiscard]] double error_bound(const Point& point) const override {
    return 1 / (point[0] * point[0]) + std::exp2(-point[1]);
  }
  [[nodiscard]] Approximation build(const Point& /*point*/, Builder& /*builder*/,
                                    std::span<const Value> /*inputs*/) const override {
    throw std::logic_error("it builds designs, which an error model must only predict");
  }
};

/// Errors all over the ranges, after each of a dozen measurements. Throws if one is unsound.
std::vector<double> predictions(const ErrorModel& model) {
  const PlainTable table;
  const Columns built = all_combinations({{8, 16, 32, 64}, {16, 8, 12}});
  const Columns asked = all_combinations({{1, 2.5, 16, 300, 4096}, {1, 7.5, 16, 32}});
  std::vector<Measurement> measurements;
  std::vector<double> errors;
  for (std::size_t next = 0; next < row_count(built); ++next) {
    const Point point{built[0][next], built[1][next]};
    measurements.push_back({point, table.error_bound(point)});
    const Predictor predictor = model.predictor(table, measurements);
    for (std::size_t row = 0; predictor && row < row_count(asked); ++row) {
      const double error = errors.emplace_back(predictor({asked[0][row], asked[1][row]}));
      require(std::isfinite(error) && error > 0,
              fmt::format("it predicts {} for {} cells of {} bits", error, asked[0][row],
                          asked[1][row]));
    }
  }
  return errors;
}

}  // namespace

void check_offer(const CostModelOffer& offer, const Checklist& list) {
  std::unique_ptr<CostModel> model;
  const auto all = ladders();
  Columns costs;
  const bool is_finite = list.check("finite", [&] {
    model = offer.make();
    const CostUnit unit = model->unit();
    require(!unit.name.empty() && std::isfinite(unit.bits) && unit.bits > 0,
            "its unit needs a name and a positive number of bits");
    for (const auto& ladder : all) {
      costs.emplace_back();
      for (const Footprint& footprint : ladder) {
        const double cost = costs.back().emplace_back(model->cost(footprint));
        require(std::isfinite(cost) && cost >= 0,
                fmt::format("it gives {} for {}", cost, describe(footprint)));
      }
    }
  });
  if (!is_finite) return;
  list.check("monotone", [&] {
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (std::size_t step = 1; step < all[i].size(); ++step) {
        require(costs[i][step] >= costs[i][step - 1],
                fmt::format("the cost falls from {:.6g} to {:.6g} on growing to {}",
                            costs[i][step - 1], costs[i][step], describe(all[i][step])));
      }
    }
  });
  list.check("repeatable", [&] {
    const ThreadCount threads(ThreadCount::kSeveral);
    parallel_for(all.size(), [&](std::size_t i) {
      for (std::size_t step = 0; step < all[i].size(); ++step)
        require(model->cost(all[i][step]) == costs[i][step], "a second call gives another cost");
    });
  });
}

void check_offer(const ErrorModelOffer& offer, const Checklist& list) {
  std::unique_ptr<ErrorModel> model;
  std::vector<double> errors;
  const bool is_sound = list.check("positive and finite", [&] {
    model = offer.make();
    errors = predictions(*model);
  });
  if (!is_sound) return;
  if (errors.empty()) return list.skip("repeatable", "it predicts nothing for a plain table");
  list.check("repeatable", [&] {
    const ThreadCount threads(ThreadCount::kSeveral);
    parallel_for(ThreadCount::kSeveral, [&](std::size_t /*thread*/) {
      require(predictions(*model) == errors, "a second call gives other errors");
    });
  });
}

}  // namespace bitbudget
