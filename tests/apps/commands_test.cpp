#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <initializer_list>
#include <string>

#include "support/workspace.hpp"

namespace bitbudget::testing {
namespace {

namespace fs = std::filesystem;
using Phrases = std::initializer_list<const char*>;

constexpr const char* fit_sine = "bitbudget fit --formula 'sin(x)' --range 0:pi/2 --name sine";
constexpr const char* scenario = R"([[input]]
name = "x"
range = [0, 1]
[[output]]
name = "y"
formula = "x^3"
[goal]
max_error = 1e-2
)";

void check_mentions(const std::string& text, Phrases phrases) {
  CAPTURE(text);
  for (const std::string phrase : phrases)
    CHECK_MESSAGE(text.find(phrase) != std::string::npos, phrase);
}

/// A user at a shell.
class User : public Workspace {
 public:
  std::string run(const std::string& command) {
    const Outcome outcome = shell(command);
    REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.err);
    return outcome.out;
  }

  double number(const std::string& command) { return std::stod(run(command)); }

  void is_refused(const std::string& command, Phrases phrases, int status = 2) {
    CAPTURE(command);
    const Outcome outcome = shell(command);
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    CHECK(outcome.err.starts_with("bitbudget: "));
    check_mentions(outcome.err, phrases);
    CHECK_FALSE(fs::exists(path() / "bitbudget-out"));
  }

  /// Fits `scenario` with one piece of its text replaced.
  void edit_is_refused(const std::string& piece, const std::string& replacement, Phrases phrases) {
    std::string text = scenario;
    write("cube.toml", text.replace(text.find(piece), piece.size(), replacement));
    is_refused("bitbudget fit cube.toml", phrases);
  }
};

TEST_CASE_FIXTURE(User, "every scenario runs as it is, and its C compiles") {
  int count = 0;
  for (const auto& entry : fs::directory_iterator(SOURCE_DIR "/scenarios")) {
    if (entry.path().extension() != ".toml") continue;
    ++count;
    run(fmt::format("bitbudget fit '{}' --output {}", entry.path().string(), count));
    run(fmt::format("cc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only {}/*.c", count));
  }
  CHECK(count >= 2);
}

TEST_CASE_FIXTURE(User, "a classifier is fitted, reported and evaluated") {
  const auto fit_classes = [&](int classes) {
    std::string table = "x,label\n";
    for (int row = 0; row < 8 * classes; ++row) {
      table += fmt::format("{},kind{}\n", row / 8 * 6 + row % 2, row / 8);
    }
    write("rows.csv", table);
    write("kinds.toml",
          "[target]\nkind = 'classes'\ntrain = 'rows.csv'\ntest = 'rows.csv'\n"
          "[goal]\nbudget = '160 B'\ncost = 'bits'\n");
    return run("bitbudget fit kinds.toml");
  };
  check_mentions(fit_classes(31), {"Least accurate classes on the test rows"});
  const std::string report = fit_classes(2);
  check_mentions(report, {"held-out error", "twin", "chosen for the test rows", "100.00%   8 ."});
  CHECK(report.find("worst input") == std::string::npos);
  CHECK(run("printf 'x\\n7\\n0\\n' | bitbudget eval bitbudget-out/kinds.json") ==
        "label\nkind1\nkind0\n");
  check_mentions(run("bitbudget eval --transform bitbudget-out/kinds.json rows.csv"),
                 {",label\n", ",kind1\n"});
}

TEST_CASE_FIXTURE(User, "a one-liner is fitted, shown beside the plain table, and evaluated") {
  check_mentions(
      run(fmt::format("{} --max-error 1e-3", fit_sine)),
      {"Winner", "Plain table", "lookup-table", "worst input", "flash bytes", "instructions"});
  CHECK(run("ls -A bitbudget-out") == "sine.c\nsine.h\nsine.html\nsine.json\n");

  write("rows.csv", "x\n0.5\n");
  const std::string eval = "bitbudget eval bitbudget-out/sine.json";
  const std::string rows = run(eval + " rows.csv");
  REQUIRE(rows.starts_with("x,y\n0.5,"));
  CHECK(std::abs(std::stod(rows.substr(rows.rfind(',') + 1)) - std::sin(0.5)) <= 1e-3);
  CHECK(run(eval + " < rows.csv") == rows);
}

TEST_CASE_FIXTURE(User, "values may begin with a minus, and ports are set by name or in order") {
  CHECK(number(
            "bitbudget fit --formula -x^2 --range -1:1 --max-error 0.01 --json | jq '.error[0]'") <=
        0.01);
  const std::string plane =
      "bitbudget fit --formula 'z = b - 2*a' --max-error 1 --input-type i8 --output-type i16 "
      "--output-step 0.5 ";
  run(plane + "--range -9:0 --range 0:20 --output ordered");
  run(plane + "--range a=0:20 --range b=-9:0 --output named");
  CHECK(run("cat ordered/*") == run("cat named/*"));
  const double code = number(
      R"(printf 'a,b\n20,-9\n' | bitbudget eval named/approximation.json --codes | tail -n 1 | cut -d, -f3)");
  CHECK(std::abs(code + 98) <= 2);
}

TEST_CASE_FIXTURE(User, "the thread count changes no byte") {
  for (const char* goal : {"--max-error 1e-4", "--budget '400 B'"}) {
    const auto bytes = [&](int threads) {
      return run(fmt::format("{0} {1} --threads {2} -o {2} && cat {2}/*", fit_sine, goal, threads));
    };
    CHECK(bytes(1) == bytes(2));
  }
}

TEST_CASE_FIXTURE(User, "plan gives the paper's optimum and figures") {
  const std::string plan =
      "bitbudget plan '" SOURCE_DIR
      "/scenarios/parabola.toml' --budget '708.4475 bit' --set goal.error_model=analytic";
  check_mentions(run(plan), {"neurons", "16.54", "marginal gain", "output information 7.82"});
  CHECK(number(plan + " --json | jq '.[0].error * 1000'") == doctest::Approx(2.2131).epsilon(1e-4));
  CHECK(number(plan + " --json | jq '[.[0].marginal_gain[]] | max / min'") ==
        doctest::Approx(1).epsilon(1e-4));

  const std::string figure = "BITBUDGET=bitbudget '" SOURCE_DIR "/scripts/brause-figures' ";
  CHECK(number(figure + "7 | tail -n +2 | LC_ALL=C sort -g -t, -k3") == 16);
  CHECK(number(figure + "8 | tail -n 1") == doctest::Approx(32).epsilon(1e-4));
}

TEST_CASE_FIXTURE(User, "plugins lists what is loaded, and explains one") {
  check_mentions(run("bitbudget plugins"),
                 {"formula (target)", "lookup-table", "calibrated", "flash"});
  check_mentions(run("bitbudget plugins spline-network"), {"neurons", "direct_input", "false"});
  is_refused("bitbudget plugins spline", {"'spline'", "spline-network"});
}

TEST_CASE_FIXTURE(User, "a bad scenario gets a message that names the place and the cause") {
  edit_is_refused("max_error", "max_eror", {"cube.toml:8", "max_eror", "max_error"});
  edit_is_refused("1e-2", "true", {"cube.toml:8", "max_error", "number"});
  edit_is_refused("x^3", "x^(3", {"cube.toml:", "formula"});
  edit_is_refused("x^3", "1 / x", {"cube.toml:", "finite"});
  edit_is_refused("[0, 1]", "[1, 1]", {"cube.toml:", "range"});
  edit_is_refused("[goal]", "type = 'u8'\n[goal]", {"cube.toml:", "step"});
  is_refused("bitbudget fit absent.toml", {"absent.toml"});
}

TEST_CASE_FIXTURE(User, "a bad command line gets a message that names the flag") {
  is_refused("bitbudget fir", {"'fir'", "fit"});
  is_refused("bitbudget fit", {"--formula"});
  is_refused("bitbudget eval", {".json"});
  is_refused(fit_sine, {"--max-error"});
  is_refused(fmt::format("{} --max-eror 1", fit_sine), {"--max-eror"});
  is_refused(fmt::format("{} --max-error small", fit_sine), {"command line: ", "max_error"});
  is_refused(fmt::format("{} --budget 128 B", fit_sine), {"'B'", "quote"});
  is_refused(fmt::format("{} --budget 1kB --threads 0", fit_sine), {"--threads"});
  is_refused("bitbudget fit --max-error 1 --formula x --range 0..1", {"LOW:HIGH"});
  is_refused("bitbudget fit --max-error 1 --formula x --range t=0:1", {"--range t=0:1"});
  is_refused("bitbudget fit --max-error 1 --formula x*t --range x=0:1", {"--range t="});
  is_refused("bitbudget fit --max-error 1 --formula x*t --range 0:1", {"x, t"});
}

TEST_CASE_FIXTURE(User, "a faulty plugin gets a message") {
  const std::string fit =
      fmt::format("{} --max-error 0.01 --plugin-dir '{}/tests/apps/'", fit_sine, BINARY_DIR);
  is_refused(fit + "other_version", {"other_version.so", "version"});
  is_refused(fit + "throwing --approximator throws-error", {"throws-error", "out of ideas"}, 1);
  is_refused(fit + "throwing --approximator throws-number", {"throws-number", "unknown exception"},
             1);
}

TEST_CASE_FIXTURE(User, "a failed run leaves earlier files as they were") {
  const std::string fit = fmt::format("{} --output kept ", fit_sine);
  run(fit + "--max-error 1e-2");
  const std::string look = "ls -A kept && cat kept/*";
  const std::string before = run(look);

  is_refused(fit + "--max-error 1e-4 --budget '8 bit' --cost bits", {"not reached", "error"}, 1);
  is_refused(fit + "--max-error -1", {"max_error"});
  // As on a full disk, a file cannot grow past its first block.
  is_refused("trap '' XFSZ; ulimit -f 1; " + fit + "--max-error 1e-3", {"cannot write"});
  CHECK(run(look) == before);

  run(fit + "--max-error 1e-3");
  CHECK(run(look) != before);
}

TEST_CASE_FIXTURE(User, "the user's own files are never replaced") {
  const std::string fit = fmt::format("{} --max-error 0.01 --output ", fit_sine);
  for (const char* name : {"sine.h", "sine.c", "sine.json"}) {
    const fs::path file = write(fmt::format("src/{}", name), "mine");
    is_refused(fit + "src", {name, "did not write"});
    is_refused(fit + "src/" + name + "/below", {"no folder"});
    CHECK(run("cat src/*") == "mine");
    fs::remove(file);
  }
}

}  // namespace
}  // namespace bitbudget::testing
