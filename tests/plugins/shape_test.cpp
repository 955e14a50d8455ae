// What core promises for every approximator: folds, relative limits, bounds, exact points,
// monotony and a cap on instructions.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <numbers>

#include "support/compiled.hpp"
#include "support/fitting.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

std::string problem(const std::string& input, const std::string& output, const std::string& goal) {
  return fmt::format(
      "name='f'\ninput=[{{name='x', {}}}]\noutput=[{{name='y', "
      "{}}}]\ngoal={{approximators='lookup-table', {}}}",
      input, output, goal);
}

std::vector<double> steps(double low, double high, int count) {
  std::vector<double> values(count + 1);
  for (int i = 0; i <= count; ++i) values[i] = low + (high - low) * i / count;
  return values;
}

std::vector<double> results(const Design& design, const std::vector<double>& x) {
  return run(design.proven.kernel, {x})[0];
}

std::string symmetry(const Design& design) {
  const auto found = std::ranges::find(design.parameters, "symmetry", &Setting::name);
  return found == design.parameters.end() ? "" : std::get<std::string>(found->value);
}

double largest_error(const std::vector<double>& x, const std::vector<double>& y,
                     const std::function<double(double)>& truth) {
  double error = 0;
  for (std::size_t i = 0; i < x.size(); ++i) error = std::max(error, std::abs(y[i] - truth(x[i])));
  return error;
}

FitSummary summary_of(const std::string& toml, const FitOptions& options = {}) {
  return Optimizer(scenario_of(toml), registry()).fit(options);
}

void check_refused(const std::string& toml, std::initializer_list<std::string> parts) {
  check_refusal([&] { Optimizer(scenario_of(toml), registry()); }, parts);
}

}  // namespace

TEST_CASE("shape: a sine that saturates folds to a quarter, beside a plain baseline") {
  const FitSummary summary =
      summary_of(problem("type='u12', outside='wrap'",
                         "type='i16', formula='32768 * sin(pi * x / 2048)'", "max_error=4"));
  const Design& design = summary.contestants.front().design.value();
  CHECK(symmetry(design) == "quarter-wave");
  CHECK(symmetry(summary.baseline.value().design.value()).empty());
  CHECK(summary.contestants.front().cost < summary.baseline.value().cost / 2);
  const auto x = steps(0, 8191, 8191);
  CHECK(largest_error(x, run_compiled(design, {x})[0], [](double code) {
          return std::min(32767.0, 32768 * std::sin(std::numbers::pi * code / 2048));
        }) <= 4);
}

TEST_CASE("shape: mirrors are found at zero, between codes and about a level, and only if true") {
  const auto found = [](const std::string& input, const std::string& output) {
    return symmetry(fit(problem(input, output, "max_error=1, cost='bits'")));
  };
  CHECK(found("type='i12', range=[-900, 1200]", "formula='x^2 / 500'") == "even");
  CHECK(found("type='u10'", "type='u16', formula='(x - 511.5)^2 / 16'") == "even");
  CHECK(found("type='i12'", "type='u12', formula='4095 / (1 + exp(-x / 300))'") == "odd");
  CHECK(found("type='i12'", "formula='300.3 + 2000 * tanh(x / 900)'") == "odd");
  CHECK(found("type='i12'", "formula='x^2 / 5000 + (x == 701 ? 1.5 : 0)'").empty());
  CHECK(symmetry(fit(problem("type='i12'", "formula='x^2 / 500'", "max_error=1, symmetry=false")))
            .empty());
}

TEST_CASE("shape: each of two inputs folds on its own") {
  const Design design = fit(
      "input=[{name='x', type='i6'}, {name='y', type='i6'}]\noutput=[{name='z', formula='cos(x / "
      "20) * sin(y / 25)'}]\ngoal={max_error=0.004, cost='bits', approximators='lookup-table'}");
  CHECK(symmetry(design) == "even in x, odd in y");
  CHECK(std::abs(run(design.proven.kernel, {{-32}, {-9}})[0][0] -
                 std::cos(1.6) * std::sin(-0.36)) <= 0.004);
}

TEST_CASE("shape: a wrapped sine is right around each quarter turn, under the address sanitizer") {
  const Design design =
      fit(problem("range=[0, '2 * pi'], outside='wrap'", "formula='sin(x)'", "max_error=1e-3"));
  std::vector<double> x{static_cast<double>(-1e-9F), -0.0};
  for (int quarter = -4; quarter <= 8; ++quarter) {
    const auto turn = static_cast<float>(quarter * std::numbers::pi / 2);
    x.insert(x.end(), {std::nextafter(turn, -99.0F), turn, std::nextafter(turn, 99.0F)});
  }
  const Columns y = run_compiled({{design, {x}}}, "gcc -std=c99 -O1 -fsanitize=address").front();
  CHECK(largest_error(x, y[0], [](double angle) { return std::sin(angle); }) <= 1e-3);
}

TEST_CASE("shape: the high end of a period is its low end") {
  const Design whole = fit(problem("type='i16', range=[0, 360], outside='wrap'",
                                   "type='i16', formula='x'", "max_error=0.5"));
  CHECK(results(whole, {359, 360, -1}) == std::vector<double>{359, 0, 359});
  const auto y = results(
      fit(problem("range=[0, 1], outside='wrap'", "formula='x'", "max_error=0.01")), {0, 1, 0.999});
  CHECK(y[0] == y[1]);
  CHECK(y[2] > 0.98);
}

TEST_CASE("shape: a design over max_instructions never reaches the goal") {
  const auto capped = [](int most) {
    return summary_of(
               problem("type='u10'", "formula='sqrt(x + 9)'",
                       fmt::format("max_error=0.01, cost='bits', max_instructions={}", most)))
        .contestants.front();
  };
  const int unhindered =
      static_cast<int>(footprint(capped(1000).design.value().proven).instructions);
  const Contestant quicker = capped(unhindered - 2);
  CHECK(quicker.reached);
  CHECK(footprint(quicker.design.value().proven).instructions <= unhindered - 2);
  const Contestant impossible = capped(2);
  CHECK_FALSE(impossible.reached);
  CHECK(impossible.reason.find("max_instructions") != std::string::npos);
}

TEST_CASE("shape: a relative limit holds at every size, and needs a floor at a zero") {
  const Design design =
      fit(problem("type='i10', step=0.01", "formula='exp(x)', max_relative_error=0.01", "seed=0"));
  const auto x = steps(-512, 511, 1023);
  const auto y = results(design, x);
  double relative = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    relative = std::max(relative, std::abs(y[i] / std::exp(x[i] / 100) - 1));
  CHECK(relative <= 0.01);
  CHECK(design.accuracy.relative_error.at(0) == doctest::Approx(relative));
  CHECK(design.accuracy.error[0] ==
        doctest::Approx(largest_error(x, y, [](double code) { return std::exp(code / 100); })));
  CHECK(parse_design(save_design(design), "f.json").accuracy == design.accuracy);

  const std::string crossing = "formula='log(x / 99.5)', max_relative_error=0.01";
  check_refused(problem("type='u8', range=[9, 255]", crossing, "seed=0"),
                {"max_relative_error", "x = 100", "add a max_error"});
  CHECK(fit(problem("type='u8', range=[9, 255]", crossing, "max_error=1e-3")).accuracy.error[0] >
        1e-3);
}

TEST_CASE("shape: bounds saturate the target and hold for the result") {
  const auto y = results(
      fit(problem("type='u8'", "formula='x / 100 - 1', bounds=[-0.3, 0.1]", "max_error=0.01")),
      steps(0, 255, 255));
  CHECK(std::ranges::min(y) >= -0.3);
  CHECK(std::ranges::max(y) <= 0.1);
  CHECK(y.back() >= 0.09);
  check_refused(problem("type='u8'", "type='u8', formula='x', bounds=[300, 400]", "max_error=1"),
                {"bounds"});
}

TEST_CASE("shape: exact points are hit, and cost nothing where they already are") {
  const Design gamma = fit(problem(
      "type='u8'", "type='u12', formula='4095 * (x / 255)^2.2', exact=[[0, 0], [255, 4095]]",
      "max_error=30"));
  CHECK(run_compiled(gamma, {{0, 255}})[0] == std::vector<double>{0, 4095});
  const Design real = fit(
      problem("range=[0, 1]", "formula='0.1 + x^2', exact=[[0, 0.1], [1, 1.1]]", "max_error=0.02"));
  CHECK(run_compiled(real, {{0, 1}})[0] == std::vector<double>{0.1F, 1.1F});
  const auto flat = [](const std::string& more) {
    return fit(problem("type='u8'", "type='u8', formula='37'" + more, "max_error=0.4"),
               {"approximator.lookup-table={cells=1, value_bits=8, interpolation='none'}"})
        .proven.kernel;
  };
  CHECK(flat(", exact=[[5, 37]]") == flat(""));
}

TEST_CASE("shape: promises that conflict are refused by name") {
  const auto with = [](const std::string& more) {
    return problem("type='u8', range=[0, 200]", "type='u8', formula='x', " + more, "max_error=3");
  };
  check_refused(with("exact=[[201, 201]]"), {"exact", "range"});
  check_refused(with("exact=[[9, 20]]"), {"exact", "error limit"});
  check_refused(with("exact=[[9, 9], [9, 10]]"), {"exact", "same input"});
  check_refused(with("exact=[[0, 0]], bounds=[1, 200]"), {"exact", "bounds"});
  check_refused(with("exact=[[9, 11], [10, 9]], monotonic='rising'"), {"exact", "monotonic"});
  check_refused(with("exact=[9, 9]"), {"exact", "pairs"});
  check_refused(with("monotonic='falling'"), {"monotonic", "rises"});
  check_refused(
      "input=[{name='x', type='u4'}, {name='y', type='u4'}]\noutput=[{name='z', formula='x + y', "
      "monotonic='rising', max_error=1}]",
      {"monotonic", "one input"});
}

TEST_CASE("shape: a flat curve with a ripple never falls") {
  const std::string output =
      "type='u12', formula='3000 + 900 * (x - 0.5)^5 + 0.7 * sin(40 * x)', monotonic='rising'";
  CHECK(std::ranges::is_sorted(results(
      fit(problem("type='u10', step='2^-10'", output, "max_error=2")), steps(0, 1023, 1023))));
  CHECK(std::ranges::is_sorted(
      results(fit(problem("range=[0, 1]", output, "max_error=2")), steps(0, 1, 100000))));
}

TEST_CASE("shape: a sigmoid suits any input width, and u8 has no step down at 128") {
  for (const int bits : {4, 10, 12, 16}) {
    const double half = std::ldexp(1, bits - 1);
    const Design design = fit(
        problem(fmt::format("type='i{}', step={}", bits, 8 / half),
                "type='u8', formula='255 / (1 + exp(-x))', monotonic='rising'", "max_error=1.5"));
    const auto x = steps(-half, half - 1, (1 << bits) - 1);
    const auto y = results(design, x);
    CHECK(std::ranges::is_sorted(y));
    CHECK(largest_error(
              x, y, [&](double code) { return 255 / (1 + std::exp(-8 * code / half)); }) <= 1.5);
  }
}

TEST_CASE("shape: the C has the stated error at -O0 and -O2, and tells a broken sensor") {
  const Design design =
      fit(problem("type='u12', range=[40, 4000]", "formula='log(x)'", "max_error=0.02"));
  const auto x = steps(40, 4000, 3960);
  for (const std::string level : {"-O0", "-O2"}) {
    const Columns y = run_compiled({{design, {x}}}, "gcc -std=c99 " + level).front();
    CHECK(largest_error(x, y[0], [](double code) { return std::log(code); }) ==
          doctest::Approx(design.accuracy.error[0]).scale(0));
  }
  Workspace workspace;
  write_c(workspace, design);
  workspace.write("main.c",
                  "#include <stdio.h>\n#include \"f.h\"\nint main(void) { printf(\"%d %d %d %d\", "
                  "f_outside(0), f_outside(40), f_outside(4000), f_outside(4095)); }\n");
  CHECK(run_checked(workspace, "gcc main.c f.c -o main && ./main") == "-1 0 0 1");
}

TEST_CASE("shape: finalists reach the goal, near the winner's cost") {
  const std::string toml =
      problem("type='i8'", "type='i8', formula='99 * tanh(x / 50)'", "max_error=2");
  CHECK(summary_of(toml).finalists.empty());
  const FitSummary summary = summary_of(toml, {.finalists = true});
  CHECK_FALSE(summary.finalists.empty());
  for (const Contestant& finalist : summary.finalists) {
    CHECK(finalist.design.value().accuracy.error[0] <= 2);
    CHECK(finalist.cost <= 1.5 * summary.contestants.front().cost);
  }
}

}  // namespace bitbudget::testing
