#include "branch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace bitbudget::arm {
namespace {

/// Per axis. Even, so that the centre is a node.
constexpr std::size_t cells = 24;
constexpr std::size_t most_descents = 16;

}  // namespace

Triple centre_of(const Box& box) {
  Triple centre{};
  for (std::size_t axis = 0; axis < 3; ++axis) centre[axis] = (box[axis].low + box[axis].high) / 2;
  return centre;
}

Obstacle singularity_at(const Triple& point) {
  return {point, "is at a singularity, where the joints have no unique, smooth values"};
}

Obstacle out_of_reach_at(const Triple& point) { return {point, "is out of the arm's reach"}; }

Branch::Branch(Solver solver, const Box& box, const Triple& at_centre)
    : solver_(std::move(solver)),
      box_(box),
      sign_(std::copysign(1.0, solver_.dexterity(at_centre))) {
  fill(at_centre);
  const Objective dexterity = [&](const Triple& values) {
    return sign_ * solver_.dexterity(values);
  };
  const Posture stiffest = minimum(dexterity);
  if (dexterity(stiffest.values) < Solver::least_dexterity) throw singularity_at(stiffest.point);
  for (std::size_t index = 0; index < strides_.size(); ++index) fit_limits(index);
}

Triple Branch::point_of(std::size_t node) const {
  Triple point{};
  for (std::size_t axis = 0; axis < strides_.size(); ++axis) {
    const std::size_t position = node / strides_[axis] % (cells + 1);
    point[axis] = std::lerp(box_[axis].low, box_[axis].high, static_cast<double>(position) / cells);
  }
  return point;
}

std::vector<std::size_t> Branch::neighbours(std::size_t node) const {
  std::vector<std::size_t> found;
  for (const std::size_t stride : strides_) {
    const std::size_t position = node / stride % (cells + 1);
    if (position > 0) found.push_back(node - stride);
    if (position < cells) found.push_back(node + stride);
  }
  return found;
}

Triple Branch::move(const Triple& values, const Triple& point) const {
  const Solver::Progress progress = solver_.follow(values, point);
  if (progress.arrived) return progress.values;
  // The edge of the reach is a singularity too, but one with nothing behind it.
  const Triple stop = solver_.chain().tip(progress.values);
  for (const double share : {1.0, 0.1, 0.01, 0.001}) {
    const Triple behind = point + (1 - share) * (stop - point);
    if (solver_.solutions(behind).empty()) throw out_of_reach_at(behind);
  }
  throw singularity_at(stop);
}

void Branch::fill(const Triple& at_centre) {
  std::size_t count = 1;
  for (; strides_.size() < solver_.chain().joints.size(); count *= cells + 1) {
    strides_.push_back(count);
  }
  nodes_.assign(count, at_centre);
  std::vector<std::size_t> order{count / 2};
  std::vector<std::size_t> rank(count, count);
  rank[count / 2] = 0;
  // Every edge is followed, so that a loop around a singularity cannot close unnoticed.
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    for (const std::size_t next : neighbours(order[turn])) {
      if (rank[next] < turn) continue;
      const Triple values = move(nodes_[order[turn]], point_of(next));
      if (rank[next] == count) {
        nodes_[next] = values;
        rank[next] = order.size();
        order.push_back(next);
      } else if (solver_.distance(values, nodes_[next]) > 1e-3) {
        throw Obstacle(point_of(next),
                       "has two sets of joint values, as the box surrounds a singularity that a "
                       "joint would have to wind around");
      }
    }
  }
}

/// A pattern search over the 26 directions of a cube.
Branch::Posture Branch::downhill(Posture posture, const Objective& objective) const {
  double least = objective(posture.values);
  double stride = 0.5 / cells;
  for (int round = 0; round < 200 && stride > 1e-8; ++round) {
    const Posture from = posture;
    for (int direction = 0; direction < 27; ++direction) {
      Triple point = from.point;
      int digits = direction;
      for (std::size_t axis = 0; axis < 3; ++axis, digits /= 3) {
        const Interval& side = box_[axis];
        point[axis] =
            std::clamp(point[axis] + (digits % 3 - 1) * stride * side.width(), side.low, side.high);
      }
      if (point == from.point) continue;
      const Triple values = move(from.values, point);
      if (const double value = objective(values); value < least - 1e-12) {
        least = value;
        posture = {point, values};
      }
    }
    if (posture.point == from.point) stride /= 2;
  }
  return posture;
}

Branch::Posture Branch::minimum(const Objective& objective) const {
  std::vector<double> heights(nodes_.size());
  std::ranges::transform(nodes_, heights.begin(), objective);
  const auto height_of = [&](std::size_t node) { return heights[node]; };
  std::vector<std::size_t> pits;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    const auto lower = [&](std::size_t other) { return heights[other] < heights[node]; };
    if (std::ranges::none_of(neighbours(node), lower)) pits.push_back(node);
  }
  std::ranges::stable_sort(pits, {}, height_of);
  pits.resize(std::min(pits.size(), most_descents));
  std::vector<Posture> bottoms;
  bottoms.reserve(pits.size());
  for (const std::size_t node : pits) {
    bottoms.push_back(downhill({point_of(node), nodes_[node]}, objective));
  }
  return std::ranges::min(bottoms, {}, [&](const Posture& at) { return objective(at.values); });
}

void Branch::fit_limits(std::size_t index) {
  const Joint& joint = solver_.chain().joints[index];
  if (!std::isfinite(joint.limits.width())) return;
  const Posture lowest = minimum([&](const Triple& values) { return values[index]; });
  const Posture highest = minimum([&](const Triple& values) { return -values[index]; });
  const auto below = [&](double shift) { return joint.limits.low - lowest.values[index] - shift; };
  const auto above = [&](double shift) {
    return highest.values[index] + shift - joint.limits.high;
  };
  const double rounding = 1e-9 * joint.limits.width();

  // Whole turns leave the posture as it is. Take the fewest that fit, or else the best.
  double shift = 0;
  if (!joint.prismatic) {
    const double fewest = std::ceil((below(0) - rounding) / full_turn);
    const double most = std::floor((rounding - above(0)) / full_turn);
    shift = full_turn * (fewest <= most ? std::clamp(0.0, fewest, most)
                                        : std::round((below(0) - above(0)) / 2 / full_turn));
  }
  if (std::max(below(shift), above(shift)) > rounding) {
    const Posture& worst = below(shift) > above(shift) ? lowest : highest;
    const double unit = joint.written_unit();
    throw Obstacle(
        worst.point,
        fmt::format("needs '{}' at {:.6g}{}, outside its limits [{:.6g}, {:.6g}]", joint.name,
                    (worst.values[index] + shift) / unit, joint.prismatic ? "" : " degrees",
                    joint.limits.low / unit, joint.limits.high / unit));
  }
  for (Triple& values : nodes_) values[index] += shift;
}

Triple Branch::values_at(const Triple& point) const {
  std::size_t first = 0;
  Triple shares{};
  for (std::size_t axis = 0; axis < strides_.size(); ++axis) {
    const double scaled = (point[axis] - box_[axis].low) / box_[axis].width() * cells;
    const double position = scaled > 0 ? std::min<double>(scaled, cells) : 0;
    const std::size_t cell = std::min(static_cast<std::size_t>(position), cells - 1);
    first += cell * strides_[axis];
    shares[axis] = position - static_cast<double>(cell);
  }
  const auto mix = [&](std::size_t axis, const Triple& low, const Triple& high) {
    return low + shares[axis] * (high - low);
  };
  const auto in_plane = [&](std::size_t node) {
    const std::size_t across = node + strides_[1];
    return mix(1, mix(0, nodes_[node], nodes_[node + 1]),
               mix(0, nodes_[across], nodes_[across + 1]));
  };
  const Triple guess = strides_.size() == 2
                           ? in_plane(first)
                           : mix(2, in_plane(first), in_plane(first + strides_[2]));
  if (const auto values = solver_.refine(guess, point, sign_)) return *values;
  const Solver::Progress progress = solver_.follow(nodes_[first], point);
  return progress.arrived ? progress.values : std::nan("") * guess;
}

}  // namespace bitbudget::arm
