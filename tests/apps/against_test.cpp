#include <doctest/doctest.h>

#include "support/workspace.hpp"

namespace bitbudget::testing {

TEST_CASE("eval --against adds the true value and the error") {
  Workspace folder;
  folder.write("quarter.toml", R"(
input = [{name = 'x', type = 'u4'}]
output = [{name = 'y', type = 'u8', formula = 'x / 4'}]
goal = {max_error = 0.5})");
  const Outcome outcome = folder.shell(
      "bitbudget fit quarter.toml >/dev/null && printf 'x\\n5\\n99\\n' | "
      "bitbudget eval bitbudget-out/quarter.json --against quarter.toml");
  CHECK(outcome.out == "x,y,wanted_y,error\n5,1,1.25,0.25\n99,4,3.75,0.25\n");
}

}  // namespace bitbudget::testing
