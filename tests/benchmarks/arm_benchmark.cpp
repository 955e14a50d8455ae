// Fits a 0.2 mm Kohonen map for the PUMA, and races its C against Orocos KDL's iterative solver.
// Arguments override keys of the scenario, as `--set` does.
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <bitbudget/inverse.hpp>
#include <bitbudget/optimizer.hpp>
#include <chrono>
#include <kdl/chainfksolverpos_recursive.hpp>
#include <kdl/chainiksolverpos_lma.hpp>
#include <random>

#include "support/compiled.hpp"

namespace bitbudget {
namespace {

constexpr double most_seconds = 60;
constexpr double most_megabytes = 1000;
constexpr double least_speedup = 100;
constexpr std::size_t point_count = 50000;

using Angles = std::array<float, 3>;
using Exported = void (*)(float, float, float, float*, float*, float*);

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The best of three passes over all points.
template <class Work>
double nanoseconds_per_point(const Work& work) {
  return std::min({seconds_of(work), seconds_of(work), seconds_of(work)}) * 1e9 / point_count;
}

KDL::Chain puma() {
  const KDL::Joint turn(KDL::Joint::RotZ);
  KDL::Chain chain;
  chain.addSegment(KDL::Segment(turn, KDL::Frame::DH(0, -KDL::PI_2, 0, 0)));
  chain.addSegment(KDL::Segment(turn, KDL::Frame::DH(431.8, 0, 149.09, 0)));
  chain.addSegment(KDL::Segment(
      turn, KDL::Frame::DH(-20.32, KDL::PI_2, 0, 0) * KDL::Frame(KDL::Vector(0, 0, 433.07))));
  return chain;
}

Columns random_points(const Scenario& scenario) {
  std::mt19937_64 random(scenario.goal.seed);
  Columns points;
  for (const Input& input : scenario.inputs) {
    const Interval range = input.raw_range();
    std::uniform_real_distribution<double> coordinate(range.low, range.high);
    std::ranges::generate(points.emplace_back(point_count),
                          [&] { return static_cast<float>(coordinate(random)); });
  }
  return points;
}

KDL::Vector point_at(const Columns& points, std::size_t row) {
  return {points[0][row], points[1][row], points[2][row]};
}

double largest_miss(const Columns& points, const std::vector<Angles>& answers) {
  const KDL::Chain chain = puma();
  KDL::ChainFkSolverPos_recursive forward(chain);
  KDL::JntArray angles(3);
  double largest = 0;
  for (std::size_t row = 0; row < point_count; ++row) {
    angles.data << answers[row][0], answers[row][1], answers[row][2];
    KDL::Frame tip;
    forward.JntToCart(angles, tip);
    largest = std::max(largest, (tip.p - point_at(points, row)).Norm());
  }
  return largest;
}

struct Lap {
  double nanoseconds = 0;
  double miss = 0;
};

Lap run_exported(const Design& design, const Columns& points) {
  testing::Workspace workspace;
  testing::write_c(workspace, design);
  testing::run_checked(workspace, "gcc -std=c99 -O2 -shared -fPIC -o map.so " + design.name + ".c");
  void* const library = dlopen((workspace.path() / "map.so").c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("cannot load the compiled map");
  const auto exported = reinterpret_cast<Exported>(dlsym(library, design.name.c_str()));
  std::vector<Angles> answers(point_count);
  const double nanoseconds = nanoseconds_per_point([&] {
    for (std::size_t row = 0; row < point_count; ++row) {
      auto& [first, second, third] = answers[row];
      exported(static_cast<float>(points[0][row]), static_cast<float>(points[1][row]),
               static_cast<float>(points[2][row]), &first, &second, &third);
    }
  });
  return {nanoseconds, largest_miss(points, answers)};
}

Lap run_kdl(const Scenario& scenario, double miss, const Columns& points) {
  const KDL::Chain chain = puma();
  Eigen::Matrix<double, 6, 1> position_only;
  position_only << 1, 1, 1, 0, 0, 0;
  KDL::ChainIkSolverPos_LMA solver(chain, position_only, miss);
  const std::vector<double> degrees = scenario.target.numbers("pose");
  KDL::JntArray pose(3);
  pose.data = Eigen::Vector3d(degrees.data()) * KDL::deg2rad;
  KDL::JntArray angles(3);
  std::vector<Angles> answers(point_count);
  const double nanoseconds = nanoseconds_per_point([&] {
    for (std::size_t row = 0; row < point_count; ++row) {
      solver.CartToJnt(pose, KDL::Frame(point_at(points, row)), angles);
      Eigen::Map<Eigen::Vector3f>(answers[row].data()) = angles.data.cast<float>();
    }
  });
  return {nanoseconds, largest_miss(points, answers)};
}

void time_target(const Scenario& scenario, const Registry& registry, const Columns& points) {
  std::unique_ptr<Target> target;
  const double seconds =
      seconds_of([&] { target = registry.target("arm", "").make(scenario, scenario.target); });
  Columns angles;
  const double reference = nanoseconds_per_point([&] { angles = target->reference(points); });
  const auto& inverse = dynamic_cast<const Inverse&>(*target);
  const double forward = nanoseconds_per_point([&] { void(inverse.forward(angles)); });
  fmt::print("target: {:.3f} s to check the box, {:.0f} ns per reference, {:.0f} ns forward\n",
             seconds, reference, forward);
}

bool run(const std::vector<std::string>& overrides) {
  std::vector<std::string> assignments{"input.0.range=[400, 775]",
                                       "input.1.range=[-187.5, 187.5]",
                                       "input.2.range=[-187.5, 187.5]",
                                       "goal.max_error=0.2",
                                       "goal.cost=bits",
                                       "goal.approximators=['kohonen-map']"};
  assignments.insert(assignments.end(), overrides.begin(), overrides.end());
  const Scenario scenario = read_scenario(SOURCE_DIR "/scenarios/puma.toml", assignments);
  const Registry registry = Registry::standard();
  const Columns points = random_points(scenario);
  time_target(scenario, registry, points);

  FitSummary summary;
  const double seconds = seconds_of([&] { summary = Optimizer(scenario, registry).fit(); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double megabytes = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  const Contestant& winner = summary.contestants.front();
  if (!winner.reached || !winner.design) {
    throw std::runtime_error("the goal was not reached. " + winner.reason);
  }
  const double miss = winner.design->accuracy.error.front();
  fmt::print("{}: {:.0f} bits, verified to {:.4f} mm\n", winner.approximator, winner.cost, miss);
  fmt::print("fit: {:.1f} s (wanted: under {}), {:.0f} MB (under {})\n", seconds, most_seconds,
             megabytes, most_megabytes);

  const Lap ours = run_exported(*winner.design, points);
  const Lap theirs = run_kdl(scenario, miss, points);
  const double speedup = theirs.nanoseconds / ours.nanoseconds;
  fmt::print("exported C: {:.1f} ns, largest miss {:.4f} mm\n", ours.nanoseconds, ours.miss);
  fmt::print("KDL's LMA:  {:.1f} ns, largest miss {:.4f} mm\n", theirs.nanoseconds, theirs.miss);
  fmt::print("speedup: {:.0f}x (wanted: {}x)\n", speedup, least_speedup);
  return seconds < most_seconds && megabytes < most_megabytes && speedup >= least_speedup &&
         ours.miss <= scenario.goal.max_error;
}

}  // namespace
}  // namespace bitbudget

int main(int count, char** arguments) try {
  return bitbudget::run({arguments + 1, arguments + count}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
