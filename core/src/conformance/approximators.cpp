#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <bitbudget/footprint.hpp>
#include <bitbudget/interpreter.hpp>
#include <bitbudget/parallel.hpp>
#include <bitbudget/run_c.hpp>
#include <set>

#include "conformance/checklist.hpp"
#include "conformance/exercises.hpp"
#include "optimizer/task.hpp"

namespace bitbudget {
namespace {

constexpr double kMaxError = 1e-2;

/// One design to build.
struct Case {
  Point point;
  std::string text;
  bool has_tolerance = false;
};

/// Per case, its kernel; none where the approximator declines the point with a KernelError.
using Kernels = std::vector<std::optional<Kernel>>;

Case case_at(const Space& space, const Point& point) {
  Case made{point, "", space.tolerance() != nullptr};
  for (const auto& [name, value] : space.settings(point)) {
    made.text += fmt::format("{}{} = {}", made.text.empty() ? "" : ", ", name,
                             std::visit([](const auto& v) { return fmt::format("{}", v); }, value));
  }
  return made;
}

/// A start for every word of every choice, and a larger design with narrower entries.
std::vector<Case> cases_of(const std::vector<Space>& spaces) {
  std::vector<Case> cases;
  std::set<std::pair<std::size_t, double>> words;
  for (const Space& open : spaces) {
    const Space space = open.whole();
    const std::size_t known = words.size();
    for (std::size_t i = 0; i < space.parameters.size(); ++i) {
      if (space.parameters[i].role == Parameter::Role::choice) words.emplace(i, space.start[i]);
    }
    if (!cases.empty() && words.size() == known) continue;
    const Dimension* tolerance = space.tolerance();
    cases.push_back(
        case_at(space, tolerance ? tolerance->with(space.start, kMaxError) : space.start));
    if (cases.size() > 1) continue;
    Point other = cases.front().point;
    for (const Dimension& dimension : space.dimensions) {
      const double value = dimension.of(other);
      other = dimension.with(other, &dimension == tolerance ? value / 4
                                    : dimension.is_count()  ? value + std::ceil(value / 2)
                                                            : value - 3);
    }
    cases.push_back(case_at(space, other));
  }
  return cases;
}

/// Literals of more than a byte that are neither a power of two nor a mask, nor next to one.
std::size_t large_literals(const Kernel& kernel) {
  std::set<std::uint64_t> large;
  for (const Instruction& instruction : kernel.program) {
    if (instruction.op != Op::constant || instruction.immediate == 0) continue;
    const auto bits = static_cast<std::uint64_t>(instruction.immediate);
    const std::uint64_t size = instruction.immediate < 0 ? -bits : bits;
    if ((size >> std::countr_zero(size)) > 255 && std::popcount(size ^ (size >> 1)) > 4)
      large.insert(size);
  }
  return large.size();
}

class TableBits final : public CostModel {
 public:
  [[nodiscard]] CostUnit unit() const override { return {"bit"}; }
  [[nodiscard]] double cost(const Footprint& footprint) const override {
    return footprint.table_bits();
  }
};

/// One approximator at one exercise.
class Examination {
 public:
  /// Throws Unsuitable.
  Examination(const ApproximatorOffer& offer, const Exercise& exercise)
      : offer_(&offer),
        exercise_(&exercise),
        task_(Task::of(*exercise.target, {.max_error = kMaxError}, cost_model_)),
        approximator_(make()) {
    task_->check(*approximator_);
    cases_ = cases_of(spaces_of(*approximator_, options_, false));
    const ThreadCount threads(1);
    std::string refusal;
    for (const Case& each : cases_) {
      kernels_.push_back(build(*approximator_, each, &refusal));
      if (kernels_.back()) designs_.push_back({&each, prove(*kernels_.back())});
    }
    require(!designs_.empty(), "it built no design: " + refusal);
  }

  [[nodiscard]] std::vector<Parameter> parameters() const { return approximator_->parameters(); }

  /// In the other order, so that no result can lean on an earlier one.
  void check_repeatable() const {
    const ThreadCount threads(1);
    const auto twin = make();
    for (std::size_t i = cases_.size(); i-- > 0;) {
      require_at(cases_[i], build(*twin, cases_[i]) == kernels_[i], "a second build differs");
    }
  }

  /// The first build has the threads to itself; the others run side by side.
  void check_threads() const {
    const ThreadCount threads(ThreadCount::kSeveral);
    const auto twin = make();
    const auto check = [&](std::size_t i) {
      require_at(cases_[i], build(*twin, cases_[i]) == kernels_[i],
                 "a build with several threads differs from one with one");
    };
    check(0);
    parallel_for(cases_.size(), check);
  }

  void check_tables() const {
    for (const auto& [each, proven] : designs_) {
      const double declared = Footprint{approximator_->tables(each->point)}.table_bits();
      double real = 0;
      for (const Table& table : proven.kernel.tables)
        real += table.bits * static_cast<double>(table.values.size());
      // Scales and offsets may be left out, and entries may turn out narrower or idle.
      const bool is_close = real <= 1.25 * declared + 64 && declared <= 2 * real + 64;
      require_at(*each,
                 std::isfinite(declared) && declared >= 0 && (is_close || each->has_tolerance),
                 fmt::format("tables() gives {:.0f} bits, but the kernel has {}", declared, real));
    }
  }

  void check_literals() const {
    for (const auto& [each, proven] : designs_) {
      // Each port may need a multiplier and a bound.
      const Kernel& kernel = proven.kernel;
      const std::size_t count = large_literals(kernel);
      require_at(*each, count <= 2 * (1 + kernel.inputs.size() + kernel.outputs.size()),
                 fmt::format("its code holds {} large literals; store numbers that depend on the "
                             "target with Builder::table or Builder::number",
                             count));
    }
  }

  void check_c() const {
    std::vector<CTrial> trials;
    for (const auto& [each, proven] : designs_) {
      Design design{fmt::format("design{}", trials.size()), offer_->name, {}, proven};
      design.accuracy = task_->gauge().verify(proven.kernel, {}).accuracy;
      trials.push_back({std::move(design), exercise_->probes});
    }
    const std::vector<Columns> results = run_c(trials, "cc -std=c99 -O1");
    for (std::size_t i = 0; i < results.size(); ++i) {
      require_at(*designs_[i].first,
                 results[i] == run(designs_[i].second.kernel, exercise_->probes),
                 "the compiled C gives other results");
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<Approximator> make() const {
    return offer_->make(task_->frame(), options_);
  }

  std::optional<Kernel> build(const Approximator& approximator, const Case& each,
                              std::string* refusal = nullptr) const {
    try {
      return task_->frame().build(approximator, each.point).kernel;
    } catch (const KernelError& error) {
      if (refusal != nullptr) *refusal = error.what();
      return std::nullopt;
    }
  }

  static void require_at(const Case& each, bool condition, const std::string& complaint) {
    require(condition, fmt::format("{} (at {})", complaint, each.text));
  }

  const ApproximatorOffer* offer_;
  const Exercise* exercise_;
  Settings options_ = Settings().checked(offer_->options);
  TableBits cost_model_;
  std::unique_ptr<Task> task_;
  std::unique_ptr<Approximator> approximator_;
  std::vector<Case> cases_;
  Kernels kernels_;
  std::vector<std::pair<const Case*, ProvenKernel>> designs_;
};

void check_options(const ApproximatorOffer& offer, const std::set<std::string>& parameters) {
  std::set<std::string> declared;
  for (const Option& option : offer.options) {
    if (option.type == Option::Type::parameter) declared.insert(option.name);
  }
  for (const std::string& name : parameters) {
    require(declared.contains(name),
            fmt::format("the parameter '{}' is not declared as an option of type parameter", name));
  }
  for (const std::string& name : declared) {
    require(parameters.contains(name), fmt::format("the option '{}' pins no parameter", name));
  }
}

}  // namespace

void check_offer(const ApproximatorOffer& offer, const Checklist& list) {
  std::set<std::string> parameters;
  bool examined = false;
  for (const Exercise& exercise : exercises()) {
    const auto on = [&](const char* promise) { return exercise.name + ": " + promise; };
    std::optional<Examination> exam;
    try {
      exam.emplace(offer, exercise);
    } catch (const Unsuitable& why) {
      list.skip(on("builds"), why.what());
      continue;
    } catch (...) {
      list.check(on("builds"), [] { throw; });
      continue;
    }
    examined = true;
    list.check(on("builds"), [&] {
      for (const Parameter& parameter : exam->parameters())
        parameters.insert(parameter.name.substr(0, parameter.name.find('.')));
    });
    if (list.check(on("repeatable"), [&] { exam->check_repeatable(); }))
      list.check(on("independent of threads"), [&] { exam->check_threads(); });
    list.check(on("honest tables"), [&] { exam->check_tables(); });
    list.check(on("no data in code"), [&] { exam->check_literals(); });
    list.check(on("C equals the kernel"), [&] { exam->check_c(); });
  }
  if (examined) list.check("options match parameters", [&] { check_options(offer, parameters); });
}

}  // namespace bitbudget
