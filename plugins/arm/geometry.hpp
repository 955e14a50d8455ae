#pragma once

#include <array>
#include <cmath>
#include <numbers>

namespace bitbudget::arm {

constexpr double full_turn = 2 * std::numbers::pi;
constexpr double degree = full_turn / 360;

/// A point, or one value per joint.
struct Triple : std::array<double, 3> {};

inline Triple operator+(const Triple& a, const Triple& b) {
  return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
}
inline Triple operator-(const Triple& a, const Triple& b) {
  return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}};
}
inline Triple operator*(double factor, const Triple& a) {
  return {{factor * a[0], factor * a[1], factor * a[2]}};
}
inline double dot(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline Triple cross(const Triple& a, const Triple& b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}
inline double norm(const Triple& a) { return std::sqrt(dot(a, a)); }

struct Matrix {
  std::array<Triple, 3> columns{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};

  [[nodiscard]] Triple operator*(const Triple& v) const {
    return v[0] * columns[0] + v[1] * columns[1] + v[2] * columns[2];
  }
  [[nodiscard]] Matrix operator*(const Matrix& other) const {
    return {{*this * other.columns[0], *this * other.columns[1], *this * other.columns[2]}};
  }
  [[nodiscard]] Triple transposed_times(const Triple& v) const {
    return {{dot(columns[0], v), dot(columns[1], v), dot(columns[2], v)}};
  }
  [[nodiscard]] double determinant() const {
    return dot(columns[0], cross(columns[1], columns[2]));
  }
  /// By Cramer's rule.
  [[nodiscard]] Triple solve(const Triple& v) const {
    const Matrix cofactors{{cross(columns[1], columns[2]), cross(columns[2], columns[0]),
                            cross(columns[0], columns[1])}};
    return (1 / determinant()) * cofactors.transposed_times(v);
  }
};

/// A rigid motion.
struct Frame {
  Matrix rotation;
  Triple origin{};

  [[nodiscard]] Triple operator*(const Triple& point) const { return rotation * point + origin; }
  [[nodiscard]] Frame operator*(const Frame& inner) const {
    return {rotation * inner.rotation, *this * inner.origin};
  }
};

}  // namespace bitbudget::arm
