#include <console_bridge/console.h>
#include <fmt/format.h>
#include <urdf_parser/urdf_parser.h>

#include <algorithm>
#include <bitbudget/suggestion.hpp>
#include <fstream>
#include <mutex>
#include <sstream>

#include "chain.hpp"

namespace bitbudget::arm {
namespace {

using Path = std::vector<urdf::JointConstSharedPtr>;

/// Keeps urdfdom's errors while it lives, in place of printing them.
class Complaints final : public console_bridge::OutputHandler {
 public:
  Complaints() { console_bridge::useOutputHandler(this); }
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;
  ~Complaints() override { console_bridge::restorePreviousOutputHandler(); }

  void log(const std::string& text, console_bridge::LogLevel level, const char* /*file*/,
           int /*line*/) override {
    if (level >= console_bridge::CONSOLE_BRIDGE_LOG_ERROR) errors.push_back(text);
  }

  std::vector<std::string> errors;
};

urdf::ModelInterfaceSharedPtr parse(const Settings& target) {
  const std::filesystem::path file = target.path("urdf");
  const std::ifstream stream(file);
  if (!stream || std::filesystem::is_directory(file)) {
    target.refuse("urdf", fmt::format("cannot read '{}'", file.string()));
  }
  std::ostringstream text;
  text << stream.rdbuf();

  static std::mutex one_handler_per_process;
  const std::scoped_lock lock(one_handler_per_process);
  Complaints complaints;
  urdf::ModelInterfaceSharedPtr model = urdf::parseURDF(text.str());
  if (!model) {
    const bool has_macros = text.view().find("<xacro:") != std::string_view::npos;
    target.refuse("urdf", fmt::format("'{}' is no valid URDF in UTF-8: {}{}", file.string(),
                                      fmt::join(complaints.errors, "; "),
                                      has_macros ? "; expand it with xacro first" : ""));
  }
  return model;
}

std::string tip_link(const Settings& target, const urdf::ModelInterface& model) {
  std::vector<std::string> links;
  std::vector<std::string> ends;
  for (const auto& [name, link] : model.links_) {
    links.push_back(name);
    if (link->child_joints.empty()) ends.push_back(name);
  }
  if (target.has("tip")) return links[target.choice("tip", links)];
  if (ends.size() != 1) {
    target.refuse("tip", fmt::format("missing; name the link to place, such as one of {}",
                                     fmt::join(ends, ", ")));
  }
  return ends.front();
}

/// From the root outward.
Path path_to(const std::string& tip, const Settings& target, const urdf::ModelInterface& model) {
  Path path;
  for (auto link = model.getLink(tip); link->parent_joint; link = link->getParent()) {
    const auto same_child = [&](const auto& entry) {
      return entry.second->child_link_name == link->name;
    };
    if (path.size() == model.joints_.size() ||
        std::ranges::count_if(model.joints_, same_child) > 1) {
      target.refuse(
          "urdf", fmt::format("the joints form a loop at link '{}'; an arm is a tree", link->name));
    }
    path.insert(path.begin(), link->parent_joint);
  }
  return path;
}

std::vector<std::string> moving_joints(const Settings& target, const Path& path,
                                       const std::string& tip) {
  std::vector<std::string> movable;
  for (const auto& joint : path) {
    if (joint->type == urdf::Joint::REVOLUTE || joint->type == urdf::Joint::CONTINUOUS ||
        joint->type == urdf::Joint::PRISMATIC) {
      movable.push_back(joint->name);
    }
  }
  const std::string remedy =
      movable.size() < 2
          ? fmt::format("fewer than two joints move '{}', so choose a tip farther out", tip)
          : fmt::format("choose among those that move '{}': {}", tip, fmt::join(movable, ", "));
  std::vector<std::string> names = target.has("joints") ? target.texts("joints") : movable;
  for (const std::string& name : names) {
    if (std::ranges::count(movable, name) == 0) {
      target.refuse("joints",
                    fmt::format("'{}' is no revolute, continuous or prismatic joint on "
                                "the way to the tip; {}",
                                name, movable.size() < 2 ? remedy : suggestion(name, movable)));
    }
    if (std::ranges::count(names, name) > 1) {
      target.refuse("joints", fmt::format("'{}' is named twice; {}", name, remedy));
    }
  }
  if (names.size() != 2 && names.size() != 3) {
    target.refuse("joints", fmt::format("a point fixes two or three joints, not {}; {}",
                                        names.size(), remedy));
  }
  return names;
}

Triple triple_of(const urdf::Vector3& v) { return {{v.x, v.y, v.z}}; }

Frame frame_of(const urdf::Pose& pose) {
  Frame frame{.origin = triple_of(pose.position)};
  for (Triple& axis : frame.rotation.columns) {
    axis = triple_of(pose.rotation * urdf::Vector3(axis[0], axis[1], axis[2]));
  }
  return frame;
}

/// A rotation that takes z to `axis`.
Matrix z_onto(const Triple& axis) {
  const Triple z = (1 / norm(axis)) * axis;
  const Triple across = cross(std::abs(z[0]) < 0.5 ? Triple{{1, 0, 0}} : Triple{{0, 1, 0}}, z);
  const Triple x = (1 / norm(across)) * across;
  return {{x, cross(z, x), z}};
}

void append(Chain& chain, const urdf::Joint& written, std::size_t output, const Settings& target) {
  const auto refuse = [&](std::string_view problem) {
    target.refuse("urdf", fmt::format("joint '{}' {}", written.name, problem));
  };
  if (norm(triple_of(written.axis)) == 0) refuse("has an axis of length zero; give it a direction");
  const Matrix onto_axis = z_onto(triple_of(written.axis));
  Joint joint{.name = written.name,
              .mount = chain.flange * Frame{onto_axis},
              .prismatic = written.type == urdf::Joint::PRISMATIC,
              .output = output};
  if (written.type != urdf::Joint::CONTINUOUS) {
    joint.limits = {written.limits->lower, written.limits->upper};
    if (joint.limits.width() <= 0) refuse("cannot move; set its lower limit below its upper");
  }
  chain.joints.push_back(joint);
  chain.flange = {};
  for (Triple& axis : chain.flange.rotation.columns) axis = onto_axis.transposed_times(axis);
}

}  // namespace

Chain read_urdf(const Settings& target) {
  const urdf::ModelInterfaceSharedPtr model = parse(target);
  const std::string tip = tip_link(target, *model);
  const Path path = path_to(tip, target, *model);
  const std::vector<std::string> names = moving_joints(target, path, tip);
  Chain chain;
  for (const auto& joint : path) {
    if (joint->mimic && std::ranges::count(names, joint->mimic->joint_name) > 0) {
      target.refuse("joints", fmt::format("'{}' mimics '{}'; the joints must move independently",
                                          joint->name, joint->mimic->joint_name));
    }
    chain.flange = chain.flange * frame_of(joint->parent_to_joint_origin_transform);
    const auto named = std::ranges::find(names, joint->name);
    if (named != names.end()) {
      append(chain, *joint, static_cast<std::size_t>(named - names.begin()), target);
    }
  }
  return chain;
}

}  // namespace bitbudget::arm
