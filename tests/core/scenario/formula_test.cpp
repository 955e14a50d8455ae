#include <bitbudget/formula.hpp>
#include <cmath>
#include <numbers>
#include <thread>

#include "support/refusal.hpp"

namespace bitbudget {
namespace {

double at(const std::string& text, double x) {
  double result = 0;
  Formula(text, {"x"}).evaluate(std::vector<std::vector<double>>{{x}}, {&result, 1});
  return result;
}

TEST_CASE("formulas mean what they do in mathematics") {
  CHECK(at("pi", 0) == std::numbers::pi);
  CHECK(at("log(e)", 0) == 1);
  CHECK(at("-x**2", 3) == -9);
  CHECK(at("2^3^2", 0) == 512);
  CHECK(at("2**-x", 2) == 0.25);
  CHECK(at("sqrt (x)\n+ .5e1", 9) == 8);
  CHECK(at("asinh(x)", -1e9) == doctest::Approx(-std::log(2e9)));
  CHECK(at("atan2(x, -1) + erf(x)", 0.5) == doctest::Approx(3.198444922));
  CHECK(at("floor(2 * x / 98)", 49) == 1);
  CHECK(at("ceil(x) + round(x) + pow(2, 3) + log2(8) + log10(100)", 2.5) == 19);
  CHECK(at("mod(x, 360)", -10) == 350);
  CHECK(at("x >= 0 && x <= 1 ? 5 : x != 2 ? 6 : 7", 2) == 7);
  CHECK(at("0.5 && 1", 0) == 1);
  CHECK(at("clamp(x, 0, 1) + min(x, 2, 3) + max(x, 9)", 4) == 12);
  CHECK(std::isnan(at("max(0, sqrt(x))", -1)));
  CHECK(Formula::variables_of("b * sin(a) + 1.e3 * pi + b") == std::vector<std::string>{"b", "a"});
}

TEST_CASE("a variable hides the constant of its name") {
  double result = 0;
  Formula("2 * e", {"e"}).evaluate(std::vector<std::vector<double>>{{4}}, {&result, 1});
  CHECK(result == 8);
}

TEST_CASE("a formula that would be misread is refused with its cause") {
  const std::pair<const char*, const char*> slips[] = {
      {"1,5*x", "1.5"},       {"(1,5)*x", "1.5"},   {"x=5", "assign"},
      {"0<x<1", "chain"},     {"2x", "*"},          {"x(1)", "multiply"},
      {"sin x", "sin(...)"},  {"sine(x)", "'sin'"}, {"X", "did you mean 'x'"},
      {"x +", "ends"},        {" ", "empty"},       {"x % 2", "mod("},
      {"2·x", "character 2"}, {"min()", "few"}};
  for (const auto& slip : slips) {
    testing::check_refusal([&] { at(slip.first, 0); }, {slip.second});
  }
}

TEST_CASE("threads may share a formula") {
  const Formula formula("x * x + 1", {"x"});
  std::vector<std::vector<double>> results(4, std::vector<double>(50000));
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < results.size(); ++i) {
    threads.emplace_back([&, i] {
      const std::vector<double> column(results[i].size(), i);
      formula.evaluate({&column, 1}, results[i]);
    });
  }
  threads.clear();
  for (std::size_t i = 0; i < results.size(); ++i) {
    CHECK(results[i] == std::vector<double>(results[i].size(), i * i + 1));
  }
}

}  // namespace
}  // namespace bitbudget
