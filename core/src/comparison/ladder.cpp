#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/comparison.hpp>
#include <bitbudget/error.hpp>
#include <bitbudget/formula.hpp>
#include <cmath>

#include "base/words.hpp"

namespace bitbudget {
namespace {

struct Scale {
  std::optional<double> Aim::*quantity;
  double usual_ratio;
  double (*read)(std::string_view);
  double (*rounded)(double);
};

double read_error(std::string_view text) {
  const double error = Formula::constant(std::string(text));
  if (!(error > 0) || std::isinf(error))
    throw InputError(fmt::format("the error '{}' must be positive and finite", text));
  return error;
}

double three_digits(double error) { return read_error(fmt::format("{:.2e}", error)); }

double whole_bytes(double bits) { return 8 * std::max(1.0, std::round(bits / 8)); }

std::vector<double> rungs(std::string_view item, std::optional<int> steps, const Scale& scale) {
  const std::size_t colon = item.find(':');
  if (trimmed(item).empty() || item.starts_with(':') || item.ends_with(':') ||
      colon != item.rfind(':'))
    throw InputError("write values or ranges FROM:TO, with commas between them");
  const double first = scale.read(item.substr(0, colon));
  if (colon == std::string_view::npos) return {first};
  const double last = scale.read(item.substr(colon + 1));
  const double span = std::log(last) - std::log(first);
  const int count = steps.value_or(
      1 + static_cast<int>(std::round(std::abs(span) / std::log(scale.usual_ratio))));
  std::vector<double> values{first};
  for (int step = 1; step < count - 1; ++step) {
    const double value = scale.rounded(std::exp(std::log(first) + span * step / (count - 1)));
    values.push_back(std::clamp(value, std::min(first, last), std::max(first, last)));
  }
  values.push_back(last);
  return values;
}

std::vector<Aim> ladder(std::string_view text, std::optional<int> steps, const Scale& scale) {
  std::vector<Aim> aims;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    for (const double value : rungs(text.substr(start, end - start), steps, scale)) {
      if (std::ranges::count(aims, value, scale.quantity) == 0)
        aims.emplace_back().*scale.quantity = value;
    }
    start = end + 1;
  }
  return aims;
}

}  // namespace

std::vector<Aim> budget_ladder(std::string_view text, std::optional<int> steps) {
  return ladder(text, steps, {&Aim::budget_bits, 2, parse_size, whole_bytes});
}

std::vector<Aim> error_ladder(std::string_view text, std::optional<int> steps) {
  return ladder(text, steps, {&Aim::max_error, 10, read_error, three_digits});
}

}  // namespace bitbudget
