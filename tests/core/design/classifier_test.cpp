#include <bitbudget/builder.hpp>
#include <bitbudget/c_source.hpp>
#include <bitbudget/evaluate.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>
#include <sstream>

#include "support/compiled.hpp"
#include "support/refusal.hpp"

namespace bitbudget::testing {
namespace {

constexpr PortType u8{PortType::Kind::unsigned_integer, 8};
constexpr PortType u16{PortType::Kind::unsigned_integer, 16};
constexpr PortType f64{PortType::Kind::floating, 64};

/// Class 1 if the size is above 9, with a probability of 3/4 if red and else of 1.
Design fruit() {
  const FeatureArray features{u8, {{"size"}, {"colour", {"green", "red"}}}};
  const std::vector<std::string> labels{"=plum", "*/ \"m\xc3\xa9lon\", ?\?/\n\\"};
  Builder builder;
  builder.classify(features, labels);
  const Value label = builder.feature(0) > 9;
  const Scratch shares = builder.scratch(2);
  const Value doubt = min(builder.feature(1), 1) << 13;
  shares.set(label, 32768 - doubt);
  shares.set(1 - label, doubt);
  builder.output({{"label", u8}}, label);
  builder.output({{"probabilities", u16, 0x1p-15}}, shares);

  Builder hidden;
  hidden.classify(features, labels);
  hidden.output({{"half", f64}, -1, 1}, hidden.feature(0));
  return {"fruit",
          "test",
          {},
          prove(std::move(builder).finish()),
          {{0.25}, {}, false, {{"held-out", {{3, 1}, {0, 0}}}, {"train", {{5, 0}, {1, 2}}}}},
          {{"information", 0.5}},
          prove(std::move(hidden).finish())};
}

void decisions(const Design& design, TableReader& rows, std::ostream& out, bool codes) {
  evaluate_rows(design, rows, out, codes);
}

std::string evaluated(decltype(transform_rows)* write, const std::string& table, bool codes) {
  const Design design = fruit();
  std::istringstream in(table);
  TableReader rows(in, "rows.csv", input_names(design));
  std::ostringstream out;
  write(design, rows, out, codes);
  return out.str();
}

ProvenKernel one_feature(PortType type, Value index, Value exponent) {
  Builder builder;
  builder.classify({type, {{"x"}}}, {"a"});
  builder.output({{"y", f64}}, builder.feature(index, exponent));
  return prove(std::move(builder).finish());
}

TEST_CASE("a float feature is scaled, truncated and saturated") {
  CHECK(run(one_feature({}, 0, 2).kernel, {{1.3, -1.3, 1e30, -INFINITY, NAN}}) ==
        Columns{{5, -5, 0x1p30, -0x1p30, -0x1p30}});
  CHECK(run(one_feature(u8, 0, 2).kernel, {{200}}) == Columns{{200}});
  CHECK(one_feature({PortType::Kind::signed_integer, 12}, 0, 0).ranges.back() ==
        CodeRange{-32768, 32767});
  CHECK_THROWS_AS(one_feature({}, 1, 0), KernelError);
  CHECK_THROWS_AS(one_feature({}, 0, 101), KernelError);
}

TEST_CASE("an array output must end within its type") {
  const auto ending_with = [](std::int64_t last) {
    Builder builder;
    builder.classify({u8, {{"x"}}}, {"a"});
    const Scratch shares = builder.scratch(1);
    shares.set(0, builder.feature(0) << 20);
    shares.set(0, min(shares[0], last));
    builder.output({{"probabilities", u16}}, shares);
    return prove(std::move(builder).finish());
  };
  CHECK(run(ending_with(65535).kernel, {{0, 1}}) == Columns{{0, 65535}});
  CHECK_THROWS_AS(ending_with(65536), KernelError);
}

TEST_CASE("a kernel may have 4096 features, 1000 classes and 5000 outputs") {
  Builder builder;
  builder.classify({u8, std::vector<Feature>(4096)}, std::vector<std::string>(1000));
  const Scratch units = builder.scratch(5000);
  builder.repeat(5000, [&](Value unit) { units.set(unit, builder.feature(unit & 4095) + unit); });
  for (int unit = 0; unit < 5000; ++unit) builder.output({{"unit", f64}}, units[unit]);
  CHECK(run(prove(std::move(builder).finish()).kernel, Columns(4096, {7})).back()[0] == 5006);
}

TEST_CASE("a classifier is saved whole, and summarized") {
  const Design design = fruit();
  const std::string json = save_design(design);
  const Design again = parse_design(json, "fruit.json");
  CHECK(again.proven.kernel == design.proven.kernel);
  CHECK(again.accuracy == design.accuracy);
  CHECK(again.figures == design.figures);
  CHECK(save_design(again) == json);
  const std::string summary = summary_json(design);
  CHECK(summary.find(R"("figures":{"information":0.5},"labels":["=plum",)") != std::string::npos);
  CHECK(summary.find(R"("error":0.25,"class_accuracy":[0.75,null],"matrix":[[3,1],[0,0]])") !=
        std::string::npos);
  std::string damaged = json;
  damaged.replace(damaged.find("[3,1]"), 5, "[3]");
  check_refusal([&] { parse_design(damaged, "fruit.json"); }, {"confusions[0].matrix[0]"});
}

TEST_CASE("eval writes labels, probabilities or the transform") {
  const auto rows_of = [](const std::string& csv) { return csv.substr(csv.rfind("\"\n") + 2); };
  const std::string table = "id,colour,size\nfirst,red,3\n";
  CHECK(evaluated(decisions, table, false).starts_with("label,p_=plum,"));
  CHECK(rows_of(evaluated(decisions, table, false)) == "\"'=plum\",0.75,0.25\n");
  CHECK(rows_of(evaluated(decisions, "colour,size\n0,30\n", true)) == "1,0,32768\n");
  CHECK(evaluated(transform_rows, table, false) == "half,id\n1.5,first\n");
  check_refusal([] { evaluated(decisions, "size,colour\n3,rod\n", false); },
                {"rows.csv:2", "'rod'", "red"});
}

TEST_CASE("a classifier's header names its labels, features and categories") {
  const std::string header = print_c(fruit()).header;
  for (const char* part : {"int fruit(const uint8_t features[2], uint16_t probabilities[2]);",
                           "75.00% on 4 held-out rows", "87.50% on 8 train rows", "twin"}) {
    CHECK_MESSAGE(header.find(part) != std::string::npos, part);
  }
  CHECK(header.find("_outside") == std::string::npos);
  Workspace workspace;
  write_c(workspace, fruit());
  workspace.write("main.c", R"(#include <stdio.h>
#include "fruit.h"
int main(void) {
  static const char *const names[FRUIT_CLASS_COUNT] = FRUIT_CLASS_NAMES;
  uint8_t x[FRUIT_FEATURE_COUNT];
  uint16_t p[FRUIT_CLASS_COUNT];
  x[FRUIT_FEATURE_SIZE] = 10;
  x[FRUIT_FEATURE_COLOUR] = FRUIT_CATEGORY_COLOUR_RED;
  fputs(names[fruit(x, p)], stdout);
  return p[FRUIT_LABEL_PLUM] != 8192;
}
)");
  for (const std::string compiler : {"gcc -std=c99 ", "g++ -std=c++11 "}) {
    CHECK(run_checked(workspace, compiler + strict_warnings + " main.c fruit.c && ./a.out") ==
          fruit().proven.kernel.labels[1]);
  }
}

}  // namespace
}  // namespace bitbudget::testing
