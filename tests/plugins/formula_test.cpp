#include <bitbudget/registry.hpp>

#include "support/refusal.hpp"

namespace bitbudget {
namespace {

std::unique_ptr<Target> formula_target(const std::string& ports) {
  const Scenario scenario = parse_scenario(ports + "\n[goal]\nmax_error = 1", "f.toml");
  return Registry::standard().target("formula", "").make(scenario, scenario.target);
}

TEST_CASE("the formula target computes each output from all inputs") {
  const auto target = formula_target(
      "input = [{name = 'x'}, {name = 'y'}]\n"
      "output = [{name = 'a', formula = 'x + 10 * y'}, {name = 'b', formula = '7'}]");
  CHECK(target->signature().outputs.size() == 2);
  CHECK(target->reference({{1, 2}, {3, 4}}) == Columns{{31, 42}, {7, 7}});
}

TEST_CASE("the formula target names what is wrong with its ports") {
  const auto refused = [](const std::string& ports, std::initializer_list<std::string> parts) {
    testing::check_refusal([&] { formula_target(ports); }, parts);
  };
  const std::string ports = "[[input]]\nname = 'angle'\n[[output]]\nname = 'y'\n";
  refused(ports + "formula = 'sin(angel)'", {"f.toml:5: output.formula", "'angel'", "'angle'"});
  refused(ports + "formula = 'sin(angle'", {"f.toml:5: output.formula", "parenthesis"});
  refused(ports, {"f.toml:3: output.formula: missing"});
  refused("[[input]]\nname = 'x'", {"f.toml", "[[output]]"});
  refused("[[output]]\nname = 'y'", {"f.toml", "[[input]]"});
  refused("input = {name = 'x', formula = '1'}\noutput = {name = 'y'}", {"input.formula"});
  refused(
      "input = [{name = 'a'}, {name = 'b'}, {name = 'c'}, {name = 'd'}, {name = 'f'}, "
      "{name = 'g'}, {name = 'h'}]\n"
      "output = {name = 'y'}",
      {"at most 6"});
}

TEST_CASE("bits counts the tables, and flash adds the code") {
  const Registry registry = Registry::standard();
  const Footprint footprint{.tables = {{10, 12}, {4, 2}}, .other_bytes = 30};
  const auto bits = registry.cost_model("bits", "").make();
  const auto flash = registry.cost_model("flash", "").make();
  CHECK(bits->cost(footprint) == 128);
  CHECK(bits->unit().bits == 1);
  CHECK(flash->cost(footprint) == 46);
  CHECK(flash->unit().bits == 8);
}

}  // namespace
}  // namespace bitbudget
