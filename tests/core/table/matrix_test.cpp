#include <bitbudget/columns.hpp>
#include <bitbudget/table_reader.hpp>
#include <sstream>

#include "support/refusal.hpp"

namespace bitbudget {
namespace {

Columns read_map(const std::string& text) {
  const std::vector<std::string> names{"rpm", "load", "fuel"};
  std::istringstream stream(text);
  TableReader rows(stream, "t.csv", names);
  Columns columns(names.size());
  while (rows.next()) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      columns[i].push_back(rows.number(rows.column(names[i])));
    }
  }
  return columns;
}

TEST_CASE("a matrix reads as tidy rows") {
  for (const std::string text : {
           "rpm,load,fuel\n800,0.5,1\n800,1,2\n900,0.5,3\n900,1,4\n",
           "rpm\\load,0.5,1\n800,1,2\n900,3,4\n",
           "Fuel map\r\nRevision;7\r\n\r\nRPM / Load;0,5;1;\r\n800;1;2;\r\n\r\n900;3;4;\r\n",
           "rpm (1/min)/load (N/m)\t0.5\t1\n800\t1\t2\n# hot\n900\t3\t4",
           "# rpm\\load 0.5 1\n800 1 2\n900 3 4\n",
           "rpm,0.5,1\n800,1,2\n900,3,4\n",
           ",load,\n,0.5,1\n800,1,2\n900,3,4\n",
       }) {
    CAPTURE(text);
    CHECK(read_map(text) == Columns{{800, 800, 900, 900}, {0.5, 1, 0.5, 1}, {1, 2, 3, 4}});
  }
  CHECK(read_map("load\\rpm,800,900\n0.5,1,3\n1,2,4\n") ==
        Columns{{800, 900, 800, 900}, {0.5, 0.5, 1, 1}, {1, 3, 2, 4}});
}

TEST_CASE("a matrix's axes are never guessed, and its faults are named") {
  const auto refuses = [](const std::string& text, std::initializer_list<std::string> parts) {
    testing::check_refusal([&] { read_map(text); }, parts);
  };
  for (const std::string corner : {"", "fuel", "n\\p"}) {
    refuses("Map\n" + corner + ",0.5,1\n800,1,2\n900,3,4\n",
            {"t.csv:2:", "which axis", "rpm\\load", "load\\rpm"});
  }
  refuses("rpm\\load,0.5,1\n800,1,2\n900,,4\n", {"t.csv:3:", "'fuel'", "missing"});
  refuses("rpm\\load,0.5,1\n800,1,2\n900,3\n", {"t.csv:3:", "2 cells"});
  refuses("rpm\\load,0.5,nan\n800,1,2\n", {"t.csv:1:", "'load'", "finite"});
  refuses("rmp,load,fuel\n,0.5,1\n800,1,2\n", {"t.csv:1:", "no column 'rpm'"});
}

TEST_CASE("every column has a port's name that finds it") {
  std::istringstream stream(
      "Resistance (ohm),T (C),T (K),Flow-rate [l/s],float,2nd,温度,圧力\n1,2,3,4,5,6,7,8\n");
  const TableReader rows(stream, "t.csv");
  const std::vector<std::string> ports{"Resistance",  "T_C",       "T_K",      "Flow_rate",
                                       "value_float", "value_2nd", "column_7", "column_8"};
  for (std::size_t i = 0; i < ports.size(); ++i) {
    CHECK(rows.port_name(rows.names()[i]) == ports[i]);
    CHECK(rows.column(ports[i]) == i);
  }
}

}  // namespace
}  // namespace bitbudget
