#include "support/design_corpus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "support/fitting.hpp"
#include "support/kernel_corpus.hpp"

namespace bitbudget::testing {
namespace {

// Each maps [-1, 1] into [-1, 1].
constexpr std::array formulas{"sin(pi * x)",
                              "cos(pi * x)",
                              "tanh(4 * x)",
                              "exp(x - 1)",
                              "log(2 + x) / 1.1",
                              "1 / (2.2 + x)",
                              "sqrt(1.01 + x) - 1",
                              "exp(-6 * x^2)",
                              "atan(x)",
                              "abs(x)^2.2",
                              "erf(2 * x) * (x + 2) / 3"};

Trial named(Design design, const std::string& name) {
  design.name = name;
  Columns inputs = trial_of(name, design.proven.kernel).inputs;
  return {std::move(design), std::move(inputs)};
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}
  int operator()(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

 private:
  std::mt19937_64 random_;
};

/// A scenario that ends in its `[goal]` section.
std::string seeded_function(Dice& pick, bool integers, int most_output_bits, int most_slack_bits) {
  const int formula = pick(0, formulas.size() - 1);
  const int input_bits = 2 * pick(4, 8);
  const int output_bits = 4 * pick(2, most_output_bits / 4);
  const char* const outside = formula < 2 && pick(0, 2) > 0 ? "wrap" : "clamp";
  const bool rises = formula > 1 && formula < 9 && formula != 5 && formula != 7;
  std::string input = "range=[-1, 1]";
  std::string output = rises && pick(0, 2) == 0 ? ", monotonic='rising'" : "";
  if (integers) {
    input = pick(0, 1) == 0 ? fmt::format("type='i{}', step='2^{}'", input_bits, 1 - input_bits)
                            : fmt::format("type='u{}', step='2^{}', zero={}", input_bits,
                                          1 - input_bits, 1 << (input_bits - 1));
    if (formula > 1 && pick(0, 3) == 0) input += ", range=[-0.875, 0.9375]";
    output += fmt::format(", type='i{}', step='2^{}'", output_bits, 1 - output_bits);
  }
  const int slack_bits = pick(1, std::min(most_slack_bits, output_bits - 4));
  return fmt::format(
      "input = [{{name='x', {}, outside='{}'}}]\noutput = [{{name='y', formula='{}'{}}}]\n"
      "[goal]\nmax_error={}\ncost='{}'\n",
      input, outside, formulas.at(formula), output, std::ldexp(1.1, slack_bits - output_bits),
      pick(0, 3) == 0 ? "bits" : "flash");
}

}  // namespace

std::vector<Trial> fitted_functions(std::uint64_t seed, int most_output_bits) {
  Dice pick(seed);
  const Scenario scenario = scenario_of(seeded_function(pick, seed % 2 == 1, most_output_bits, 4));
  const Optimizer optimizer(scenario, registry());
  std::vector<Trial> trials;
  for (const std::string& approximator : optimizer.approximators()) {
    Contestant best = optimizer.fit(approximator, {scenario.goal.max_error});
    if (best.design)
      trials.push_back(named(*best.design, fmt::format("fitted{}_{}", seed, trials.size())));
  }
  return trials;
}

std::optional<Trial> fitted_polynomial(std::uint64_t seed) {
  constexpr std::array layouts{"single",
                               "single-loop",
                               "single-ends",
                               "even",
                               "spline",
                               "spline-residuals",
                               "spline-differences",
                               "uneven",
                               "uneven-differences",
                               "uneven-bisection"};
  Dice pick(seed);
  const std::string layout = layouts.at(seed % layouts.size());
  std::string toml = seeded_function(pick, pick(0, 4) > 0, 16, 6);
  toml += fmt::format("[approximator.piecewise-polynomial]\nlayout='{}'\n", layout);
  if (!layout.starts_with("single")) toml += fmt::format("degree='{}'", pick(1, 3));
  const Scenario scenario = scenario_of(toml);
  const Contestant best =
      Optimizer(scenario, registry()).fit("piecewise-polynomial", {scenario.goal.max_error});
  if (!best.design) return std::nullopt;
  return named(*best.design, fmt::format("polynomial{}", seed));
}

Trial fitted_classifier(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const std::vector<std::string> assignments{
      fmt::format("goal.budget='{} B'", 48 + random() % 200), fmt::format("goal.seed={}", seed),
      fmt::format("target.probabilities={}", random() % 2 == 0)};
  const Scenario scenario = read_scenario(
      fmt::format(SOURCE_DIR "/scenarios/{}.toml", seed % 2 == 0 ? "led_display" : "waveform"),
      assignments);
  return named(Optimizer(scenario, registry()).fit().contestants.front().design.value(),
               fmt::format("classifier{}", seed));
}

}  // namespace bitbudget::testing
