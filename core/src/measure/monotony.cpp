#include "measure/monotony.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/parallel.hpp>
#include <cmath>
#include <numeric>

#include "problem/points.hpp"

namespace bitbudget {
namespace {

bool is_promised(const Specification& specification) {
  return std::ranges::any_of(specification.outputs(),
                             [](const Output& output) { return output.monotonic != 0; });
}

/// A kernel that takes a float's code in place of the float. The code never falls as that rises.
class CodeKernel {
 public:
  CodeKernel(const Specification& specification, Kernel kernel)
      : specification_(&specification),
        kernel_(std::move(kernel)),
        codes_(specification.domain().front()) {
    KernelInput& input = kernel_.inputs.front();
    if (input.type.is_integer()) return;
    codes_ = {0, std::ldexp(1, input.code_bits) - 1};
    input = {{input.name, {PortType::Kind::unsigned_integer, 32}}, codes_};
  }

  [[nodiscard]] Interval codes() const { return codes_; }

  /// The codes are sorted.
  [[nodiscard]] std::string breach(std::vector<double> codes) const {
    const Columns results = run(kernel_, {std::move(codes)});
    for (std::size_t port = 0; port < results.size(); ++port) {
      const Output& output = specification_->outputs()[port];
      if (std::ranges::is_sorted(results[port], {},
                                 [&](double value) { return value * output.monotonic; }))
        continue;
      return fmt::format("output '{}' is not monotonic", output.name);
    }
    return {};
  }

 private:
  const Specification* specification_;
  Kernel kernel_;
  Interval codes_;
};

}  // namespace

std::string monotony_breach(const Specification& specification, const Kernel& kernel) {
  if (!is_promised(specification)) return {};
  constexpr std::size_t kBatch = 1 << 14;
  const CodeKernel coded(specification, kernel);
  const auto steps = static_cast<std::size_t>(coded.codes().width());
  std::vector<std::string> found((steps + kBatch - 1) / kBatch);
  parallel_for(found.size(), [&](std::size_t batch) {
    std::vector<double> codes(std::min(kBatch, steps - batch * kBatch) + 1);
    std::iota(codes.begin(), codes.end(), coded.codes().low + static_cast<double>(batch * kBatch));
    found[batch] = coded.breach(std::move(codes));
  });
  return found.empty() ? std::string() : std::ranges::max(found);
}

std::string quick_monotony_breach(const Specification& specification, const Kernel& kernel,
                                  const Columns& landmarks) {
  if (!is_promised(specification)) return {};
  constexpr double kQuickWork = 0x1p23;
  const CodeKernel coded(specification, kernel);
  const Interval range = coded.codes();
  if (range.width() * operation_count(kernel) <= kQuickWork)
    return monotony_breach(specification, kernel);
  std::vector<double> codes;
  const auto add_run = [&](double middle, int reach) {
    for (int step = -reach; step <= reach; ++step)
      codes.push_back(std::clamp(middle + step, range.low, range.high));
  };
  add_run(range.low, 256);
  add_run(range.high, 256);
  for (std::size_t i = 0; i < 128; ++i)
    add_run(std::round(range.low + range.width() * quasi_random(i, 0)), 32);
  if (!landmarks.empty()) {
    const Columns marks = specification.snapped(landmarks);
    for (const double mark : marks.front())
      add_run(static_cast<double>(input_code(kernel.inputs.front(), mark)), 2);
  }
  std::ranges::sort(codes);
  return coded.breach(std::move(codes));
}

}  // namespace bitbudget
