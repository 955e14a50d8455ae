#include <bitbudget/design.hpp>
#include <numeric>

namespace bitbudget {
namespace {

double sum(const std::vector<std::int64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0.0);
}

}  // namespace

double Confusion::total() const {
  double all = 0;
  for (const std::vector<std::int64_t>& chosen : counts) all += sum(chosen);
  return all;
}

double Confusion::error() const {
  const double all = total();
  double wrong = all;
  for (std::size_t i = 0; i < counts.size(); ++i) wrong -= static_cast<double>(counts[i][i]);
  return all > 0 ? wrong / all : 0;
}

std::optional<double> Confusion::class_accuracy(std::size_t label) const {
  const double all = sum(counts[label]);
  if (all == 0) return std::nullopt;
  return static_cast<double>(counts[label][label]) / all;
}

const Confusion* Accuracy::on(std::string_view rows) const {
  for (const Confusion& confusion : confusions) {
    if (confusion.rows == rows) return &confusion;
  }
  return nullptr;
}

}  // namespace bitbudget
