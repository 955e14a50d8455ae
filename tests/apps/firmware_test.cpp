#include <doctest/doctest.h>
#include <fmt/core.h>

#include <filesystem>

#include "support/compiled.hpp"

namespace bitbudget::testing {
namespace {

constexpr const char* fit_gamma =
    "bitbudget fit --formula '4095 * (x / 1023)^2.2' --input-type u10 --output-type u12 "
    "--name curve --json";

double number(Workspace& workspace, const std::string& command) {
  return std::stod(run_checked(workspace, command));
}

}  // namespace

TEST_CASE("--cc reports the linked size, and holds a budget on it") {
  Workspace workspace;
  const char* const avr = "avr-gcc -Os -mmcu=atmega328p";
  const double flash =
      number(workspace, fmt::format("{} --budget '240 B' --cc '{}' | jq .flash", fit_gamma, avr));
  CHECK(flash <= 240);
  CHECK(flash == number(workspace, fmt::format("{} -nostartfiles -ffunction-sections "
                                               "-Wl,--gc-sections,-e,curve bitbudget-out/curve.c "
                                               "&& avr-size a.out | awk 'END {{ print $1 + $2 }}'",
                                               avr)));
  CHECK(workspace.read("bitbudget-out/curve.h")
            .find(fmt::format("{} bytes of flash, measured with {}", flash, avr)) !=
        std::string::npos);
}

TEST_CASE("--cc takes the host's compiler by a relative path, and --test-vectors passes there") {
  Workspace workspace;
  workspace.write("main.c",
                  "int curve_self_test(void); int main(void) { return curve_self_test(); }");
  const double flash =
      number(workspace, fmt::format("ln -s $(which gcc) mine && {} --max-error 2 --cc './mine -Os' "
                                    "--test-vectors | jq .flash",
                                    fit_gamma));
  CHECK(flash > 20);
  CHECK(flash < 400);
  CHECK(workspace.shell("gcc main.c bitbudget-out/*.c && ./a.out").status == 0);
}

TEST_CASE("a compiler that fails gives its message, and nothing is written") {
  Workspace workspace;
  for (const auto& [compiler, phrase] : {std::pair{"gcc -mno-such-option", "unrecognized"},
                                         {"no-such-compiler", "not found"},
                                         {"gcc -c", "no linked ELF"}}) {
    const Outcome outcome =
        workspace.shell(fmt::format("{} --max-error 40 --cc '{}'", fit_gamma, compiler));
    CHECK(outcome.status == 2);
    CHECK_MESSAGE(outcome.err.find(phrase) != std::string::npos, outcome.err);
    CHECK_FALSE(std::filesystem::exists(workspace.path() / "bitbudget-out"));
  }
}

}  // namespace bitbudget::testing
