#pragma once

#include <bitbudget/target.hpp>
#include <memory>
#include <string>
#include <vector>

namespace bitbudget {

/// A small problem to try approximators on.
struct Exercise {
  std::string name;
  std::shared_ptr<const Target> target;
  Columns probes;  ///< Raw arguments for the exported function, also from outside its domain.
};

/// One of each kind: one input and several, float and integer ports, and classes.
std::vector<Exercise> exercises();

}  // namespace bitbudget
