#include "optimizer/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cmath>
#include <numeric>

namespace bitbudget {
namespace {

std::string option_of(const Parameter& parameter) {
  return parameter.name.substr(0, parameter.name.find('.'));
}

void check_ranges(const std::vector<Parameter>& parameters) {
  for (const Parameter& parameter : parameters) {
    const double least = parameter.role == Parameter::Role::tolerance ? 1e-300
                         : parameter.role == Parameter::Role::count && parameter.range.width() > 0
                             ? 1
                             : 0;
    if (!(least <= parameter.range.low && parameter.range.contains(parameter.start) &&
          std::isfinite(parameter.range.high))) {
      throw std::range_error(fmt::format("its parameter '{}' has no valid range", parameter.name));
    }
  }
}

void apply_pins(std::vector<Parameter>& parameters, const Settings& pins) {
  for (auto parameter = parameters.begin(); parameter != parameters.end(); ++parameter) {
    const std::string key = option_of(*parameter);
    if (!pins.has(key)) continue;
    if (parameter->role == Parameter::Role::choice) {
      parameter->start = static_cast<double>(pins.choice(key, parameter->words));
    } else {
      const std::vector<double> values = pins.numbers(key);
      const auto sharing = std::ranges::count(parameters, key, option_of);
      if (values.size() != 1 && std::ssize(values) != sharing) {
        pins.refuse(key, fmt::format("has {} values, where {} is due", values.size(),
                                     sharing == 1 ? "1" : fmt::format("1 or {}", sharing)));
      }
      const auto position = std::ranges::count(parameters.begin(), parameter, key, option_of);
      parameter->start = values[values.size() == 1 ? 0 : position];
      if (!parameter->range.contains(parameter->start)) {
        pins.refuse(key, fmt::format("is {}, but must be from {} to {} here", parameter->start,
                                     parameter->range.low, parameter->range.high));
      }
    }
    parameter->range = {parameter->start, parameter->start};
  }
}

std::vector<Dimension> dimensions_of(const std::vector<Parameter>& parameters,
                                     const std::vector<std::size_t>& used, const Settings& pins,
                                     bool equal_bits) {
  std::vector<Dimension> dimensions;
  for (const std::size_t i : used) {
    const Parameter& parameter = parameters[i];
    const auto twin = std::ranges::find(dimensions, Parameter::Role::width, &Dimension::role);
    if (!equal_bits || parameter.role != Parameter::Role::width || twin == dimensions.end()) {
      dimensions.push_back({{i}, parameter.role, parameter.range});
      continue;
    }
    twin->members.push_back(i);
    twin->range = {std::max(twin->range.low, parameter.range.low),
                   std::min(twin->range.high, parameter.range.high)};
    if (twin->range.width() < 0) {
      pins.refuse(option_of(parameter),
                  "differs from another width, though goal.equal_bits is set");
    }
  }
  return dimensions;
}

}  // namespace

Point Dimension::with(Point point, double value) const {
  for (const std::size_t member : members) point[member] = std::clamp(value, range.low, range.high);
  return point;
}

const Dimension* Space::pivot(const Point& point) const {
  const Dimension* finest = nullptr;
  const auto rank = [&](const Dimension& dimension) {
    return std::pair(dimension.is_count(), dimension.of(point));
  };
  for (const Dimension& dimension : dimensions) {
    if (dimension.is_free() && (finest == nullptr || rank(dimension) > rank(*finest)))
      finest = &dimension;
  }
  return finest;
}

const Dimension* Space::tolerance() const {
  const auto found = std::ranges::find(dimensions, Parameter::Role::tolerance, &Dimension::role);
  return found == dimensions.end() ? nullptr : &*found;
}

int Space::choices_apart(const Space& other) const {
  int count = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].role == Parameter::Role::choice && start[i] != other.start[i]) ++count;
  }
  return count;
}

double Space::squared_distance(const Point& from, const Point& to) const {
  double sum = 0;
  for (const Dimension& dimension : dimensions) {
    if (!dimension.is_free()) continue;
    const double gap = dimension.is_count() ? std::log2(dimension.of(from) / dimension.of(to))
                                            : (dimension.of(from) - dimension.of(to)) / 2;
    sum += gap * gap;
  }
  return sum;
}

std::vector<Setting> Space::settings(const Point& point) const {
  std::vector<Setting> list;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto has_it = [&](const Dimension& each) {
      return std::ranges::count(each.members, i) > 0;
    };
    if (parameters[i].role == Parameter::Role::choice) {
      list.push_back({parameters[i].name, parameters[i].words[static_cast<std::size_t>(point[i])]});
    } else if (std::ranges::any_of(dimensions, has_it)) {
      list.push_back({parameters[i].name, point[i]});
    }
  }
  return list;
}

Space Space::whole() const {
  Space space = *this;
  for (Dimension& dimension : space.dimensions) {
    if (dimension.role == Parameter::Role::tolerance) continue;
    dimension.range = {std::round(dimension.range.low), std::round(dimension.range.high)};
    space.start = dimension.with(space.start, std::round(dimension.of(start)));
  }
  return space;
}

std::vector<Space> spaces_of(const Approximator& approximator, const Settings& pins,
                             bool equal_bits) {
  const std::vector<Parameter> declared = approximator.parameters();
  check_ranges(declared);
  std::vector<Parameter> pinned = declared;
  apply_pins(pinned, pins);
  Columns words;
  for (const Parameter& parameter : pinned) {
    const bool is_open = parameter.role == Parameter::Role::choice && parameter.range.width() > 0;
    words.emplace_back(is_open ? parameter.words.size() : 1);
    std::iota(words.back().begin(), words.back().end(), is_open ? 0 : parameter.start);
  }
  words = all_combinations(words);

  std::vector<Space> spaces;
  for (std::size_t row = 0; row < std::max<std::size_t>(1, row_count(words)); ++row) {
    Space space{declared};
    for (const auto& column : words) space.start.push_back(column[row]);
    if (!approximator.narrow(space.start, space.parameters)) continue;
    check_ranges(space.parameters);
    bool holds_pins = true;
    std::vector<std::size_t> used;
    for (std::size_t i = 0; i < pinned.size(); ++i) {
      Parameter& parameter = space.parameters[i];
      if (parameter.role == Parameter::Role::choice) continue;
      if (parameter.range.width() > 0) used.push_back(i);
      if (pins.has(option_of(parameter)) && parameter.range.width() > 0) {
        holds_pins = holds_pins && parameter.range.contains(pinned[i].start);
        parameter = pinned[i];
      }
      space.start[i] = parameter.start;
    }
    if (!holds_pins) continue;
    space.dimensions = dimensions_of(space.parameters, used, pins, equal_bits);
    for (const Dimension& dimension : space.dimensions) {
      double start = 0;
      for (const std::size_t member : dimension.members)
        start = std::max(start, space.start[member]);
      space.start = dimension.with(space.start, start);
    }
    spaces.push_back(std::move(space));
  }
  if (spaces.empty())
    throw InputError(
        pins.where() +
        ": these pinned parameters do not go together, or not with this target; remove one");
  return spaces;
}

void refuse_idle_pins(const Approximator& approximator, std::span<const Option> options,
                      const Settings& pins) {
  const std::vector<Parameter> parameters = approximator.parameters();
  for (const Option& option : options) {
    if (option.type == Option::Type::parameter && pins.has(option.name) &&
        std::ranges::count(parameters, option.name, option_of) == 0) {
      pins.refuse(option.name, "does not apply to this target; remove it");
    }
  }
}

}  // namespace bitbudget
