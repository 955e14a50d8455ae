// Holds the estimates against real Cortex-M4 builds, or with --fit prints new prices.
// Usage: estimates_benchmark [--fit] [--classifiers | --designs | --polynomials | --small]
//                            [--list] [COUNT [FIRST_SEED]]
#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <chrono>
#include <functional>

#include "export/features.hpp"
#include "support/cortex_m4.hpp"
#include "support/design_corpus.hpp"
#include "support/kernel_corpus.hpp"
#include "support/random_kernel.hpp"

namespace bitbudget::testing {
namespace {

using exporting::feature_count;
using exporting::kind_count;
using exporting::PerFeature;

/// The compiler simplifies random kernels so much that only an estimate below the real figure tells
/// anything.
bool is_random(const Trial& trial) { return trial.design.name.starts_with("random"); }

/// An estimate that is too high matters most on a real design.
double weight_over(const Trial& trial) {
  if (is_random(trial)) return 0.01;
  return trial.design.approximator == "test" ? 0.5 : 2;
}

struct Sample {
  PerFeature counts;
  double real = 0;
  double weight_over = 1;
};

/// Least squares on relative errors, where an estimate that is under weighs far more. A weak pull
/// toward the present prices settles those that the corpus leaves open.
PerFeature fit(const std::vector<Sample>& samples, const PerFeature& present) {
  constexpr double weight_under = 400;
  constexpr double pull = 1;
  PerFeature prices = present;
  std::vector<double> errors;
  for (const Sample& sample : samples) {
    double sum = 0;
    for (std::size_t f = 0; f < feature_count; ++f) sum += sample.counts[f] * prices[f];
    errors.push_back(sum / sample.real - 1);
  }
  for (int sweep = 0; sweep < 600; ++sweep) {
    for (std::size_t f = 0; f < feature_count; ++f) {
      double curvature = pull / ((present[f] + 1) * (present[f] + 1));
      double slope = curvature * (prices[f] - present[f]);
      for (std::size_t s = 0; s < samples.size(); ++s) {
        const double share = samples[s].counts[f] / samples[s].real;
        // Where the compiler found a short cut, a far too high estimate must not lower prices.
        const double weight_over = samples[s].weight_over / (1 + 25 * errors[s] * errors[s]);
        const double weight = errors[s] < 0 ? weight_under : weight_over;
        slope += weight * share * errors[s];
        curvature += weight * share * share;
      }
      // Half steps, because the weights change with the signs.
      const double step = std::max(-prices[f], -slope / curvature) / 2;
      prices[f] += step;
      for (std::size_t s = 0; s < samples.size(); ++s) {
        errors[s] += step * samples[s].counts[f] / samples[s].real;
      }
    }
  }
  return prices;
}

void print_prices(const std::vector<Trial>& trials, const std::vector<CortexM4Run>& runs) {
  std::array<std::vector<Sample>, kind_count> sizes;
  std::array<std::vector<Sample>, kind_count> times;
  for (std::size_t k = 0; k < trials.size(); ++k) {
    const ProvenKernel& proven = trials[k].design.proven;
    const auto lowered = exporting::lower(proven);
    const auto layout = lay_out(proven, lowered, exporting::streamed_tables(proven.kernel));
    const auto features = count_features(proven, lowered, layout);
    const double known = features.library_bytes + static_cast<double>(layout.bytes);
    // Where the compiler dropped a table or a helper, the size of the code is not known.
    const double code = runs[k].flash_bytes - known;
    const auto kind = static_cast<std::size_t>(features.kind);
    if (code > 0) sizes[kind].push_back({features.written, code, weight_over(trials[k])});
    times[kind].push_back({features.executed, runs[k].instructions, weight_over(trials[k])});
  }
  std::array<PerFeature, kind_count> bytes{};
  std::array<PerFeature, kind_count> instructions{};
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    // What a kind seldom meets stays near the general price.
    for (std::size_t f = 0; f < feature_count; ++f) {
      bytes[kind][f] = exporting::prices()[f].bytes.back();
      instructions[kind][f] = exporting::prices()[f].instructions.back();
    }
    bytes[kind] = fit(sizes[kind], bytes[kind]);
    instructions[kind] = fit(times[kind], instructions[kind]);
  }
  for (std::size_t f = 0; f < feature_count; ++f) {
    const auto row = [f](const auto& kinds) {
      return fmt::format("{{{:.2f}, {:.2f}, {:.2f}}}", kinds[0][f], kinds[1][f], kinds[2][f]);
    };
    fmt::print("      {{\"{}\", {}, {}}},\n", exporting::prices()[f].feature, row(bytes),
               row(instructions));
  }
}

/// Prints how estimates relate to real figures; returns how many are under.
int report(std::string_view what, const std::vector<Trial>& trials,
           const std::function<Interval(std::size_t)>& real_and_estimate) {
  std::vector<double> ratios;
  int under = 0;
  for (std::size_t k = 0; k < trials.size(); ++k) {
    const auto [real, estimate] = real_and_estimate(k);
    if (!is_random(trials[k]) && real > 0) ratios.push_back(estimate / real);
    if (estimate >= real) continue;
    ++under;
    fmt::print("  under: {} has {} {}, not {}\n", trials[k].design.name, what, real, estimate);
  }
  std::ranges::sort(ratios);
  fmt::print("{}: estimate / real is at least {:.3f}, in the median {:.3f}, at most {:.3f}\n", what,
             ratios.front(), ratios[ratios.size() / 2], ratios.back());
  return under;
}

int compare(const std::vector<Trial>& trials, const std::vector<CortexM4Run>& runs) {
  std::vector<Footprint> sizes;
  sizes.reserve(trials.size());
  const auto start = std::chrono::steady_clock::now();
  for (const Trial& trial : trials) sizes.push_back(footprint(trial.design.proven));
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  fmt::print("{} kernels, {:.1f} us per estimate\n", trials.size(), time.count() / trials.size());
  int faults = 0;
  for (std::size_t k = 0; k < trials.size(); ++k) {
    if (runs[k].outputs == run(trials[k].design.proven.kernel, trials[k].inputs)) continue;
    ++faults;
    fmt::print("  {} differs from the interpreter\n", trials[k].design.name);
  }
  faults += report("flash", trials, [&](std::size_t k) {
    return Interval{runs[k].flash_bytes, sizes[k].flash_bytes()};
  });
  faults += report("instructions", trials, [&](std::size_t k) {
    return Interval{runs[k].instructions, sizes[k].instructions};
  });
  faults += report("stack", trials, [&](std::size_t k) {
    return Interval{runs[k].stack_bytes, stack_bytes(trials[k].design.proven)};
  });
  return faults == 0 ? 0 : 1;
}

/// Every fifth is random.
std::vector<Trial> made_up_kernels(std::size_t first, std::size_t count, bool only_classifiers) {
  std::vector<Trial> trials;
  for (std::size_t k = 0; k < count; ++k) {
    const bool random = k % 5 == 4;
    const std::string name = fmt::format("{}{}", random ? "random" : "kernel", first + k);
    trials.push_back(
        only_classifiers || k % 7 == 3
            ? trial_of(name, (random ? random_classifier : realistic_classifier)(first + k), 16)
            : trial_of(name, (random ? random_kernel : realistic_kernel)(first + k - k / 5)));
  }
  return trials;
}

std::vector<Trial> small_routines(std::size_t first, std::size_t count) {
  std::vector<Trial> trials;
  for (std::size_t seed = first; seed < first + count; ++seed)
    trials.push_back(trial_of(fmt::format("small{}", seed), small_routine(seed)));
  return trials;
}

std::vector<Trial> fitted_designs(std::size_t first, std::size_t count) {
  std::vector<Trial> trials;
  for (std::size_t k = 0; k < count; ++k) {
    std::ranges::move(fitted_functions(first + k), std::back_inserter(trials));
    if (k % 5 == 0) trials.push_back(fitted_classifier(first + k));
  }
  return trials;
}

std::vector<Trial> polynomials(std::size_t first, std::size_t count) {
  std::vector<Trial> trials;
  for (std::size_t seed = first; seed < first + count; ++seed) {
    if (auto trial = fitted_polynomial(seed)) trials.push_back(std::move(*trial));
  }
  return trials;
}

void list(const std::vector<Trial>& trials, const std::vector<CortexM4Run>& runs) {
  for (std::size_t k = 0; k < trials.size(); ++k) {
    const Design& design = trials[k].design;
    fmt::print("{} {}: {} B estimated as {}, {} instructions as {}\n", design.name,
               design.approximator, runs[k].flash_bytes, flash_bytes(design), runs[k].instructions,
               footprint(design.proven).instructions);
  }
}

int benchmark(std::vector<std::string> arguments) {
  const bool fitting = std::erase(arguments, "--fit") > 0;
  const bool only_classifiers = std::erase(arguments, "--classifiers") > 0;
  const bool designs = std::erase(arguments, "--designs") > 0;
  const bool small = std::erase(arguments, "--small") > 0;
  const bool pieces = std::erase(arguments, "--polynomials") > 0;
  const bool listing = std::erase(arguments, "--list") > 0;
  const std::size_t usual_count = designs ? 20 : 500;
  const std::size_t count =
      arguments.empty() ? usual_count : std::max(1UL, std::stoul(arguments[0]));
  // By default, the estimates are judged on other kernels than they were fitted to.
  const std::size_t first = arguments.size() > 1 ? std::stoul(arguments[1]) : fitting ? 0 : 100000;
  std::vector<Trial> trials = designs  ? fitted_designs(first, count)
                              : pieces ? polynomials(first, count)
                              : small  ? small_routines(first, count)
                                       : made_up_kernels(first, count, only_classifiers);
  if (fitting && !designs && !small && !pieces) {
    std::ranges::move(polynomials(first, count / 2), std::back_inserter(trials));
    std::ranges::move(fitted_designs(first, count / 50), std::back_inserter(trials));
    std::ranges::move(small_routines(first, count / 2), std::back_inserter(trials));
  }
  const std::vector<CortexM4Run> runs = run_on_cortex_m4(trials);
  if (listing) list(trials, runs);
  if (!fitting) return compare(trials, runs);
  print_prices(trials, runs);
  return 0;
}

}  // namespace
}  // namespace bitbudget::testing

int main(int argc, char** argv) try {
  return bitbudget::testing::benchmark({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
