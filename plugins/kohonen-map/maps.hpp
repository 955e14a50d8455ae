#pragma once

#include <bitbudget/memo.hpp>
#include <tuple>

#include "problem_teacher.hpp"

namespace bitbudget::kohonen {

/// All that decides a map before it is rounded.
struct Recipe {
  Counts counts;
  Centres centres = Centres::lattice;
  bool polished = false;

  bool operator<(const Recipe& other) const {
    return std::tie(counts, centres, polished) <
           std::tie(other.counts, other.centres, other.polished);
  }
};

/// The trained maps of one problem. Each grows from a coarser one, which it shares with others.
class Maps {
 public:
  explicit Maps(const Problem& problem) : teacher_(problem) {}

  [[nodiscard]] const ProblemTeacher& teacher() const { return teacher_; }
  [[nodiscard]] const Map& get(const Recipe& recipe) const;
  /// Roughly the operations that `get` takes the first time.
  [[nodiscard]] double work(const Recipe& recipe) const;

 private:
  [[nodiscard]] Map trained(const Counts& counts, Centres centres) const;

  ProblemTeacher teacher_;
  Memo<Recipe, Map> maps_;
};

}  // namespace bitbudget::kohonen
