#include "problem/class_frame.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bitbudget {

Built ClassFrame::build(const Approximator& approximator, const Point& point) const {
  return decide(dynamic_cast<const Classifier&>(approximator), point, Classifier::Stage::search)
      .built;
}

ClassFrame::Decided ClassFrame::decide(const Classifier& classifier, const Point& point,
                                       Classifier::Stage stage) const {
  const Dataset& dataset = target_->dataset();
  Builder builder;
  builder.classify(dataset.features, dataset.labels);
  Decision decision = classifier.decide(point, stage, builder);
  if (std::isnan(decision.log_loss)) throw std::range_error("its log-loss is NaN");
  builder.output({{"label", *PortType::parse("i16")}},
                 clamp(decision.label, 0, std::ssize(dataset.labels) - 1));
  if (dataset.probabilities) {
    if (!decision.probabilities) throw std::range_error("it gives no probabilities");
    builder.output({{"probabilities", *PortType::parse("u16"), 0x1p-15}}, *decision.probabilities);
  }
  return {{std::move(builder).finish(), {{}, decision.work, decision.log_loss}},
          std::move(decision.figures)};
}

std::optional<Kernel> ClassFrame::transform(const Classifier& classifier, const Point& point,
                                            Classifier::Stage stage) const {
  Builder builder;
  builder.classify(target_->dataset().features, {});
  const std::vector<Fixed> units = classifier.transform(point, stage, builder);
  if (units.empty()) return std::nullopt;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    builder.output(
        {{fmt::format("t{}", unit + 1), *PortType::parse("f64")}, -1, units[unit].fraction_bits},
        units[unit].value);
  }
  return std::move(builder).finish();
}

}  // namespace bitbudget
