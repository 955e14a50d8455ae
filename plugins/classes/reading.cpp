#include "reading.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bitbudget/table_reader.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <map>
#include <memory>
#include <utility>

namespace bitbudget {
namespace {

constexpr std::size_t most_rows = 10'000'000;
constexpr std::size_t most_features = 4096;
constexpr std::size_t most_classes = 1000;
constexpr std::size_t most_categories = 256;
// The rows that tell a column of words from a column of numbers with a stray word.
constexpr int surveyed_rows = 1000;
// Rows are held as floats, which count exactly up to here.
constexpr double largest_integer = 0x1p24;

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 7> marks{"", "?", "NA", "N/A", "#N/A", "NaN", "nan"};
  return std::ranges::find(marks, cell) != marks.end();
}

void refuse_missing(const TableReader& rows, std::size_t place) {
  if (is_missing(rows.text(place))) {
    rows.refuse(place, "the value is missing; fill it in or remove the row");
  }
}

/// What "red", "RED" and "red." share, and the ways that Unicode has to write one letter. Short
/// words such as "a" and "A" are often meant to differ.
std::string loose_spelling(std::string_view word) {
  const bool is_short = word.size() < 3;
  if (!is_short && word.ends_with('.')) word.remove_suffix(1);
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(word.data()), std::ssize(word), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                     (is_short ? 0 : UTF8PROC_CASEFOLD)));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? std::string(word) : std::string(mapped, mapped + size);
}

/// Such as "1 200", "1,200.5", "$3" or "15%": no number to the reader, but hardly a category.
bool is_dressed_number(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return cell.find_first_of("0123456789") != std::string_view::npos &&
         cell.find_first_not_of("0123456789 ,.'%$€£") == std::string_view::npos;
}

/// The words of one column, each with a code.
class Vocabulary {
 public:
  /// A column `listed` under `categories` is taken at its word, with "?", "red" and "RED" alike.
  explicit Vocabulary(bool listed) : listed_(listed) {}

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Of the current row's word. A new word is refused once `sort` has settled the codes.
  std::int32_t code(const TableReader& rows, std::size_t column) {
    const std::string_view word = rows.text(column);
    if (!listed_ || word.empty()) refuse_missing(rows, column);
    if (const auto found = entries_.find(word); found != entries_.end()) return found->second.code;
    if (settled_) {
      rows.refuse(column, fmt::format("'{:.60}' never occurs in train; correct the row, or add "
                                      "such rows to train",
                                      word));
    }
    const auto [twin, is_new] = spellings_.emplace(loose_spelling(word), word);
    if (!is_new && !listed_) {
      rows.refuse(column, fmt::format("'{:.60}' is '{:.60}' in earlier rows, but for case, a full "
                                      "stop or the form of a letter; spell it one way, or "
                                      "list the column under categories to keep both",
                                      word, twin->second));
    }
    const auto code = static_cast<std::int32_t>(size());
    entries_.emplace(word, Entry{code, rank(word)});
    return code;
  }

  /// Orders the words, so that codes do not depend on the order of rows, and returns them.
  /// `new_codes` receives the new code for each old one.
  std::vector<std::string> sort(std::vector<std::int32_t>& new_codes) {
    std::vector<std::string> words;
    for (const auto& entry : entries_) words.push_back(entry.first);
    std::ranges::stable_sort(words, {}, [&](const auto& word) { return entries_.at(word).rank; });
    new_codes.resize(size());
    for (std::int32_t code = 0; code < std::ssize(words); ++code) {
      new_codes[std::exchange(entries_.at(words[code]).code, code)] = code;
    }
    settled_ = true;
    return words;
  }

 private:
  struct Entry {
    std::int32_t code;
    double rank;
  };

  /// Numbers go by value, so that the labels 0 to 11 are their own positions, and before words.
  static double rank(std::string_view word) {
    double value = 0;
    const char* const end = word.data() + word.size();
    const bool is_number = std::from_chars(word.data(), end, value).ptr == end;
    return is_number && std::isfinite(value) ? value : std::numeric_limits<double>::infinity();
  }

  std::map<std::string, Entry, std::less<>> entries_;
  std::map<std::string, std::string> spellings_;  // The first for each loose one.
  bool listed_;
  bool settled_ = false;
};

struct Column {
  std::string name;
  bool holds_words = false;
  Vocabulary words;
};

std::vector<bool> listed_columns(const Settings& settings, std::string_view key,
                                 const TableReader& rows) {
  std::vector<bool> listed(rows.names().size());
  for (const std::string& name : settings.texts(key)) listed[rows.column(name)] = true;
  return listed;
}

/// Per column, whether its first rows hold more words than numbers.
std::vector<bool> survey_words(TableReader& rows) {
  std::vector<int> lead(rows.names().size());
  for (int row = 0; row < surveyed_rows && rows.next(); ++row) {
    for (std::size_t i = 0; i < lead.size(); ++i) {
      if (!is_missing(rows.text(i)))
        lead[i] += rows.is_number(i) || is_dressed_number(rows.text(i)) ? -1 : 1;
    }
  }
  std::vector<bool> words(lead.size());
  for (std::size_t i = 0; i < lead.size(); ++i) words[i] = lead[i] > 0;
  return words;
}

std::vector<Column> feature_columns(const Settings& settings) {
  TableReader rows(settings.path("train"), {settings.text("label")});
  const std::size_t label = rows.column(settings.text("label"));
  const std::vector<bool> ignored = listed_columns(settings, "ignore", rows);
  const std::vector<bool> listed = listed_columns(settings, "categories", rows);
  const std::vector<bool> words = survey_words(rows);
  std::vector<Column> columns;
  for (std::size_t i = 0; i < words.size(); ++i) {
    // A column without a name is the row number that pandas and R write.
    if (i == label || ignored[i] || rows.names()[i].empty()) continue;
    columns.push_back({rows.names()[i], words[i] || listed[i], Vocabulary(listed[i])});
  }
  if (columns.empty()) settings.refuse("train", "the table has no feature; add a column");
  if (columns.size() > most_features) {
    settings.refuse("train", fmt::format("the table has {} features, and the limit is {}; list "
                                         "some under ignore",
                                         columns.size(), most_features));
  }
  return columns;
}

Vocabulary label_vocabulary(const Settings& settings) {
  const TableReader rows(settings.path("train"), {settings.text("label")});
  return Vocabulary(
      listed_columns(settings, "categories", rows)[rows.column(settings.text("label"))]);
}

std::optional<PortType> given_type(const Settings& settings) {
  if (!settings.has("feature_type")) return std::nullopt;
  const std::string name = settings.text("feature_type");
  const std::optional<PortType> type = PortType::parse(name);
  if (!type || type->bits > 32) {
    settings.refuse(
        "feature_type",
        fmt::format("features cannot be '{}'; choose f32, u1 to u32 or i2 to i32", name));
  }
  return type;
}

/// The whole numbers that features of an integer type may be.
Interval whole_numbers(PortType type) {
  return {std::max(-largest_integer, static_cast<double>(type.codes().low)),
          std::min(largest_integer, static_cast<double>(type.codes().high))};
}

class Reader {
 public:
  explicit Reader(const Settings& settings)
      : settings_(settings),
        type_(given_type(settings)),
        columns_(feature_columns(settings)),
        labels_(label_vocabulary(settings)) {}

  Dataset read() && {
    Dataset dataset{.train = read_rows("train")};
    settle_words(dataset);
    if (dataset.labels.size() < 2) {
      settings_.refuse("train", fmt::format("every row is a '{}'; add rows of another class",
                                            dataset.labels[0]));
    }
    if (dataset.labels.size() == dataset.train.size()) {
      settings_.refuse("label",
                       "no two rows share a label; name the column of the class, or add "
                       "more rows");
    }
    if (!type_) type_ = smallest_type();
    dataset.features.type = *type_;
    dataset.test = settings_.has("test") ? read_rows("test") : Examples{columns_.size()};
    return dataset;
  }

 private:
  Examples read_rows(std::string_view key) {
    TableReader rows(settings_.path(key), {settings_.text("label")});
    const std::size_t label = rows.column(settings_.text("label"));
    std::vector<std::size_t> places;
    for (const Column& column : columns_) {
      places.push_back(rows.column(column.name));
      if (std::ranges::count(places, places.back()) > 1) {
        rows.refuse(places.back(), "two features would read it; give each a column of its name");
      }
    }
    Examples examples{columns_.size()};
    while (rows.next()) {
      if (examples.size() == most_rows) {
        rows.refuse(label, fmt::format("the limit is {} rows; keep a sample of them", most_rows));
      }
      for (std::size_t i = 0; i < places.size(); ++i) {
        examples.values.push_back(read_feature(columns_[i], rows, places[i]));
      }
      examples.labels.push_back(read_label(rows, label));
    }
    if (examples.size() == 0) settings_.refuse(key, "the table has no rows; add some");
    return examples;
  }

  std::int32_t read_label(const TableReader& rows, std::size_t place) {
    const std::int32_t code = labels_.code(rows, place);
    if (labels_.size() > most_classes) {
      rows.refuse(place, fmt::format("the limit is {} classes; merge some, or name another column "
                                     "as label",
                                     most_classes));
    }
    return code;
  }

  float read_feature(Column& column, const TableReader& rows, std::size_t place) {
    const double value =
        column.holds_words ? read_category(column, rows, place) : read_number(rows, place);
    const bool whole = value == std::trunc(value);
    if (type_ && type_->is_integer() && !(whole && whole_numbers(*type_).contains(value))) {
      rows.refuse(place, fmt::format("'{:.60}' does not fit {}, which takes the {} {} to {}; set "
                                     "a feature_type that holds it, such as \"f32\"",
                                     rows.text(place), type_->name(),
                                     column.holds_words ? "category codes" : "whole numbers",
                                     whole_numbers(*type_).low, whole_numbers(*type_).high));
    }
    all_whole_ = all_whole_ && whole;
    seen_ = {std::min(seen_.low, value), std::max(seen_.high, value)};
    return static_cast<float>(value);
  }

  static double read_category(Column& column, const TableReader& rows, std::size_t place) {
    const std::int32_t code = column.words.code(rows, place);
    if (column.words.size() > most_categories) {
      rows.refuse(place, fmt::format("the limit is {} categories per column; merge some, or list "
                                     "the column under ignore",
                                     most_categories));
    }
    return code;
  }

  static double read_number(const TableReader& rows, std::size_t place) {
    refuse_missing(rows, place);
    if (!rows.is_number(place) && is_dressed_number(rows.text(place))) {
      rows.refuse(place, fmt::format("'{:.60}' is not a plain number; drop its unit or thousands "
                                     "separators, or list the column under categories or ignore",
                                     rows.text(place)));
    }
    if (!rows.is_number(place)) {
      rows.refuse(place, fmt::format("'{:.60}' is not a number, unlike most of the column; correct "
                                     "it, or list the column under categories or ignore",
                                     rows.text(place)));
    }
    const double value = rows.number(place);
    if (std::abs(value) > std::numeric_limits<float>::max()) {
      rows.refuse(place, fmt::format("{} does not fit f32; scale the column down", value));
    }
    return value;
  }

  void settle_words(Dataset& dataset) {
    Examples& train = dataset.train;
    std::vector<std::int32_t> new_codes;
    dataset.labels = labels_.sort(new_codes);
    for (std::int32_t& label : train.labels) label = new_codes[label];
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      dataset.features.entries.push_back({columns_[i].name, columns_[i].words.sort(new_codes)});
      if (!columns_[i].holds_words) continue;
      for (std::size_t at = i; at < train.values.size(); at += train.features) {
        train.values[at] =
            static_cast<float>(new_codes[static_cast<std::size_t>(train.values[at])]);
      }
    }
  }

  [[nodiscard]] PortType smallest_type() const {
    using Kind = PortType::Kind;
    for (const int bits : {8, 16, 32}) {
      const PortType type{seen_.low < 0 ? Kind::signed_integer : Kind::unsigned_integer, bits};
      const Interval held = whole_numbers(type);
      if (all_whole_ && held.contains(seen_.low) && held.contains(seen_.high)) return type;
    }
    return {};
  }

  const Settings& settings_;
  std::optional<PortType> type_;
  std::vector<Column> columns_;
  Vocabulary labels_;
  Interval seen_;
  bool all_whole_ = true;
};

}  // namespace

Dataset read_dataset(const Settings& settings) { return Reader(settings).read(); }

}  // namespace bitbudget
