#include "class_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text.hpp"

namespace bitbudget::app {
namespace {

constexpr std::size_t most_matrix_classes = 30;
constexpr std::size_t worst_shown = 10;

std::string percent(std::optional<double> share) {
  return share ? fmt::format("{:.2f}%", 100 * *share) : "no rows";
}

/// On one line, and without what a terminal would obey.
std::vector<std::string> shown_labels(std::vector<std::string> labels) {
  for (std::string& label : labels) {
    std::ranges::replace_if(
        label, [](unsigned char c) { return c < ' '; }, ' ');
  }
  return labels;
}

std::string accuracy_table(const Accuracy& accuracy) {
  std::vector<Row> rows;
  for (const Confusion& confusion : accuracy.confusions) {
    rows.push_back({"", confusion.rows, percent(1 - confusion.error()),
                    fmt::format("of {} rows", confusion.total())});
  }
  return "\nAccuracy\n" + aligned(rows) +
         (accuracy.on("train") == nullptr
              ? ""
              : "  The C was refitted on all training rows. The held-out figures are those of its\n"
                "  twin, which was trained without the held-out rows.\n");
}

/// Long labels would widen every column, so columns then bear the classes' numbers.
std::string matrix(const Confusion& confusion, const std::vector<std::string>& labels) {
  const bool numbered =
      std::ranges::any_of(labels, [](const std::string& label) { return label.size() > 3; });
  std::vector<Row> rows{{"", "true class", "accuracy"}};
  for (std::size_t i = 0; i < labels.size(); ++i) {
    rows.push_back({"", numbered ? fmt::format("{} {}", i, labels[i]) : labels[i],
                    percent(confusion.class_accuracy(i))});
  }
  for (Row& row : rows) row.emplace_back();
  for (std::size_t chosen = 0; chosen < labels.size(); ++chosen) {
    Row cells{numbered ? std::to_string(chosen) : labels[chosen]};
    for (const auto& counts : confusion.counts) {
      cells.push_back(counts[chosen] == 0 ? "." : std::to_string(counts[chosen]));
    }
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].back() += fmt::format("{:>{}} ", cells[i], width);
    }
  }
  return fmt::format("\nClasses chosen for the {} rows\n{}", confusion.rows, aligned(rows));
}

std::string worst_classes(const Confusion& confusion, const std::vector<std::string>& labels) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (const auto accuracy = confusion.class_accuracy(i)) ranked.emplace_back(*accuracy, i);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), worst_shown));
  std::vector<Row> rows;
  rows.reserve(ranked.size());
  for (const auto& [accuracy, i] : ranked) rows.push_back({"", labels[i], percent(accuracy)});
  return fmt::format("\nLeast accurate classes on the {} rows (--json gives all)\n{}",
                     confusion.rows, aligned(rows));
}

std::string worst_confusions(const Confusion& confusion, const std::vector<std::string>& labels) {
  struct Mistake {
    std::int64_t count;
    std::size_t truth, chosen;
  };
  std::vector<Mistake> mistakes;
  for (std::size_t truth = 0; truth < labels.size(); ++truth) {
    for (std::size_t chosen = 0; chosen < labels.size(); ++chosen) {
      const std::int64_t count = confusion.counts[truth][chosen];
      if (truth != chosen && count > 0) mistakes.push_back({count, truth, chosen});
    }
  }
  if (mistakes.empty()) return "";
  std::ranges::stable_sort(mistakes, std::greater{}, &Mistake::count);
  mistakes.resize(std::min(mistakes.size(), worst_shown));
  std::vector<Row> rows{{"", "true class", "chosen", "rows"}};
  for (const auto& [count, truth, chosen] : mistakes) {
    rows.push_back({"", labels[truth], labels[chosen], std::to_string(count)});
  }
  return "\nCommonest confusions\n" + aligned(rows);
}

}  // namespace

std::string class_tables(const Design& design) {
  const Accuracy& accuracy = design.accuracy;
  if (accuracy.confusions.empty()) return "";
  const Confusion* const test = accuracy.on("test");
  const Confusion& shown = test != nullptr ? *test : accuracy.confusions.front();
  const std::vector<std::string> labels = shown_labels(design.proven.kernel.labels);
  return accuracy_table(accuracy) +
         (labels.size() <= most_matrix_classes
              ? matrix(shown, labels)
              : worst_classes(shown, labels) + worst_confusions(shown, labels));
}

}  // namespace bitbudget::app
