#include "problem/function_frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <bitbudget/interpreter.hpp>
#include <cmath>

namespace bitbudget {
namespace {

/// Thirty bits keep the arithmetic in 32. A curve as steep as a root near zero needs more.
int float_code_bits(const Specification& specification, const Rows& dense) {
  constexpr int kUsual = 30;
  constexpr int kMost = 48;
  if (specification.inputs().size() > 1 || !specification.limit()) return kUsual;
  const std::vector<double>& x = dense.inputs.front();
  const double notable = *specification.limit() / 4;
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
  if (!input.wraps) return clamp(argument, low, low + axis.last) - low;
  const std::int64_t codes = period(input);
  if ((codes & (codes - 1)) == 0) return min((argument - low) & (codes - 1), axis.last);
  // Whole periods lift the argument above zero, where division rounds down.
  const std::int64_t lift = (low - input.type.holder().codes().low + codes - 1) / codes * codes;
  const Value lifted = argument + (lift - low);
  return clamp(lifted - lifted / codes * codes, 0, axis.last);
}

void leave(const Channel& channel, const Fixed& result, Builder& builder) {
  const Port& output = channel.port;
  if (output.type == PortType{}) {
    // A float holds 24 bits, and converting from more than 32 would take a library routine.
    const double largest = std::max({-channel.span.low, channel.span.high, 1e-30});
    const int surplus = std::clamp(std::ilogb(largest) + result.fraction_bits - 29, 0, 62);
    const Value value =
        surplus > 0 ? clamp(result.value >> surplus, INT32_MIN, INT32_MAX) : result.value;
    return builder.output({output, -1, result.fraction_bits - surplus}, value);
  }
  if (!output.type.is_integer()) {
    return builder.output({output, -1, result.fraction_bits}, result.value);
  }
  // A value of 62 bits or fewer that is shifted further than this rounds to zero.
  const int shift = std::min(result.fraction_bits, 62);
  const Value half = shift > 0 && !result.holds_half ? std::int64_t{1} << (shift - 1) : 0;
  const CodeRange codes = output.type.codes();
  builder.output({output}, clamp(scaled(result.value + half, -shift), codes.low, codes.high));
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
    const auto [low, high] = std::ranges::minmax(survey.dense().wanted[port]);
    channels_.push_back({specification.outputs()[port], {low, high}});
  }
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
  Builder builder;
  std::vector<Value> codes;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    codes.push_back(enter(specification_->inputs()[axis], ports_[axis], axes_[axis],
                          builder.input(ports_[axis])));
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
    leave(channels_[port], approximation.outputs[port], builder);
  }
  Built built{std::move(builder).finish(), {{}, approximation.work, 0, approximation.derived}};
  for (std::size_t axis = 0; axis < approximation.edges.size(); ++axis) {
    built.remarks.landmarks.push_back(landmarks(axis, approximation.edges[axis]));
  }
  return built;
}

}  // namespace bitbudget
