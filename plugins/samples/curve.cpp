#include <algorithm>
#include <cmath>
#include <numeric>

#include "sampled.hpp"
#include "slips.hpp"

namespace bitbudget::samples {
namespace {

/// The three-point slope at an end, cut back so that the curve keeps the shape of the rows.
double end_slope(double width, double next_width, double secant, double next_secant) {
  const double slope =
      ((2 * width + next_width) * secant - width * next_secant) / (width + next_width);
  if (slope * secant <= 0) return 0;
  return std::abs(slope) > 3 * std::abs(secant) ? 3 * secant : slope;
}

/// Fritsch and Butland (1984): a weighted harmonic mean of the two secants.
std::vector<double> pchip_slopes(std::span<const double> x, std::span<const double> y) {
  const auto width = [&](std::size_t cell) { return x[cell + 1] - x[cell]; };
  const auto secant = [&](std::size_t cell) { return (y[cell + 1] - y[cell]) / width(cell); };
  const std::size_t last = x.size() - 1;
  if (last == 1) return {secant(0), secant(0)};
  std::vector<double> slopes(x.size());
  for (std::size_t knot = 1; knot < last; ++knot) {
    if (secant(knot - 1) * secant(knot) <= 0) continue;
    const double before = 2 * width(knot) + width(knot - 1);
    const double after = width(knot) + 2 * width(knot - 1);
    slopes[knot] = (before + after) / (before / secant(knot - 1) + after / secant(knot));
  }
  slopes[0] = end_slope(width(0), width(1), secant(0), secant(1));
  slopes[last] = end_slope(width(last - 1), width(last - 2), secant(last - 1), secant(last - 2));
  return slopes;
}

class Curve final : public Sampled {
 public:
  explicit Curve(Rows rows) : Sampled(std::move(rows)) {
    for (const auto& y : data().outputs) slopes_.push_back(pchip_slopes(data().inputs[0], y));
  }

  [[nodiscard]] Columns reference(const Columns& inputs) const override {
    const auto& knots = data().inputs[0];
    Columns results(slopes_.size(), std::vector<double>(row_count(inputs)));
    std::size_t cell = 0;
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      const double x = std::clamp(inputs[0][row], knots.front(), knots.back());
      if (x < knots[cell] || x >= knots[cell + 1]) cell = cell_of(knots, x);
      const double width = knots[cell + 1] - knots[cell];
      const double t = (x - knots[cell]) / width;
      for (std::size_t output = 0; output < results.size(); ++output) {
        const auto& y = data().outputs[output];
        const double rise = y[cell + 1] - y[cell];
        const double bend = (1 - t) * (width * slopes_[output][cell] - rise) -
                            t * (width * slopes_[output][cell + 1] - rise);
        results[output][row] = std::lerp(y[cell], y[cell + 1], t) + t * (1 - t) * bend;
      }
    }
    return results;
  }

 private:
  Columns slopes_;
};

/// Repeats two rows of each end one period away, if that closes a gap like those between the rows.
void close_period(Rows& rows) {
  const Input& input = rows.ports.inputs[0];
  if (!input.range && !input.type.is_integer()) return;
  const Interval raw = input.raw_range();
  const double period = input.range ? input.range->width() : (raw.width() + 1) * input.step;
  const std::vector<double> x = rows.inputs[0];
  const double slack = 1e-9 * period;
  if (x.front() <= input.real(raw.low) + slack && x.back() >= input.real(raw.high) - slack) return;
  double widest = 0;
  for (std::size_t row = 1; row < x.size(); ++row) widest = std::max(widest, x[row] - x[row - 1]);
  if (x.front() + period - x.back() > 4 * widest) return;

  std::vector<std::size_t> before;
  std::vector<std::size_t> after;
  for (std::size_t row = 0; row < x.size(); ++row) {
    if (x[row] - period < x.front() - slack) before.push_back(row);
    if (x[row] + period > x.back() + slack) after.push_back(row);
  }
  std::vector<std::size_t> order(x.size());
  std::iota(order.begin(), order.end(), 0);
  const auto count = std::min<std::ptrdiff_t>({2, std::ssize(before), std::ssize(after)});
  order.insert(order.begin(), before.end() - count, before.end());
  order.insert(order.end(), after.begin(), after.begin() + count);
  rows.keep(order);
  for (std::ptrdiff_t copy = 0; copy < count; ++copy) {
    rows.inputs[0].begin()[copy] -= period;
    rows.inputs[0].rbegin()[copy] += period;
  }
}

/// The range, widened to the rows that enclose it.
Interval enclosing_rows(const Rows& rows) {
  const Input& input = rows.ports.inputs[0];
  const auto& x = rows.inputs[0];
  if (!input.range) return {x.front(), x.back()};
  const double slack = 1e-12 * input.range->width();
  return {x[cell_of(x, input.range->low + slack)], x[cell_of(x, input.range->high - slack) + 1]};
}

std::vector<std::size_t> rows_in_range(const Rows& rows) {
  const Interval span = span_of(rows.ports.inputs[0]);
  std::vector<std::size_t> inside;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (span.contains(rows.inputs[0][row])) inside.push_back(row);
  }
  return inside;
}

void refuse_shared_codes(const Rows& rows, std::size_t output,
                         std::span<const std::size_t> inside) {
  const auto code = [&](std::size_t row) {
    return snapped(rows.ports.inputs[0], rows.inputs[0][row]);
  };
  const auto& y = rows.outputs[output];
  std::size_t low = inside.front();
  std::size_t high = low;
  for (const std::size_t row : inside) {
    if (code(row) != code(low)) low = high = row;
    if (y[row] < y[low]) low = row;
    if (y[row] > y[high]) high = row;
    if (y[high] - y[low] > rows.limit(output, y[low]) + rows.limit(output, y[high])) {
      rows.refuse(output, low, high, "fall on one code of",
                  "give the input a finer step or type, narrow its range, or raise max_error");
    }
  }
}

/// Two branches make the output zigzag along the input, while the input is calm along the output.
void refuse_doubling_back(const Rows& rows, std::size_t output, std::vector<std::size_t> inside) {
  const auto& x = rows.inputs[0];
  const auto& y = rows.outputs[output];
  std::size_t zigzags = 0;
  std::size_t first = 0;
  for (std::size_t row = inside.front() + 1; row < inside.back(); ++row) {
    const double in = y[row] - y[row - 1];
    const double out = y[row + 1] - y[row];
    if (in * out < 0 && std::min(std::abs(in), std::abs(out)) > 2 * rows.limit(output, y[row]) &&
        zigzags++ == 0)
      first = row;
  }
  constexpr std::size_t zigzags_per_turn = 4;
  if (zigzags < zigzags_per_turn) return;
  std::ranges::stable_sort(inside, {}, [&](std::size_t row) { return y[row]; });
  std::size_t turns = 0;
  for (std::size_t i = 1; i + 1 < inside.size(); ++i) {
    const std::size_t row = inside[i];
    if (y[row] == y[inside[i - 1]] || (x[row] - x[inside[i - 1]]) * (x[inside[i + 1]] - x[row]) < 0)
      ++turns;
  }
  if (turns * zigzags_per_turn > zigzags) return;
  rows.refuse(output, first, first + 1, "lie on a curve that doubles back: they are neighbours in",
              "keep the rows of one branch, or narrow the range");
}

}  // namespace

std::unique_ptr<Target> make_curve(Rows rows) {
  rows.sort();
  merge_repeats(rows, std::vector{enclosing_rows(rows)});
  Input& input = rows.ports.inputs[0];
  if (input.wraps) close_period(rows);
  settle_range(input, rows.inputs[0], rows.file);

  const std::vector<std::size_t> inside = rows_in_range(rows);
  for (std::size_t output = 0; output < rows.outputs.size(); ++output) {
    auto& y = rows.outputs[output];
    for (std::size_t row = 1; row < y.size(); ++row)
      y[row] = unwrapped(rows.ports.outputs[output], y[row], y[row - 1]);
    if (inside.empty()) continue;
    refuse_shared_codes(rows, output, inside);
    refuse_doubling_back(rows, output, inside);
    auto slips = find_slips(rows, output, rows.inputs[0], y);
    std::erase_if(slips, [&](const Slip& slip) {
      return slip.row + 1 < inside.front() || slip.row > inside.back() + 1;
    });
    warn_of_slips(rows, output, slips);
  }
  return std::make_unique<Curve>(std::move(rows));
}

}  // namespace bitbudget::samples
