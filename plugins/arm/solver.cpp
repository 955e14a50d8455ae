#include "solver.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace bitbudget::arm {
namespace {

/// Radians. Two solutions of equal sign lie much farther apart.
constexpr double longest_step = 0.1;
/// Convergence is quadratic, so what remains after such a step is about its square.
constexpr double last_step = 1e-6;

}  // namespace

Solver::Solver(Chain chain, double travel)
    : chain_(std::move(chain)), size_(norm(chain_.flange * chain_.tool)) {
  for (std::size_t index = 0; index < chain_.joints.size(); ++index) {
    const Joint& joint = chain_.joints[index];
    const bool limited = std::isfinite(joint.limits.width());
    if (index > 0) size_ += norm(joint.mount.origin);
    if (joint.prismatic) size_ += limited ? std::max(-joint.limits.low, joint.limits.high) : travel;
    if (limited) middle_[index] = (joint.limits.low + joint.limits.high) / 2;
  }
  if (size_ == 0) size_ = 1;
  for (std::size_t index = 0; index < chain_.joints.size(); ++index) {
    (chain_.joints[index].prismatic ? per_unit_[index] : per_volume_) /= size_;
  }
}

double Solver::dexterity(const Triple& values) const {
  return chain_.motion(values).jacobian.determinant() * per_volume_;
}

double Solver::distance(const Triple& from, const Triple& to) const {
  double sum = 0;
  for (std::size_t index = 0; index < 3; ++index) {
    sum += std::abs(to[index] - from[index]) * per_unit_[index];
  }
  return sum;
}

std::vector<Triple> Solver::spread() const {
  // Irrational strides avoid the round angles at which arms are singular.
  const Triple strides{{std::numbers::sqrt2, std::numbers::sqrt3, std::numbers::phi}};
  std::vector<Triple> postures(128, middle_);
  for (std::size_t count = 0; count < postures.size(); ++count) {
    for (std::size_t index = 0; index < chain_.joints.size(); ++index) {
      const double share = std::remainder(static_cast<double>(count + 1) * strides[index], 1.0);
      postures[count][index] += share * (chain_.joints[index].prismatic ? 2 * size_ : full_turn);
    }
  }
  return postures;
}

Triple Solver::miss(const Triple& tip, const Triple& point) const {
  Triple difference = point - tip;
  if (chain_.joints.size() == 2) difference[2] = 0;
  return difference;
}

std::optional<Triple> Solver::refine(Triple values, const Triple& point, double sign) const {
  for (double allowed = longest_step;;) {
    const Motion motion = chain_.motion(values);
    if (motion.jacobian.determinant() * per_volume_ * sign < least_dexterity / 2) return {};
    const Triple step = motion.jacobian.solve(miss(motion.tip, point));
    const double length = distance({}, step);
    if (std::isnan(length) || length > allowed) return {};
    values = values + step;
    if (length < last_step) return values;
    allowed = length / 4;
  }
}

Solver::Progress Solver::follow(const Triple& values, const Triple& point) const {
  const double sign = std::copysign(1.0, dexterity(values));
  const Triple start = chain_.tip(values);
  Progress progress{values};
  double done = 0;
  for (double stride = 1; stride > 1e-12 && !progress.arrived;) {
    const double next = std::min(1.0, done + stride);
    if (const auto moved = refine(progress.values, start + next * (point - start), sign)) {
      progress = {*moved, next == 1};
      done = next;
      stride *= 2;
    } else {
      stride /= 4;
    }
  }
  return progress;
}

/// Levenberg and Marquardt's method, which also arrives at singular postures.
std::optional<Triple> Solver::descend(Triple values, const Triple& point) const {
  double damping = 0.1;
  for (int round = 0; round < 200 && damping < 1e6; ++round) {
    const Motion motion = chain_.motion(values);
    const Triple wanted = miss(motion.tip, point);
    if (norm(wanted) < 1e-10 * size_) return values;
    Matrix normal;
    for (std::size_t index = 0; index < 3; ++index) {
      normal.columns[index] = motion.jacobian.transposed_times(motion.jacobian.columns[index]);
      normal.columns[index][index] += damping * std::pow(size_ * per_unit_[index], 2);
    }
    const Triple trial = values + normal.solve(motion.jacobian.transposed_times(wanted));
    const bool nearer = norm(miss(chain_.tip(trial), point)) < norm(wanted);
    if (nearer) values = trial;
    damping *= nearer ? 0.25 : 8;
  }
  return {};
}

Triple Solver::beside(Triple values, const Triple& other) const {
  for (std::size_t index = 0; index < chain_.joints.size(); ++index) {
    if (chain_.joints[index].prismatic) continue;
    values[index] = other[index] + std::remainder(values[index] - other[index], full_turn);
  }
  return values;
}

std::vector<Triple> Solver::solutions(const Triple& point) const {
  std::vector<Triple> found;
  for (const Triple& start : spread()) {
    const std::optional<Triple> values = descend(start, point);
    const auto same = [&](const Triple& known) {
      return distance(known, beside(values.value_or(known), known)) < 1e-4;
    };
    if (values && std::ranges::none_of(found, same)) found.push_back(beside(*values, middle_));
  }
  // Rounded, so that mirror images keep the order in which they were found.
  std::ranges::stable_sort(
      found, {}, [&](const Triple& values) { return std::round(1e4 * distance(values, middle_)); });
  return found;
}

bool Solver::clear_between(const Triple& from, const Triple& to) const {
  // Each of the three scaled columns is at most 1 long and changes by at most 1 per radian, so a
  // step of a third of the dexterity cannot pass a zero.
  const double length = distance(from, to);
  for (double done = 0; done < 1;) {
    const double margin = std::abs(dexterity(from + done * (to - from)));
    if (margin < least_dexterity) return false;
    done += margin / (3 * length);
  }
  return true;
}

std::optional<Triple> Solver::connect(const Triple& pose, const Triple& point) const {
  if (const Progress direct = follow(pose, point); direct.arrived) return direct.values;

  // The straight line is blocked, so flood a grid of postures outward from the pose.
  constexpr int steps_per_turn = 24;
  constexpr double step = full_turn / steps_per_turn;
  using Cell = std::array<int, 3>;
  const std::vector<Triple> goals = solutions(point);
  std::set<Cell> seen{Cell{}};
  std::deque<std::pair<Cell, Triple>> frontier{{Cell{}, pose}};
  for (; !goals.empty() && !frontier.empty(); frontier.pop_front()) {
    const auto [cell, values] = frontier.front();
    for (const Triple& goal : goals) {
      const Triple near = beside(goal, values);
      if (distance(values, near) < 3 * step && clear_between(values, near)) return near;
    }
    for (std::size_t move = 0; move < 2 * chain_.joints.size(); ++move) {
      const std::size_t index = move / 2;
      const int direction = move % 2 == 0 ? 1 : -1;
      Cell next = cell;
      next[index] += direction;
      if (!chain_.joints[index].prismatic) {
        next[index] = (next[index] + steps_per_turn) % steps_per_turn;
      } else if (std::abs(next[index]) * step > 2) {
        continue;
      }
      Triple moved = values;
      moved[index] += direction * step / per_unit_[index];
      if (seen.contains(next) || !clear_between(values, moved)) continue;
      seen.insert(next);
      frontier.emplace_back(next, moved);
    }
  }
  return {};
}

}  // namespace bitbudget::arm
