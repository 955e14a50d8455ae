#include "problem_teacher.hpp"

#include <algorithm>
#include <cmath>

namespace bitbudget::kohonen {

ProblemTeacher::ProblemTeacher(const Problem& problem)
    : problem_(&problem), inverse_(dynamic_cast<const Inverse*>(&problem.target())) {
  for (const auto& column : problem.sample(256).allowance) {
    allowances_.push_back(std::ranges::min(column));
  }
}

Pairs ProblemTeacher::correct(Pairs answers) const {
  if (!moves()) {
    Sample examples = problem_->at(std::move(answers.codes));
    return {std::move(examples.codes), std::move(examples.wanted)};
  }
  Columns real = answers.outputs;
  for (std::size_t port = 0; port < real.size(); ++port) {
    const Port& output = problem_->channels()[port].port;
    for (double& value : real[port]) value = output.real(value);
  }
  answers.codes = inverse_->forward(real);
  for (std::size_t axis = 0; axis < answers.codes.size(); ++axis) {
    const Axis& input = problem_->axes()[axis];
    for (double& value : answers.codes[axis]) value = (value - input.origin) / input.step;
  }
  return answers;
}

Columns ProblemTeacher::misses(const Pairs& answers) const {
  Pairs truth = correct(answers);
  Columns misses = std::move(moves() ? truth.codes : truth.outputs);
  for (std::size_t part = 0; part < misses.size(); ++part) {
    const std::vector<double>& answered = (moves() ? answers.codes : answers.outputs)[part];
    const double scale = moves() ? -problem_->axes()[part].step : 1 / allowances_[part];
    for (std::size_t row = 0; row < answered.size(); ++row) {
      misses[part][row] = (misses[part][row] - answered[row]) * scale;
    }
  }
  return misses;
}

double ProblemTeacher::error(const Columns& misses, std::size_t row) const {
  double square = 0;
  for (const auto& column : misses) {
    const double part = column[row] * column[row];
    square = moves() ? square + part : std::max(square, part);
  }
  return std::sqrt(square);
}

}  // namespace bitbudget::kohonen
