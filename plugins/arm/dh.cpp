#include <fmt/core.h>

#include "chain.hpp"

namespace bitbudget::arm {
namespace {

/// Millimetres. The tip is the centre of the wrist.
constexpr std::string_view puma560 = R"(
dh = [{ alpha = -90, limits = [-160, 160] },
      { a = 431.8, d = 149.09, limits = [-225, 45] },
      { alpha = 90, a = -20.32, limits = [-45, 225] }])";
constexpr Triple puma560_wrist{{0, 0, 433.07}};

/// Rz(offset) Tz(d) Tx(a) Rx(alpha). The joint's own motion comes first, and commutes with both Z.
Frame link_of(const Settings& row) {
  const double offset = row.number("offset") * degree;
  const double alpha = row.number("alpha") * degree;
  const Triple x{{std::cos(offset), std::sin(offset), 0}};
  const Triple y{{-x[1], x[0], 0}};
  const Triple z{{0, 0, 1}};
  return {
      {{x, std::cos(alpha) * y + std::sin(alpha) * z, std::cos(alpha) * z - std::sin(alpha) * y}},
      row.number("a") * x + row.number("d") * z};
}

Interval limits_of(const Settings& row, double unit) {
  const std::vector<double> ends = row.numbers("limits");
  if (ends.size() != 2 || ends[0] >= ends[1]) {
    row.refuse("limits", "write [low, high], with low below high");
  }
  return {ends[0] * unit, ends[1] * unit};
}

}  // namespace

Chain read_dh(const Settings& target) {
  const std::vector<Option> options{
      {"alpha", Option::Type::number, "0"}, {"a", Option::Type::number, "0"},
      {"d", Option::Type::number, "0"},     {"offset", Option::Type::number, "0"},
      {"limits", Option::Type::numbers},    {"prismatic", Option::Type::flag, "false"}};
  const std::vector<Settings> rows = target.tables("dh");
  if (rows.size() != 2 && rows.size() != 3) {
    target.refuse("dh", fmt::format("a point fixes two or three joints, not {}; give the rows that "
                                    "place the tip, and what lies beyond them as tool",
                                    rows.size()));
  }
  Chain chain;
  for (const Settings& written : rows) {
    const Settings row = written.checked(options);
    Joint joint{.name = fmt::format("joint{}", chain.joints.size() + 1),
                .mount = chain.flange,
                .prismatic = row.flag("prismatic"),
                .output = chain.joints.size()};
    if (row.has("limits")) joint.limits = limits_of(row, joint.written_unit());
    chain.joints.push_back(joint);
    chain.flange = link_of(row);
  }
  return chain;
}

Chain read_model(const Settings& target) {
  const std::vector<std::string> models{"puma560"};
  Chain chain = read_dh(Settings::parse(puma560, models[target.choice("model", models)]));
  chain.tool = puma560_wrist;
  return chain;
}

}  // namespace bitbudget::arm
