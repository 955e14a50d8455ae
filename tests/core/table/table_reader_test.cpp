#include <bitbudget/columns.hpp>
#include <bitbudget/table_reader.hpp>
#include <sstream>

#include "support/refusal.hpp"

namespace bitbudget {
namespace {

using Names = std::vector<std::string>;

Columns read_xy(const std::string& text, const Names& expected = {"x", "y"}) {
  std::istringstream stream(text);
  TableReader rows(stream, "t.csv", expected);
  const std::size_t x = rows.column("x");
  const std::size_t y = rows.column("y");
  Columns columns(2);
  while (rows.next()) {
    columns[0].push_back(rows.number(x));
    columns[1].push_back(rows.number(y));
  }
  return columns;
}

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text : {
           "x,y\n1.5,-2\n3,4\n",
           "\xEF\xBB\xBFx,y\r\n1.5,-2\r\n3,4",
           "x,y\r1.5,-2\r3,4\r",
           "sep=;\nx;y\n1,5;-2\n3;4\n",
           "x\ty\n1,5\t-2\n3\t4\n",
           "x\t\ty\n1.5\t-2\n3\t\t4\n",
           "  x    y\n  1.5 -2\n  3    4  \n",
           "x|y\n1.5|-2\n3|4\n",
           "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"3\",\"4\"\n",
           " Y [V] , X (mm)\n −2 , +1.5\n4, 3e0\n",
           "x,y,,\n\n1.5,-2,,\n,,,\n3,4,\n\n",
           "\"Run 7, bench; left\nType,NTC\nBeta,3380\nUnit, Celsius\n\nx,y\n1.5,-2\n3,4\n",
           "x,position\ny,7\n\nx,y\n1.5,-2\n3,4\n",
           "# saved today\n# x y\n1.5 -2\n# a pause\n3 4\n",
           "x,y\n# x and y\n1.5,-2\n3,4\n# end\n",
           "x,y\n°C,kOhm\n1.5,-2\n3,4\n",
           "x;y\n[-];[furlong]\n1,5;-2\n3;4\n",
           ",x,y,note\n0,1.5,-2,\"a,\nb\"\n1,3,4,\n",
           "x,y\n-,-\n1.5,-2\n3,4\n",
           "id,x,y\n#1,1.5,-2\n#2,3,4\n",
       }) {
    CAPTURE(text);
    CHECK(read_xy(text) == Columns{{1.5, 3}, {-2, 4}});
    CHECK(read_xy(text, {}) == Columns{{1.5, 3}, {-2, 4}});
  }
}

TEST_CASE("no row is dropped or guessed at in silence") {
  const auto refused = [](const std::string& text, std::initializer_list<std::string> parts) {
    CAPTURE(text);
    testing::check_refusal([&] { read_xy(text); }, parts);
  };
  refused("x,y\n1,2\n3\n5,6\n", {"t.csv:3", "1 cell,"});
  refused("x,y\n1,5,2,5\n", {"t.csv:2", "4 cells", "1.5"});
  refused("x,y\r\n\r\n1,\r\n3,4\r\n", {"t.csv:3: column 'y'", "missing"});
  refused("x\ty\n1\t2\n3\t\n", {"t.csv:3: column 'y'", "missing"});
  refused("x,y\nN/A,N/A\n3,4\n", {"t.csv:2", "not a number"});
  refused("x,y\n1,2\n#N/A,4\n", {"t.csv:3", "not a number"});
  refused("x,y\n1,2\nx,y\n3,4\n", {"t.csv:3", "not a number"});
  refused("x,y\n1,2\nx,y\n3,4\n5,6\nTotal,9\n", {"t.csv:3"});
  refused("x,y\n1,2 V\n", {"t.csv:2", "'2 V'"});
  refused("x,y\n1,nan\n", {"t.csv:2", "finite"});
  refused("x,y\n1,\"1,234\"\n", {"t.csv:2", "thousands"});
  refused("x;y\n0,5;1.234\n", {"t.csv:2", "thousands"});
  refused("x,y,n\n1,2,\"a\n3,4,\"b\"\n", {"t.csv:2", "quote"});
  refused("x,y,n\n1,2,\"a\nb\"\n3,?,c\n", {"t.csv:4"});
  refused("1,2\nx,y\n3,4\n", {"t.csv:1", "above the header"});
  refused("1,2\n3,4\n", {"t.csv:1", "no header", "x,y"});
  refused("", {"no header"});
  refused("x,yy\n1,2\n", {"t.csv:1", "did you mean 'yy'"});
  refused("x,y,y\n1,2,3\n", {"columns 2 and 3"});
  refused({'\xFF', '\xFE', 'x', '\0'}, {"UTF-16"});
}

TEST_CASE("a lone column tells a missing value from an empty row") {
  std::istringstream stream("x\n\n\"\"\n1\n");
  TableReader rows(stream, "t.csv");
  REQUIRE(rows.next());
  testing::check_refusal([&] { void(rows.number(0)); }, {"t.csv:3", "missing"});
}

TEST_CASE("other numbers settle what a mark before three digits means") {
  CHECK(read_xy("x\ty\n1,234\t0,5\n") == Columns{{1.234}, {0.5}});
  CHECK(read_xy("x;y\n1.234;0.5\n") == Columns{{1.234}, {0.5}});
}

TEST_CASE("long and wide tables keep every cell and line number") {
  for (const int width : {1, 3000}) {
    const int height = 200000 / width;
    std::stringstream stream;
    stream << "label";
    for (int column = 0; column < width; ++column) stream << ',' << column;
    for (int row = 0; row < height; ++row) {
      stream << "\r\nclass " << row % 3;
      for (int column = 0; column < width; ++column) stream << ',' << row + column;
    }
    TableReader rows(stream, "t.csv", {"label"});
    int right = 0;
    for (int row = 0; rows.next(); ++row) {
      right += rows.line() == row + 2U && rows.number(width) == row + width - 1 &&
               rows.text(0) == "class " + std::to_string(row % 3);
    }
    CHECK(right == height);
  }
}

TEST_CASE("no-break spaces may group thousands") {
  CHECK(read_xy("x;y\n1\u00A0234,5;-1\u202F000\u202F000\n") == Columns{{1234.5}, {-1e6}});
  testing::check_refusal([] { read_xy("x;y\n1;2\n1\u00A023;4\n"); }, {"t.csv:3", "not a number"});
}

TEST_CASE("written text stays text") {
  CHECK(csv_cell("plain") == "plain");
  CHECK(csv_cell("-1") == "-1");
  CHECK(csv_cell("a,\"b\"") == "\"a,\"\"b\"\"\"");
  CHECK(csv_cell("=1+1") == "\"'=1+1\"");
  CHECK(csv_cell("\t@x") == "\"'\t@x\"");
  CHECK(csv_cell("-inf") == "\"'-inf\"");
}

}  // namespace
}  // namespace bitbudget
