#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>

#include "support/workspace.hpp"

namespace bitbudget::testing {
namespace {

constexpr const char* without_goal = R"([[input]]
name = "x"
range = [0, 1]
[[output]]
name = "y"
formula = "x^3"
)";
constexpr const char* sweep =
    "bitbudget compare cube.toml --approximator lookup-table --approximator spline-network "
    "--errors 1e-1:1e-3 --format csv";

class Bench : public Workspace {
 public:
  Bench() { write("cube.toml", without_goal); }

  std::string output(const std::string& command) {
    const Outcome outcome = shell(command);
    REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.err);
    return outcome.out;
  }

  /// What jq makes of the rows.
  std::string query(const std::string& arguments, const std::string& filter) {
    return output(
        fmt::format("bitbudget compare {} --format json >rows.json && jq -cj '{}' rows.json",
                    arguments, filter));
  }

  int saved_points() { return std::stoi(output("ls bitbudget-out/compare-points | wc -l")); }
};

TEST_CASE_FIXTURE(Bench, "compare climbs a ladder on scenarios that have no goal") {
  const std::string table = "cube.toml --approximator lookup-table --cost bits ";
  CHECK(query(table + "--errors 1e-1:1e-3", "map(.max_error)") == "[0.1,0.01,0.001]");
  CHECK(query(table + "--budgets 16B:64B,100B,16B", "map(.budget_bits / 8)") == "[16,32,64,100]");
  CHECK(query(table + "--budgets 10B:1kB --steps 3", "map(.budget_bits / 8)") == "[10,100,1000]");
  write("other.toml", without_goal);
  CHECK(query(table + "other.toml --errors 0.01",
              "map([.scenario, .error <= .max_error, .bits == (.tables | add), .on_front])") ==
        R"([["cube",true,true,true],["other",true,true,true]])");
}

TEST_CASE_FIXTURE(Bench, "without a ladder, compare finds what fit finds") {
  const std::string problem = "cube.toml --approximator spline-network --max-error 1e-3";
  const std::string figures = "[.bits, .flash, .instructions, .parameters]";
  CHECK(query(problem, ".[] | " + figures) ==
        output(fmt::format("bitbudget fit {} --json | jq -cj '{}'", problem, figures)));
}

TEST_CASE_FIXTURE(Bench, "the front holds exactly the designs that no other beats") {
  CHECK(query("cube.toml --approximator lookup-table --approximator spline-network "
              "--errors 1e-1:1e-3 --steps 5",
              ". as $all | map(. as $r | [$r.cost, $r.error, $r.instructions] as $own | .on_front "
              "!= any($all[]; .cost <= $r.cost and .error <= $r.error and .instructions <= "
              "$r.instructions and [.cost, .error, .instructions] != $own)) | unique") == "[true]");
}

TEST_CASE_FIXTURE(Bench, "a limit below the output's resolution does not stop a ladder") {
  const std::string coarse =
      "cube.toml --approximator lookup-table --set output.type=u8 --set output.step=1/255 "
      "--set goal.max_error=1e-3 --set input.type=u8 --set input.step=1/255 ";
  CHECK(query(coarse + "--budgets 1kB", "map(.reached)") == "[true]");
  CHECK(query(coarse + "--errors 1e-2,1e-3", R"(map([.reached, .reason != ""]))") ==
        "[[true,false],[false,true]]");
}

TEST_CASE_FIXTURE(Bench, "a failing approximator is a row with its reason") {
  CHECK(query("cube.toml --errors 0.1 --approximator lookup-table --approximator throws-error "
              "--plugin-dir " THROWING_PLUGIN_FOLDER,
              "map([.reached, .cost == null, .reason])") ==
        R"([[true,false,""],[false,true,"it failed: out of ideas"]])");
  CHECK(shell("bitbudget compare cube.toml --approximator lookup-table --budgets 1B").status == 1);
}

TEST_CASE_FIXTURE(Bench, "a run resumes from whatever was saved, and ends with the same rows") {
  const std::string rows = output(fmt::format("{} --threads 1", sweep));
  CHECK(saved_points() == 6);
  output(
      "cd bitbudget-out/compare-points && set -- * && rm $1 && : >$2 && truncate -s 99 $3 && "
      "touch -d 2001-01-01 *");
  CHECK(output(fmt::format("{} --threads 2", sweep)) == rows);
  CHECK(output("find bitbudget-out/compare-points -type f -newermt 2002-01-01 | wc -l") == "3\n");

  CHECK(output(fmt::format("{} --set 'output.formula=x^4'", sweep)) != rows);
  output("sed -i 's/x^3/x^5/' cube.toml");
  CHECK(output(sweep) != rows);
  output(fmt::format("{} --plugin-dir " THROWING_PLUGIN_FOLDER, sweep));
  CHECK(saved_points() == 24);
}

TEST_CASE_FIXTURE(Bench, "a changed data file makes saved points stale") {
  std::string table = "x,kind\n";
  for (int x = 0; x < 100; ++x) table += fmt::format("{},{}\n", x, x < 50 ? "low" : "high");
  write("kinds.toml", "[target]\nkind = 'classes'\ntrain = 'rows.csv'\nlabel = 'kind'\n");
  for (const char* last : {"", "", "100,high\n"}) {
    write("rows.csv", table + last);
    output("bitbudget compare kinds.toml --errors 0.3 --approximator mixture-transform");
  }
  CHECK(saved_points() == 2);
}

TEST_CASE_FIXTURE(Bench, "compare names what is wrong with its arguments") {
  for (const auto& [arguments, phrase] : {std::pair{"", "there is no goal"},
                                          {"--budgets 64:1kB", "'64' is no size"},
                                          {"--budgets 1B:2B:3B", "FROM:TO"},
                                          {"--errors 0:1", "must be positive"},
                                          {"--errors 0.1 --budgets 1kB", "not both"},
                                          {"--errors 0.1:1 --steps 1", "from 2 to"},
                                          {"--errors 0.1 --format xml", "table, csv or json"},
                                          {"--errors 0.1 --approximator nope", "'nope'"},
                                          {"--errors 0.1 cube.toml", "its own name"}}) {
    const Outcome outcome = shell(fmt::format("bitbudget compare cube.toml {}", arguments));
    CHECK(outcome.status == 2);
    CHECK_MESSAGE(outcome.err.find(phrase) != std::string::npos, outcome.err);
  }
}

TEST_CASE_FIXTURE(Bench, "two ranks print the rows of one" * doctest::skip(BITBUDGET_MPI == 0)) {
  const std::string rows = output(fmt::format(
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun -np 2 --host localhost:2 "
      "--bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo {} --threads "
      "1",
      sweep));
  CHECK(saved_points() == 6);
  CHECK(rows == output(fmt::format("{} --output alone", sweep)));
}

}  // namespace
}  // namespace bitbudget::testing
