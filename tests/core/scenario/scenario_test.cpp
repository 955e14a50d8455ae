#include <bitbudget/scenario.hpp>
#include <numbers>

#include "support/refusal.hpp"
#include "support/workspace.hpp"

namespace bitbudget {
namespace {

using testing::check_refusal;

constexpr std::string_view sine = R"toml([[input]]
name = "x"
type = "u12"
step = "2^-10"
range = [0, "pi / 2"]
[[output]]
name = "y"
formula = "sin(x)"
[goal]
max_error = 1e-3
)toml";

Scenario edited(std::string_view from, std::string_view to) {
  std::string text(sine);
  return parse_scenario(text.replace(text.find(from), from.size(), to), "s.toml");
}

TEST_CASE("a scenario gives its values and the defaults") {
  const Scenario scenario = parse_scenario(sine, "dir/wave.toml");
  CHECK(scenario.name == "wave");
  CHECK(scenario.target_kind == "formula");
  CHECK(scenario.inputs.at(0).step == 0x1p-10);
  CHECK(scenario.inputs.at(0).range == Interval{0, std::numbers::pi / 2});
  CHECK(scenario.outputs.at(0).type.name() == "f32");
  CHECK(scenario.outputs.at(0).where == "dir/wave.toml:6");
  CHECK(scenario.goal.max_error == 1e-3);
  CHECK(scenario.goal.cost == "flash");
}

TEST_CASE("harmless slips give the clean result") {
  CHECK(edited("[[input]]", "[input]").inputs.at(0).name == "x");
  CHECK(edited("[[input]]", "\xEF\xBB\xBF[[input]]\r").inputs.at(0).name == "x");
  CHECK(edited("[goal]", "[[goal]]").goal.max_error == 1e-3);
  CHECK(edited("[goal]", "[goal]\napproximators = 'a'").goal.approximators.at(0) == "a");
  CHECK(edited("[goal]\n", "").outputs.at(0).max_error == 1e-3);
}

TEST_CASE("other slips are named by file, line, key and remedy") {
  const auto refused = [](auto from, auto to, std::initializer_list<std::string> parts) {
    check_refusal([&] { edited(from, to); }, parts);
  };
  refused("max_error", "max_eror", {"s.toml:10: goal.max_eror", "did you mean 'max_error'"});
  refused("[[input]]", "[[inputs]]", {"s.toml:1", "did you mean 'input'"});
  refused("formula", "budget", {"s.toml:8", "under [goal]"});
  refused("1e-3", "true", {"s.toml:10: goal.max_error", "expected a number"});
  refused("1e-3", "0", {"positive"});
  refused("1e-3", "nan", {"finite"});
  refused("1e-3", ".5", {"s.toml:10", "0.5"});
  refused("1e-3", "'0,5'", {"s.toml:10", "1.5"});
  refused("max_error = 1e-3", "", {"no goal"});
  refused("max_error = 1e-3", "budget = 128", {"goal.budget", "unit"});
  refused("[goal]", "[goal]\nseed = 1.5", {"goal.seed", "whole"});
  refused("[goal]\nmax_error = 1e-3", "max_error = 1\n[[output]]\nname = 'z'",
          {"'z' has no limit"});
  refused("[goal]", "[approximator]\ndegree = 2\n[goal]", {"[approximator.NAME]"});
  refused("[0,", "[2,", {"s.toml:5: input.range", "empty"});
  refused("[0,", "[0,5,", {"two numbers"});
  refused("u12", "f32", {"s.toml:4: input.step", "integer"});
  refused("u12", "u33", {"input.type", "u1 to u32"});
  refused("\"y\"", "'x'", {"s.toml:7", "two ports"});
  refused("\"y\"", "'int'", {"s.toml:7", "int_approx"});
  refused("name = \"y\"", "", {"s.toml:6: output.name: missing"});
  refused("[[input]]", "name = 'sinf'\n[[input]]", {"s.toml:1: name", "sinf_approx"});
}

TEST_CASE("the default name clashes with nothing") {
  const std::pair<const char*, std::string> names[] = {
      {"sin.toml", "sin_approx"},     {"class.toml", "class_approx"}, {"math.toml", "math_approx"},
      {"_my ntc-2.toml", "my_ntc_2"}, {"3d.toml", "approx_3d"},       {"π.toml", "approx"}};
  for (const auto& [file, name] : names) CHECK(parse_scenario(sine, file).name == name);
}

TEST_CASE("assignments replace and add values") {
  const std::vector<std::string> assignments{"goal.budget=128 B", "input.0.range=[0, 1]",
                                             "output.formula=x^2", "approximator.a-b.n=3"};
  const Scenario scenario = parse_scenario(sine, "s.toml", assignments);
  CHECK(scenario.goal.budget_bits == 1024);
  CHECK(scenario.inputs.at(0).range == Interval{0, 1});
  CHECK(scenario.outputs.at(0).formula == "x^2");
  CHECK(scenario.approximators.table("a-b").integer("n", 0, 9) == 3);
  for (const std::string wrong : {"goal", "goal..a=1", "input.1.zero=1", "goal.sed=1"}) {
    check_refusal([&] { parse_scenario(sine, "s.toml", {&wrong, 1}); }, {"--set " + wrong});
  }
}

TEST_CASE("options fill in defaults, anchor paths and take any pin") {
  const Option options[] = {{"file", Option::Type::path}, {"n", Option::Type::parameter, "16"}};
  const Settings settings = Settings::parse("file = 'a.csv'", "dir/s.toml").checked(options);
  CHECK(settings.path("file") == "dir/a.csv");
  CHECK(settings.number("n") == 16);
  for (const char* pin : {"n=2", "n=[1, 2]", "n=even", "n=true"}) {
    CHECK(settings.with(pin).checked(options).has("n"));
  }
  check_refusal([&] { void(settings.with("n={}").checked(options)); }, {"not a table"});
}

TEST_CASE("sizes need an unambiguous unit") {
  CHECK(parse_size("708 bit") == 708);
  CHECK(parse_size("4 kB") == 32000);
  CHECK(parse_size("0.5KiB") == 4096);
  check_refusal([] { parse_size("4 KB"); }, {"kB (1000 B)"});
  check_refusal([] { parse_size("-1 B"); }, {"positive"});
}

TEST_CASE("what is no scenario file is named") {
  testing::Workspace workspace;
  check_refusal([&] { read_scenario(workspace.path()); }, {"folder"});
  check_refusal([&] { read_scenario(workspace.path() / "a.toml"); }, {"a.toml", "No such file"});
  const std::string utf16{'\xFF', '\xFE', 'a', '\0'};
  check_refusal([&] { read_scenario(workspace.write("b.toml", utf16)); }, {"UTF-16"});
}

}  // namespace
}  // namespace bitbudget
