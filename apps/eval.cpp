#include <bitbudget/error.hpp>
#include <bitbudget/evaluate.hpp>
#include <iostream>

#include "command.hpp"

namespace bitbudget::app {
namespace {

Status run_eval(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.operands();
  if (files.empty()) throw InputError("give the NAME.json that `bitbudget fit` wrote");
  const Design design = read_design(files[0]);
  if (arguments.has("transform") && !design.transform) {
    throw InputError(files[0] +
                     ": the design has no transform; drop --transform, or fit a "
                     "classifier that has one, such as mixture-transform");
  }
  TableReader rows = files.size() == 1 || files[1] == "-"
                         ? TableReader(std::cin, "standard input", input_names(design))
                         : TableReader(files[1], input_names(design));
  const auto write = arguments.has("transform") ? transform_rows : evaluate_rows;
  write(design, rows, std::cout, arguments.has("codes"));
  return Status::done;
}

}  // namespace

Command eval_command() {
  return {.name = "eval",
          .operands = "DESIGN.json [ROWS.csv]",
          .summary = "Run a saved design on rows, bit for bit as its C does.",
          .most_operands = 2,
          .flags = {{"codes", "", "Read and write integer codes, not real units"},
                    {"transform", "", "Write a classifier's transformed rows, not its labels"}},
          .run = run_eval};
}

}  // namespace bitbudget::app
