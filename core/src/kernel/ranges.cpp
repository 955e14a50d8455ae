#include <fmt/core.h>

#include <bit>
#include <bitbudget/error.hpp>
#include <bitbudget/ranges.hpp>
#include <deque>
#include <numeric>

#include "kernel/exact_run.hpp"
#include "kernel/interval_run.hpp"

namespace bitbudget {
namespace {

// Steps on intervals that each kind of doubt is worth. They count work, not time, so that the
// outcome is the same on every machine.
constexpr double clamp_allowance = 1 << 15;
constexpr double width_allowance = 1 << 17;
constexpr double fault_allowance = 1 << 22;
// One step on intervals costs about as much as this many on single inputs.
constexpr double lanes_per_step = 8;
// Up to these codes times operations, every doubt is followed to its end.
constexpr double exhaustive_operations = 1 << 23;
// With more inputs than this, halving them gains too little to be tried for less than a fault.
constexpr std::size_t few_inputs = 4;

double count_codes(const Box& box) {
  double count = 1;
  for (const CodeRange& side : box) count *= static_cast<double>(side.width()) + 1;
  return count;
}

/// The codes where an input is meant to be; a kernel usually clamps the others.
CodeRange usual_codes(const KernelInput& input) {
  const CodeRange possible = possible_codes(input);
  if (!input.type.is_integer() || input.wraps || input.range.width() == 0) return possible;
  const auto code = [&](double raw) {
    return static_cast<std::int64_t>(
        std::clamp(raw, static_cast<double>(possible.low), static_cast<double>(possible.high)));
  };
  return {code(input.range.low), code(input.range.high)};
}

/// The first code of a side's upper part: an end of the usual codes, or else the roundest number,
/// which is where shifts and masks change.
std::int64_t cut_point(CodeRange side, CodeRange usual) {
  for (const std::int64_t cut : {usual.low, usual.high + 1, std::int64_t{0}}) {
    if (side.low < cut && cut <= side.high) return cut;
  }
  const auto top_bit = std::bit_floor(static_cast<std::uint64_t>(side.low ^ side.high));
  return side.high & -static_cast<std::int64_t>(top_bit);
}

void throw_on_fault(const Findings& findings, std::string_view verb) {
  for (std::size_t id = 0; id < findings.doubts.size(); ++id) {
    if ((findings.doubts[id] & doubt::fault) == 0) continue;
    throw KernelError(
        fmt::format("instruction {} {} {}", id, verb, describe_fault(findings.doubts[id])));
  }
}

/// Splits the inputs into boxes until intervals raise no doubt that is not known to stay anyway.
class Search {
 public:
  explicit Search(const Kernel& kernel)
      : intervals_(kernel),
        settled_(kernel.program.size()),
        exact_(kernel, settled_),
        operations_(operation_count(kernel)) {
    for (const KernelInput& input : kernel.inputs) {
      possible_.push_back(possible_codes(input));
      usual_.push_back(usual_codes(input));
    }
    exhaustive_ = count_codes(usual_) * operations_ <= exhaustive_operations;
  }

  Findings run() && {
    visit(possible_);
    if (!open_.empty()) exact_.probe(possible_, usual_);
    for (; !open_.empty(); open_.pop_front()) {
      throw_on_fault(settled_, "gives");
      const auto& [box, findings] = open_.front();
      if (settle(findings)) continue;
      if (work() > fault_allowance) throw_on_fault(findings, "may give");
      if (count_codes(box) <= (exhaustive_ ? 4 * Machine::batch : 32)) {
        exact_.over(box);
        other_work_ += operations_ * (1 + count_codes(box) / lanes_per_step);
      } else {
        split(box);
      }
    }
    throw_on_fault(settled_, "gives");
    return std::move(settled_);
  }

 private:
  [[nodiscard]] double work() const { return static_cast<double>(intervals_.work()) + other_work_; }

  [[nodiscard]] Doubts worth_following() const {
    Doubts doubts = doubt::fault;
    if (!exhaustive_ && usual_.size() > few_inputs) return doubts;
    const double after_split = work() + 2 * operations_;
    if (after_split < (exhaustive_ ? fault_allowance / 2 : width_allowance)) {
      doubts |= doubt::beyond_32_bits;
    }
    if (after_split < (exhaustive_ ? fault_allowance / 2 : clamp_allowance)) {
      doubts |= doubt::busy_clamp;
    }
    return doubts;
  }

  /// Takes in the findings, unless a closer look at their box could still gain something.
  bool settle(const Findings& findings) {
    const Doubts followed = worth_following();
    for (std::size_t id = 0; id < findings.doubts.size(); ++id) {
      Doubts fresh = findings.doubts[id] & ~settled_.doubts[id] & followed;
      // A `min` or `max` that always gives the same operand is idle, whichever it is.
      if (((findings.doubts[id] | settled_.doubts[id]) & doubt::busy_clamp) != doubt::busy_clamp) {
        fresh &= ~doubt::busy_clamp;
      }
      if (fresh != 0) return false;
    }
    for (std::size_t id = 0; id < findings.doubts.size(); ++id) {
      settled_.note(id, findings.ranges[id], findings.doubts[id]);
    }
    return true;
  }

  void visit(const Box& box) {
    Findings findings = intervals_.over(box);
    // Holding them costs in proportion to the program, even where a loop is left at once.
    other_work_ += static_cast<double>(findings.doubts.size() + box.size()) / 4;
    if (!settle(findings)) open_.emplace_back(box, std::move(findings));
  }

  /// Halves the side that still spans most of its input's usual codes, or else the longest.
  void split(Box box) {
    const auto rank = [&](std::size_t i) {
      const CodeRange inside = meet(box[i], usual_[i]);
      const double share =
          is_empty(inside) ? 0 : static_cast<double>(inside.width()) / count_codes({usual_[i]});
      return std::pair{share, box[i].width()};
    };
    std::size_t widest = 0;
    for (std::size_t i = 1; i < box.size(); ++i) {
      if (rank(i) > rank(widest)) widest = i;
    }
    const CodeRange side = box[widest];
    const std::int64_t cut = cut_point(side, usual_[widest]);
    for (const CodeRange part : {CodeRange{side.low, cut - 1}, CodeRange{cut, side.high}}) {
      box[widest] = part;
      visit(box);
    }
  }

  IntervalRun intervals_;
  Findings settled_;
  ExactRun exact_;
  double operations_;
  double other_work_ = 0;
  Box possible_;
  Box usual_;
  bool exhaustive_ = false;
  std::deque<std::pair<Box, Findings>> open_;
};

/// Features are too many to split, so plain intervals must do.
Findings bound_classifier(const Kernel& kernel) {
  Findings findings = IntervalRun(kernel).over({});
  throw_on_fault(findings, "may give");
  return findings;
}

/// Lets the users of each idle `min`, `max` and `abs` use its operand instead.
void bypass_idle_clamps(Kernel& kernel, const std::vector<Doubts>& doubts) {
  std::vector<std::int32_t> source(kernel.program.size());
  std::iota(source.begin(), source.end(), 0);
  for (std::size_t id = 0; id < source.size(); ++id) {
    auto& [op, a, b, c, immediate] = kernel.program[id];
    for (std::int32_t* operand : {&a, &b, &c}) {
      if (*operand >= 0) *operand = source[*operand];
    }
    if (op != Op::min && op != Op::max && op != Op::abs) continue;
    if ((doubts[id] & doubt::differs_from_a) == 0) {
      source[id] = a;
    } else if ((doubts[id] & doubt::differs_from_b) == 0) {
      source[id] = b;
    }
  }
  for (KernelOutput& output : kernel.outputs) output.value = source[output.value];
}

}  // namespace

ProvenKernel prove(Kernel kernel) {
  validate(kernel);
  const Findings findings =
      kernel.is_classifier() ? bound_classifier(kernel) : Search(kernel).run();
  bypass_idle_clamps(kernel, findings.doubts);
  std::vector<CodeRange> ranges;
  for (const std::int32_t origin : prune(kernel)) {
    const Instruction& instruction = kernel.program[ranges.size()];
    CodeRange range = findings.ranges[origin];
    // Code behind an exit that is always taken has no values.
    if (is_empty(range)) range = {};
    if (instruction.op == Op::constant) range = {instruction.immediate, instruction.immediate};
    ranges.push_back(range);
  }
  return {std::move(kernel), std::move(ranges)};
}

}  // namespace bitbudget
