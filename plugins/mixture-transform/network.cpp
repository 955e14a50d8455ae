#include "network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bitbudget::mixture {

float Network::gain() const { return std::exp(log_gain.values()[0]); }
float Network::sharpness() const { return std::exp(log_sharpness.values()[0]); }

void Network::set_rounding(bool rounding) {
  for (Weights* group : {&projection, &means, &variances, &penalties, &votes}) {
    group->set_rounding(rounding);
  }
}

void Network::read(const Encoding& encoding, std::span<const std::int16_t> codes,
                   std::span<float> row) const {
  encoding.expand(codes, row);
  const float factor = unit;
  for (std::size_t i = 0; i < centres.size(); ++i) row[i] = (row[i] - centres[i]) * factor;
}

std::vector<std::size_t> Network::order() const {
  std::vector<std::size_t> order(shape.components);
  std::iota(order.begin(), order.end(), 0);
  if (shape.owned) std::ranges::stable_sort(order, {}, [this](std::size_t m) { return owners[m]; });
  return order;
}

std::vector<std::size_t> Lesson::sample(std::size_t classes, std::size_t wanted) const {
  const std::size_t least = std::max<std::size_t>(1, wanted / classes / 4);
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> counts(classes);
  for (std::size_t row = 0; row < count; ++row) {
    if (counts[rows.labels[row]]++ < least || row < wanted) chosen.push_back(row);
  }
  return chosen;
}

}  // namespace bitbudget::mixture
