#include <algorithm>
#include <bitbudget/classes.hpp>
#include <bitbudget/registry.hpp>
#include <set>

#include "support/refusal.hpp"
#include "support/workspace.hpp"

namespace bitbudget {
namespace {

using Words = std::vector<std::string>;

Dataset load(const std::string& train, const std::string& keys = "", const std::string& test = "",
             int seed = 0) {
  testing::Workspace workspace;
  workspace.write("train.csv", train);
  workspace.write("test.csv", test);
  const Scenario scenario = parse_scenario(
      "goal = {budget = '1 kB', seed = " + std::to_string(seed) +
          "}\n[target]\ntrain = 'train.csv'\n" + (test.empty() ? "" : "test = 'test.csv'\n") + keys,
      workspace.path() / "s.toml");
  const Registry registry = Registry::standard();
  const TargetOffer& offer = registry.target("classes", "");
  const auto target = offer.make(scenario, scenario.target.checked(offer.options));
  return static_cast<const Classes&>(*target).dataset();
}

/// Row i has the feature i, and the classes have these sizes.
std::string numbered_rows(const std::vector<int>& sizes) {
  std::string table = "label,x\n";
  int row = 0;
  for (std::size_t label = 0; label < sizes.size(); ++label) {
    for (int i = 0; i < sizes[label]; ++i) {
      table += std::to_string(label) + "," + std::to_string(row++) + "\n";
    }
  }
  return table;
}

TEST_CASE("labels and categories are sorted, and test columns go by name") {
  const Dataset data = load(
      ",id,colour,size,doors,kind\n0,a,red,1,10,pear\n1,b,blue,2,4,apple\n"
      "2,c,red,3,?,pear\n",
      "label = 'kind'\nignore = 'id'\ncategories = 'doors'",
      "kind,doors,size,colour\npear,10,7,blue\n");
  CHECK(data.labels == Words{"apple", "pear"});
  CHECK(data.features.entries ==
        std::vector<Feature>{{"colour", {"blue", "red"}}, {"size"}, {"doors", {"4", "10", "?"}}});
  CHECK(data.test.values == std::vector<float>{0, 7, 1});
  CHECK(data.test.labels == std::vector<std::int32_t>{1});
  std::set<std::vector<float>> rows;
  for (std::size_t i = 0; i < data.train.size(); ++i) {
    const auto row = data.train.row(i);
    rows.insert({row[0], row[1], row[2], static_cast<float>(data.train.labels[i])});
  }
  CHECK(rows == std::set<std::vector<float>>{{1, 1, 1, 1}, {0, 2, 0, 0}, {1, 3, 2, 1}});
}

TEST_CASE("the feature type is the smallest that holds the data") {
  for (const auto& [value, type] :
       std::vector<std::pair<std::string, std::string>>{{"255", "u8"},
                                                        {"2.0", "u8"},
                                                        {"-128", "i8"},
                                                        {"256", "u16"},
                                                        {"-129", "i16"},
                                                        {"65536", "u32"},
                                                        {"-40000", "i32"},
                                                        {"0.5", "f32"},
                                                        {"1e9", "f32"}}) {
    CHECK(load("label,x\na,1\na,0\nb," + value).features.type.name() == type);
  }
}

TEST_CASE("the held-out rows are a seeded share of each class") {
  const std::string table = numbered_rows({200, 1, 40, 20});
  const Dataset data = load(table);
  const auto held = std::span(data.train.labels).last(data.held_out);
  CHECK(data.held_out == 39);
  CHECK(std::ranges::count(held, 0) == 30);
  CHECK(std::ranges::count(held, 1) == 0);
  CHECK(std::ranges::count(held, 2) == 6);
  CHECK(std::set(data.train.values.begin(), data.train.values.end()).size() == 261);
  CHECK(load(table).train.values == data.train.values);
  CHECK(load(table, "", "", 1).train.values != data.train.values);
  CHECK(load(numbered_rows({1, 2})).held_out == 1);
  CHECK(load(numbered_rows({3, 3}), "held_out = 0.99").held_out == 4);
  CHECK(load(numbered_rows(std::vector(1000, 80))).held_out == 10'000);
}

TEST_CASE("what is wrong with a table is named by file and line") {
  const std::string good = "label,x,hue\na,1,red\na,2,red\nb,3,blue\n";
  const auto refused = [&](const std::string& more, const std::string& keys,
                           const std::string& test, std::initializer_list<std::string> parts) {
    testing::check_refusal([&] { load(good + more, keys, test); }, parts);
  };
  refused("b,4\n", "", "", {"train.csv:5", "2 cells"});
  refused("b,,red\n", "", "", {"train.csv:5", "'x'", "missing"});
  refused("b,4,?\n", "", "", {"train.csv:5", "'hue'", "missing"});
  refused("NA,4,red\n", "", "", {"train.csv:5", "'label'", "missing"});
  refused("b,4,RED\n", "", "", {"train.csv:5", "'RED' is 'red'"});
  refused("b,4,red.\n", "", "", {"train.csv:5", "'red.' is 'red'"});
  refused("b,4,ｒｅｄ\n", "", "", {"train.csv:5", "is 'red'"});
  CHECK(load(good + "ros\u00E9,4,red\nrose\u0301,5,red\n").labels == Words{"a", "b", "ros\u00E9"});
  refused("b,1 200,red\nb,1 300,red\nb,$4,red\nb,5%,red\n", "", "",
          {"train.csv:5", "thousands separators"});
  CHECK(load(good + "A,4,red\n").labels == Words{"A", "a", "b"});
  CHECK(load(good + "NA,4,RED\n", "categories = ['hue', 'label']").labels.size() == 3);
  refused("b,four,red\n", "", "", {"train.csv:5", "'four' is not a number"});
  refused("b,1e39,red\n", "", "", {"train.csv:5", "f32"});
  refused("b,16,red\n", "feature_type = 'u4'", "", {"train.csv:5", "0 to 15"});
  refused("b,0.5,red\n", "feature_type = 'u8'", "", {"train.csv:5", "whole numbers"});
  refused("", "", "label,x,hue\nc,1,red\n", {"test.csv:2", "'c' never occurs"});
  refused("", "", "label,x,hue\na,1,green\n", {"test.csv:2", "'green' never occurs"});
  refused("", "", "label,x,hue\na,-1,red\n", {"test.csv:2", "feature_type"});
  refused("", "", "label,x\na,1\n", {"test.csv:1", "'hue'"});
  refused("", "ignore = ['x', 'hue']", "", {"s.toml:3", "no feature"});
  refused("", "label = 'x'", "", {"s.toml:4", "no two rows"});
  refused("", "held_out = 15", "", {"s.toml:4", "share"});
  refused("", "[[input]]\nname = 'x'", "", {"s.toml:4", "remove [[input]]"});
  testing::check_refusal([] { load(numbered_rows({5})); }, {"another class"});
  testing::check_refusal([] { load(numbered_rows(std::vector(1001, 2))); },
                         {"train.csv:2002", "1000 classes"});
}

TEST_CASE("a table may have 4096 features and no more") {
  std::string header = "label";
  std::string cells;
  for (int i = 0; i <= 4096; ++i) {
    header += ",f" + std::to_string(i);
    cells += ",1";
  }
  const std::string table = header + "\na" + cells + "\na" + cells + "\nb" + cells;
  CHECK(load(table, "ignore = 'f0'").train.features == 4096);
  testing::check_refusal([&] { load(table); }, {"4097 features"});
}

}  // namespace
}  // namespace bitbudget
