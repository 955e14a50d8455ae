#include "problem/folded_frame.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bitbudget {
namespace {

/// Sorted, and without duplicates.
Columns distinct_rows(const Columns& codes) {
  std::vector<std::size_t> order(row_count(codes));
  std::iota(order.begin(), order.end(), 0);
  const auto before = [&](std::size_t a, std::size_t b) {
    for (const auto& column : codes) {
      if (column[a] != column[b]) return column[a] < column[b];
    }
    return false;
  };
  std::ranges::stable_sort(order, before);
  order.erase(std::unique(order.begin(), order.end(),
                          [&](std::size_t a, std::size_t b) { return !before(a, b); }),
              order.end());
  return pick_rows(codes, order);
}

}  // namespace

FoldedFrame::FoldedFrame(const FunctionFrame& plain, const Problem& whole, std::vector<Fold> folds)
    : Frame(plain.cost_model()),
      plain_(&plain),
      whole_(&whole),
      folds_(std::move(folds)),
      axes_(whole.axes()),
      channels_(whole.channels()) {
  const Fold& fold = folds_.back();
  Axis& axis = axes_[fold.axis];
  axis.last = std::max(fold.folded(std::int64_t{0}), fold.folded(axis.last));
  axis.origin += axis.step * static_cast<double>(fold.first_above());
  axis.range = {axis.origin, axis.origin + axis.step * static_cast<double>(axis.last)};

  const Sample& rows = folded(whole.sample(kSymmetryRows / axes_.size() / axes_.size()));
  for (std::size_t port = 0; port < channels_.size(); ++port) {
    Channel& channel = channels_[port];
    const auto [low, high] = std::ranges::minmax(rows.wanted[port]);
    channel.span = {low, high};
    for (auto& [code, value] : channel.exact) {
      if (code < fold.first_above()) value = fold.mirrored(port, value);
      code = fold.folded(code);
    }
    std::ranges::sort(channel.exact);
    const auto same_code = [](const auto& a, const auto& b) { return a.first == b.first; };
    channel.exact.erase(std::unique(channel.exact.begin(), channel.exact.end(), same_code),
                        channel.exact.end());
  }
}

const Sample& FoldedFrame::folded(const Sample& source) const {
  return samples_.get(&source, [&] {
    const Fold& fold = folds_.back();
    Columns codes = source.codes;
    for (double& code : codes[fold.axis])
      code = static_cast<double>(fold.folded(static_cast<std::int64_t>(code)));
    Columns ends;
    for (const Axis& axis : axes_) ends.push_back({0, static_cast<double>(axis.last)});
    append_rows(codes, all_combinations(ends));
    return at(distinct_rows(codes));
  });
}

const Sample& FoldedFrame::sample(std::size_t rows) const {
  const Sample& usual = folded(whole_->sample(rows));
  // Rows that were each other's mirror images have become one.
  const bool has_all = axes_.size() == 1 && std::cmp_greater(usual.size(), axes_[0].last);
  return has_all || usual.size() >= rows ? usual : folded(whole_->sample(2 * rows));
}

Sample FoldedFrame::at(Columns codes) const {
  const Fold& fold = folds_.back();
  const auto last = static_cast<double>(whole_->axes()[fold.axis].last);
  const auto twice_centre = static_cast<double>(fold.twice_centre);
  Columns sources = codes;
  std::vector<bool> is_mirrored;
  for (double& code : sources[fold.axis]) {
    code = std::clamp(code, 0.0, static_cast<double>(axes_[fold.axis].last)) +
           static_cast<double>(fold.first_above());
    is_mirrored.push_back(code > last);
    if (code > last) code = twice_centre - code;
  }
  Sample rows = whole_->at(std::move(sources));
  for (std::size_t port = 0; port < channels_.size(); ++port) {
    if (!fold.sums[port]) continue;
    // Where one side saturates, the other still shows the value that both derive from.
    const Interval ends = plain_->specification().saturation(port);
    std::vector<double>& wanted = rows.wanted[port];
    std::vector<std::size_t> saturated;
    for (std::size_t row = 0; row < wanted.size(); ++row) {
      const bool has_twin = Interval{0, last}.contains(twice_centre - rows.codes[fold.axis][row]);
      if (has_twin && (wanted[row] == ends.low || wanted[row] == ends.high))
        saturated.push_back(row);
      if (is_mirrored[row]) wanted[row] = fold.mirrored(port, wanted[row]);
    }
    if (saturated.empty()) continue;
    Columns twins = pick_rows(rows.codes, saturated);
    for (double& code : twins[fold.axis]) code = twice_centre - code;
    const Sample other = whole_->at(std::move(twins));
    for (std::size_t i = 0; i < saturated.size(); ++i) {
      const double twin = other.wanted[port][i];
      wanted[saturated[i]] = is_mirrored[saturated[i]] ? twin : fold.mirrored(port, twin);
    }
  }
  rows.codes = std::move(codes);
  return rows;
}

std::string FoldedFrame::symmetry() const {
  std::string text;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const auto fold = std::ranges::find(folds_, axis, &Fold::axis);
    if (fold == folds_.end()) continue;
    const auto even = std::count(fold->sums.begin(), fold->sums.end(), std::nullopt);
    if (!text.empty()) text += ", ";
    if (std::ranges::count(folds_, axis, &Fold::axis) > 1) {
      text += "quarter-wave";
    } else {
      text += even == 0 ? "odd" : even == std::ssize(fold->sums) ? "even" : "even and odd";
    }
    if (axes_.size() > 1) text += " in " + axes_[axis].name;
  }
  return text;
}

Built FoldedFrame::build(const Approximator& approximator, const Point& point) const {
  Built built = plain_->build_folded(approximator, point, folds_);
  built.remarks.derived.push_back({"symmetry", symmetry()});
  return built;
}

}  // namespace bitbudget
