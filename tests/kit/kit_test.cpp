#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <sstream>
#include <vector>

#include "support/compiled.hpp"

namespace bitbudget::testing {
namespace {

const std::string faulty_folder = BINARY_DIR "/tests/kit/faulty";
const std::string own_folder = BINARY_DIR "/lib/bitbudget/";
const std::string fit_line = "bitbudget fit --formula x^2 --range 0:1 --max-error 0.01 ";

void check_holds(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "no <", part, "> in: ", text);
}

void check_ends(const Outcome& outcome, int status, const std::string& message) {
  CHECK_MESSAGE(outcome.status == status, outcome.err);
  check_holds(outcome.err, message);
}

TEST_CASE_FIXTURE(Workspace, "the tutorial works word for word on the installed package") {
  const std::string out = run_checked(*this, R"(
    cmake --install ')" BINARY_DIR R"(' --prefix "$PWD/prefix" &&
    sed -n '/^```sh/,/^```$/{/^```/!p}' prefix/share/doc/bitbudget/docs/plugins.md >tutorial.sh &&
    PATH=$PWD/prefix/bin:$PATH sh -e tutorial.sh)");
  check_holds(out, "lines: one float: C equals the kernel");
  check_holds(read("cube.c"), "float cube(float x)");
  CHECK(std::stoi(run_checked(*this, "wc -l <my-plugins/lines.cpp")) < 100);

  write("main.c", R"(#include <math.h>
    #include "bitbudget-out/orbit.c"
    int main(void) {
      for (double e = 0; e < 3.14; e += 0.001)
        if (fabs(orbit((float)(e - 0.3 * sin(e))) - e) > 1e-3) return 1;
    })");
  CHECK(shell("cc main.c -lm && ./a.out").status == 0);

  // A direct table errs least with the most cells: two blocks hold 2048 of 18 bits, and one 1024.
  const std::string rom =
      "bitbudget fit --formula 'sin(x)' --range 0:pi/2 --plugin-dir my-plugins/build --json "
      "--approximator lookup-table --set approximator.lookup-table.interpolation=none "
      "--cost block-ram ";
  CHECK(run_checked(*this, rom + "--budget '36864 bit' | jq .parameters.cells") == "2048\n");
  CHECK(std::stod(run_checked(*this, rom + "--max-error 1e-3 | jq .bits")) <= 18432);
}

TEST_CASE_FIXTURE(Workspace, "our own plugins conform") {
  const std::map<std::string, std::string> scenarios{
      {"arm", "puma"}, {"classes", "led_display"}, {"samples", "pt100"}};
  for (const auto& entry : std::filesystem::directory_iterator(own_folder)) {
    std::string command = fmt::format("bitbudget check-plugin '{}'", entry.path().string());
    if (const auto found = scenarios.find(entry.path().stem()); found != scenarios.end())
      command += fmt::format(" --scenario '{}/scenarios/{}.toml'", SOURCE_DIR, found->second);
    const Outcome outcome = shell(command);
    CHECK_MESSAGE(outcome.status == 0, command, "\n", outcome.out, outcome.err);
  }
}

TEST_CASE_FIXTURE(Workspace, "each faulty offer fails the check for its fault, and no other") {
  std::map<std::string, std::string> faults{
      {"undeclared", "options match parameters: the parameter 'steps'"},
      {"smuggles", "no data in code"},
      {"boasts", "honest tables"},
      {"nan-tables", "honest tables"},
      {"gives-up", "builds: out of ideas"},
      {"no-outputs", "builds: it returned 0 outputs"},
      {"drifts", "repeatable"},
      {"counts-threads", "independent of threads"},
      {"overruns", "builds"},
      {"cost-throws", "on purpose"},
      {"cost-nan", "finite: it gives nan"},
      {"cost-falls", "monotone"},
      {"cost-null", "null pointer"},
      {"error-throws", "on purpose"},
      {"error-nan", "it predicts nan"},
      {"target-throws", "on purpose"},
      {"target-nan", "finite: it gives nan"},
      {"target-empty", "0 columns"},
      {"target-short", "right sizes"},
      {"target-drifts", "repeatable"}};
  const Outcome outcome =
      shell(fmt::format("bitbudget check-plugin '{}/faulty.so'", faulty_folder));
  check_ends(outcome, 1, "checks failed");
  for (const auto& [offer, fault] : faults) check_holds(outcome.out, "FAILED   " + offer + ":");
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("FAILED"))
      check_holds(line, faults.at(line.substr(9, line.find(':') - 9)));
  }
}

TEST_CASE_FIXTURE(Workspace, "C that computes something else fails the check") {
  write("bin/cc",
        "#!/bin/sh\nsed -i 's/put_((double)/put_(1 + (double)/' main_.c\nexec gcc \"$@\"\n");
  const Outcome outcome = shell(fmt::format(
      "chmod +x bin/cc && PATH=$PWD/bin:$PATH bitbudget check-plugin '{}spline-network.so'",
      own_folder));
  CHECK(outcome.status == 1);
  check_holds(outcome.out, "the compiled C gives other results");
}

TEST_CASE_FIXTURE(Workspace, "what cannot be loaded is named") {
  write("notes/notes.so", "some text");
  check_ends(shell("bitbudget check-plugin notes/notes.so"), 2, "notes.so: no plugin");
  check_ends(shell(fit_line + "--plugin-dir notes"), 2, "notes.so: no plugin");
  std::filesystem::copy_file(own_folder + "costs.so", path() / "twin.so");
  check_ends(shell(fit_line + "--plugin-dir ."), 2, "'bits' is already offered by");
  check_ends(
      shell("bitbudget check-plugin twin.so --scenario '" SOURCE_DIR "/scenarios/puma.toml'"), 2,
      "unknown target 'arm'");
  check_holds(run_checked(*this, fmt::format("bitbudget check-plugin '{}arm.so'", own_folder)),
              "--scenario");
}

TEST_CASE_FIXTURE(Workspace, "fit says what a faulty plugin did") {
  const std::string faulty = fmt::format("--plugin-dir '{}' --approximator ", faulty_folder);
  const std::string fit = fit_line + faulty;
  check_ends(shell(fit + "no-outputs"), 1, "0 outputs, where 1");
  check_ends(shell(fit + "lookup-table --approximator gives-up --json --quiet"), 0,
             "gives-up dropped out; it failed: out of ideas");
  check_ends(shell(fit + "lookup-table --cost cost-throws"), 1, "cost-throws on purpose");
  check_ends(shell(fit + "lookup-table --cost cost-nan"), 1, "cost model gave a cost of nan");
  check_ends(shell(fit + "lookup-table --cost cost-null"), 2, "'cost-null' made a null pointer");
  const std::string modelled = fit + "lookup-table --set goal.error_model=";
  check_ends(shell(modelled + "error-throws"), 1, "error-throws on purpose");
  check_ends(shell(modelled + "error-nan"), 1, "error model gave an error of nan");

  write("line.toml",
        "input = [{name = 'x', range = [0, 1]}]\noutput = [{name = 'y'}]\ngoal.max_error = 0.01");
  const std::string target =
      "bitbudget fit line.toml " + faulty + "lookup-table --set target.kind=";
  check_ends(shell(target + "target-throws"), 2, "target-throws on purpose");
  check_ends(shell(target + "target-nan"), 2, "finite");
  check_ends(shell(target + "target-empty"), 2, "target");
  check_ends(shell(target + "target-short"), 2, "target");
}

}  // namespace
}  // namespace bitbudget::testing
