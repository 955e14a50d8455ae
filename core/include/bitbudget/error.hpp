#pragma once

#include <stdexcept>

namespace bitbudget {

/// What the user gave is wrong or contradicts itself (exit status 2).
/// The message names the file, the line, the key and the remedy, as far as they are known.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A kernel is malformed, or could overflow, divide by zero or read out of bounds.
class KernelError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace bitbudget
