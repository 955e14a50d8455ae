#include "chain.hpp"

namespace bitbudget::arm {
namespace {

class Turn {
 public:
  explicit Turn(double angle) : cosine_(std::cos(angle)), sine_(std::sin(angle)) {}

  Triple operator()(const Triple& v) const {
    return {{cosine_ * v[0] - sine_ * v[1], sine_ * v[0] + cosine_ * v[1], v[2]}};
  }

 private:
  double cosine_;
  double sine_;
};

constexpr Triple along_z{{0, 0, 1}};

}  // namespace

Triple Chain::tip(const Triple& values) const {
  Triple point = flange * tool;
  for (std::size_t index = joints.size(); index-- > 0;) {
    const Joint& joint = joints[index];
    point = joint.mount *
            (joint.prismatic ? point + values[index] * along_z : Turn(values[index])(point));
  }
  return point;
}

Motion Chain::motion(const Triple& values) const {
  Triple point = flange * tool;
  Matrix jacobian;
  for (std::size_t index = joints.size(); index-- > 0;) {
    const Joint& joint = joints[index];
    const Turn turn(joint.prismatic ? 0 : values[index]);
    point = joint.prismatic ? point + values[index] * along_z : turn(point);
    jacobian.columns[index] =
        joint.mount.rotation * (joint.prismatic ? along_z : Triple{{-point[1], point[0], 0}});
    for (std::size_t outer = index + 1; outer < joints.size(); ++outer) {
      jacobian.columns[outer] = joint.mount.rotation * turn(jacobian.columns[outer]);
    }
    point = joint.mount * point;
  }
  return {point, jacobian};
}

}  // namespace bitbudget::arm
