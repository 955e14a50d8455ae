#pragma once

#include "kernel/bounds.hpp"
#include "kernel/machine.hpp"

namespace bitbudget {

/// Runs a valid kernel on single inputs, and adds what it really does to some findings.
class ExactRun {
 public:
  ExactRun(const Kernel& kernel, Findings& findings);
  ExactRun(const ExactRun&) = delete;
  ExactRun& operator=(const ExactRun&) = delete;

  /// Runs every point of a small box.
  void over(const Box& box);
  /// Runs a few points: each input's extremes, and a spread over the `usual` codes.
  void probe(const Box& possible, const Box& usual);

 private:
  void run(int lanes);
  void observe(std::int32_t id);
  [[nodiscard]] Doubts doubts_on(const Instruction& instruction, CodeRange a, CodeRange b,
                                 CodeRange result) const;

  const Kernel& kernel_;
  Findings& findings_;
  Machine machine_;
  std::vector<CodeRange> now_;
};

}  // namespace bitbudget
