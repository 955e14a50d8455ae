#include <fmt/core.h>

#include <bitbudget/inverse.hpp>
#include <cmath>
#include <kdl/frames.hpp>
#include <random>

#include "support/fitting.hpp"
#include "support/refusal.hpp"
#include "support/workspace.hpp"

namespace bitbudget {
namespace {

using Box = std::vector<Interval>;
using Values = std::vector<double>;

constexpr const char* puma = "model = 'puma560'\npose = [-14, -48, 188]";
constexpr const char* scara = "urdf = '" SOURCE_DIR "/scenarios/data/scara.urdf'\n";
constexpr const char* planar = "dh = [{a = 3}, {a = 2}]\n";

Box puma_box() { return {{400, 800}, {-200, 200}, {-200, 200}}; }
Box scara_box() { return {{0.2, 0.35}, {-0.1, 0.1}, {0.05, 0.15}}; }

std::unique_ptr<Target> arm(const std::string& keys, const Box& box, const char* names = "xyz") {
  std::string toml = "[target]\nkind = 'arm'\n" + keys + "\n[goal]\nmax_error = 1\n";
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    toml += fmt::format("[[input]]\nname = '{}'\nrange = [{}, {}]\n", names[axis], box[axis].low,
                        box[axis].high);
  }
  const Scenario scenario = testing::scenario_of(toml);
  const TargetOffer& offer = testing::registry().target("arm", "");
  return offer.make(scenario, scenario.target.checked(offer.options));
}

void refused(const std::string& keys, const Box& box, std::initializer_list<std::string> parts) {
  testing::check_refusal([&] { arm(keys, box); }, parts);
}

Columns forward(const Target& target, const Columns& values) {
  return dynamic_cast<const Inverse&>(target).forward(values);
}

Columns random_rows(const Box& box, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Columns rows;
  for (const Interval& side : box) {
    std::uniform_real_distribution<double> draw(side.low, side.high);
    for (double& value : rows.emplace_back(500)) value = draw(random);
  }
  return rows;
}

/// NaN counts as the largest.
double largest_difference(const Columns& a, const Columns& b) {
  double largest = 0;
  for (std::size_t port = 0; port < a.size(); ++port) {
    for (std::size_t row = 0; row < row_count(a); ++row) {
      const double difference = std::abs(a[port][row] - b[port][row]);
      largest = std::max(largest, std::isnan(difference) ? HUGE_VAL : difference);
    }
  }
  return largest;
}

void check_round_trip(const Target& target, const Box& box) {
  Columns sides;
  for (const Interval& side : box) sides.push_back({side.low, side.high});
  Columns points = random_rows(box, 1);
  append_rows(points, all_combinations(sides));
  CHECK(largest_difference(forward(target, target.reference(points)), points) < 1e-7);
}

void check_against_kdl(const std::string& keys, const Box& joint_ranges, const Values& pose,
                       const std::function<KDL::Vector(const Values&)>& tip_of) {
  Box box;
  for (const double centre : tip_of(pose).data) box.push_back({centre - 0.01, centre + 0.01});
  const auto target = arm(keys, box);
  const Columns values = random_rows(joint_ranges, 2);
  Columns tips(3);
  for (std::size_t row = 0; row < row_count(values); ++row) {
    const KDL::Vector tip = tip_of({values[0][row], values[1][row], values[2][row]});
    for (int axis = 0; axis < 3; ++axis) tips[axis].push_back(tip(axis));
  }
  CHECK(largest_difference(forward(*target, values), tips) < 1e-10);
  check_round_trip(*target, box);
}

/// A joint from link `l<index>` to the next.
std::string urdf_joint(int index, const std::string& type, const std::string& inner) {
  return fmt::format(
      "<link name='l{1}'/><joint name='j{0}' type='{2}'><parent link='l{0}'/><child link='l{1}'/>"
      "{3}<limit lower='-2' upper='2' effort='1' velocity='1'/></joint>\n",
      index, index + 1, type, inner);
}

std::string urdf_key(testing::Workspace& workspace, const std::string& joints) {
  const auto file =
      workspace.write("arm.urdf", "<robot name='r'><link name='l0'/>" + joints + "</robot>");
  return "urdf = '" + file.string() + "'\n";
}

TEST_CASE("a DH table's tip is KDL's") {
  const double degree = KDL::deg2rad;
  check_against_kdl(
      "dh = [{alpha = 70, a = 0.3, d = 0.2, offset = 15},"
      "      {alpha = -40, a = 0.1, d = 0.4, offset = 50, prismatic = true},"
      "      {alpha = 25, a = 0.5, d = -0.1, offset = -30}]\ntool = [0.1, 0.2, 0.3]",
      {{-4, 4}, {-1, 1}, {-4, 4}}, {0.3, 0.5, -1}, [&](const Values& q) {
        return KDL::Frame::DH(0.3, 70 * degree, 0.2, q[0] + 15 * degree) *
               KDL::Frame::DH(0.1, -40 * degree, 0.4 + q[1], 50 * degree) *
               KDL::Frame::DH(0.5, 25 * degree, -0.1, q[2] - 30 * degree) *
               KDL::Vector(0.1, 0.2, 0.3);
      });
  check_against_kdl(
      "model = 'puma560'", {{-2.7, 2.7}, {-3.9, 0.7}, {-0.7, 3.9}}, {0, -0.8, 3},
      [&](const Values& q) {
        return KDL::Frame::DH(0, -90 * degree, 0, q[0]) * KDL::Frame::DH(431.8, 0, 149.09, q[1]) *
               KDL::Frame::DH(-20.32, 90 * degree, 0, q[2]) * KDL::Vector(0, 0, 433.07);
      });
}

TEST_CASE("a URDF's tip is KDL's, in the order of joints and with the others at zero") {
  testing::Workspace workspace;
  const std::string key = urdf_key(
      workspace, urdf_joint(0, "continuous",
                            "<origin xyz='0 0.1 0.2' rpy='0.1 0.2 0.3'/><axis xyz='0 3 4'/>") +
                     urdf_joint(1, "revolute", "<origin xyz='0.3 0 0' rpy='0 -0.5 0'/>") +
                     urdf_joint(2, "prismatic", "<origin rpy='1 0 0.4'/><axis xyz='0 -1 0'/>") +
                     urdf_joint(3, "revolute", "<origin xyz='0.2 0.1 0'/>") +
                     urdf_joint(4, "fixed", "<origin xyz='0 0.4 0.1' rpy='0 0 1'/>"));
  check_against_kdl(key + "joints = ['j3', 'j0', 'j2']\ntool = [0.1, 0, 0]",
                    {{-2, 2}, {-7, 7}, {-2, 2}}, {0.9, 0.3, 0.2}, [](const Values& q) {
                      using KDL::Frame, KDL::Rotation, KDL::Vector;
                      return Frame(Rotation::RPY(0.1, 0.2, 0.3), {0, 0.1, 0.2}) *
                             Frame(Rotation::Rot({0, 3, 4}, q[1])) *
                             Frame(Rotation::RotY(-0.5), {0.3, 0, 0}) *
                             Frame(Rotation::RPY(1, 0, 0.4)) * Frame(Vector(0, -q[2], 0)) *
                             Frame(Rotation::RotX(q[0]), {0.2, 0.1, 0}) *
                             Frame(Rotation::RotZ(1), {0, 0.4, 0.1}) * Vector(0.1, 0, 0);
                    });
}

TEST_CASE("the arm's joint values are continuous, and reach their points") {
  const auto target = arm(puma, puma_box());
  check_round_trip(*target, puma_box());
  CHECK(target->signature().outputs.back().name == "joint3");
  Columns line(3);
  for (int step = 0; step <= 1000; ++step) {
    for (int axis = 0; axis < 3; ++axis) line[axis].push_back(puma_box()[axis].low + 0.4 * step);
  }
  const Columns values = target->reference(line);
  CHECK(largest_difference(slice_rows(values, 0, 1000), slice_rows(values, 1, 1001)) < 0.01);
  const Columns pose{{-14 * KDL::deg2rad}, {-48 * KDL::deg2rad}, {188 * KDL::deg2rad}};
  CHECK(largest_difference(target->reference(forward(*target, pose)), pose) < 1e-9);
  CHECK(std::isnan(forward(*target, {{0}, {1}, {0}})[0][0]));
}

TEST_CASE("the pose picks the elbow, even from behind the hole in the arm's reach") {
  const Box box{{3, 4}, {-1, 1}};
  const Columns points = random_rows(box, 3);
  for (const int side : {1, -1}) {
    Columns elbows(1);
    for (std::size_t row = 0; row < row_count(points); ++row) {
      const double square = std::pow(std::hypot(points[0][row], points[1][row]), 2);
      elbows[0].push_back(side * std::acos((square - 13) / 12));
    }
    for (const int shoulder : {0, 146}) {
      const auto target =
          arm(fmt::format("{}pose = [{}, {}]", planar, side * shoulder, side * 90), box);
      CHECK(largest_difference({target->reference(points)[1]}, elbows) < 1e-9);
    }
  }
}

TEST_CASE("the PUMA keeps its branch from a pose that faces away from the box") {
  const Columns points = random_rows(puma_box(), 4);
  const auto turned = arm("model = 'puma560'\npose = [159, -48, 188]", puma_box());
  CHECK(largest_difference(turned->reference(points), arm(puma, puma_box())->reference(points)) <
        1e-9);
}

TEST_CASE("without a pose, the limits pick the branch, and a box may touch them") {
  const Box box{{3, 4}, {-1, 1}};
  for (const char* limits : {"[0, 180]", "[-180, 0]", "[180, 360]"}) {
    check_round_trip(*arm(fmt::format("dh = [{{a = 3}}, {{a = 2, limits = {}}}]", limits), box),
                     box);
  }
  const Box stroke{{0.2, 0.35}, {-0.1, 0.1}, {0.02, 0.2}};
  check_round_trip(*arm(scara, stroke), stroke);
}

TEST_CASE("an unknown joint gets the nearest name") {
  testing::Workspace workspace;
  const std::string key =
      urdf_key(workspace, urdf_joint(0, "revolute", "") + urdf_joint(1, "revolute", ""));
  testing::check_refusal(
      [&] {
        arm(key + "joints = ['j0', 'J1']", {{3, 4}, {-1, 1}});
      },
      {"'J1'", "did you mean 'j1'?"});
}

TEST_CASE("the names of two inputs pick the arm's plane") {
  testing::Workspace workspace;
  const std::string key =
      urdf_key(workspace,
               urdf_joint(0, "revolute", "<axis xyz='0 1 0'/>") +
                   urdf_joint(1, "revolute", "<origin xyz='3 1 0'/><axis xyz='0 1 0'/>")) +
      "tool = [2, 0, 0]";
  const Box box{{3, 4}, {-1, 1}};
  const auto upright = arm(key, box, "xz");
  check_round_trip(*upright, box);
  CHECK(largest_difference(forward(*upright, {{0}, {KDL::PI_2}}), {{3}, {-2}}) < 1e-12);
  refused(key, box, {"plane of x and y", "change z"});
}

TEST_CASE("a box that the branch does not hold is refused with a point") {
  refused(puma, {{400, 1000}, {-200, 200}, {-200, 200}}, {"case.toml:7", "x = 900", "reach"});
  refused(puma, {{4000, 5000}, {0, 1}, {0, 1}}, {"x = 4500", "reach"});
  refused(scara, {{0.2, 0.35}, {-0.1, 0.1}, {0.05, 0.25}}, {"z = 0.25", "'lift'", "limits"});
  refused("dh = [{a = 3}, {a = 2, limits = [10, 90]}]\npose = [0, 45]", {{3, 4}, {-1, 1}},
          {"x = 3, y = 0", "'joint2' at 109.471 degrees"});
  const std::string upright = "dh = [{alpha = 90}, {a = 3}, {a = 2}]\npose = [0, 30, 60]";
  refused(upright, {{-0.33, 1}, {-0.41, 1}, {2, 3}}, {"the point", "singularity"});
  refused(upright, {{-1, 1}, {-1, 1}, {2, 3}}, {"x = 0, y = 0", "singularity"});
  refused(planar, {{3, 5}, {0, 1e-9}}, {"singularity"});
}

TEST_CASE("obstacles between the nodes of the lattice are found") {
  refused(planar, {{0.99999, 3}, {-1.03, 2}}, {"reach"});
  check_round_trip(*arm(planar, {{1.001, 3}, {-1.03, 2}}), {{1.001, 3}, {-1.03, 2}});
  // The elbow is at 109.4712 degrees where y = 0, and at less than 109.465 on every node.
  refused("dh = [{a = 3}, {a = 2, limits = [10, 109.47]}]\npose = [0, 45]", {{3, 4}, {-1.06, 2}},
          {"limits"});
  refused("dh = [{a = 2}, {a = 2}]", {{-1.03, 2}, {-1.07, 2}}, {"singularity"});
}

TEST_CASE("the arm target names what is wrong with its keys") {
  const Box box{{3, 4}, {-1, 1}};
  const std::string dh = planar;
  refused("", box, {"one of dh, urdf and model"});
  refused(dh + "model = 'puma560'", box, {"one of dh, urdf and model"});
  refused("model = 'puma56'", box, {"did you mean 'puma560'"});
  refused(dh + "tip = 'hand'", box, {"tip", "urdf"});
  refused("dh = [{a = 3}]", box, {"two or three joints, not 1"});
  refused("dh = [{a = 3, alhpa = 1}, {a = 2}]", box, {"case.toml:3", "'alpha'"});
  refused("dh = [{a = 3, limits = [9, 1]}, {a = 2}]", box, {"limits", "low below high"});
  refused("dh = [{a = 3}, {}]", box, {"independent"});
  refused("dh = [{a = 3}, {a = 2}, {a = 1}]", puma_box(), {"independent"});
  refused(dh, puma_box(), {"2 joints", "there are 3"});
  refused(dh + "tool = [1, 2]", box, {"tool", "[x, y, z]"});
  refused(dh + "pose = [1]", box, {"pose", "each of the 2"});
  refused(dh + "pose = [0, 0]", box, {"pose", "singularity"});
  refused("model = 'puma560'\npose = [0, 90, 0]", puma_box(), {"pose", "[-225, 45]"});
  refused(dh + "[[output]]\nname = 'a'", box, {"each of the 2 joints"});
  const std::string outputs = dh + "[[output]]\nname = 'a'\n[[output]]\nname = 'b'\n";
  refused(outputs + "max_error = 1", box, {"output.max_error", "[goal]"});
  refused(outputs + "formula = 'x'", box, {"output.formula"});
  CHECK(arm(outputs + "type = 'f64'", box)->signature().outputs[1].type.bits == 64);
}

TEST_CASE("a broken URDF, or an unknown link or joint, is named") {
  const std::string key = scara;
  refused(key + "tip = 'nozle'", scara_box(), {"'nozle'", "did you mean 'nozzle'"});
  refused(key + "joints = ['shoulder', 'elbw', 'lift']", scara_box(), {"'elbw'", "elbow"});
  refused(key + "joints = ['shoulder', 'mount']", scara_box(), {"'mount'"});
  refused(key + "joints = ['lift', 'lift']", scara_box(), {"twice"});
  refused(key + "tip = 'upper_arm'", scara_box(), {"farther out"});
  refused("urdf = 'absent.urdf'", scara_box(), {"absent.urdf"});

  testing::Workspace workspace;
  const std::string first = urdf_joint(0, "revolute", "");
  const auto broken = [&](const std::string& rest, std::initializer_list<std::string> parts) {
    refused(urdf_key(workspace, first + rest), {{3, 4}, {-1, 1}}, parts);
  };
  broken("<link", {"arm.urdf", "no valid URDF"});
  broken(urdf_joint(1, "revolute", "<axis xyz='0 0 0'/>"), {"'j1'", "axis"});
  broken(urdf_joint(1, "revolute", "<mimic joint='j0'/>"), {"'j1' mimics 'j0'"});
  broken(urdf_joint(1, "hinge", ""), {"j1", "hinge"});

  workspace.write("s.toml", "target = {kind = 'arm', urdf = 'arm.urdf'}\ngoal.max_error = 1");
  const testing::Outcome outcome = workspace.shell("bitbudget plan s.toml");
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(outcome.err.find('\n') == outcome.err.size() - 1);
}

}  // namespace
}  // namespace bitbudget
