#include "optimizer/task.hpp"

#include <algorithm>
#include <array>
#include <bitbudget/footprint.hpp>
#include <bitbudget/parallel.hpp>
#include <cmath>

#include "measure/class_gauge.hpp"
#include "measure/function_gauge.hpp"
#include "measure/rms_gauge.hpp"
#include "problem/class_frame.hpp"
#include "problem/symmetry.hpp"

namespace bitbudget {
namespace {

class FunctionTask final : public Task {
 public:
  FunctionTask(const Target& target, const Goal& goal, const CostModel& cost_model)
      : specification_(target, goal), frame_(specification_, survey_, goal.seed, cost_model) {
    if (goal.is_rms) gauge_ = std::make_unique<RmsGauge>(specification_, survey_);
    const bool wraps = std::ranges::any_of(
        specification_.outputs(), [](const Output& output) { return output.modulo.has_value(); });
    if (goal.symmetry && !wraps && !specification_.is_scattered())
      folded_ = fold_symmetries(frame_);
  }

  [[nodiscard]] const Frame& frame() const override { return frame_; }
  [[nodiscard]] const Frame* folded_frame() const override {
    return folded_.empty() ? nullptr : folded_.back().get();
  }
  [[nodiscard]] const Gauge& gauge() const override { return *gauge_; }
  [[nodiscard]] Demand demand() const override { return {specification_.limit()}; }

  void check(const Approximator& approximator) const override {
    if (dynamic_cast<const Classifier*>(&approximator) != nullptr)
      throw Unsuitable("it only classifies");
  }

  [[nodiscard]] double output_information(double error) const override {
    const Channel& first = frame_.channels().front();
    return std::max(0.0,
                    std::log2(first.span.width() / (2 * error * survey_.dense().allowance[0][0])));
  }

 private:
  Specification specification_;
  Survey survey_{specification_};
  FunctionFrame frame_;
  std::vector<std::unique_ptr<FoldedFrame>> folded_;
  std::unique_ptr<Gauge> gauge_ = std::make_unique<FunctionGauge>(specification_, survey_);
};

class ClassTask final : public Task {
 public:
  ClassTask(const Classes& target, const Goal& goal, const CostModel& cost_model)
      : dataset_(&target.dataset()),
        limit_(goal.max_error),
        frame_(target, goal.seed, cost_model),
        gauge_(*dataset_) {
    if (limit_ >= 1) {
      goal.settings.refuse("max_error", "is the share of rows misclassified; write 0.05 for 5%");
    }
  }

  [[nodiscard]] const Frame& frame() const override { return frame_; }
  [[nodiscard]] const Gauge& gauge() const override { return gauge_; }
  [[nodiscard]] Demand demand() const override {
    return {limit_, std::nullopt, static_cast<double>(dataset_->held_out)};
  }

  void check(const Approximator& approximator) const override {
    if (dynamic_cast<const Classifier*>(&approximator) == nullptr)
      throw Unsuitable("it does not classify");
  }

  /// Fano's bound on what a decision tells about equally likely classes.
  [[nodiscard]] double output_information(double error) const override {
    const auto classes = static_cast<double>(dataset_->labels.size());
    error = std::clamp(error, 1e-12, 1 - 1 / classes);
    return std::max(0.0, std::log2(classes) + (1 - error) * std::log2(1 - error) +
                             error * std::log2(error / (classes - 1)));
  }

  void polish(const Branch& branch, const Demand& demand, Trial& trial) const override {
    using Stage = Classifier::Stage;
    const auto& classifier = dynamic_cast<const Classifier&>(*branch.approximator);
    const std::array stages{Stage::polished, Stage::refitted};
    const std::size_t last = dataset_->refit ? 1 : 0;
    std::array<Candidate, 2> candidates;
    std::array<std::vector<Setting>, 2> figures;
    parallel_for(last + 1, [&](std::size_t i) {
      ClassFrame::Decided decided = frame_.decide(classifier, trial.point, stages[i]);
      candidates[i] = branch.complete(std::move(decided.built));
      figures[i] = std::move(decided.figures);
    });
    const Kernel& kernel = candidates[last].proven.kernel;
    const Verdict verdict = dataset_->refit
                                ? gauge_.verify_refitted(kernel, candidates[0].proven.kernel)
                                : gauge_.verify(kernel, {});
    Trial polished = trial;
    polished.error = verdict.error;
    polished.log_loss = candidates[0].remarks.log_loss;
    polished.accuracy = verdict.accuracy;
    branch.price(candidates[last], polished);
    polished.figures = figures[last];
    polished.candidate = std::make_shared<const Candidate>(std::move(candidates[last]));
    // The search's best is the luckiest of many, so the longer training may seem a little worse.
    const bool keeps = demand.admits(polished) &&
                       (demand.is_met(polished) || !demand.is_met(trial)) &&
                       polished.error <= trial.error + 3 * demand.standard_error(trial.error);
    if (keeps) trial = std::move(polished);
    if (auto transform =
            frame_.transform(classifier, trial.point, keeps ? stages[last] : Stage::search)) {
      trial.transform = prove(std::move(*transform));
    }
  }

 private:
  const Dataset* dataset_;
  std::optional<double> limit_;
  ClassFrame frame_;
  ClassGauge gauge_;
};

}  // namespace

std::unique_ptr<Task> Task::of(const Target& target, const Goal& goal,
                               const CostModel& cost_model) {
  if (const auto* classes = dynamic_cast<const Classes*>(&target))
    return std::make_unique<ClassTask>(*classes, goal, cost_model);
  return std::make_unique<FunctionTask>(target, goal, cost_model);
}

}  // namespace bitbudget
