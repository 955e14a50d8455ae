#pragma once

#include <bitbudget/kernel.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "kernel/semantics.hpp"

namespace bitbudget {

/// One value for each lane of a batch.
struct Lanes {
  std::int64_t* row = nullptr;
  std::int64_t shared = 0;
  bool is_shared = true;  ///< All lanes hold `shared`, and `row` means nothing.

  [[nodiscard]] std::int64_t operator[](int lane) const { return is_shared ? shared : row[lane]; }
};

/// Runs a valid kernel on batches of input codes. What all lanes share is computed once.
class Machine {
 public:
  static constexpr int batch = 256;
  /// Told of each instruction just after it has run.
  using Observer = std::function<void(std::int32_t id)>;

  explicit Machine(const Kernel& kernel, Observer observer = {});

  /// Where the caller puts one input's or feature's codes before `run`. The code of a float feature
  /// is the bit pattern of a double.
  [[nodiscard]] std::int64_t* codes(std::size_t input) { return row(input); }
  void run(int lanes);

  [[nodiscard]] int lanes() const { return lanes_; }
  /// Valid for outputs after `run`, and for an observed instruction and its operands.
  [[nodiscard]] const Lanes& value(std::int32_t id) const { return values_[id]; }
  /// One entry of a scratch array.
  [[nodiscard]] Lanes entry(std::int32_t id, std::int64_t index) const {
    return {values_[id].row + index * batch, 0, false};
  }
  /// Whether the lane is still inside the current loop.
  [[nodiscard]] bool is_active(int lane) const { return active_ == nullptr || active_[lane] != 0; }
  /// The least and greatest of the active lanes.
  [[nodiscard]] CodeRange extent(std::int32_t id) const;

 private:
  [[nodiscard]] std::int64_t* row(std::size_t index) const { return &memory_[index * batch]; }
  /// The value as a row: its own, or a spare one filled with what the lanes share.
  std::int64_t* spread(const Lanes& value, int spare);
  /// False once every lane has left the loop.
  bool run_block(std::int32_t begin, std::int32_t end, int depth);
  void run_loop(std::int32_t id, int depth);
  bool keep_lanes(const Lanes& leaving, int depth);
  void step(std::int32_t id);
  void calculate(const Instruction& instruction, Lanes& result);
  void read(const Instruction& instruction, Lanes& result);
  void feature(const Instruction& instruction, Lanes& result);
  void assign(Lanes& target, const Lanes& source);
  void load(const Instruction& instruction, Lanes& result);
  void store(const Instruction& instruction);

  const Kernel& kernel_;
  std::size_t arguments_;  // Inputs or features.
  Observer observer_;
  std::vector<std::int32_t> loop_ends_;
  std::vector<BitField> bit_fields_;
  std::vector<Lanes> values_;
  std::unique_ptr<std::int64_t[]> memory_;  // Rows: inputs, spares, loop masks, values.
  const std::int64_t* active_ = nullptr;    // Null while all lanes are.
  int lanes_ = 0;
};

}  // namespace bitbudget
