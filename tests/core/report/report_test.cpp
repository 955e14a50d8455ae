#include <doctest/doctest.h>
#include <fmt/core.h>
#include <unistd.h>

#include <bitbudget/report.hpp>
#include <limits>

#include "support/workspace.hpp"

namespace bitbudget::testing {
namespace {

constexpr std::string_view kHostile = "</script><!--<script><img src=x><b>%DATA%";
/// The same as a text node, as Chromium prints one.
constexpr std::string_view kHostileShown =
    "&lt;/script&gt;&lt;!--&lt;script&gt;&lt;img src=x&gt;&lt;b&gt;%DATA%";

void check_shows(const std::string& seen, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    INFO(part, " in ", seen);
    CHECK(seen.find(part) != std::string::npos);
  }
}

struct Browser : Workspace {
  std::string output(const std::string& command) {
    const Outcome outcome = shell(command);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return outcome.out;
  }

  /// What inspector.html finds on a page, which must draw all its plots without a complaint.
  std::string open(const std::string& page) {
    const Outcome outcome = shell(fmt::format(
        "cat {} '" SOURCE_DIR
        "/tests/core/report/inspector.html' > inspected.html && "
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
        "--disable-background-networking --disable-component-update --user-data-dir=profile {} "
        "--enable-logging=stderr --window-size=1200,900 --dump-dom \"file://$PWD/inspected.html\"",
        page, geteuid() == 0 ? "--no-sandbox" : ""));
    INFO(outcome.err, outcome.out);
    REQUIRE(outcome.status == 0);
    CHECK(outcome.err.find(":CONSOLE") == std::string::npos);
    for (const char* flaw : {"blank: ", "NaN", "undefined"})
      CHECK(outcome.out.find(flaw) == std::string::npos);
    check_shows(outcome.out, {"scripts: 4\n", "foreign elements: 0\n"});
    return outcome.out;
  }

  /// An expression of jq on a page's data.
  std::string query(const std::string& page, const std::string& filter) {
    return output(
        fmt::format(R"(sed -n 's|^<script id="data"[^>]*>\(.*\)</script>$|\1|p' {} | jq -c '{}')",
                    page, filter));
  }
};

}  // namespace

TEST_CASE_FIXTURE(Browser, "a fit's page draws four plots, and is the same with any threads") {
  write("wave.toml", R"toml(
    input = [{name = "x", range = [0, 3]}]
    output = [{name = "y", formula = "sin(x)"}]
    goal = {max_error = 1e-3, approximators = ["spline-network"]})toml");
  output("OMP_NUM_THREADS=1 bitbudget fit wave.toml -o one");
  output("OMP_NUM_THREADS=3 bitbudget fit wave.toml -o three && cmp one/wave.html three/wave.html");
  check_shows(open("one/wave.html"),
              {"title: wave", "lookup-table (plain table)", "drawn: Error against storage",
               "drawn: Error of y across the input", "drawn: Where the bits went",
               "drawn: Error against neurons at a fixed budget"});
  CHECK(query("one/wave.html",
              "(.map.layers[0].worst | max) / .contestants[0].errors[0] | "
              ". > 0.95 and . < 1.01") == "true\n");
}

TEST_CASE_FIXTURE(Browser, "a heat map has one cell per code, and puts the error where it is") {
  write("ramp.toml", R"toml(
    input = [{name = "a", type = "u2"}, {name = "b", type = "u3"}]
    output = [{name = "y", type = "u8", formula = "a + b + (a == 3 && b == 1 ? 0.25 : 0)"}]
    goal = {max_error = 0.3, approximators = ["lookup-table"]})toml");
  output("bitbudget fit ramp.toml -o .");
  CHECK(query("ramp.html", ".map | [.axes[].cells, (.layers[0].worst | .[7], add)]") ==
        "[4,8,0.25,0.25]\n");
  check_shows(open("ramp.html"),
              {"drawn: Error of y across the input", "at a&nbsp;=&nbsp;3, b&nbsp;=&nbsp;1"});
}

TEST_CASE_FIXTURE(Browser, "labels stay text in a confusion matrix") {
  std::string rows = "size,kind\n";
  for (int row = 0; row < 60; ++row)
    rows += fmt::format("{},{}\n", row % 2 * 100 + row % 7, row % 2 == 0 ? kHostile : "plain");
  write("rows.csv", rows);
  write("sort.toml", R"(target = {kind = "classes", train = "rows.csv", label = "kind"}
                        goal = {budget = "4 kB"})");
  output("bitbudget fit sort.toml -o .");
  check_shows(open("sort.html"), {"drawn: Confusion on the held-out rows", "0% of",
                                  "ticks: &lt;/script&gt;…ATA%|plain"});
}

TEST_CASE_FIXTURE(Browser, "a comparison shows zero errors, failures and any text") {
  const std::string hostile(kHostile);
  const ComparisonRow row{.scenario = hostile,
                          .approximator = hostile,
                          .goal = {.budget_bits = 800},
                          .reached = true,
                          .has_design = true,
                          .cost = 100,
                          .cost_unit = hostile,
                          .bits = 400,
                          .flash = 100,
                          .error = 0.01,
                          .predicted_error = std::numeric_limits<double>::infinity(),
                          .parameters = {{hostile, hostile}},
                          .tables = {{hostile, 400.0}},
                          .on_front = true};
  std::vector<ComparisonRow> rows{
      row, row, {.scenario = "hopeless", .approximator = "a", .reason = "caf\xe9 " + hostile}};
  rows[1].cost = 200;
  rows[1].error = 0;
  const std::string page = comparison_report(rows);
  CHECK(page.starts_with(kReportSignature));
  check_shows(page, {"Permission is hereby granted"});
  write("compare.html", page);
  check_shows(open("compare.html"),
              {"drawn: Error against storage\nticks: 0|", "drawn: Where the bits went",
               fmt::format("{0}&nbsp;=&nbsp;{0}", kHostileShown),
               fmt::format("caf\uFFFD {}", kHostileShown), "There is no design to show."});
}

}  // namespace bitbudget::testing
