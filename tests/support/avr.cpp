#include "support/avr.hpp"

#include <fmt/core.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_io.h>

#include <algorithm>
#include <bitbudget/c_source.hpp>
#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace bitbudget::testing {
namespace {

constexpr const char* processor = "atmega1284p";
// The program reads its inputs from GPIOR1, and writes its results to GPIOR2.
constexpr avr_io_addr_t input_register = 0x4A;
constexpr avr_io_addr_t output_register = 0x4B;

std::size_t bytes_of(PortType type) { return type.holder().bits / 8; }

std::string c_type(PortType type) {
  if (!type.is_integer()) return "float";
  return fmt::format("{}int{}_t", type.codes().low < 0 ? "" : "u", type.holder().bits);
}

/// Statements that read one row, call the design and write the results.
std::string call(const Design& design) {
  const Kernel& kernel = design.proven.kernel;
  std::string text;
  std::string arguments;
  std::string writes;
  if (kernel.is_classifier()) {
    text = fmt::format("{} in_[{}]; get_(in_, sizeof in_); ", c_type(kernel.features.type),
                       kernel.features.entries.size());
    arguments = ", in_";
  }
  for (std::size_t i = 0; i < kernel.inputs.size(); ++i) {
    text +=
        fmt::format("{0} in{1}_; get_(&in{1}_, sizeof in{1}_); ", c_type(kernel.inputs[i].type), i);
    arguments += fmt::format(", in{}_", i);
  }
  const bool returns = kernel.is_classifier() || kernel.outputs.size() == 1;
  for (std::size_t o = 0; o < kernel.outputs.size(); ++o) {
    text += fmt::format("{} out{}_[{}]; ", c_type(kernel.outputs[o].type), o,
                        std::max<std::int64_t>(1, array_size(kernel, kernel.outputs[o])));
    if (o > 0 || !returns) arguments += fmt::format(", out{}_", o);
    writes += fmt::format("put_(out{0}_, sizeof out{0}_); ", o);
  }
  const std::string assignment =
      returns ? fmt::format("*out0_ = ({})", c_type(kernel.outputs[0].type)) : "";
  return fmt::format("{}{}{}({}); {}", text, assignment, design.name, arguments.erase(0, 2),
                     writes);
}

std::string program(const Trial& trial) {
  return fmt::format(R"(#include "{0}.c"
#include "{0}_test.c"
#include <avr/io.h>
static void get_(void *to, size_t size) {{ for (uint8_t *at = to; size--;) *at++ = GPIOR1; }}
static void put_(void *from, size_t size) {{ for (uint8_t *at = from; size--;) GPIOR2 = *at++; }}
int main(void) {{
  GPIOR2 = (uint8_t){0}_self_test();
  for (long row_ = 0; row_ < {1}; ++row_) {{ {2} }}
  __asm__ volatile("cli\n sleep");
}}
)",
                     trial.design.name, row_count(trial.inputs), call(trial.design));
}

struct Traffic {
  std::string inputs;
  std::size_t read = 0;
  std::string outputs;
};

/// What the image writes when it reads `inputs`.
std::string simulate(std::string image, std::string inputs) {
  avr_global_logger_set([](avr_t*, int, const char*, va_list) {});
  const auto release = [](avr_t* avr) {
    avr_terminate(avr);
    std::free(avr);
  };
  const std::unique_ptr<avr_t, decltype(release)> avr(avr_make_mcu_by_name(processor), release);
  avr_init(avr.get());
  avr_loadcode(avr.get(), reinterpret_cast<std::uint8_t*>(image.data()), image.size(), 0);
  Traffic traffic{std::move(inputs)};
  avr_register_io_read(
      avr.get(), input_register,
      [](avr_t*, avr_io_addr_t, void* state) -> std::uint8_t {
        Traffic& from = *static_cast<Traffic*>(state);
        return from.read < from.inputs.size() ? from.inputs[from.read++] : 0;
      },
      &traffic);
  avr_register_io_write(
      avr.get(), output_register,
      [](avr_t*, avr_io_addr_t, std::uint8_t byte, void* state) {
        static_cast<Traffic*>(state)->outputs += static_cast<char>(byte);
      },
      &traffic);
  constexpr avr_cycle_count_t most_cycles = 2'000'000'000;
  int state = cpu_Running;
  while (state == cpu_Running && avr->cycle < most_cycles) state = avr_run(avr.get());
  if (state != cpu_Done) throw std::runtime_error("the AVR program did not finish");
  return traffic.outputs;
}

Columns results(const Trial& trial, const std::string& image) {
  const Kernel& kernel = trial.design.proven.kernel;
  std::string inputs;
  for (std::size_t row = 0; row < row_count(trial.inputs); ++row) {
    for (std::size_t i = 0; i < trial.inputs.size(); ++i) {
      const PortType type = kernel.is_classifier() ? kernel.features.type : kernel.inputs[i].type;
      const std::uint64_t bits = to_bits(type, trial.inputs[i][row]);
      inputs.append(reinterpret_cast<const char*>(&bits), bytes_of(type));
    }
  }
  const std::string bytes = simulate(image, inputs);
  if (const int failed = static_cast<unsigned char>(bytes.at(0)))
    throw std::runtime_error(fmt::format("{} fails vector {} on AVR", trial.design.name, failed));
  Columns outputs(result_columns(kernel));
  std::size_t next = 1;
  for (std::size_t row = 0; row < row_count(trial.inputs); ++row) {
    for (std::size_t column = 0; column < outputs.size(); ++column) {
      const PortType type = kernel.outputs[std::min(column, kernel.outputs.size() - 1)].type;
      std::uint64_t bits = 0;
      next += bytes.copy(reinterpret_cast<char*>(&bits), bytes_of(type), next);
      outputs[column].push_back(from_bits(type, bits));
    }
  }
  return outputs;
}

}  // namespace

bool suits_avr(const Design& design) {
  const auto is_double = [](const Port& port) { return port.type.bits == 64; };
  return std::ranges::none_of(design.proven.kernel.inputs, is_double) &&
         std::ranges::none_of(design.proven.kernel.outputs, is_double) &&
         flash_bytes(design) < 32768;
}

std::vector<Columns> run_on_avr(const std::vector<Trial>& trials) {
  Workspace workspace;
  std::string names;
  for (const Trial& trial : trials) {
    const std::string& name = trial.design.name;
    write_c(workspace, trial.design);
    workspace.write(name + "_test.c", print_self_test(trial.design));
    workspace.write(name + "_main.c", program(trial));
    names += name + "\n";
  }
  workspace.write("names_", names);
  run_checked(workspace, fmt::format("xargs -a names_ -P $(nproc) -I @ sh -c 'avr-gcc -mmcu={} "
                                     "-std=c99 -Os {} @_main.c -o @.elf && "
                                     "avr-objcopy -O binary -j .text -j .data @.elf @.bin'",
                                     processor, strict_warnings));
  std::vector<Columns> runs;
  runs.reserve(trials.size());
  for (const Trial& trial : trials)
    runs.push_back(results(trial, workspace.read(trial.design.name + ".bin")));
  return runs;
}

}  // namespace bitbudget::testing
