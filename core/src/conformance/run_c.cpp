#include <fmt/core.h>

#include <bitbudget/c_source.hpp>
#include <bitbudget/run_c.hpp>
#include <cstring>
#include <stdexcept>

#include "base/temporary_folder.hpp"

namespace bitbudget {
namespace {

std::string c_type(PortType type) {
  if (!type.is_integer()) return type.bits == 32 ? "float" : "double";
  return fmt::format("{}int{}_t", type.codes().low < 0 ? "" : "u", type.holder().bits);
}

std::string classifier_row_function(const Design& design) {
  const Kernel& kernel = design.proven.kernel;
  const std::size_t shares = result_columns(kernel) - 1;
  return fmt::format(R"(static void {0}_row_(void) {{
  {1} in_[{2}];
  uint16_t out_[{3} + 1] = {{0}};
  for (int i_ = 0; i_ < {2}; ++i_) in_[i_] = ({1})get_();
  put_({0}(in_{4}));
  for (int i_ = 0; i_ < {3}; ++i_) put_(out_[i_]);
}}
)",
                     design.name, c_type(kernel.features.type), kernel.features.entries.size(),
                     shares, shares > 0 ? ", out_" : "");
}

/// A function that reads one row of doubles and writes one.
std::string row_function(const Design& design) {
  const Kernel& kernel = design.proven.kernel;
  if (kernel.is_classifier()) return classifier_row_function(design);
  const bool returns = kernel.outputs.size() == 1;
  std::string declarations;
  std::string arguments;
  std::string writes;
  for (std::size_t i = 0; i < kernel.inputs.size(); ++i) {
    declarations += fmt::format("{0} in{1}_ = ({0})get_(); ", c_type(kernel.inputs[i].type), i);
    arguments += fmt::format(", in{}_", i);
  }
  for (std::size_t o = 0; o < kernel.outputs.size(); ++o) {
    declarations += fmt::format("{} out{}_; ", c_type(kernel.outputs[o].type), o);
    if (!returns) arguments += fmt::format(", &out{}_", o);
    writes += fmt::format("put_((double)out{}_); ", o);
  }
  return fmt::format("static void {0}_row_(void) {{ {1}{2}{0}({3}); {4}}}\n", design.name,
                     declarations, returns ? "out0_ = " : "", arguments.erase(0, 2), writes);
}

}  // namespace

std::size_t result_columns(const Kernel& kernel) {
  return kernel.outputs.size() +
         std::max<std::int64_t>(1, array_size(kernel, kernel.outputs.back())) - 1;
}

std::vector<Columns> run_c(const std::vector<CTrial>& trials, const std::string& compiler) {
  const TemporaryFolder folder;
  std::string includes;
  std::string functions;
  std::string calls;
  std::string rows;
  for (const auto& [design, inputs] : trials) {
    const CSource c = print_c(design);
    folder.write(design.name + ".h", c.header);
    folder.write(design.name + ".c", c.source);
    includes += fmt::format("#include \"{}.c\"\n", design.name);
    functions += row_function(design);
    calls += fmt::format("repeat_({}_row_, {});\n", design.name, row_count(inputs));
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      for (const auto& column : inputs) {
        rows.append(reinterpret_cast<const char*>(&column[row]), sizeof(double));
      }
    }
  }
  folder.write("rows_", rows);
  folder.write("main_.c", fmt::format(R"({}#include <stdio.h>
static double get_(void) {{ double x; return fread(&x, sizeof x, 1, stdin) ? x : 0; }}
static void put_(double y) {{ fwrite(&y, sizeof y, 1, stdout); }}
static void repeat_(void (*row)(void), long count) {{ while (count-- > 0) row(); }}
{}int main(void) {{ {} return 0; }}
)",
                                      includes, functions, calls));
  const std::string bytes = folder.output_of(compiler + " main_.c -o main_ && ./main_ <rows_");

  std::vector<Columns> results;
  const char* next = bytes.data();
  for (const auto& [design, inputs] : trials) {
    Columns& outputs = results.emplace_back(result_columns(design.proven.kernel),
                                            std::vector<double>(row_count(inputs)));
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      for (auto& column : outputs) {
        if (next + sizeof(double) > bytes.data() + bytes.size())
          throw std::runtime_error("the compiled program gave too few results");
        std::memcpy(&column[row], next, sizeof(double));
        next += sizeof(double);
      }
    }
  }
  return results;
}

}  // namespace bitbudget
