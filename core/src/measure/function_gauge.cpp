#include "measure/function_gauge.hpp"

#include <algorithm>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/parallel.hpp>
#include <cmath>

#include "measure/monotony.hpp"
#include "problem/points.hpp"

namespace bitbudget {
namespace {

constexpr double kAlwaysEveryCode = 0x1p16;
constexpr double kVerificationWork = 0x1p31;
/// Between the points tried, a sampled design may be a little worse than measured.
constexpr double kSamplingReserve = 1.002;

Columns errors(const Specification& specification, const Kernel& kernel, const Rows& rows) {
  constexpr std::size_t kBatch = 8192;
  Columns result(specification.error_count(), std::vector<double>(rows.size()));
  parallel_for((rows.size() + kBatch - 1) / kBatch, [&](std::size_t batch) {
    const std::size_t first = batch * kBatch;
    const Columns inputs = slice_rows(rows.inputs, first, std::min(rows.size(), first + kBatch));
    const Columns part = specification.errors(rows, first, run(kernel, inputs));
    for (std::size_t i = 0; i < part.size(); ++i)
      std::ranges::copy(part[i], result[i].data() + first);
  });
  return result;
}

/// All combinations of the landmarks, or `most` of them.
Columns landmark_points(const Columns& landmarks, std::size_t most) {
  double count = 1;
  for (const auto& marks : landmarks) count *= static_cast<double>(marks.size());
  if (count <= static_cast<double>(most)) return all_combinations(landmarks);
  Columns points(landmarks.size());
  for (std::size_t axis = 0; axis < landmarks.size(); ++axis) {
    const auto marks = static_cast<double>(landmarks[axis].size());
    for (std::size_t row = 0; row < most; ++row) {
      points[axis].push_back(
          landmarks[axis][static_cast<std::size_t>(quasi_random(row, axis) * marks)]);
    }
  }
  return points;
}

/// Codes `first` to `end` of the domain, counted with the last axis fastest.
Columns counted_codes(std::span<const Interval> domain, std::size_t first, std::size_t end) {
  Columns codes(domain.size(), std::vector<double>(end - first));
  std::size_t run = 1;
  for (std::size_t axis = domain.size(); axis-- > 0;) {
    const auto count = static_cast<std::size_t>(domain[axis].width()) + 1;
    for (std::size_t row = first; row < end; ++row) {
      codes[axis][row - first] = domain[axis].low + static_cast<double>(row / run % count);
    }
    run *= count;
  }
  return codes;
}

/// The worst row so far, for each output.
class Record {
 public:
  Record(const Specification& specification, const Kernel& kernel)
      : specification_(&specification), kernel_(&kernel), worst_(specification.error_count()) {
    if (std::ranges::any_of(specification.outputs(), [](const Output& output) {
          return output.max_relative_error.has_value();
        })) {
      largest_.resize(worst_.size());
      relative_.resize(worst_.size());
    }
  }

  Columns look_at(const Rows& rows) {
    Columns found = errors(*specification_, *kernel_, rows);
    for (std::size_t port = 0; port < found.size() && rows.size() > 0; ++port) {
      const std::size_t row = std::ranges::max_element(found[port]) - found[port].begin();
      if (found[port][row] > worst_[port].error) {
        worst_[port] = {found[port][row], rows.pick(std::span(&row, 1))};
      }
      if (!relative_.empty()) note_unweighted(port, rows, found[port]);
    }
    return found;
  }

  [[nodiscard]] double error() const { return std::ranges::max(worst_, {}, &Worst::error).error; }

  [[nodiscard]] Verdict verdict(bool exhaustive) const {
    Verdict verdict{error() * (exhaustive ? 1 : kSamplingReserve)};
    verdict.accuracy.exhaustive = exhaustive;
    for (std::size_t port = 0; port < worst_.size(); ++port) {
      const auto& [error, row] = largest_.empty() ? worst_[port] : largest_[port];
      verdict.accuracy.error.push_back(
          largest_.empty() ? error * specification_->error_unit(port, row, 0) : error);
      verdict.accuracy.worst_input.push_back(specification_->real_inputs(row.inputs, 0));
      append_rows(verdict.worst, worst_[port].row.inputs);
    }
    verdict.accuracy.relative_error = relative_;
    verdict.breach = monotony_breach(*specification_, *kernel_);
    return verdict;
  }

 private:
  struct Worst {
    double error = -1;
    Rows row;
  };

  /// Under a relative limit, the row nearest to its limit is not the one that errs most.
  void note_unweighted(std::size_t port, const Rows& rows, std::span<const double> errors) {
    const Output& output = specification_->outputs()[port];
    for (std::size_t row = 0; row < errors.size(); ++row) {
      const double absolute = errors[row] * specification_->error_unit(port, rows, row);
      if (absolute > largest_[port].error)
        largest_[port] = {absolute, rows.pick(std::span(&row, 1))};
      const double size = std::abs(output.real(rows.wanted[port][row]));
      const bool counts = !output.max_relative_error ||
                          rows.allowance[port][row] > specification_->least_allowance(port);
      if (counts && size > 1e-200) relative_[port] = std::max(relative_[port], absolute / size);
    }
  }

  const Specification* specification_;
  const Kernel* kernel_;
  std::vector<Worst> worst_;
  std::vector<Worst> largest_;  // In real units. Like the next, only with a relative limit.
  std::vector<double> relative_;
};

}  // namespace

bool FunctionGauge::can_try_every_code(const Kernel& kernel) const {
  const double codes = specification_->code_count();
  return codes <= kAlwaysEveryCode || codes * operation_count(kernel) <= kVerificationWork;
}

Reading FunctionGauge::read(const Kernel& kernel, const Remarks& remarks,
                            const Columns& suspects) const {
  const Columns& landmarks = remarks.landmarks;
  constexpr double kQuickWork = 0x1p22;
  const double operations = operation_count(kernel);
  std::size_t entries = 0;
  for (const Table& table : kernel.tables) entries = std::max(entries, table.values.size());
  const std::size_t count =
      std::clamp<std::size_t>(8 * entries, 2048 * kernel.inputs.size(), 1 << 16);
  // Where the kernel is slow, its landmarks stand in for most of the sample.
  const auto affordable = static_cast<std::size_t>(std::max(1024.0, 4 * kQuickWork / operations));
  const Rows& sample = specification_->code_count() * operations <= kQuickWork
                           ? survey_->dense()
                           : survey_->rows(landmarks.empty() ? count : std::min(count, affordable));
  Record record(*specification_, kernel);
  record.look_at(sample);
  const auto work = static_cast<double>(sample.size()) * operations;
  std::string breach = quick_monotony_breach(*specification_, kernel, landmarks);
  if (survey_->is_complete() && &sample == &survey_->dense())
    return {record.error(), work, std::move(breach)};

  Columns points = specification_->is_scattered() ? Columns{} : landmark_points(landmarks, count);
  append_rows(points, suspects);
  if (!points.empty()) record.look_at(specification_->checks(specification_->snapped(points)));
  return {record.error() * (can_try_every_code(kernel) ? 1 : kSamplingReserve),
          work + static_cast<double>(row_count(points)) * (operations + 100), std::move(breach)};
}

Verdict FunctionGauge::verify(const Kernel& kernel, const Remarks& remarks) const {
  const Columns& landmarks = remarks.landmarks;
  Record record(*specification_, kernel);
  if (!specification_->data_rows().empty())
    record.look_at(specification_->checks(specification_->data_rows()));
  if (specification_->is_scattered()) return record.verdict(false);
  if (can_try_every_code(kernel)) {
    constexpr std::size_t kBatch = std::size_t{1} << 18;
    const auto count = static_cast<std::size_t>(specification_->code_count());
    for (std::size_t first = 0; first < count; first += kBatch) {
      record.look_at(specification_->checks(
          counted_codes(specification_->domain(), first, std::min(count, first + kBatch))));
    }
    return record.verdict(true);
  }

  const auto affordable =
      static_cast<std::size_t>(std::max(0x1p13, kVerificationWork / 8 / operation_count(kernel)));
  const auto climb_from = [&](const Rows& rows) {
    const Columns found = record.look_at(rows);
    for (std::size_t port = 0; port < found.size(); ++port) {
      const std::vector<std::size_t> starts =
          peaks(found[port], 1 + rows.size() / 8192, std::min<std::size_t>(256, affordable / 256));
      Climb climb{pick_rows(rows.inputs, starts), pick_rows(found, starts)[port],
                  survey_->spacing()};
      for (double& radius : climb.radius) radius *= kernel.inputs.size() == 1 ? 16 : 2;
      climb.go(12, [&](Columns& points) {
        points = specification_->snapped(std::move(points));
        return record.look_at(specification_->checks(points))[port];
      });
    }
  };

  climb_from(survey_->rows(affordable));
  if (!landmarks.empty()) {
    const std::size_t most = std::clamp<std::size_t>(affordable, 1 << 16, 1 << 21);
    climb_from(specification_->checks(specification_->snapped(landmark_points(landmarks, most))));
  }
  return record.verdict(false);
}

}  // namespace bitbudget
