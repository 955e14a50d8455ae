#include "support/design_corpus.hpp"

#include <fmt/core.h>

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

}  // namespace

std::vector<Trial> fitted_functions(std::uint64_t seed, int most_output_bits) {
  std::mt19937_64 random(seed);
  const auto pick = [&](int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  const int formula = pick(0, formulas.size() - 1);
  const int input_bits = 2 * pick(4, 8);
  const int output_bits = 4 * pick(2, most_output_bits / 4);
  const bool integers = seed % 2 == 1;
  const char* const outside = formula < 2 && pick(0, 2) > 0 ? "wrap" : "clamp";
  const std::string input = !integers ? "range=[-1, 1]"
                            : pick(0, 1) == 0
                                ? fmt::format("type='i{}', step='2^{}'", input_bits, 1 - input_bits)
                                : fmt::format("type='u{}', step='2^{}', zero={}", input_bits,
                                              1 - input_bits, 1 << (input_bits - 1));
  const std::string output =
      integers ? fmt::format(", type='i{}', step='2^{}'", output_bits, 1 - output_bits) : "";
  const std::string toml = fmt::format(
      "input = [{{name='x', {}, outside='{}'}}]\noutput = [{{name='y', formula='{}'{}}}]\n"
      "goal = {{max_error={}, cost='{}'}}",
      input, outside, formulas.at(formula), output, std::ldexp(1.1, pick(1, 4) - output_bits),
      pick(0, 3) == 0 ? "bits" : "flash");
  const Optimizer optimizer(scenario_of(toml), registry());
  std::vector<Trial> trials;
  for (const std::string& approximator : optimizer.approximators()) {
    Contestant best = optimizer.fit(approximator, {scenario_of(toml).goal.max_error});
    if (best.design)
      trials.push_back(named(*best.design, fmt::format("fitted{}_{}", seed, trials.size())));
  }
  return trials;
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
