#include "support/compiled.hpp"

#include <fmt/core.h>

#include <bitbudget/c_source.hpp>
#include <stdexcept>

namespace bitbudget::testing {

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
