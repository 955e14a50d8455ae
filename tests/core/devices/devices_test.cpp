// Exported C on a simulated AVR, where `int` has 16 bits, and on Cortex-M4.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/c_source.hpp>
#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <numeric>

#include "support/avr.hpp"
#include "support/cortex_m4.hpp"
#include "support/design_corpus.hpp"
#include "support/fitting.hpp"
#include "support/random_kernel.hpp"

namespace bitbudget::testing {
namespace {

constexpr const char* q15_sine = R"(name = "sine"
input = [{name = "phase", type = "u15", outside = "wrap"}]
output = [{name = "y", type = "i16", step = "2^-15", formula = "sin(pi * phase / 16384) * 0.999"}]
goal = {max_error = "4 * 2^-15"})";

std::vector<CortexM4Run> check_devices(const std::vector<Trial>& trials) {
  const std::vector<Columns> on_host = run_compiled(trials, "gcc -std=c99 -O0");
  const std::vector<Columns> on_avr = run_on_avr(trials);
  std::vector<CortexM4Run> on_cortex = run_on_cortex_m4(trials);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Design& design = trials[i].design;
    INFO(design.name, " of ", design.approximator);
    CHECK(on_host[i] == run(design.proven.kernel, trials[i].inputs));
    CHECK(on_avr[i] == on_host[i]);
    CHECK(on_cortex[i].outputs == on_host[i]);
    CHECK(on_cortex[i].flash_bytes <= flash_bytes(design));
    CHECK(on_cortex[i].instructions <= footprint(design.proven).instructions);
  }
  return on_cortex;
}

/// What NAME_self_test returns on the host, after a `sed` script has edited NAME_test.c.
int self_test(const Design& design, const std::string& edit,
              const std::string& compiler = "gcc -std=c99") {
  Workspace workspace;
  write_c(workspace, design);
  workspace.write("vectors", print_self_test(design));
  workspace.write("main.c", fmt::format("#include \"{0}.c\"\n#include \"{0}_test.c\"\n"
                                        "int main(void) {{ return {0}_self_test(); }}\n",
                                        design.name));
  run_checked(workspace, fmt::format("sed -E '{}' vectors >{}_test.c && {} {} main.c", edit,
                                     design.name, compiler, strict_warnings));
  return workspace.shell("./a.out").status;
}

}  // namespace

TEST_CASE("every code of a Q15 sine gives the host's result on both devices") {
  Trial trial{fit(q15_sine), {std::vector<double>(1 << 15)}};
  std::iota(trial.inputs[0].begin(), trial.inputs[0].end(), 0);
  const CortexM4Run on_cortex = check_devices({trial}).front();
  CHECK(compiled_size(trial.design, "arm-none-eabi-gcc -Os -mcpu=cortex-m4").flash_bytes ==
        on_cortex.flash_bytes);
}

TEST_CASE("so do the designs of every approximator") {
  std::vector<Trial> trials{fitted_classifier(0)};
  for (const std::uint64_t seed : {1, 2}) {
    for (Trial& trial : fitted_functions(seed, 8)) trials.push_back(std::move(trial));
  }
  std::erase_if(trials, [](const Trial& trial) { return !suits_avr(trial.design); });
  for (const ApproximatorOffer& offer : registry().offers().approximators) {
    CHECK_MESSAGE(
        std::ranges::any_of(
            trials, [&](const Trial& trial) { return trial.design.approximator == offer.name; }),
        offer.name);
  }
  check_devices(trials);
}

TEST_CASE("so do random kernels") {
  std::vector<Trial> trials;
  for (std::uint64_t seed = 0; trials.size() < 16; ++seed) {
    const Design design{.name = fmt::format("random{}", seed),
                        .proven = prove((seed % 4 == 3 ? random_classifier : random_kernel)(seed))};
    if (suits_avr(design))
      trials.push_back({design, random_inputs(design.proven.kernel, seed, 40)});
  }
  check_devices(trials);
}

TEST_CASE("a self-test names the first vector that fails") {
  const Design sine = fit(q15_sine);
  CHECK(self_test(sine, "") == 0);
  CHECK(self_test(sine, R"(s:\}(, /\* (9|20) ): + 1}\1:)") == 9);
  const Design doubles = fit(R"(name = "vector"
input = [{name = "got", type = "f64", range = [1, 2]}, {name = "number", type = "i8"}]
output = [{name = "a", type = "f64", formula = "got^2"}, {name = "copy", formula = "number / 99"}]
goal = {max_error = 0.1, approximators = ["lookup-table"]})");
  CHECK(self_test(doubles, "", "g++") == 0);
  CHECK(self_test(doubles, R"(s|u(\}\}, /\* 3 )|u ^ 1u\1|)") == 3);
}

}  // namespace bitbudget::testing
