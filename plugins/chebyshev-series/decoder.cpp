#include "decoder.hpp"

#include <algorithm>
#include <bitbudget/grid.hpp>
#include <cstdlib>
#include <optional>

namespace bitbudget::chebyshev {
namespace {

constexpr int kShortWidth = 15;
constexpr int kLongestRead = 24;

/// One record per term: how many digits the next term clears, perhaps a width, and the coefficient.
/// A constant that would widen all headers or products is kept apart, and its record holds zero.
class Decoder {
 public:
  Decoder(const Series& series, Widths widths, Builder& builder)
      : series_(series),
        builder_(builder),
        digits_(std::ssize(series.axes)),
        precision_(series.needs_long_products ? 29 : 15) {
    std::vector<std::int64_t> totals(series.exponents.size());
    int widest = 0;
    for (const auto& [term, value] : series.coefficients) {
      totals[term.output] += std::abs(stored(term, value));
      digit_bits_ = std::max(digit_bits_, width_of(std::ranges::max(term.degrees)));
      jump_bits_ = std::max(jump_bits_, width_of(jump_to(term)));
      widest = std::max(widest, width_of(stored(term, value)));
      if (widths == Widths::per_coefficient) continue;
      const std::size_t degree = term.total_degree();
      degree_widths_.resize(std::max(degree_widths_.size(), degree + 1));
      degree_widths_[degree] =
          std::max<std::int64_t>(degree_widths_[degree], width_of(stored(term, value)) + 1);
    }
    width_bits_ = widths == Widths::per_coefficient ? width_of(widest) : 0;
    field_bits_ = widths == Widths::per_coefficient ? widest : widest + 1;
    guard_bits_ = std::clamp(31 - width_of(std::ranges::max(totals)), 6, precision_);
  }

  std::vector<Fixed> write(const Problem& problem, std::span<const Value> inputs) {
    const std::int64_t first_sum = digits_ << digit_bits_;
    const Scratch cells = builder_.scratch(first_sum + std::ssize(series_.exponents));
    for (std::int64_t slot = 0; slot < digits_; ++slot) {
      const std::size_t axis = series_.axes[digits_ - 1 - slot];
      const Grid::Place place = Grid(problem.axes()[axis], 1).locate(inputs[axis], precision_ + 1);
      cells.set(slot << digit_bits_, scaled(place.fraction, precision_ + 1 - place.fraction_bits));
    }
    write_polynomials(cells);
    write_sums(cells, first_sum);
    std::vector<Fixed> outputs;
    for (std::size_t output = 0; output < series_.exponents.size(); ++output) {
      const std::int64_t whole = series_.coefficients.at({output});
      const Value constant =
          stored({output}, whole) == whole
              ? 0
              : builder_.number(problem.channels()[output].port.name + "_constant",
                                "The term of degree 0", whole);
      outputs.push_back(
          {cells[first_sum + static_cast<std::int64_t>(output)] + (constant << guard_bits_),
           guard_bits_ - series_.exponents[output]});
    }
    return outputs;
  }

 private:
  static std::int64_t stored(const Term& term, std::int64_t value) {
    return term.total_degree() == 0 && width_of(value) > kShortWidth ? 0 : value;
  }
  [[nodiscard]] std::int64_t jump_to(const Term& term) const {
    return term == Term{} ? 0 : digits_ - 1 - term.raised_digit();
  }
  [[nodiscard]] std::int64_t one() const { return std::int64_t{1} << precision_; }

  [[nodiscard]] std::vector<std::int64_t> stream() const {
    std::vector<std::int64_t> bits;
    const auto put = [&](std::int64_t field, std::int64_t width) {
      for (int bit = 0; bit < width; ++bit) bits.push_back((field >> bit) & 1);
    };
    for (auto next = series_.coefficients.begin(); next != series_.coefficients.end();) {
      const auto& [term, whole] = *next++;
      const std::int64_t value = stored(term, whole);
      put(next == series_.coefficients.end() ? 0 : jump_to(next->first), jump_bits_);
      if (degree_widths_.empty()) {
        put(width_of(value), width_bits_);
        put(value < 0 ? value - 1 : value, width_of(value));
      } else {
        const std::int64_t width = degree_widths_[term.total_degree()];
        put(value + (std::int64_t{1} << (width - 1)) - 1, width);
      }
    }
    put(0, std::max(1, field_bits_));  // The last read is as long as any.
    return bits;
  }

  void for_each_slot(const std::function<void(Value)>& body) const {
    if (digits_ == 1) return body(0);
    builder_.repeat(digits_, body);
  }

  /// T(k + 1) = 2 x T(k) - T(k - 1), from T(-1) = x. The clamp is what bounds the products.
  void write_polynomials(const Scratch& cells) const {
    for_each_slot([&](Value slot) {
      const Value first = slot << digit_bits_;
      const Value x = cells[first] - one();
      const Variable before = builder_.variable(x);
      const Variable current = builder_.variable(one());
      builder_.repeat(std::int64_t{1} << digit_bits_, [&](Value degree) {
        const Value now = current.get();
        cells.set(first + degree, now);
        current.set(clamp(((x * now) >> (precision_ - 1)) - before.get(), -one(), one()));
        before.set(now);
      });
    });
  }

  void write_sums(const Scratch& cells, std::int64_t first_sum) const {
    const TableRef records =
        builder_.table("terms", "Per term: the way to the next, and the coefficient", stream(), 1);
    const Variable position = builder_.variable(0);
    const Variable odometer = builder_.variable(0);
    const int header_bits = jump_bits_ + width_bits_;
    const bool reads_once = header_bits + field_bits_ <= kLongestRead;
    builder_.repeat(std::ssize(series_.coefficients), [&](Value /*term*/) {
      const Variable rest = builder_.variable(odometer.get());
      const Variable product = builder_.variable(one());
      std::optional<Variable> total_degree;
      if (!degree_widths_.empty()) total_degree = builder_.variable(0);
      for_each_slot([&](Value slot) {
        const Value degree = rest.get() & ((1 << digit_bits_) - 1);
        product.set((product.get() * cells[(slot << digit_bits_) + degree]) >> precision_);
        rest.set(rest.get() >> digit_bits_);
        if (total_degree) total_degree->set(total_degree->get() + degree);
      });
      const Value at = position.get();
      const Value header = records.bits(at, header_bits + (reads_once ? field_bits_ : 0));
      const Value cleared = (header & ((1 << jump_bits_) - 1)) * digit_bits_;
      odometer.set(((odometer.get() >> cleared) + 1) << cleared);
      const Value width = total_degree
                              ? builder_.table("widths", "Bits per coefficient, by total degree",
                                               degree_widths_)[total_degree->get()]
                              : (header >> jump_bits_) & ((1 << width_bits_) - 1);
      position.set(at + width + header_bits);
      const Value mask = (Value(1) << width) - 1;
      const Value field =
          reads_once ? (header >> header_bits) & mask : records.bits(at + header_bits, width);
      // Where the width is its own, a field without a leading one is negative, in ones' complement.
      const Value coefficient =
          total_degree ? field - (mask >> 1) : field - select((mask >> 1) < field, 0, mask);
      const Value sum = rest.get() + first_sum;
      cells.set(sum, cells[sum] + ((coefficient * product.get()) >> (precision_ - guard_bits_)));
    });
  }

  const Series& series_;
  Builder& builder_;
  std::int64_t digits_;
  int precision_;  // The fraction bits of the polynomials.
  int digit_bits_ = 1;
  int jump_bits_ = 0;
  int width_bits_ = 0;
  int field_bits_ = 0;  // Of the widest coefficient.
  int guard_bits_ = 0;  // Of the sums, below a step.
  std::vector<std::int64_t> degree_widths_;
};

}  // namespace

std::vector<Fixed> write_series(const Problem& problem, const Series& series, Widths widths,
                                Builder& builder, std::span<const Value> inputs) {
  return Decoder(series, widths, builder).write(problem, inputs);
}

}  // namespace bitbudget::chebyshev
