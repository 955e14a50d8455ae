#pragma once

#include <doctest/doctest.h>

#include <bitbudget/error.hpp>
#include <functional>
#include <initializer_list>
#include <string>

namespace bitbudget::testing {

/// Checks that `action` throws an InputError whose message holds all the `parts`.
inline void check_refusal(const std::function<void()>& action,
                          std::initializer_list<std::string> parts) {
  std::string message = "(accepted)";
  try {
    action();
  } catch (const InputError& error) {
    message = error.what();
  }
  for (const std::string& part : parts) {
    CHECK_MESSAGE(message.find(part) != std::string::npos, "no <", part, "> in: ", message);
  }
}

}  // namespace bitbudget::testing
