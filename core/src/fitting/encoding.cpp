#include <algorithm>
#include <bitbudget/encoding.hpp>
#include <cmath>

namespace bitbudget {
namespace {

constexpr std::size_t kSurveyedRows = 1 << 12;
constexpr double kMostLevels = 32;
constexpr double kSaturation = 0x1p30;  // Of Builder::feature.

struct Survey {
  Interval bulk;  ///< Without outliers.
  double deviation = 0;
  bool nearly_constant = false;
};

Survey survey(const Examples& examples, std::size_t rows, std::size_t feature) {
  std::vector<double> values(std::min(rows, kSurveyedRows));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = examples.row(i)[feature];
  std::ranges::sort(values);
  const auto inner = [&](std::size_t part) {
    const std::size_t cut = values.size() / part;
    return Interval{values[cut], values[values.size() - 1 - cut]};
  };
  Survey found{{values.front(), values.back()}};
  found.nearly_constant = inner(20).width() == 0;
  if (const Interval most = inner(100); most.width() > 0) {
    found.bulk = {std::max(found.bulk.low, most.low - most.width() / 2),
                  std::min(found.bulk.high, most.high + most.width() / 2)};
  }
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    const double above = std::clamp(value, found.bulk.low, found.bulk.high) - found.bulk.low;
    sum += above;
    squares += above * above;
  }
  const auto count = static_cast<double>(values.size());
  found.deviation = std::sqrt(std::max(0.0, squares - sum * sum / count) / count);
  return found;
}

/// The range of each feature, if all hold small whole numbers.
std::optional<std::vector<Interval>> whole_ranges(const Examples& examples, std::size_t rows) {
  std::vector<Interval> ranges(examples.features, {kSaturation, -kSaturation});
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t feature = 0; feature < ranges.size(); ++feature) {
      const double value = examples.row(i)[feature];
      if (value != std::floor(value) || std::abs(value) > 0x1p24) return {};
      Interval& range = ranges[feature];
      range = {std::min(range.low, value), std::max(range.high, value)};
    }
  }
  return ranges;
}

void append(Encoding& encoding, std::int64_t shift, double low, std::size_t columns) {
  encoding.shifts.push_back(shift);
  encoding.lows.push_back(static_cast<std::int64_t>(low));
  encoding.firsts.push_back(encoding.firsts.back() + static_cast<std::int64_t>(columns));
}

/// Appends a number with the finest codes that cover `window`.
void append_number(Encoding& encoding, Interval window) {
  const double size = std::max({std::abs(window.low), std::abs(window.high), 1e-30});
  int shift = std::ilogb(Encoding::kTop / std::max(window.width(), size * 0x1p-19));
  shift = encoding.floating ? std::clamp(shift, -100, 100) : std::min(shift, 8);
  const int early = encoding.floating ? shift : std::min(shift, 0);
  const double low = std::floor(std::ldexp(window.low, early));
  append(encoding, shift, encoding.floating ? std::clamp(low, -kSaturation, kSaturation) : low, 1);
}

Encoding for_numbers(const Dataset& data, std::size_t rows, Encoding encoding) {
  const std::vector<Feature>& features = data.features.entries;
  std::vector<Survey> surveys;
  for (std::size_t i = 0; i < features.size(); ++i) surveys.push_back(survey(data.train, rows, i));
  Interval all = surveys.front().bulk;
  for (const Survey& one : surveys) {
    all = {std::min(all.low, one.bulk.low), std::max(all.high, one.bulk.high)};
  }
  // Features of one kind, such as pixels, keep their proportions and need no tables.
  const auto fills = [&](const Survey& one) { return 4 * one.bulk.width() >= all.width(); };
  const auto quiet = [&](const Survey& one) { return one.nearly_constant || fills(one); };
  const auto ordered = [](const Feature& feature) { return feature.categories.size() <= 2; };
  const bool alike = std::ranges::all_of(surveys, quiet) &&
                     std::ranges::all_of(features, ordered) &&
                     2 * std::ranges::count_if(surveys, fills) >= std::ssize(surveys);
  for (std::size_t i = 0; i < features.size(); ++i) {
    const auto& [bulk, deviation, nearly_constant] = surveys[i];
    if (!ordered(features[i])) {
      append(encoding, 0, 0, features[i].categories.size());
    } else if (alike) {
      append_number(encoding, all);
    } else {
      append_number(encoding, {bulk.low, std::max(bulk.high, bulk.low + 5 * deviation)});
    }
  }
  return encoding;
}

bool uniform(const std::vector<std::int64_t>& values) {
  return std::ranges::count(values, values.front()) == std::ssize(values);
}

/// What the kernel stores of an encoding. Equal entries are stored once, and a shift not at all.
struct Stored {
  std::vector<std::int64_t> shifts, lows, firsts;

  explicit Stored(const Encoding& encoding) : lows(encoding.lows) {
    if (!uniform(encoding.shifts)) shifts = encoding.shifts;
    if (uniform(lows)) lows.resize(1);
    if (encoding.columns() > encoding.features()) firsts = encoding.firsts;
  }
};

}  // namespace

std::optional<Encoding> Encoding::of(const Dataset& data, std::size_t rows, Kind kind) {
  Encoding encoding{.floating = !data.features.type.is_integer(), .firsts = {0}};
  if (kind == Kind::numbers) return for_numbers(data, rows, encoding);

  const auto ranges = whole_ranges(data.train, rows);
  if (!ranges) return {};
  encoding.top = encoding.hot = 1;
  for (std::size_t i = 0; i < ranges->size(); ++i) {
    const auto words = static_cast<double>(data.features.entries[i].categories.size());
    const Interval range = words > 0 ? Interval{0, words - 1} : (*ranges)[i];
    const bool binary = kind == Kind::binary;
    if (range.width() >= (binary ? 2 : std::max(words, kMostLevels))) return {};
    append(encoding, 0, range.low,
           binary ? 1 : std::max<std::size_t>(2, static_cast<std::size_t>(range.width()) + 1));
  }
  return encoding;
}

Encoding Encoding::plain(std::size_t features) {
  Encoding encoding{.firsts = {0}};
  for (std::size_t i = 0; i < features; ++i) append(encoding, 0, 0, 1);
  return encoding;
}

CodedRows Encoding::encode(const Examples& examples) const {
  CodedRows rows{features(), std::vector<std::int16_t>(examples.values.size()), examples.labels};
  std::vector<double> factors, lasts;
  std::vector<int> lates;
  for (std::size_t i = 0; i < features(); ++i) {
    const auto shift = static_cast<int>(shifts[i]);
    lates.push_back(floating ? 0 : std::max(shift, 0));
    factors.push_back(std::ldexp(1.0, shift - lates[i]));
    lasts.push_back(static_cast<double>(levels(i) > 1 ? levels(i) - 1 : top >> lates[i]));
  }
  for (std::size_t first = 0; first < rows.codes.size(); first += features()) {
    for (std::size_t i = 0; i < features(); ++i) {
      const double exact = examples.values[first + i] * factors[i];
      const double whole = floating ? std::trunc(exact) : std::floor(exact);
      const double code = std::clamp(whole - static_cast<double>(lows[i]), 0.0, lasts[i]);
      rows.codes[first + i] = static_cast<std::int16_t>(static_cast<int>(code) << lates[i]);
    }
  }
  return rows;
}

void Encoding::expand(std::span<const std::int16_t> codes, std::span<float> row) const {
  if (columns() == features()) {
    std::ranges::copy(codes, row.begin());
    return;
  }
  std::fill_n(row.begin(), columns(), 0.0F);
  for (std::size_t i = 0; i < features(); ++i) {
    const bool category = levels(i) > 1;
    row[firsts[i] + (category ? codes[i] : 0)] = static_cast<float>(category ? hot : codes[i]);
  }
}

std::vector<TableSize> Encoding::tables() const {
  const Stored stored(*this);
  std::vector<TableSize> sizes;
  for (const auto* values : {&stored.shifts, &stored.lows, &stored.firsts}) {
    if (values->empty()) continue;
    const auto [low, high] = std::ranges::minmax(*values);
    sizes.push_back(
        {static_cast<double>(values->size()), static_cast<double>(bits_needed({low, high}))});
  }
  return sizes;
}

FeatureReader Encoding::reader(Builder& builder) const {
  const Stored stored(*this);
  std::optional<TableRef> shift_of, first_of;
  if (!stored.shifts.empty()) {
    shift_of = builder.table("shifts", "Each feature's scale, as a power of two", stored.shifts);
  }
  if (!stored.firsts.empty()) {
    first_of = builder.table("columns", "Where each feature's columns begin", stored.firsts);
  }
  const TableRef low_of = builder.table("lows", "The low end of the scaled features", stored.lows);
  return [=, this, &builder, one_low = stored.lows.size() == 1](Value feature) -> Placed {
    const Value shift = shift_of ? (*shift_of)[feature] : shifts.front();
    const Value low = low_of[one_low ? 0 : feature];
    // Integers shift down before the clamp and up after it, so that they stay within their type.
    const Value late = floating ? 0 : max(shift, 0);
    const Value raw =
        floating ? builder.feature(feature, shift) : builder.feature(feature) >> max(-shift, 0);
    const auto code_up_to = [&](Value last) { return clamp(raw, low, low + last) - low; };
    if (!first_of) return {feature, code_up_to(top >> late) << late};
    const Value first = (*first_of)[feature];
    const Value last_level = (*first_of)[feature + 1] - first - 1;
    const Value code = code_up_to(select(last_level, last_level, top >> late));
    return {first + min(code, last_level), select(last_level, hot, code << late)};
  };
}

}  // namespace bitbudget
