#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <string>

#include "support/workspace.hpp"

namespace bitbudget::testing {
namespace {

constexpr const char* quick = " --approximator lookup-table --max-error 0.5";

/// A thermistor by the beta equation. `row` formats the temperature and the resistance.
std::string thermistor_rows(const char* row) {
  std::string text;
  for (int celsius = 0; celsius <= 60; celsius += 5) {
    const double ohm = 4700 * std::exp(3500 * (1 / (celsius + 273.15) - 1 / 298.15));
    text += fmt::format(fmt::runtime(row), celsius, std::lround(ohm));
  }
  return text;
}

std::string run(Workspace& folder, const std::string& command) {
  const Outcome outcome = folder.shell(command);
  REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.err);
  return outcome.out;
}

/// The last output of a saved design for one row, which follows its header in `table`.
double result_for(Workspace& folder, const std::string& name, const std::string& table) {
  folder.write("row.csv", table);
  const std::string rows = run(folder, "bitbudget eval bitbudget-out/" + name + ".json row.csv");
  return std::stod(rows.substr(rows.rfind(',') + 1));
}

TEST_CASE("a maker's table gives the routine of its tidy twin") {
  Workspace folder;
  run(folder, "mkdir tidy saved");
  folder.write("tidy/ntc 4k7.csv", "resistance,temperature\n" + thermistor_rows("{1},{0}\n"));
  folder.write("saved/ntc 4k7.csv",
               "Part,T-4K7\r\nNominal resistance,4700\r\nBeta,3500\r\nScale, Celsius\r\n\r\n"
               "Temperature [°C],Resistance (ohm)\r\n" +
                   thermistor_rows("{0},{1}\r\n"));
  const std::string flags = std::string(quick) + " --input resistance --target temperature";
  run(folder, "bitbudget fit --data 'tidy/ntc 4k7.csv'" + flags);
  const std::string tidy = folder.read("bitbudget-out/ntc_4k7.c");
  run(folder, "bitbudget fit --data 'saved/ntc 4k7.csv'" + flags);
  CHECK(folder.read("bitbudget-out/ntc_4k7.c") == tidy);
  CHECK(std::abs(result_for(folder, "ntc_4k7", "resistance\n4700\n") - 25) <= 0.5);
  run(folder, "bitbudget plan --data 'saved/ntc 4k7.csv'" + flags);
}

TEST_CASE("columns become ports, with the flags of a formula") {
  Workspace folder;
  folder.write("ntc.csv", "Air temp. [°C];Resistance (ohm)\n" + thermistor_rows("{0};{1}\n"));
  run(folder, std::string("bitbudget fit --data ntc.csv --input 'Resistance (ohm)' --target "
                          "'Air temp. [°C]' --input-type u16 --range Resistance=2000:9000 "
                          "--output-type i16 --output-step 0.01") +
                  quick);
  CHECK(folder.read("bitbudget-out/ntc.h").find("int16_t ntc(uint16_t resistance)") !=
        std::string::npos);
  CHECK(std::abs(result_for(folder, "ntc", "Resistance\n4700\n") - 25) <= 0.5);
}

TEST_CASE("a matrix is fitted the right way round") {
  Workspace folder;
  folder.write("map.csv", "load\\rpm,1000,2000,3000\n1,11,21,31\n2,12,22,32\n3,13,23,33\n");
  run(folder,
      std::string("bitbudget fit --data map.csv --input rpm --input load --target fuel") + quick);
  CHECK(std::abs(result_for(folder, "map", "rpm,load\n3000,1\n") - 31) <= 0.5);
}

TEST_CASE("a wrong --data line names its cause") {
  Workspace folder;
  folder.write("t.csv", "volts,level\n1,2\n3,4\n");
  for (const auto& [flags, cause] : {
           std::pair{"--data t.csv --input volts", "--target COLUMN"},
           {"--data t.csv --input volt --target level", "'volts'"},
           {"--data t.csv --input volts --target Volts", "twice"},
           {"--data absent.csv --input volts --target level", "absent.csv"},
           {"--data t.csv --formula x", "--data or --formula"},
           {"--formula x --range 0:1 --input volts", "--data FILE"},
       }) {
    const Outcome outcome = folder.shell(fmt::format("bitbudget fit {}{}", flags, quick));
    CHECK(outcome.status == 2);
    CHECK_MESSAGE(outcome.err.find(cause) != std::string::npos, outcome.err);
  }
}

}  // namespace
}  // namespace bitbudget::testing
