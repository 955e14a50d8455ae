#include "measure/rms_gauge.hpp"

#include <algorithm>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <numeric>

#include "measure/monotony.hpp"
#include "problem/points.hpp"

namespace bitbudget {

RmsGauge::RmsGauge(const Specification& specification, const Survey& survey)
    : specification_(&specification),
      quick_(weighted(survey, 1 << 13)),
      dense_(weighted(survey, 1 << 18)) {}

RmsGauge::Weighted RmsGauge::weighted(const Survey& survey, std::size_t count) const {
  Weighted sample;
  if (specification_->is_scattered() ||
      specification_->code_count() <= static_cast<double>(count)) {
    sample.rows = survey.dense();
  } else {  // Evenly and off every lattice, as a mean needs.
    Columns points(specification_->domain().size());
    for (std::size_t axis = 0; axis < points.size(); ++axis) {
      const Interval range = specification_->domain()[axis];
      for (std::size_t row = 0; row < count; ++row)
        points[axis].push_back(range.low + range.width() * quasi_random(row, axis));
    }
    sample.rows = specification_->rows(specification_->snapped(std::move(points)));
  }
  sample.weights = specification_->frequencies(sample.rows.inputs);
  return sample;
}

Verdict RmsGauge::measure(const Kernel& kernel, const Weighted& sample) const {
  const Rows& rows = sample.rows;
  const Columns errors = specification_->errors(rows, 0, run(kernel, rows.inputs));
  const double total = std::max(1e-300, std::reduce(sample.weights.begin(), sample.weights.end()));
  Verdict verdict;
  verdict.accuracy.is_rms = true;
  verdict.accuracy.exhaustive = specification_->code_count() == static_cast<double>(rows.size());
  for (std::size_t port = 0; port < errors.size(); ++port) {
    std::vector<double> squares(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double error = errors[port][row] * specification_->error_unit(port, rows, row);
      squares[row] = sample.weights[row] > 0 ? sample.weights[row] * error * error : 0;
    }
    const double rms = std::sqrt(std::reduce(squares.begin(), squares.end()) / total);
    verdict.accuracy.error.push_back(rms);
    verdict.accuracy.worst_input.push_back(specification_->real_inputs(
        rows.inputs, std::ranges::max_element(squares) - squares.begin()));
    verdict.error = std::max(verdict.error, rms / specification_->plain_unit(port));
  }
  return verdict;
}

Reading RmsGauge::read(const Kernel& kernel, const Remarks& remarks,
                       const Columns& /*suspects*/) const {
  return {measure(kernel, quick_).error,
          static_cast<double>(quick_.rows.size()) * operation_count(kernel),
          quick_monotony_breach(*specification_, kernel, remarks.landmarks)};
}

Verdict RmsGauge::verify(const Kernel& kernel, const Remarks& /*remarks*/) const {
  Verdict verdict = measure(kernel, dense_);
  verdict.breach = monotony_breach(*specification_, kernel);
  return verdict;
}

}  // namespace bitbudget
