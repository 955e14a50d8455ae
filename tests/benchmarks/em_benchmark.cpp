// One EM step against Armadillo's and scikit-learn's: diagonal Gaussians in float32, from the same
// start, at equal thread counts. Where the clusters overlap, no posterior is negligible; where they
// are apart, as in most wide data, nearly all are. The targets apply to both.

#include <fmt/core.h>
#include <malloc.h>
#include <omp.h>

#include <cmath>
#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include "em_peers.hpp"
#include "support/workspace.hpp"

namespace bitbudget::testing {
namespace {

constexpr int runs = 3;

struct Case {
  std::size_t rows;
  std::size_t columns;
  std::size_t components;
  double least_speedup;
};

std::vector<float> draw_normal(std::size_t count, float deviation, std::mt19937& random) {
  std::normal_distribution<float> normal(0, deviation);
  std::vector<float> values(count);
  for (float& value : values) value = normal(random);
  return values;
}

std::string_view bytes(const std::vector<float>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
}

/// Linux's high-water mark of resident memory, in megabytes.
double peak_memory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kilobytes = NAN;
  status >> kilobytes;
  return kilobytes * 1024 / 1e6;
}

double working_memory(em::Mixture mixture, const em::Rows& rows) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // Lowers the mark to what is resident now.
  const double before = peak_memory();
  em::step(mixture, rows);
  return peak_memory() - before;
}

TimedStep our_step(const em::Mixture& start, const em::Rows& rows) {
  TimedStep result;
  em::Mixture mixture;
  for (int run = 0; run < runs; ++run) {
    mixture = start;
    result.timing.measure([&] { em::step(mixture, rows); });
  }
  result.log_likelihood = em::step(mixture, rows);
  return result;
}

/// scikit-learn's step, and OpenBLAS's two products.
std::pair<TimedStep, Timing> python_step(Workspace& data, std::size_t columns, int threads) {
  const Outcome outcome = data.shell(
      fmt::format("OMP_NUM_THREADS={0} OPENBLAS_NUM_THREADS={0} /usr/bin/python3 '{1}' {2} {3}",
                  threads, SOURCE_DIR "/tests/benchmarks/em_sklearn.py", columns, runs));
  TimedStep step;
  Timing products;
  std::istringstream text(outcome.out);
  text >> step.timing.wall >> step.timing.processor >> step.log_likelihood >> products.wall >>
      products.processor;
  if (!text) throw std::runtime_error("em_sklearn.py failed: " + outcome.err);
  return {step, products};
}

void print_row(std::string_view name, const Timing& timing, const Timing& ours,
               std::string_view remark) {
  fmt::print("  {:<18} {:7.3f} {:6.2f}x {:7.3f} {:6.2f}x  {}\n", name, timing.wall,
             timing.wall / ours.wall, timing.processor, timing.processor / ours.processor, remark);
}

bool compare(const Case& size, bool overlapping, const std::set<int>& thread_counts) {
  std::mt19937 random(1);
  // Overlapping means are about one deviation from the centre, however many the columns.
  const float spread = overlapping ? 1 / std::sqrt(static_cast<float>(size.columns)) : 2;
  const std::vector<float> means = draw_normal(size.components * size.columns, spread, random);
  std::vector<float> values = draw_normal(size.rows * size.columns, 1, random);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] += means[at % means.size()];
  const em::Rows rows{values, size.columns};
  const em::Mixture start{
      .components = size.components,
      .columns = size.columns,
      .means = {means.begin(), means.end()},
      .variances = std::vector(means.size(), 1.0),
      .joint = std::vector(size.components, 1 / static_cast<double>(size.components)),
      .floors = std::vector(size.columns, 1e-6)};
  Workspace data;
  data.write("rows", bytes(values));
  data.write("means", bytes(means));

  bool passed = true;
  for (const int threads : thread_counts) {
    omp_set_num_threads(threads);
    fmt::print("{} x {}, {} components {}, threads: {}, working memory: {:.1f} MB\n", size.rows,
               size.columns, size.components, overlapping ? "overlapping" : "apart", threads,
               working_memory(start, rows));
    fmt::print("  {:<18} {:>15} {:>15}  {}\n", "seconds", "wall", "processor", "log-likelihood");
    const TimedStep ours = our_step(start, rows);
    print_row("bitbudget", ours.timing, ours.timing, fmt::format("{:.4f}", ours.log_likelihood));
    const auto judge = [&](std::string_view name, const TimedStep& peer) {
      const bool agrees = std::abs(peer.log_likelihood / ours.log_likelihood - 1) < 1e-5;
      const bool beaten = peer.timing.wall >= size.least_speedup * ours.timing.wall;
      print_row(name, peer.timing, ours.timing,
                fmt::format("{:.4f}{}{}", peer.log_likelihood, agrees ? "" : "  DISAGREES",
                            beaten ? "" : fmt::format("  MISSES {}x", size.least_speedup)));
      passed = passed && agrees && beaten;
    };
    judge("Armadillo", armadillo_step(start, rows, runs));
    const auto [scikit_learn, products] = python_step(data, size.columns, threads);
    judge("scikit-learn", scikit_learn);
    print_row("two bare products", products, ours.timing, "(OpenBLAS)");
  }
  return passed;
}

}  // namespace
}  // namespace bitbudget::testing

int main() try {
  const std::set<int> thread_counts = {1, omp_get_max_threads()};
  bool passed = true;
  for (const bool overlapping : {true, false}) {
    passed &= bitbudget::testing::compare({60000, 784, 64, 2}, overlapping, thread_counts);
    passed &= bitbudget::testing::compare({200000, 16, 256, 10}, overlapping, thread_counts);
  }
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
