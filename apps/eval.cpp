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
  if (arguments.has("transform")) {
    transform_rows(design, rows, std::cout, arguments.has("codes"));
    return Status::done;
  }
  std::unique_ptr<Target> against;
  if (arguments.has("against"))
    against = load_plugins(arguments).make_target(read_scenario(arguments.value("against", "")));
  evaluate_rows(design, rows, std::cout, arguments.has("codes"), against.get());
  return Status::done;
}

}  // namespace

Command eval_command() {
  return {.name = "eval",
          .operands = "DESIGN.json [ROWS.csv]",
          .summary = "Run a saved design on rows, bit for bit as its C does.",
          .most_operands = 2,
          .flags = {{"codes", "", "Read and write integer codes, not real units"},
                    {"against", "SCENARIO", "Add the true outputs and the error to each row"},
                    {"transform", "", "Write a classifier's transformed rows, not its labels"}},
          .run = run_eval};
}

}  // namespace bitbudget::app
