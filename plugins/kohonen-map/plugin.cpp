// The network of Brause's section 3.4: a Kohonen map whose neurons hold local linear maps.

#include <algorithm>
#include <bitbudget/plugin.hpp>
#include <cmath>
#include <functional>
#include <numeric>

#include "error_bound.hpp"

namespace bitbudget::kohonen {
namespace {

constexpr double kMostPerAxis = 4096;
constexpr double kMostNumbers = 1 << 23;  // In a map that is trained.

class KohonenMap final : public Approximator, public ClosedForm {
 public:
  KohonenMap(const Problem& problem, const Settings& settings)
      : problem_(problem),
        axes_(problem.axes()),
        settings_(settings),
        maps_(problem),
        has_common_count_(axes_.size() > 1 &&
                          !(settings.has("neurons") && settings.numbers("neurons").size() > 1)),
        has_pinned_choice_(
            std::ranges::any_of(std::array{"centres", "counts", "ranges", "polish"},
                                [&](const char* choice) { return settings.has(choice); })) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> list{Parameter::choice("centres", {"lattice", "learned"}),
                                Parameter::choice("counts", {"per-axis", "one"}),
                                Parameter::choice("ranges", {"entry", "group"}),
                                Parameter::choice("polish", {"minimax", "none"}),
                                Parameter::width("centre_bits", {1, 30}, 16),
                                Parameter::width("value_bits", {1, 30}, 18),
                                Parameter::width("slope_bits", {1, 30}, 14)};
    const auto add_count = [&](std::string name, double most) {
      const double start = axes_.size() < 4 ? 8 : 4;
      list.push_back(Parameter::count(std::move(name), {1, most}, std::min(start, most)));
    };
    double longest = 1;
    for (const Axis& axis : axes_) {
      add_count(axes_.size() == 1 ? "neurons" : "neurons." + axis.name, most_neurons(axis));
      longest = std::max(longest, most_neurons(axis));
    }
    if (has_common_count_) add_count("neurons", longest);
    return list;
  }

  [[nodiscard]] bool narrow(const Point& point, std::vector<Parameter>& parameters) const override {
    const bool learned = centres(point) == Centres::learned;
    const bool one_count = point[kOneCount] == 1;
    if (learned && is_polished(point)) return false;  // The polish needs cells that are boxes.
    if (!has_pinned_choice_ && !is_usual(point)) return false;
    if (one_count && axes_.size() > 1 && !has_common_count_) return false;
    const auto drop = [&](std::size_t i) {
      parameters[i].range = {parameters[i].start, parameters[i].start};
    };
    if (!learned) drop(kCentreBits);
    if (settings_.has("neurons")) return true;
    for (std::size_t i = kNeurons; has_common_count_ && i < parameters.size(); ++i) {
      if (one_count != (i == kNeurons + axes_.size())) drop(i);
    }
    return true;
  }

  [[nodiscard]] std::vector<TableSize> tables(const Point& point) const override {
    const std::vector<double> per_axis = counts(point);
    const double neurons = std::reduce(per_axis.begin(), per_axis.end(), 1.0, std::multiplies{});
    const Precision widths = precision(point);
    const std::size_t outputs = problem_.channels().size();
    std::vector<TableSize> list;
    if (centres(point) == Centres::learned) {
      add_tables(list, axes_.size(), {neurons, widths.centre_bits}, widths.ranges);
    }
    add_tables(list, outputs, {neurons, widths.value_bits}, widths.ranges);
    add_tables(list, outputs * axes_.size(), {neurons, widths.slope_bits}, widths.ranges);
    return list;
  }

  [[nodiscard]] Approximation build(const Point& point, Builder& builder,
                                    std::span<const Value> inputs) const override {
    double numbers = 0;
    for (const TableSize& table : tables(point)) numbers += table.entries;
    if (numbers > kMostNumbers) throw KernelError("the map is too large to train");
    Recipe recipe{{}, centres(point), is_polished(point)};
    for (const double count : counts(point)) recipe.counts.push_back(std::llround(count));
    Approximation result =
        write_map(maps_.get(recipe), precision(point), problem_, builder, inputs);
    result.work = maps_.work(recipe);
    return result;
  }

  [[nodiscard]] double error_bound(const Point& point) const override {
    const ErrorBound& bound = bounds_.get({centres(point), is_polished(point)}, [&] {
      return ErrorBound(maps_, centres(point), is_polished(point));
    });
    return bound.at(counts(point), precision(point));
  }

 private:
  enum : std::size_t {
    kCentres,
    kOneCount,
    kRanges,
    kPolish,
    kCentreBits,
    kValueBits,
    kSlopeBits,
    kNeurons
  };

  static Centres centres(const Point& point) {
    return point[kCentres] == 0 ? Centres::lattice : Centres::learned;
  }

  static bool is_polished(const Point& point) { return point[kPolish] == 0; }

  static Precision precision(const Point& point) {
    return {point[kCentreBits], point[kValueBits], point[kSlopeBits],
            point[kRanges] == 0 ? Ranges::entry : Ranges::group};
  }

  static double most_neurons(const Axis& axis) {
    return std::min(static_cast<double>(axis.last) + 1, kMostPerAxis);
  }

  /// Polished maps on the lattice with a count per axis, and the paper's design as their rival.
  [[nodiscard]] bool is_usual(const Point& point) const {
    if (centres(point) == Centres::lattice) return is_polished(point) && point[kOneCount] == 0;
    return axes_.size() > 1 && point[kOneCount] == 1 && precision(point).ranges == Ranges::group;
  }

  [[nodiscard]] std::vector<double> counts(const Point& point) const {
    const bool is_common = has_common_count_ && point[kOneCount] == 1;
    std::vector<double> per_axis(axes_.size());
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      per_axis[axis] =
          std::min(point[kNeurons + (is_common ? axes_.size() : axis)], most_neurons(axes_[axis]));
    }
    return per_axis;
  }

  const Problem& problem_;
  const std::vector<Axis>& axes_;
  Settings settings_;
  Maps maps_;
  bool has_common_count_;  // A parameter after those of the axes.
  bool has_pinned_choice_;
  Memo<std::pair<Centres, bool>, ErrorBound> bounds_;
};

}  // namespace
}  // namespace bitbudget::kohonen

BITBUDGET_PLUGIN(offers) {
  using Type = bitbudget::Option::Type;
  offers.approximators.push_back(
      {"kohonen-map",
       "A trained lattice of neurons with local linear maps, for 1 to 4 inputs",
       {{"centres", Type::parameter, "", "'lattice', or 'learned' and stored"},
        {"counts", Type::parameter, "", "'per-axis', or 'one' count for all inputs"},
        {"ranges", Type::parameter, "", "A range per 'entry' or per 'group'"},
        {"polish", Type::parameter, "", "'minimax' or 'none'"},
        {"neurons", Type::parameter, "", "Neurons per input: one number, or a list"},
        {"centre_bits", Type::parameter, "", "Bits per entry of a learned centre w"},
        {"value_bits", Type::parameter, "", "Bits per entry of theta"},
        {"slope_bits", Type::parameter, "", "Bits per entry of the matrix A"}},
       [](const bitbudget::Problem& problem, const bitbudget::Settings& settings) {
         if (problem.axes().empty() || problem.axes().size() > bitbudget::kohonen::kMostInputs) {
           throw bitbudget::Unsuitable("it takes 1 to 4 inputs");
         }
         return std::make_unique<bitbudget::kohonen::KohonenMap>(problem, settings);
       }});
}
