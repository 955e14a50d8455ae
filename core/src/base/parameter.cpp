#include <algorithm>
#include <bitbudget/approximator.hpp>

namespace bitbudget {

Parameter Parameter::count(std::string name, Interval range, double start) {
  return {std::move(name), Role::count, range, std::max(range.low, std::min(start, range.high))};
}

Parameter Parameter::width(std::string name, Interval range, double start) {
  Parameter parameter = count(std::move(name), range, start);
  parameter.role = Role::width;
  return parameter;
}

Parameter Parameter::tolerance(std::string name, Interval range) {
  return {std::move(name), Role::tolerance, range, range.high};
}

Parameter Parameter::choice(std::string name, std::vector<std::string> words) {
  const Interval positions{0, static_cast<double>(words.size()) - 1};
  return {std::move(name), Role::choice, positions, 0, std::move(words)};
}

}  // namespace bitbudget
