#include <algorithm>
#include <numeric>

#include "chain.hpp"

namespace bitbudget::piecewise {
namespace {

std::optional<Terms> fit_next(const Curve& curve, const Chain& chain, std::int64_t length) {
  const int degree = static_cast<int>(chain.exponents.size()) - 1;
  const std::int64_t begin = chain.knots.back();
  const Bands bands = in_segment(curve.rows(begin, begin + length, degree),
                                 static_cast<double>(begin), static_cast<double>(length));
  PieceRequest request{Form::ends, chain.exponents, 2};
  if (!chain.pieces.empty()) request.start = chain.pieces.back()[1];
  // The best polynomial of even degree ends on the side of the corridor that the next one must
  // avoid.
  if (degree % 2 == 0 && begin + length <= curve.axis().last) request.end = bands.centre.back();
  return fit_piece(curve, bands, request);
}

/// Adds the longest segment that holds; false if none does.
bool extend(const Curve& curve, Chain& chain, std::int64_t guess) {
  const Lengths& lengths = chain.lengths;
  const std::int64_t to_end = lengths.after(curve.axis().last - chain.knots.back());
  std::int64_t holds = 0;
  std::int64_t fails = lengths.after(to_end);
  std::optional<Terms> best;
  for (double growth = 1.06; lengths.after(holds + holds / 100) < fails; growth *= growth) {
    const std::int64_t length =
        std::clamp(lengths.at_most(guess), lengths.after(holds), lengths.at_most(fails - 1));
    std::optional<Terms> terms = fit_next(curve, chain, length);
    (terms ? holds : fails) = length;
    const double stride = std::min(growth, 64.0);
    const auto middle = std::midpoint(holds, fails);
    if (terms) {
      best = std::move(terms);
      guess = fails > to_end ? std::llround(static_cast<double>(holds) * stride) : middle;
    } else {
      guess = holds == 0 ? std::llround(static_cast<double>(fails) / stride) : middle;
    }
  }
  if (holds < to_end &&
      to_end < holds + holds / 4) {  // Holding is not quite monotonic in the length.
    if (auto terms = fit_next(curve, chain, to_end))
      std::tie(holds, best) = std::pair(to_end, std::move(terms));
  }
  if (!best) return false;
  chain.knots.push_back(chain.knots.back() + holds);
  chain.pieces.push_back(std::move(*best));
  return true;
}

std::optional<Chain> fit_chain(const Curve& curve, Lengths lengths, int degree, int exponent) {
  Chain chain{lengths, balanced_exponents(degree, exponent)};
  for (std::int64_t guess = curve.axis().last / 4; chain.knots.back() <= curve.axis().last;) {
    if (std::ssize(chain.pieces) == kMostSegments || !extend(curve, chain, guess))
      return std::nullopt;
    guess = chain.knots.back() - chain.knots.rbegin()[1];
  }
  return chain;
}

}  // namespace

int Lengths::exponent(std::int64_t length) const {
  return unit_bits.value_or(std::max(0, bits_needed({0, length}) - kMantissaBits));
}

std::vector<Chain> fit_chains(const Curve& curve, int degree) {
  const int coarsest = coarsest_exponent(curve) - 1;
  const std::optional<Chain> pilot = fit_chain(curve, {}, degree, coarsest - 1);
  if (!pilot) return {};
  CodeRange lengths{pilot->knots[1], pilot->knots[1]};
  for (std::size_t i = 1; i + 1 < pilot->knots.size(); ++i) {
    const std::int64_t length = pilot->knots[i + 1] - pilot->knots[i];
    lengths = {i + 2 < pilot->knots.size() ? std::min(lengths.low, length) : lengths.low,
               std::max(lengths.high, length)};
  }
  // A unit that resolves the shortest segment well, and one that keeps the longest within a byte.
  const int fine = std::max(0, bits_needed({0, lengths.low}) - 4);
  const int byte = std::max(0, bits_needed({0, lengths.high + lengths.high / 4}) - 8);
  std::vector<int> units{fine};
  if (byte != fine && byte < bits_needed({0, lengths.low})) units.push_back(byte);

  std::vector<Chain> chains{*pilot};
  const bool is_long = pilot->pieces.size() > 100;
  for (const int unit_bits : units) {
    for (int finer = is_long ? 1 : 0; finer <= (is_long ? 1 : 2); ++finer) {
      if (auto chain = fit_chain(curve, {unit_bits}, degree, coarsest - finer))
        chains.push_back(std::move(*chain));
    }
  }
  return chains;
}

}  // namespace bitbudget::piecewise
