#pragma once

#include <bitbudget/encoding.hpp>

#include "network.hpp"

namespace bitbudget::perceptron {

/// What a layer of the kernel reads: `count` codes from 0 to `top`.
struct Codes {
  FeatureReader read;
  std::int64_t count = 0;
  std::int64_t top = 0;
};

/// A layer's outputs, before any ReLU, in steps of `unit`.
struct Sums {
  std::function<Value(Value unit)> at;
  double unit = 0;
};

/// Writes the network in 32-bit arithmetic, with the tables of Shape::tables.
[[nodiscard]] Sums write_network(Builder& builder, const Network& network, Codes inputs);

}  // namespace bitbudget::perceptron
