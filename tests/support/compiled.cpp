#include "support/compiled.hpp"

#include <fmt/core.h>

#include <bit>
#include <bitbudget/c_source.hpp>
#include <stdexcept>

namespace bitbudget::testing {

double from_bits(PortType type, std::uint64_t bits) {
  if (!type.is_integer()) {
    return type.bits == 64 ? std::bit_cast<double>(bits)
                           : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  const int unused = 64 - type.holder().bits;
  return type.codes().low < 0
             ? static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused)
             : static_cast<double>(bits << unused >> unused);
}

std::uint64_t to_bits(PortType type, double raw) {
  if (type.is_integer()) return static_cast<std::uint64_t>(static_cast<std::int64_t>(raw));
  return type.bits == 64 ? std::bit_cast<std::uint64_t>(raw)
                         : std::bit_cast<std::uint32_t>(static_cast<float>(raw));
}

void write_c(Workspace& workspace, const Design& design) {
  const CSource c = print_c(design);
  workspace.write(design.name + ".h", c.header);
  workspace.write(design.name + ".c", c.source);
}

std::string run_checked(Workspace& workspace, const std::string& command) {
  Outcome outcome = workspace.shell(command);
  if (outcome.status != 0) throw std::runtime_error(command + "\n" + outcome.err.substr(0, 4000));
  return std::move(outcome.out);
}

std::vector<Columns> run_compiled(const std::vector<Trial>& trials, const std::string& compiler) {
  return run_c(
      trials,
      fmt::format("{} {} -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all",
                  compiler, strict_warnings));
}

Columns run_compiled(const Design& design, const Columns& inputs) {
  return run_compiled(std::vector<Trial>{{design, inputs}}).front();
}

}  // namespace bitbudget::testing
