#include <bitbudget/classes.hpp>
#include <bitbudget/plugin.hpp>

#include "reading.hpp"
#include "split.hpp"

namespace bitbudget {
namespace {

constexpr double usual_share = 0.15;
// This many rows measure an error to within half a point; more would only slow the search.
constexpr double enough_rows = 10'000;

double held_out_share(const Settings& settings, std::size_t rows) {
  if (!settings.has("held_out")) {
    return std::min(usual_share, enough_rows / static_cast<double>(rows));
  }
  const double share = settings.number("held_out");
  if (share <= 0 || share >= 1) {
    settings.refuse("held_out", "expected a share above 0 and below 1, such as 0.2");
  }
  return share;
}

void refuse_ports(const Scenario& scenario) {
  if (!scenario.inputs.empty()) {
    throw InputError(scenario.inputs[0].where +
                     ": input: a classifier's inputs are the columns of its table; remove "
                     "[[input]], and use feature_type or ignore under [target]");
  }
  if (!scenario.outputs.empty()) {
    throw InputError(scenario.outputs[0].where +
                     ": output: a classifier's output is its label; remove [[output]], and use "
                     "label or probabilities under [target]");
  }
}

class LabelledRows final : public Classes {
 public:
  LabelledRows(const Scenario& scenario, const Settings& settings) {
    refuse_ports(scenario);
    dataset_ = read_dataset(settings);
    dataset_.probabilities = settings.flag("probabilities");
    dataset_.refit = settings.flag("refit");
    hold_out(dataset_, held_out_share(settings, dataset_.train.size()), scenario.goal.seed);
  }

  [[nodiscard]] const Dataset& dataset() const override { return dataset_; }

 private:
  Dataset dataset_;
};

std::vector<Option> options() {
  using Type = Option::Type;
  return {
      {"train", Type::path, "", "The table to learn from: up to 10,000,000 rows."},
      {"test", Type::path, "", "A table with the same columns, which is only reported."},
      {"label", Type::text, "'label'", "The column of the class: up to 1,000 words or numbers."},
      {"feature_type", Type::text, "",
       "f32, u1 to u32 or i2 to i32; by default the smallest C type that holds train."},
      {"ignore", Type::texts, "[]", "Columns that are no features. Up to 4,096 may remain."},
      {"categories", Type::texts, "[]", "Columns whose numbers are names, not amounts."},
      {"held_out", Type::number, "",
       "The share of train that judges designs; by default 0.15, up to 10,000 rows."},
      {"refit", Type::flag, "true", "The winner learns from the held-out rows too in the end."},
      {"probabilities", Type::flag, "false", "The C also gives each class's probability."}};
}

}  // namespace
}  // namespace bitbudget

BITBUDGET_PLUGIN(offers) {
  offers.targets.push_back(
      {.name = "classes",
       .summary = "Labelled rows; the error is the share misclassified.",
       .options = bitbudget::options(),
       .make = [](const bitbudget::Scenario& scenario, const bitbudget::Settings& settings) {
         return std::make_unique<bitbudget::LabelledRows>(scenario, settings);
       }});
}
