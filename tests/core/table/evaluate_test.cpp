#include <bitbudget/evaluate.hpp>
#include <sstream>

#include "support/refusal.hpp"

namespace bitbudget {
namespace {

/// Evaluates a design whose output code is its input code, with a step of 2.
std::string evaluated(const KernelInput& input, const std::string& table, bool codes = false) {
  Design design;
  design.proven.kernel = {.inputs = {input},
                          .outputs = {{{"y", {PortType::Kind::signed_integer, 32}, 2}, 0}},
                          .program = {{Op::input}}};
  std::istringstream in(table);
  TableReader rows(in, "t.csv", input_names(design));
  std::ostringstream out;
  evaluate_rows(design, rows, out, codes);
  return out.str();
}

TEST_CASE("real inputs round to codes and saturate at the C type") {
  const KernelInput x{{"x", {PortType::Kind::unsigned_integer, 4}, 0.5, 1}, {0, 15}};
  CHECK(evaluated(x, "note,X\na,1.3\nb,-9\nc,1e9\n") == "x,y\n1.3,8\n-9,0\n1000000000,510\n");
  CHECK(evaluated(x, "x\n200\n", true) == "x,y\n200,200\n");
  CHECK(evaluated(x, "x\n") == "x,y\n");
  testing::check_refusal([&] { evaluated(x, "x\n1\n256\n", true); }, {"t.csv:3", "0 to 255"});
  testing::check_refusal([&] { evaluated(x, "x\n1.5\n", true); }, {"t.csv:2", "whole"});
  testing::check_refusal([&] { evaluated(x, "x\nnan\n"); }, {"t.csv:2", "finite"});

  std::string table = "x\n";
  std::string wanted = "x,y\n";
  for (int row = 0; row < 10000; ++row) {
    table += std::to_string(row % 16) + '\n';
    wanted += std::to_string(row % 16) + ',' + std::to_string(row % 16) + '\n';
  }
  CHECK(evaluated(x, table, true) == wanted);
}

TEST_CASE("float inputs may be nan or infinite") {
  const KernelInput x{{"x"}, {0, 1}, false, 4};
  CHECK(evaluated(x, "x\nnan\ninf\n0.5\n") == "x,y\nnan,0\ninf,30\n0.5,16\n");
}

}  // namespace
}  // namespace bitbudget
