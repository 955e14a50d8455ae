#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/builder.hpp>
#include <bitbudget/c_source.hpp>
#include <bitbudget/error.hpp>
#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>

#include "support/cortex_m4.hpp"
#include "support/kernel_corpus.hpp"
#include "support/random_kernel.hpp"

namespace bitbudget::testing {
namespace {

std::vector<Trial> corpus(Kernel (*make)(std::uint64_t), std::uint64_t first, int count) {
  std::vector<Trial> trials;
  trials.reserve(count);
  for (int k = 0; k < count; ++k) {
    trials.push_back(trial_of(fmt::format("k{}", first + k), make(first + k)));
  }
  return trials;
}

Kernel any_kernel(std::uint64_t seed) {
  return seed % 3 == 0 ? realistic_kernel(seed) : random_kernel(seed);
}

void check_equal_to_interpreter(const std::vector<Trial>& trials, const std::string& compiler) {
  const std::vector<Columns> outputs = run_compiled(trials, compiler);
  for (std::size_t k = 0; k < trials.size(); ++k) {
    INFO(compiler, "\n", print_c(trials[k].design).source);
    CHECK(outputs[k] == run(trials[k].design.proven.kernel, trials[k].inputs));
  }
}

/// y = table[x], for the codes 2 to `entries` + 1 of a u16.
Kernel lookup(int entries, int bits, const std::string& input = "x",
              const std::string& text = "t") {
  std::vector<std::int64_t> values(entries);
  for (int i = 0; i < entries; ++i) values[i] = i * 37 % (1 << bits);
  Builder builder;
  const Value x = builder.input({{input, *PortType::parse("u16")}, {2, entries + 1.0}});
  builder.output({{"y", *PortType::parse("i32")}},
                 builder.table(text, text, values, bits)[clamp(x, 2, entries + 1) - 2]);
  return std::move(builder).finish();
}

struct Cost final : CostModel {
  bool counts_code = false;
  [[nodiscard]] CostUnit unit() const override { return {"bit"}; }
  [[nodiscard]] double cost(const Footprint& size) const override {
    return counts_code ? 8 * size.flash_bytes() : size.table_bits();
  }
};

TEST_CASE("compiled C equals the interpreter bit for bit") {
  check_equal_to_interpreter(corpus(any_kernel, 0, 45), "gcc -std=c99 -O0");
  check_equal_to_interpreter(corpus(any_kernel, 100, 12), "gcc -std=c99 -O2");
  check_equal_to_interpreter(corpus(any_kernel, 200, 24), "g++ -std=c++11 -O0");
  check_equal_to_interpreter(corpus(any_kernel, 300, 6), "g++ -std=c++20 -O2");
}

TEST_CASE("a classifier's C equals the interpreter bit for bit") {
  check_equal_to_interpreter(corpus(random_classifier, 0, 24), "gcc -std=c99 -O0");
  check_equal_to_interpreter(corpus(realistic_classifier, 0, 4), "g++ -std=c++11 -O2");
}

TEST_CASE("float inputs give the interpreter's code at every width") {
  std::vector<Trial> trials;
  for (const char* type : {"f32", "f64"}) {
    for (const int bits : {1, 24, 31, 32, 33, 60}) {
      for (const bool wraps : {false, true}) {
        Builder builder;
        const Value code = builder.input({{"x", *PortType::parse(type)}, {-0.3, 6}, wraps, bits});
        builder.output({{"upper", *PortType::parse("u32")}}, code >> 32);
        builder.output({{"lower", *PortType::parse("u32")}}, code & 0xFFFFFFFF);
        Trial trial = trial_of(fmt::format("k{}", trials.size()), std::move(builder).finish());
        for (double x = 1e-9; x < 1e20; x *= 1.9) {
          trial.inputs[0].insert(trial.inputs[0].end(), {x - 0.3, -x - 0.3});
        }
        trials.push_back(trial);
      }
    }
  }
  check_equal_to_interpreter(trials, "gcc -std=c99 -O0");
}

TEST_CASE("no name or text of a user's breaks the C") {
  std::vector<Trial> trials;
  for (const char* text : {"int", "class", "y", "v1", "k4_tables", "INT32_MAX", "int32_t", "packed",
                           "*/ oops /* ?\?/\n#error \\", "2 \xc2\xb0 C", "k10", "x_code"}) {
    trials.push_back(trial_of(fmt::format("k{}", trials.size()), lookup(9, 7, text, text)));
    trials.back().design.approximator = text;
    trials.back().design.parameters = {{text, text}};
  }
  check_equal_to_interpreter(trials, "gcc -std=c99");
  check_equal_to_interpreter(trials, "g++");
  trials[0].design.name = "f(void); int g";
  CHECK_THROWS_AS(print_c(trials[0].design), InputError);
}

TEST_CASE("two exports link into one freestanding program, and tell what is outside") {
  Workspace workspace;
  write_c(workspace, trial_of("first", lookup(9, 7)).design);
  write_c(workspace, trial_of("second", lookup(300, 11)).design);
  workspace.write("main.c", R"(#include "first.h"
#include "second.h"
int main(void) {
  return !(first(3) == 37 && second(4) == 74 && first_outside(1) == -1 && first_outside(2) == 0 &&
           first_outside(10) == 0 && first_outside(11) == 1 && second_outside(11) == 0);
}
)");
  for (const char* compiler : {"gcc", "g++"}) {
    CHECK_NOTHROW(run_checked(
        workspace, fmt::format("{0} -c -ffreestanding first.c second.c && {0} main.c *.o && "
                               "./a.out && {0} -nostdlib -Wl,-e,main main.c *.o",
                               compiler)));
  }
}

TEST_CASE("on AVR the tables lie in flash, and what cannot work is an error") {
  Workspace workspace;
  const std::string build =
      fmt::format("avr-gcc -mmcu=atmega2560 -std=c99 -Os -c {}", strict_warnings);
  write_c(workspace, trial_of("small", lookup(300, 11, "ADC")).design);
  const std::string symbols = run_checked(workspace, build + " small.c && avr-objdump -t small.o");
  CHECK(symbols.find(".progmem.data\t00000258 small_tables") != std::string::npos);
  write_c(workspace, trial_of("large", lookup(20000, 11)).design);
  CHECK(workspace.shell(build + " large.c").err.find("tables take 40000 bytes") !=
        std::string::npos);
  Kernel precise = lookup(9, 7);
  precise.outputs[0].type = *PortType::parse("f64");
  write_c(workspace, trial_of("precise", precise).design);
  CHECK(workspace.shell(build + " precise.c").err.find("64-bit double") != std::string::npos);
}

TEST_CASE("tables are packed where it pays") {
  const auto bits_per_entry = [](int entries, int bits, bool counts_code) {
    Cost cost;
    cost.counts_code = counts_code;
    ProvenKernel proven = prove(lookup(entries, bits));
    choose_packing(proven, cost);
    CHECK(proven.kernel.tables[0].packed == (footprint(proven).tables[0].bits != 16));
    return footprint(proven).tables[0].bits;
  };
  CHECK(bits_per_entry(9, 11, false) == 11);
  CHECK(bits_per_entry(9, 16, false) == 16);
  CHECK(bits_per_entry(9, 11, true) == 16);
  CHECK(bits_per_entry(300, 11, true) == 11);
}

TEST_CASE("estimates are not under Cortex-M4's figures, and close to them") {
  std::vector<Trial> trials = corpus(realistic_kernel, 500000, 30);
  for (const Trial& trial : corpus(realistic_classifier, 600000, 8)) trials.push_back(trial);
  const std::vector<CortexM4Run> runs = run_on_cortex_m4(trials);
  std::size_t close_in_flash = 0;
  for (std::size_t k = 0; k < trials.size(); ++k) {
    const ProvenKernel& proven = trials[k].design.proven;
    const Footprint size = footprint(proven);
    INFO(trials[k].design.name);
    CHECK(runs[k].outputs == run(proven.kernel, trials[k].inputs));
    CHECK(size.flash_bytes() >= runs[k].flash_bytes);
    CHECK(size.instructions >= runs[k].instructions);
    CHECK(stack_bytes(proven) >= runs[k].stack_bytes);
    close_in_flash += size.flash_bytes() <= 1.2 * runs[k].flash_bytes ? 1 : 0;
  }
  CHECK(2 * close_in_flash > trials.size());
}

}  // namespace
}  // namespace bitbudget::testing
