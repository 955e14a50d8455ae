#include <bitbudget/plugin.hpp>

#include "calibrated.hpp"

namespace bitbudget {
namespace {

class Analytic final : public ErrorModel {
 public:
  [[nodiscard]] Predictor predictor(const Approximator& approximator,
                                    std::span<const Measurement> /*unused*/) const override {
    const auto* closed_form = dynamic_cast<const ClosedForm*>(&approximator);
    if (closed_form == nullptr) return {};
    return [closed_form](const Point& point) { return closed_form->error_bound(point); };
  }
};

}  // namespace
}  // namespace bitbudget

BITBUDGET_PLUGIN(offers) {
  offers.error_models.push_back(
      {"analytic", "The approximator's own closed-form bound, where it has one", {}, [] {
         return std::make_unique<bitbudget::Analytic>();
       }});
  offers.error_models.push_back(
      {"calibrated", "B n^b plus k(n) 2^-bits per group, fitted to measured designs", {}, [] {
         return std::make_unique<bitbudget::Calibrated>();
       }});
}
