#include <fmt/format.h>

#include <algorithm>
#include <bitbudget/inverse.hpp>
#include <bitbudget/plugin.hpp>
#include <cctype>

#include "branch.hpp"

namespace bitbudget::arm {
namespace {

constexpr std::string_view axis_names = "xyz";

Chain read_chain(const Settings& target) {
  std::vector<std::string_view> given;
  for (const std::string_view key : {"dh", "urdf", "model"}) {
    if (target.has(key)) given.push_back(key);
  }
  if (given.size() != 1) {
    target.refuse(given.empty() ? "" : given.back(),
                  "describe the arm by exactly one of dh, urdf and model");
  }
  for (const std::string_view key : {"tip", "joints"}) {
    if (target.has(key) && !target.has("urdf")) target.refuse(key, "only a urdf has it; remove it");
  }
  Chain chain = target.has("dh")     ? read_dh(target)
                : target.has("urdf") ? read_urdf(target)
                                     : read_model(target);
  if (target.has("tool")) {
    const std::vector<double> tool = target.numbers("tool");
    if (tool.size() != 3) target.refuse("tool", "write [x, y, z], in the last link's frame");
    std::ranges::copy(tool, chain.tool.begin());
  }
  return chain;
}

std::vector<Input> checked_inputs(const Scenario& scenario, const Settings& target,
                                  std::size_t joints) {
  if (scenario.inputs.size() != joints) {
    target.refuse(
        {}, fmt::format("{} joints need as many [[input]] tables, {}, but there are {}", joints,
                        joints == 2 ? "such as x and y" : "x, y and z", scenario.inputs.size()));
  }
  for (const Input& input : scenario.inputs) {
    if (!input.formula.empty()) {
      throw InputError(input.formula_where +
                       ": input.formula: an arm's inputs are the tip's coordinates; remove it");
    }
    if (input.wraps) {
      throw InputError(input.where + ": input.wraps: a coordinate does not wrap; remove it");
    }
  }
  return scenario.inputs;
}

std::vector<Output> outputs_of(const Scenario& scenario, const Settings& target,
                               std::size_t joints) {
  std::vector<Output> outputs = scenario.outputs;
  if (outputs.empty()) {
    for (std::size_t index = 0; index < joints; ++index) {
      Output& output = outputs.emplace_back();
      output.name = fmt::format("joint{}", index + 1);
      output.where = output.formula_where = target.where();
      while (std::ranges::count(scenario.inputs, output.name, &Input::name) > 0) output.name += 'q';
    }
  }
  if (outputs.size() != joints) {
    throw InputError(
        fmt::format("{}: output: give one [[output]] for each of the {} joints, or none",
                    outputs.back().where, joints));
  }
  for (const Output& output : outputs) {
    if (!output.formula.empty()) {
      throw InputError(output.formula_where +
                       ": output.formula: an arm's outputs are its joint values; remove it");
    }
    if (output.max_error) {
      throw InputError(output.where +
                       ": output.max_error: an arm has one error, the miss of its tip; move "
                       "max_error under [goal]");
    }
  }
  return outputs;
}

/// The base's axes in the order of the inputs: by name if all are x, y or z, or else as they come.
std::string axes_of(const std::vector<Input>& inputs) {
  std::string axes;
  for (const Input& input : inputs) {
    const auto letter = static_cast<char>(std::tolower(input.name.front()));
    if (input.name.size() > 1 || axis_names.find(letter) == std::string_view::npos ||
        axes.find(letter) != std::string::npos) {
      return std::string(axis_names);
    }
    axes += letter;
  }
  for (const char letter : axis_names) {
    if (axes.find(letter) == std::string::npos) axes += letter;
  }
  return axes;
}

Chain seen_along(Chain chain, const std::string& axes) {
  Frame view;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    view.rotation.columns[axis_names.find(axes[axis])] = Matrix{}.columns[axis];
  }
  chain.joints.front().mount = view * chain.joints.front().mount;
  return chain;
}

Box box_of(const std::vector<Input>& inputs) {
  Box box{};
  for (std::size_t axis = 0; axis < inputs.size(); ++axis) {
    const Interval raw = inputs[axis].raw_range();
    box[axis] = {inputs[axis].real(raw.low), inputs[axis].real(raw.high)};
  }
  return box;
}

void require_unique_answers(const Solver& solver, const Settings& target, const std::string& axes) {
  const std::vector<Triple> postures = solver.spread();
  const auto leaves_plane = [&](const Triple& values) {
    // Files round right angles to four or five digits.
    return std::abs(solver.chain().tip(values)[2] - solver.chain().tip({})[2]) >
           1e-4 * solver.size();
  };
  if (solver.chain().joints.size() == 2 && std::ranges::any_of(postures, leaves_plane)) {
    target.refuse({}, fmt::format("two joints must keep the tip in the plane of {} and {}, but "
                                  "these change {}; name the inputs after the two axes that they "
                                  "move along, or add a third joint",
                                  axes[0], axes[1], axes[2]));
  }
  const auto regular = [&](const Triple& values) {
    return std::abs(solver.dexterity(values)) >= Solver::least_dexterity;
  };
  if (std::ranges::none_of(postures, regular)) {
    target.refuse({},
                  "the joints do not move the tip in independent directions, so no point has a "
                  "unique answer; choose other joints, or a tool that lies off the last axis");
  }
}

Triple read_pose(const Solver& solver, const Settings& target) {
  const std::vector<Joint>& joints = solver.chain().joints;
  const std::vector<double> written = target.numbers("pose");
  if (written.size() != joints.size()) {
    target.refuse("pose", fmt::format("give one value for each of the {} joints", joints.size()));
  }
  Triple pose{};
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const Joint& joint = joints[index];
    const double unit = joint.written_unit();
    pose[index] = written[joint.output] * unit;
    // A limit that a URDF rounds, such as 1.57, still admits the pose 90.
    const double rounding = 1e-3 * joint.limits.width();
    if (pose[index] < joint.limits.low - rounding || pose[index] > joint.limits.high + rounding) {
      target.refuse("pose", fmt::format("{:g} is outside the limits [{:.6g}, {:.6g}] of '{}'",
                                        written[joint.output], joint.limits.low / unit,
                                        joint.limits.high / unit, joint.name));
    }
  }
  if (std::abs(solver.dexterity(pose)) < Solver::least_dexterity) {
    target.refuse("pose",
                  "it is at a singularity, between two branches; bend the arm the way it is to "
                  "work, in degrees");
  }
  return pose;
}

/// Throws the Obstacle of the first branch, if none holds the box.
Branch choose_branch(const Solver& solver, const Box& box, const std::optional<Triple>& pose) {
  const Triple centre = centre_of(box);
  std::vector<Triple> starts = solver.solutions(centre);
  if (starts.empty()) throw out_of_reach_at(centre);
  std::erase_if(starts, [&](const Triple& values) {
    return std::abs(solver.dexterity(values)) < Solver::least_dexterity;
  });
  if (starts.empty()) throw singularity_at(centre);
  if (pose) {
    const std::optional<Triple> start = solver.connect(*pose, centre);
    if (!start) throw Obstacle(centre, "is out of reach from the pose, behind a singularity");
    return {solver, box, *start};
  }
  std::vector<Obstacle> obstacles;
  for (const Triple& start : starts) {
    try {
      return {solver, box, start};
    } catch (const Obstacle& obstacle) {
      obstacles.push_back(obstacle);
    }
  }
  throw Obstacle(obstacles.front());
}

Branch branch_of(const Chain& chain, const std::vector<Input>& inputs, const Settings& target) {
  const Box box = box_of(inputs);
  const Triple sides{{box[0].width(), box[1].width(), box[2].width()}};
  const Solver solver(chain, norm(centre_of(box)) + norm(sides) / 2);
  require_unique_answers(solver, target, axes_of(inputs));
  std::optional<Triple> pose;
  if (target.has("pose")) pose = read_pose(solver, target);
  try {
    return choose_branch(solver, box, pose);
  } catch (const Obstacle& obstacle) {
    std::vector<std::string> coordinates;
    for (std::size_t axis = 0; axis < inputs.size(); ++axis) {
      const double value = obstacle.point[axis];
      coordinates.push_back(fmt::format("{} = {:.6g}", inputs[axis].name,
                                        std::abs(value) < 1e-9 * solver.size() ? 0 : value));
    }
    throw InputError(fmt::format(
        "{}: input.range: the point {} {}; shrink or move the box, in the arm's unit of length{}",
        inputs.front().where, fmt::join(coordinates, ", "), obstacle.what(),
        pose ? ", or try another pose" : ""));
  }
}

/// The joint values that put an arm's tip at a point.
class ArmTarget final : public Target, public Inverse {
 public:
  ArmTarget(const Scenario& scenario, const Settings& target, const Chain& chain)
      : signature_{checked_inputs(scenario, target, chain.joints.size()),
                   outputs_of(scenario, target, chain.joints.size())},
        chain_(seen_along(chain, axes_of(signature_.inputs))),
        branch_(branch_of(chain_, signature_.inputs, target)) {}

  [[nodiscard]] Signature signature() const override { return signature_; }

  [[nodiscard]] Columns reference(const Columns& inputs) const override {
    Columns outputs(inputs.size(), std::vector<double>(row_count(inputs)));
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      Triple point{};
      for (std::size_t axis = 0; axis < inputs.size(); ++axis) point[axis] = inputs[axis][row];
      const Triple values = branch_.values_at(point);
      for (std::size_t index = 0; index < outputs.size(); ++index) {
        const Joint& joint = chain_.joints[index];
        // A box may touch a limit, and rounding must not carry it over.
        outputs[joint.output][row] = std::clamp(values[index], joint.limits.low, joint.limits.high);
      }
    }
    return outputs;
  }

  [[nodiscard]] Columns forward(const Columns& outputs) const override {
    Columns points(outputs.size(), std::vector<double>(row_count(outputs), std::nan("")));
    for (std::size_t row = 0; row < row_count(outputs); ++row) {
      Triple values{};
      bool allowed = true;
      for (std::size_t index = 0; index < outputs.size(); ++index) {
        const Joint& joint = chain_.joints[index];
        values[index] = outputs[joint.output][row];
        allowed = allowed && joint.limits.contains(values[index]);
      }
      if (!allowed) continue;
      const Triple tip = chain_.tip(values);
      for (std::size_t axis = 0; axis < points.size(); ++axis) points[axis][row] = tip[axis];
    }
    return points;
  }

 private:
  Signature signature_;
  Chain chain_;
  Branch branch_;
};

}  // namespace
}  // namespace bitbudget::arm

BITBUDGET_PLUGIN(offers) {
  using Type = bitbudget::Option::Type;
  offers.targets.push_back(
      {.name = "arm",
       .summary = "The values of two or three joints that put an arm's tip at a point.",
       .options = {{"dh", Type::tables, "",
                    "One row per joint: alpha, a, d, offset, limits, prismatic."},
                   {"urdf", Type::path, "", "A URDF file, in place of dh."},
                   {"tip", Type::text, "", "The URDF's link to place; by default its only end."},
                   {"joints", Type::texts, "",
                    "The URDF's joints that move; by default all up to tip."},
                   {"model", Type::text, "", "A built-in arm, in place of dh: puma560."},
                   {"tool", Type::numbers, "", "The tip's [x, y, z] in the last link's frame."},
                   {"pose", Type::numbers, "", "Joint values, in degrees, that pick the branch."}},
       .make = [](const bitbudget::Scenario& scenario, const bitbudget::Settings& settings) {
         return std::make_unique<bitbudget::arm::ArmTarget>(scenario, settings,
                                                            bitbudget::arm::read_chain(settings));
       }});
}
