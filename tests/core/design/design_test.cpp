#include <doctest/doctest.h>

#include <bitbudget/builder.hpp>
#include <bitbudget/design.hpp>
#include <bitbudget/error.hpp>
#include <bitbudget/interpreter.hpp>

#include "support/random_kernel.hpp"
#include "support/workspace.hpp"

namespace bitbudget {
namespace {

Design design_of(Kernel kernel) {
  return {"curve",
          "a \"quoted\" näme",
          {{"segments", 8.0}, {"tolerance", 0.1}, {"knots", "even"}},
          prove(std::move(kernel)),
          {{0.097}, {{662}}, true}};
}

Design small_design() {
  Builder builder;
  const PortType byte{PortType::Kind::unsigned_integer, 8};
  const Value x = builder.input({{"x", byte, 0.1, 3}, {0, 255}});
  const TableRef levels = builder.table("levels", "Per quarter.", {1, 2, 3, 20});
  const Variable sum = builder.variable(0);
  builder.repeat(3, [&](Value) { sum.set(sum.get() + levels[x >> 6]); });
  builder.output({{"y", byte}}, sum.get());
  return design_of(std::move(builder).finish());
}

TEST_CASE("a saved design opens as it was") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const Design design = design_of(testing::random_kernel(seed));
    const Kernel& kernel = design.proven.kernel;
    const Design opened = parse_design(save_design(design), "curve.json");
    CHECK(opened.name == design.name);
    CHECK(opened.approximator == design.approximator);
    CHECK(opened.parameters == design.parameters);
    CHECK(opened.accuracy == design.accuracy);
    CHECK(opened.proven.kernel == prove(kernel).kernel);
    const Columns inputs = testing::random_inputs(kernel, seed, 100);
    CHECK(run(opened.proven.kernel, inputs) == run(kernel, inputs));
  }
}

TEST_CASE("a file opens with a byte order mark, and a missing one is named") {
  testing::Workspace workspace;
  const std::string json = save_design(small_design());
  CHECK(save_design(read_design(workspace.write("a.json", "\xEF\xBB\xBF" + json))) == json);
  CHECK_THROWS_WITH_AS(read_design(workspace.path() / "b.json"), doctest::Contains("b.json"),
                       InputError);
}

TEST_CASE("the summary prints whole numbers as integers") {
  const std::string summary = summary_json(small_design());
  CHECK(summary.find(R"({"segments":8,"tolerance":0.1,"knots":"even"},"bits":)") !=
        std::string::npos);
  CHECK(summary.ends_with(R"("error":[0.097],"worst_input":[[662]],"checked":"exhaustive"})"));
}

TEST_CASE("damage is named") {
  const auto refused = [](std::string_view from, std::string_view to, const char* message) {
    std::string json = save_design(small_design());
    json.replace(json.find(from), from.size(), to);
    CHECK_THROWS_WITH_AS(parse_design(json, "curve.json"), doctest::Contains(message), InputError);
  };
  refused(R"("format": 1)", R"("format": 2)", "curve.json: not a usable design: it has format 2");
  refused(R"("format": 1)", R"("format" 1)", "line 2");
  refused(R"("tables")", R"("tablets")", "'tables' is missing");
  refused(R"("u8")", R"("u64")", "'inputs[0].type' must be");
  refused(R"("step":0.1)", R"("step":0)", "positive step");
  refused("3,20]", "3,2.5]", "'tables[0].values[3]' must be a whole number");
  refused("3,20]", "3,18446744073709551615]", "smaller magnitude");
  refused("3,20]", "3,200]", "5 bits cannot");
  refused("3,20]", "20]", "index out of bounds");
  refused(R"("add")", R"("call")", "the name of an operation");
  refused(R"("loop",3)", R"("loop",9000000000000)", "operations per call");
  refused(R"("loop",3)", R"("loop",30)", "output outside its type");
  refused(R"("end")", R"("constant",0)", "no end");
  refused(R"("input",0)", R"("input",1)", "names no input");
  refused(R"("input",0)", R"("scratch",9000000000000)", "scratch entries");
  refused(R"("input",0)", R"("abs",0)", "not in scope");
  refused("{", std::string(1 << 21, '['), "larger than any design");
}

TEST_CASE("no cut or changed character gives anything but a design or an InputError") {
  const std::string json = save_design(small_design());
  for (std::size_t at = 0; at + 1 < json.size(); ++at) {
    CHECK_THROWS_AS(parse_design(json.substr(0, at), "cut.json"), InputError);
    for (const char character : {'0', '7', '-', '['}) {
      std::string changed = json;
      changed[at] = character;
      try {
        const Design design = parse_design(changed, "changed.json");
        CHECK(run(design.proven.kernel, {{0, 255}}).size() == 1);
      } catch (const InputError& error) {
        CHECK(std::string_view(error.what()).starts_with("changed.json: "));
      }
    }
  }
}

}  // namespace
}  // namespace bitbudget
