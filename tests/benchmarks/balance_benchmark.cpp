// The balance step against NLopt. All solvers get the same black boxes, start and ranges, and must
// bring every unknown within the same distance of the optimum. NLopt works on the same logarithms
// as `balance`, and gets whichever setup is fastest for each problem, chosen with hindsight.

#include <fmt/core.h>
#include <nlopt.h>

#include <algorithm>
#include <bitbudget/balance.hpp>
#include <cmath>
#include <ctime>
#include <memory>
#include <numbers>
#include <string>

#include "support/balance_problems.hpp"

namespace bitbudget::testing {
namespace {

using Bound = BalanceProblem::Bound;
using Values = std::vector<double>;
using Function = std::function<double(const Values&)>;

struct Setup {
  nlopt_algorithm algorithm;
  double tolerance;
  bool central;  ///< Differences for SLSQP: central ones, or the cheaper forward ones.
};

/// log(function / limit) of log counts and plain widths, as NLopt calls it.
struct Callback {
  const BalanceProblem& problem;
  const Function& function;
  double limit;
  bool central;
  Values values;

  void set(std::size_t i, double x) {
    values[i] = problem.unknowns[i].logarithmic ? std::exp(x) : x;
  }

  static double call(unsigned size, const double* x, double* gradient, void* data) {
    Callback& self = *static_cast<Callback*>(data);
    for (unsigned i = 0; i < size; ++i) self.set(i, x[i]);
    const double level = self.function(self.values);
    for (unsigned i = 0; gradient != nullptr && i < size; ++i) {
      const double gap = self.central ? 1e-4 : 1e-7;
      const double kept = self.values[i];
      const auto at = [&](double offset) {
        self.set(i, x[i] + offset);
        return self.function(self.values);
      };
      gradient[i] = (self.central ? (at(gap) - at(-gap)) / 2 : at(gap) - level) / (gap * level);
      self.values[i] = kept;
    }
    return std::log(level / self.limit);
  }
};

Values solve_with_nlopt(const BalanceProblem& problem, const Setup& setup) {
  const std::size_t size = problem.unknowns.size();
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> solver(
      nlopt_create(setup.algorithm, size), nlopt_destroy);
  Values x(size);
  for (std::size_t i = 0; i < size; ++i) {
    const auto& unknown = problem.unknowns[i];
    const auto coordinate = [&](double value) {
      return unknown.logarithmic ? std::log(value) : value;
    };
    x[i] = coordinate(unknown.start);
    nlopt_set_lower_bound(solver.get(), i, coordinate(unknown.range.low));
    nlopt_set_upper_bound(solver.get(), i, coordinate(unknown.range.high));
  }
  const bool budget = problem.bound == Bound::cost;
  Callback objective{problem, budget ? problem.error : problem.cost, 1, setup.central, x};
  Callback constraint{problem, budget ? problem.cost : problem.error, problem.limit, setup.central,
                      x};
  nlopt_set_min_objective(solver.get(), Callback::call, &objective);
  nlopt_add_inequality_constraint(solver.get(), Callback::call, &constraint, 1e-9);
  nlopt_set_xtol_abs1(solver.get(), setup.tolerance);
  nlopt_set_initial_step1(solver.get(), 1);
  nlopt_set_maxeval(solver.get(), 5000);
  double level = 0;
  nlopt_optimize(solver.get(), x.data(), &level);
  for (std::size_t i = 0; i < size; ++i) objective.set(i, x[i]);
  return objective.values;
}

double deviation(const Values& found, const Values& optimum) {
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    worst = std::max(worst, std::abs(found[i] / optimum[i] - 1));
  return worst;
}

/// Processor time per call: the best of several batches.
double microseconds(const std::function<void()>& work) {
  double best = HUGE_VAL;
  for (int batch = 0; batch < 5; ++batch) {
    const std::clock_t start = std::clock();
    int calls = 0;
    for (; std::clock() - start < CLOCKS_PER_SEC / 1000; calls += 4) {
      for (int call = 0; call < 4; ++call) work();
    }
    best = std::min(best, 1e6 * double(std::clock() - start) / CLOCKS_PER_SEC / calls);
  }
  return best;
}

/// With the loosest tolerance that is accurate enough; infinite if none is.
double nlopt_microseconds(const BalanceProblem& problem, const Values& optimum, double accuracy,
                          nlopt_algorithm algorithm) {
  double best = HUGE_VAL;
  for (const bool central : {false, true}) {
    if (central && algorithm != NLOPT_LD_SLSQP) continue;
    for (int digits = 2; digits <= 24; ++digits) {
      const Setup setup{algorithm, std::pow(10, -digits / 2.0), central};
      if (deviation(solve_with_nlopt(problem, setup), optimum) > accuracy) continue;
      best = std::min(best, microseconds([&] { solve_with_nlopt(problem, setup); }));
      break;
    }
  }
  return best;
}

/// The map's optimum for n neurons a side, from (2.6) by hand: a group's rounding error is its
/// share of the cost times one constant, which the condition for n fixes.
Values kohonen_optimum(double n) {
  Values c{n, 12, 12, 12};
  for (int round = 0; round < 200; ++round) {
    const double per_value = 1.72 * 204 * std::pow(n, -1.72) /
                             (3 * std::numbers::ln2 * (3 * c[1] + 3 * c[2] + 9 * c[3]) - 9);
    c = {n, std::log2(346 / (3 * per_value)), std::log2(4171 / (3 * per_value)),
         std::log2(5453 / n / (9 * per_value))};
  }
  return c;
}

struct Case {
  std::string name;
  BalanceProblem problem;
  Values optimum;
};

std::vector<Case> cases() {
  std::vector<Case> list;
  const auto add = [&](const std::string& name, BalanceProblem problem, const Values& optimum) {
    problem.limit = problem.cost(optimum);
    list.push_back({name + ", budget", problem, optimum});
    problem.bound = Bound::error;
    problem.limit = problem.error(optimum);
    list.push_back({name + ", error", problem, optimum});
  };
  for (const int bits : {8, 16, 24, 32}) {
    add(fmt::format("spline I_T={}", bits), spline_problem(Bound::cost, 0), spline_optimum(bits));
  }
  for (const int side : {5, 10, 20, 40}) {
    add(fmt::format("Kohonen n={}", side), kohonen_problem(Bound::cost, 0), kohonen_optimum(side));
  }
  return list;
}

bool compare(double accuracy) {
  fmt::print("Microseconds to bring every unknown within {:g} of the optimum (inf: never)\n",
             accuracy);
  fmt::print("{:24}{:>9}{:>9}{:>9}{:>9}\n", "problem", "balance", "SLSQP", "COBYLA", "speed-up");
  double least = HUGE_VAL;
  bool accurate = true;
  for (const Case& item : cases()) {
    accurate = accurate && deviation(balance(item.problem).values, item.optimum) <= accuracy;
    const double ours = microseconds([&] { balance(item.problem); });
    const double slsqp = nlopt_microseconds(item.problem, item.optimum, accuracy, NLOPT_LD_SLSQP);
    const double cobyla = nlopt_microseconds(item.problem, item.optimum, accuracy, NLOPT_LN_COBYLA);
    const double speed_up = std::min(slsqp, cobyla) / ours;
    least = std::min(least, speed_up);
    fmt::print("{:24}{:>9.1f}{:>9.1f}{:>9.1f}{:>9.1f}\n", item.name, ours, slsqp, cobyla, speed_up);
  }
  fmt::print("least speed-up {:.1f} (wanted: 2){}\n\n", least,
             accurate ? "" : "; balance was inaccurate");
  return accurate && least >= 2;
}

}  // namespace
}  // namespace bitbudget::testing

int main() {
  const bool coarse = bitbudget::testing::compare(1e-4);
  const bool fine = bitbudget::testing::compare(1e-6);
  return coarse && fine ? 0 : 1;
}
