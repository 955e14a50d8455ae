#include "measure/class_gauge.hpp"

#include <algorithm>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/parallel.hpp>
#include <numeric>

namespace bitbudget {
namespace {

/// The decisions on the rows from `first` up to `end`.
Confusion confusion(std::string name, const Kernel& kernel, const Examples& examples,
                    std::size_t first, std::size_t end) {
  constexpr std::size_t kBatch = 256;
  std::vector<double> chosen(end - first);
  parallel_for((chosen.size() + kBatch - 1) / kBatch, [&](std::size_t batch) {
    const std::size_t begin = first + batch * kBatch;
    Columns columns(examples.features, std::vector<double>(std::min(kBatch, end - begin)));
    for (std::size_t row = 0; row < row_count(columns); ++row) {
      const auto values = examples.row(begin + row);
      for (std::size_t feature = 0; feature < values.size(); ++feature)
        columns[feature][row] = values[feature];
    }
    std::ranges::copy(run(kernel, columns).front(), chosen.data() + batch * kBatch);
  });
  Confusion result{std::move(name),
                   {kernel.labels.size(), std::vector<std::int64_t>(kernel.labels.size())}};
  for (std::size_t row = first; row < end; ++row) {
    ++result.counts[examples.labels[row]][static_cast<std::size_t>(chosen[row - first])];
  }
  return result;
}

double wrong_share(const Confusion& confusion) {
  std::int64_t all = 0;
  std::int64_t right = 0;
  for (std::size_t label = 0; label < confusion.counts.size(); ++label) {
    all += std::reduce(confusion.counts[label].begin(), confusion.counts[label].end());
    right += confusion.counts[label][label];
  }
  return static_cast<double>(all - right) / static_cast<double>(all);
}

}  // namespace

Confusion ClassGauge::held_out(const Kernel& kernel) const {
  const Examples& train = dataset_->train;
  return confusion("held-out", kernel, train, train.size() - dataset_->held_out, train.size());
}

Reading ClassGauge::read(const Kernel& kernel, const Remarks& /*remarks*/,
                         const Columns& /*suspects*/) const {
  return {wrong_share(held_out(kernel)),
          static_cast<double>(dataset_->held_out) * operation_count(kernel)};
}

Verdict ClassGauge::verdict(std::vector<Confusion> confusions, const Kernel& kernel) const {
  const Examples& test = dataset_->test;
  if (test.size() > 0) confusions.push_back(confusion("test", kernel, test, 0, test.size()));
  Verdict verdict{wrong_share(confusions.front())};
  verdict.accuracy.error = {verdict.error};
  verdict.accuracy.confusions = std::move(confusions);
  return verdict;
}

Verdict ClassGauge::verify(const Kernel& kernel, const Remarks& /*remarks*/) const {
  return verdict({held_out(kernel)}, kernel);
}

Verdict ClassGauge::verify_refitted(const Kernel& kernel, const Kernel& twin) const {
  const Examples& train = dataset_->train;
  // The rows are shuffled, so the last of very many are a fair sample.
  const auto affordable = static_cast<std::size_t>(0x1p33 / operation_count(kernel));
  const std::size_t rows = std::min(train.size(), std::max(affordable, dataset_->held_out));
  return verdict(
      {held_out(twin), confusion("train", kernel, train, train.size() - rows, train.size())},
      kernel);
}

}  // namespace bitbudget
