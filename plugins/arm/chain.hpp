#pragma once

#include <bitbudget/port.hpp>
#include <bitbudget/settings.hpp>
#include <limits>
#include <string>
#include <vector>

#include "geometry.hpp"

namespace bitbudget::arm {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// It turns about, or slides along, the z axis of its mount.
struct Joint {
  std::string name;
  Frame mount;  ///< In the frame that the previous joint moves.
  bool prismatic = false;
  Interval limits{-unlimited, unlimited};
  std::size_t output = 0;  ///< Its position among the outputs, and in `pose`.

  /// Of its values under `[target]` and in messages.
  [[nodiscard]] double written_unit() const { return prismatic ? 1 : degree; }
};

struct Motion {
  Triple tip{};
  Matrix jacobian;  ///< With two joints, the last column is the normal of their plane, z.
};

/// Two or three moving joints from the base outward. With two, the third joint value is zero.
struct Chain {
  std::vector<Joint> joints;
  Frame flange;   ///< The last link, in the frame that the last joint moves.
  Triple tool{};  ///< The tip, in the last link's frame.

  [[nodiscard]] Triple tip(const Triple& values) const;
  [[nodiscard]] Motion motion(const Triple& values) const;
};

/// Each reads its keys of `[target]`, and throws InputError.
Chain read_dh(const Settings& target);
Chain read_model(const Settings& target);
Chain read_urdf(const Settings& target);

}  // namespace bitbudget::arm
