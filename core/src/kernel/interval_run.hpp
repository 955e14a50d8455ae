#pragma once

#include <utility>
#include <vector>

#include "kernel/bounds.hpp"
#include "kernel/semantics.hpp"

namespace bitbudget {

/// The least and greatest entry of any stretch of a table, in logarithmic time.
class TableExtents {
 public:
  explicit TableExtents(const std::vector<std::int64_t>& values) : values_(&values) {}
  /// The indices lie inside the table.
  CodeRange over(CodeRange indices);

 private:
  [[nodiscard]] CodeRange entry(std::size_t level, std::int64_t index) const;
  void summarize(std::size_t level);

  const std::vector<std::int64_t>* values_;
  std::vector<std::vector<CodeRange>> summaries_;  // Each of groups of the one before.
};

/// Runs a valid kernel on intervals, with its loops unrolled.
class IntervalRun {
 public:
  explicit IntervalRun(const Kernel& kernel);

  /// Covers all that the kernel does on the box, up to its first fault.
  Findings over(const Box& box);
  /// Steps taken so far, in all runs.
  [[nodiscard]] std::int64_t work() const { return work_; }

 private:
  struct Loop {
    std::int32_t id = -1;
    std::vector<CodeRange> at_exits;  // Per variable; empty until an exit may be taken.
    std::vector<std::pair<std::int32_t, CodeRange>> unrefined;
  };
  struct Array {
    std::vector<CodeRange> cells;
    CodeRange anywhere = nothing;  // Stored at an index too vague to follow.
  };
  /// The operands of a comparison, given its outcome.
  struct Outcome {
    std::int32_t a = -1;
    std::int32_t b = -1;
    CodeRange range_a;
    CodeRange range_b;
  };

  bool run_block(std::int32_t begin, std::int32_t end, Loop& loop);
  void run_loop(std::int32_t id);
  bool may_stay(std::int32_t condition, Loop& loop);
  void join_exit(Loop& loop, const Outcome& outcome);
  void step(std::int32_t id);
  CodeRange evaluate(std::int32_t id);
  CodeRange read(const Instruction& instruction);
  CodeRange load(const Instruction& instruction);
  void store(const Instruction& instruction);
  void write(std::int32_t variable, CodeRange range);
  void charge(std::int64_t steps);

  [[nodiscard]] CodeRange operand(std::int32_t id) const { return id < 0 ? CodeRange{} : now_[id]; }
  /// Of a value, or of all that an array holds now.
  [[nodiscard]] CodeRange result(std::int32_t id) const;
  [[nodiscard]] Outcome assume(std::int32_t condition, bool holds) const;
  [[nodiscard]] CodeRange given(const Outcome& outcome, std::int32_t id, int depth) const;
  [[nodiscard]] CodeRange remainder(const Instruction& difference) const;
  /// The variable that still holds this value, or -1.
  [[nodiscard]] std::int32_t holder(std::int32_t id) const;

  const Kernel& kernel_;
  std::vector<std::int32_t> loop_ends_;
  std::vector<BitField> bit_fields_;
  std::vector<TableExtents> extents_;
  std::vector<std::int32_t> variables_;
  std::vector<Array> arrays_;
  std::vector<std::size_t> array_of_;
  std::vector<CodeRange> now_;
  std::vector<std::int64_t> versions_;  // Of a variable; for a `get`, the one that it read.
  Box box_;
  Findings findings_{0};
  int loops_partly_left_ = 0;
  std::int64_t work_ = 0;
};

}  // namespace bitbudget
