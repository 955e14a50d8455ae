// Prints the smallest C that gives x^3 to within 0.001.
#include <bitbudget/c_source.hpp>
#include <bitbudget/optimizer.hpp>
#include <iostream>

int main() try {
  const char* const toml = R"(input = [{name = "x", range = [0, 1]}]
                              output = [{name = "y", formula = "x^3"}]
                              goal.max_error = 1e-3)";
  const auto scenario = bitbudget::parse_scenario(toml, "cube.toml");
  const auto registry = bitbudget::Registry::standard();
  const auto best = bitbudget::Optimizer(scenario, registry).fit().contestants.front();
  if (!best.reached || !best.design) throw std::runtime_error("the goal was not reached");
  std::cout << bitbudget::print_c(*best.design).source;
  std::cerr << best.approximator << ": " << best.cost << " B, error " << best.error << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
