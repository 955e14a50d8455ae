#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/measured.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "support/fitting.hpp"
#include "support/refusal.hpp"
#include "support/workspace.hpp"

namespace bitbudget::testing {
namespace {

using doctest::Approx;

/// Rows for x = 0, 1, ... `last`.
std::string tabulated(int last, const std::function<double(int)>& y) {
  std::string table = "x,y\n";
  for (int x = 0; x <= last; ++x) table += fmt::format("{},{}\n", x, y(x));
  return table;
}

std::vector<double> codes(int last) {
  std::vector<double> values(last + 1);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

struct Data : Workspace {
  std::string inputs = "{name='x'}";
  std::string outputs = "{name='y'}";
  double limit = 0.1;
  std::unique_ptr<Target> target;

  std::string toml(const std::string& table) {
    return fmt::format(
        "name='f'\ntarget={{kind='samples', file='{}'}}\ninput=[{}]\noutput=[{}]\n"
        "goal={{approximators='lookup-table', max_error={}}}",
        write("rows.csv", table).string(), inputs, outputs, limit);
  }
  const Measured& load(const std::string& table) {
    target = registry().make_target(scenario_of(toml(table)));
    return dynamic_cast<const Measured&>(*target);
  }
  void refused(const std::string& table, std::initializer_list<std::string> parts) {
    check_refusal([&] { load(table); }, parts);
  }
  [[nodiscard]] double at(double x) const { return target->reference({{x}})[0][0]; }
  std::vector<double> fitted(const std::string& table, const Columns& arguments) {
    return run(fit(toml(table)).proven.kernel, arguments)[0];
  }
};

TEST_CASE_FIXTURE(Data, "samples: one input gives the PCHIP curve, from rows in any order") {
  load("Y, X\n9,3\n0,0\n1,1\n");
  // The slopes are 0, 1.5 and 6.
  CHECK(at(0.5) == Approx(0.3125));
  CHECK(at(2) == Approx(3.875));
  CHECK(at(3) == 9);
  CHECK(target->signature().inputs[0].range == Interval{0, 3});

  inputs = "{name='n', formula='100 * y', type='u8'}";
  outputs = "{name='x'}, {name='twice', formula='2 * x'}";
  CHECK(load("x,y\n3,9\n0,0\n1,1\n").rows() == Columns{{0, 100}});
  CHECK(target->reference({{100}}) == Columns{{1}, {2}});
  CHECK(target->signature().inputs[0].range == Interval{0, 255});
}

TEST_CASE_FIXTURE(Data, "samples: what cannot be met is refused with its lines") {
  refused("x,y\n0,0\n1,1\n2,2\n1,1.3\n", {"rows.csv:3", "lines 3 and 5", "'x'"});
  refused("x,y\n0,0\n", {"two rows"});
  refused("x,y\n1,0\n1,0\n", {"'x'", "every row"});
  std::string folded = "x,y\n";
  for (int y = -9; y < 10; ++y) folded += fmt::format("{},{}\n", std::pow(y + 0.2, 2), y);
  refused(folded, {"doubles back", "'x'", "lines "});
  inputs = "{name='x', type='u8'}";
  refused("x,y\n0,0\n0.9,1\n1.1,2\n2,3\n", {"lines 3 and 4", "one code"});
  inputs = "{name='x', range=[0, 3]}";
  refused("x,y\n0,0\n2,1\n", {"input.range", "beyond"});
  CHECK(load("x,y\n-1,0\n-1,5\n0,6\n3,7\n").warnings().empty());
  outputs = "{name='y', formula='1 / x'}";
  refused("x,y\n3,0\n0,1\n", {"rows.csv:3", "inf"});
}

TEST_CASE_FIXTURE(Data, "samples: repeated rows merge, and the limit shrinks to hold for each") {
  CHECK(load("x,y\n0,0\n1,1\n1,1.06\n1,1\n2,2\n").warnings().size() == 1);
  CHECK(at(1) == Approx(1.03));
  CHECK(target->signature().outputs[0].max_error.value_or(0) == Approx(0.07));
}

TEST_CASE_FIXTURE(Data, "samples: an angle drops by 360, and a period closes") {
  inputs = "{name='x', type='u8', outside='wrap'}";
  outputs = "{name='y', modulo=360}";
  CHECK(load("x,y\n0,200\n64,290\n128,20\n192,110\n").rows()[0].size() == 4);
  CHECK(at(96) == Approx(at(0) + 135));
  CHECK(at(224) == Approx(at(0) + 315));
  CHECK(!target->signature().inputs[0].range);
  refused("x,y\n0,0\n10,1\n20,2\n", {"beyond"});
  inputs = "{name='x', range=[0, 4], outside='wrap'}";
  outputs = "{name='y'}";
  load("x,y\n0,0\n1,1\n2,0\n3,-1\n");
  CHECK(at(3.5) == Approx(-at(0.5)));
}

TEST_CASE_FIXTURE(Data, "samples: a typing slip is named, but noise and true bends are not") {
  for (const int slip : {0, 1, 20, 40}) {
    const auto warnings = load(tabulated(40, [&](int x) {
                            return 50 * std::sin(x / 30.0) + (x == slip ? 1 : 0);
                          })).warnings();
    REQUIRE(warnings.size() == 1);
    CHECK(warnings[0].find(fmt::format("rows.csv:{}:", slip + 2)) != std::string::npos);
  }
  std::mt19937 random(static_cast<unsigned>(scenario_of(toml("")).goal.seed));
  std::normal_distribution<double> noise;
  CHECK(load(tabulated(20000, [&](int x) { return x + noise(random); })).warnings().empty());
  CHECK(load(tabulated(40, [](int x) { return 100 * std::sqrt(x); })).warnings().empty());
  CHECK(load(tabulated(40, [](int x) { return std::abs(x - 20); })).warnings().empty());
}

TEST_CASE_FIXTURE(Data, "samples: a grid is multilinear, and its doubt stays among the corners") {
  inputs = "{name='a'}, {name='b'}";
  const Measured& grid = load("b,a,y\n0,0,0\n4,1,9\n0,1,1\n4,0,2\n0,3,-5\n4,3,20\n");
  CHECK(!grid.is_scattered());
  CHECK(grid.doubt(grid.rows()) == Columns{std::vector<double>(6)});
  CHECK(target->reference({{0.5}, {2}})[0][0] == Approx(3));
  CHECK(grid.doubt({{0.5}, {2}})[0][0] == Approx(3));
  const auto across = grid.doubt({{1 - 1e-9, 1 + 1e-9}, {1, 1}})[0];
  CHECK(across[0] == Approx(across[1]));
  const Columns cell = all_combinations({{0, 0.1, 0.6, 0.9}, {0, 0.3, 2.5, 4}});
  const auto middle = target->reference(cell)[0];
  const auto doubt = grid.doubt(cell)[0];
  for (std::size_t i = 0; i < middle.size(); ++i)
    CHECK(doubt[i] <= std::min(middle[i], 9 - middle[i]) + 1e-12);

  std::string table = "a,b,y\n";
  for (int row = 0; row < 100; ++row)
    table += fmt::format("{},{},{}\n", row / 10, row % 10, row + (row == 44 ? 1 : 0));
  const auto warnings = load(table).warnings();
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0].find("rows.csv:46:") != std::string::npos);
}

TEST_CASE_FIXTURE(Data, "samples: scattered rows are met exactly, and 15% can be left out") {
  inputs = "{name='a', type='u16', step=0.001}, {name='b'}";
  std::string table = "a,b,y\n";
  for (int row = 0; row < 1000; ++row) {
    const double a = row / 1000.0;
    const double b = row * 618 % 1001;
    table += fmt::format("{},{},{}\n", a, b, std::sin(a + b / 1000));
  }
  const Measured& scatter = load(table);
  CHECK(scatter.is_scattered());
  const auto worst = [](const Target& guess, const Columns& x) {
    const auto y = guess.reference(x)[0];
    double error = 0;
    for (std::size_t i = 0; i < y.size(); ++i)
      error = std::max(error, std::abs(y[i] - std::sin(x[0][i] + x[1][i] / 1000)));
    return error;
  };
  CHECK(worst(*target, scatter.rows()) < 1e-12);
  const auto [kept, left_out] = scatter.split();
  CHECK(row_count(left_out) == 150);
  CHECK(left_out == scatter.split().left_out);
  CHECK(worst(*kept, left_out) > 1e-6);
  CHECK(worst(*kept, left_out) < 0.01);
}

TEST_CASE_FIXTURE(Data, "samples: designs avoid the faults of hand-written tables") {
  inputs = "{name='x', type='i16'}";
  outputs = "{name='y', type='i16'}";
  limit = 0.9;
  SUBCASE("overflow between rows") {
    CHECK(fitted("x,y\n0,-30000\n1000,30000\n", {{999}})[0] == 29940);
  }
  SUBCASE("drift below a constant") {
    CHECK(fitted("x,y\n0,37\n70,37\n200,37\n", {codes(200)}) == std::vector<double>(201, 37));
  }
  SUBCASE("u8 across 127 and 128") {
    outputs = "{name='y', type='u8'}";
    CHECK(fitted("x,y\n0,100\n60,160\n", {{27, 28, 29}}) == std::vector<double>{127, 128, 129});
  }
  SUBCASE("swapped axes, and one input outside") {
    inputs = "{name='a', type='i16'}, {name='b', type='i16'}";
    const auto y =
        fitted("b,a,y\n0,0,0\n0,2,2\n0,8,8\n4,0,40\n4,2,42\n4,8,48\n", {{2, 8, 99}, {4, 0, 2}});
    CHECK(y[0] == 42);
    CHECK(y[1] == 8);
    CHECK(y[2] > 8);
    CHECK(y[2] < 48);
  }
  SUBCASE("a flat battery curve with exact ends") {
    outputs = "{name='y', type='u8', monotonic='rising', exact=[[0, 0], [1200, 100]]}";
    limit = 2;
    const auto y =
        fitted("x,y\n0,0\n300,2\n600,10\n700,50\n800,90\n1000,91\n1200,100\n", {codes(1200)});
    CHECK(std::ranges::is_sorted(y));
    CHECK(y.front() == 0);
    CHECK(y.back() == 100);
  }
}

}  // namespace
}  // namespace bitbudget::testing
