#include "problem/function_frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>

#include "problem/promises.hpp"

namespace bitbudget {
namespace {

/// Thirty bits keep the arithmetic in 32. A curve as steep as a root near zero needs more.
/// A monotonic one takes as few as will do, because each code is checked.
int float_code_bits(const Specification& specification, const Rows& dense) {
  constexpr int kUsual = 30;
  constexpr int kMost = 48;
  constexpr int kUsualMonotonic = 20;
  const bool monotonic = std::ranges::any_of(
      specification.outputs(), [](const Output& output) { return output.monotonic != 0; });
  if (specification.inputs().size() > 1 || !specification.limit())
    return monotonic ? kUsualMonotonic : kUsual;
  const std::vector<double>& x = dense.inputs.front();
  const double notable = *specification.limit() / (monotonic ? 16 : 4);
  double shortest = x.back() - x.front();  // The least distance over which the change is notable.
  for (std::size_t port = 0; port < dense.wanted.size(); ++port) {
    const std::vector<double>& y = dense.wanted[port];
    for (std::size_t from = 0, to = 1; to < x.size(); ++to) {
      const double change = std::abs(y[to] - y[from]) / dense.allowance[port][to];
      if (change < notable) continue;
      shortest = std::min(shortest, (x[to] - x[from]) * notable / change);
      from = to;
    }
  }
  const double bits = std::ceil(std::log2((x.back() - x.front()) / shortest));
  if (monotonic) return static_cast<int>(std::clamp<double>(bits, 10, kMostMonotonicBits));
  return static_cast<int>(std::clamp<double>(bits, kUsual, kMost));
}

KernelInput kernel_input(const Input& input, Interval domain, int code_bits) {
  KernelInput port{input, domain, input.wraps, input.type.is_integer() ? 0 : code_bits};
  if (input.wraps) port.range = input.raw_range();  // The period must be exact.
  return port;
}

/// The codes in one period of a wrapping integer.
std::int64_t period(const Input& input) {
  if (!input.range) return input.type.codes().width() + 1;
  const double codes = input.range->width() / input.step;
  if (std::abs(codes - std::round(codes)) > 1e-6 || codes < 1) {
    throw InputError(
        fmt::format("{}: input '{}' wraps with a period of {:.7g} codes; make its range a whole "
                    "number of steps",
                    input.where, input.name, codes));
  }
  return std::llround(codes);
}

Axis axis_of(const Input& input, const KernelInput& port) {
  Axis axis{input.name};
  axis.range = input.range.value_or(Interval{});
  if (input.type.is_integer()) {
    axis.last = std::llround(port.range.width());
    if (input.wraps) axis.last = std::min(axis.last, period(input) - 1);
    axis.origin = input.real(port.range.low);
    axis.step = input.step;
    axis.range = {axis.origin, axis.origin + axis.step * static_cast<double>(axis.last)};
  } else {
    axis.last = (std::int64_t{1} << port.code_bits) - 1;
    axis.step = std::ldexp(port.range.width(), -port.code_bits);
    axis.origin = port.range.low + axis.step / 2;
  }
  return axis;
}

/// From any argument to a code of the axis.
Value enter(const Input& input, const KernelInput& port, const Axis& axis, Value argument) {
  if (!input.type.is_integer()) return argument;
  const std::int64_t low = std::llround(port.range.low);
  if (!input.wraps) {  // A clamp at zero is the shorter, where the difference stays in 32 bits.
    return input.type.bits <= 16 ? clamp(argument - low, 0, axis.last)
                                 : clamp(argument, low, low + axis.last) - low;
  }
  const std::int64_t codes = period(input);
  if ((codes & (codes - 1)) == 0) return min((argument - low) & (codes - 1), axis.last);
  // Whole periods lift the argument above zero, where division rounds down.
  const std::int64_t lift = (low - input.type.holder().codes().low + codes - 1) / codes * codes;
  const Value lifted = argument + (lift - low);
  return clamp(lifted - lifted / codes * codes, 0, axis.last);
}

/// The first codes of the cells on both sides of a fold, from those of its folded axis.
std::vector<std::int64_t> unfolded(const Fold& fold, std::span<const std::int64_t> edges,
                                   std::int64_t last) {
  std::vector<std::int64_t> both{0};
  for (const std::int64_t edge : edges) {
    const std::int64_t above = fold.first_above() + edge;
    both.insert(both.end(), {above, fold.mirrored(above) + 1});
  }
  std::erase_if(both, [&](std::int64_t edge) { return edge < 0 || edge > last; });
  std::ranges::sort(both);
  both.erase(std::unique(both.begin(), both.end()), both.end());
  return both;
}

}  // namespace

FunctionFrame::FunctionFrame(const Specification& specification, const Survey& survey,
                             std::uint64_t seed, const CostModel& cost_model)
    : Frame(cost_model), specification_(&specification), survey_(&survey), seed_(seed) {
  const int code_bits = float_code_bits(specification, survey.dense());
  for (std::size_t port = 0; port < specification.inputs().size(); ++port) {
    const Input& input = specification.inputs()[port];
    ports_.push_back(kernel_input(input, specification.domain()[port], code_bits));
    axes_.push_back(axis_of(input, ports_.back()));
  }
  for (std::size_t port = 0; port < specification.outputs().size(); ++port) {
    stages_.push_back(stage_of(port));
    channels_.push_back(stages_.back().channel);
    if (const auto& circle = specification.circle(port)) {
      stages_.back().channel.span = circle->turn();
      if (channels_.back().port.type.is_integer())
        channels_.back().port.type = *PortType::parse("i32");
    }
  }
}

OutputStage FunctionFrame::stage_of(std::size_t port) const {
  const Output& output = specification_->outputs()[port];
  const Rows& dense = survey_->dense();
  const auto [low, high] = std::ranges::minmax(dense.wanted[port]);
  OutputStage stage{{output, {low, high}, output.monotonic}};
  if (output.type.is_integer() || output.bounds) stage.bounds = specification_->deliverable(port);
  stage.finest_error =
      specification_->limit().value_or(0) * std::ranges::min(dense.allowance[port]);
  auto points = specification_->exact(port);
  std::ranges::sort(points);
  const KernelInput& input = ports_.front();
  for (const auto& [argument, value] : points) {
    const std::int64_t code = input.type.is_integer() ? std::llround(argument - input.range.low)
                                                      : input_code(input, argument);
    if (!stage.channel.exact.empty() && stage.channel.exact.back().first == code) {
      if (stage.channel.exact.back().second == value) continue;
      throw InputError(
          fmt::format("{}: exact of output '{}': two points near {:.7g} are too close to tell "
                      "apart; remove one",
                      output.where, output.name, argument));
    }
    stage.channel.exact.emplace_back(code, value);
    stage.exact_arguments.push_back(argument);
  }
  return stage;
}

double FunctionFrame::raw(std::size_t axis, double code) const {
  const KernelInput& port = ports_[axis];
  return port.type.is_integer() ? port.range.low + code
                                : axes_[axis].origin + axes_[axis].step * code;
}

const Sample& FunctionFrame::sample(std::size_t rows) const {
  const Rows& source = survey_->rows(rows);
  return samples_.get(&source, [&] {
    Sample sample{source.inputs, source.wanted, source.allowance};
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const KernelInput& port = ports_[axis];
      const auto last = static_cast<double>(axes_[axis].last);
      for (double& value : sample.codes[axis]) {
        const double code = port.type.is_integer()
                                ? value - port.range.low
                                : std::floor((value - port.range.low) / axes_[axis].step);
        value = std::min(code, last);
      }
    }
    return sample;
  });
}

Sample FunctionFrame::at(Columns codes) const {
  Columns inputs = codes;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Interval domain = specification_->domain()[axis];
    for (double& value : inputs[axis])
      value = std::clamp(raw(axis, value), domain.low, domain.high);
  }
  Rows rows = specification_->rows(std::move(inputs));
  return {std::move(codes), std::move(rows.wanted), std::move(rows.allowance)};
}

std::vector<double> FunctionFrame::landmarks(std::size_t axis,
                                             std::span<const std::int64_t> edges) const {
  const KernelInput& port = ports_[axis];
  const double largest = std::max({-port.range.low, port.range.high, port.range.width()});
  // Far enough from an edge that the port's own rounding cannot carry a value across.
  const double aside =
      port.type.is_integer()
          ? 0.5
          : std::max(axes_[axis].step, largest * (port.type.bits == 32 ? 0x1p-22 : 0x1p-51));
  std::vector<double> marks{port.range.high};
  for (std::size_t cell = 0; cell < edges.size(); ++cell) {
    const std::int64_t next = cell + 1 < edges.size() ? edges[cell + 1] : axes_[axis].last + 1;
    const double begin = raw(axis, static_cast<double>(edges[cell]) - 0.5);
    const double end = raw(axis, static_cast<double>(next) - 0.5);
    marks.insert(marks.end(), {begin + aside, (begin + end) / 2, end - aside});
  }
  return marks;
}

Built FunctionFrame::build(const Approximator& approximator, const Point& point) const {
  return build_folded(approximator, point, {});
}

Built FunctionFrame::build_folded(const Approximator& approximator, const Point& point,
                                  std::span<const Fold> folds) const {
  Builder builder;
  std::vector<Value> codes;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    codes.push_back(enter(specification_->inputs()[axis], ports_[axis], axes_[axis],
                          builder.input(ports_[axis])));
  }
  const Value first_code = codes.front();
  std::vector<std::vector<Reflection>> reflections(channels_.size());
  for (const Fold& fold : folds) {
    Value& code = codes[fold.axis];
    for (std::size_t port = 0; port < channels_.size(); ++port) {
      if (const auto& sum = fold.sums[port])
        reflections[port].insert(reflections[port].begin(),
                                 {fold.below(code, axes_[fold.axis].last), *sum});
    }
    code = fold.folded(code);
  }
  const Approximation approximation = approximator.build(point, builder, codes);
  if (approximation.outputs.size() != channels_.size()) {
    throw std::length_error(fmt::format("it returned {} outputs, where {} are due",
                                        approximation.outputs.size(), channels_.size()));
  }
  if (!approximation.edges.empty() && approximation.edges.size() != axes_.size()) {
    throw std::length_error(fmt::format("it returned edges for {} axes, where {} are due",
                                        approximation.edges.size(), axes_.size()));
  }
  for (std::size_t port = 0; port < channels_.size(); ++port) {
    const auto& circle = specification_->circle(port);
    const Fixed& result = approximation.outputs[port];
    stages_[port].write(circle ? circle->wrapped(result, channels_[port].span) : result,
                        reflections[port], builder);
  }
  // Patches compare the code, so an output keeps it alive until they are made.
  const bool has_exact =
      std::ranges::any_of(channels_, [](const Channel& channel) { return !channel.exact.empty(); });
  if (has_exact) builder.output({{"_code", *PortType::parse("f64")}}, first_code);
  Built built{std::move(builder).finish(), {{}, approximation.work, 0, approximation.derived}};
  if (has_exact) {
    const std::int32_t code = built.kernel.outputs.back().value;
    built.kernel.outputs.pop_back();
    for (std::size_t port = 0; port < stages_.size(); ++port)
      stages_[port].patch(built.kernel, port, code);
  }
  for (std::size_t axis = 0; axis < approximation.edges.size(); ++axis) {
    std::vector<std::int64_t> edges = approximation.edges[axis];
    for (std::size_t i = folds.size(); i-- > 0;) {
      if (folds[i].axis == axis) edges = unfolded(folds[i], edges, axes_[axis].last);
    }
    built.remarks.landmarks.push_back(landmarks(axis, edges));
  }
  return built;
}

}  // namespace bitbudget
