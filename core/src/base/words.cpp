#include "base/words.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace bitbudget {
namespace {

/// Levenshtein's distance.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (c == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string suggestion(std::string_view unknown, std::span<const std::string> known) {
  if (known.empty()) return "none is expected here";
  const std::string typed = lowercase(unknown);
  const auto distance = [&](const std::string& word) {
    const std::string lower = lowercase(word);
    const std::size_t edits = edit_distance(typed, lower);
    const bool abbreviated = typed.size() > 2 && lower.find(typed) != std::string::npos;
    return abbreviated ? std::min<std::size_t>(edits, 2) : edits;
  };
  // At equal distance, a word that extends or shortens what was typed is the likelier.
  const std::string& nearest = *std::ranges::min_element(known, {}, [&](const std::string& word) {
    return std::pair(distance(word), !word.starts_with(typed) && !typed.starts_with(word));
  });
  if (distance(nearest) <=
      std::min(std::max(typed.size(), nearest.size()) - 1, 1 + typed.size() / 3)) {
    return "did you mean '" + nearest + "'?";
  }
  constexpr std::size_t most_listed = 16;
  std::string list = "choose from";
  for (const std::string& word : known.first(std::min(known.size(), most_listed))) {
    list += (&word == known.data() ? " '" : ", '") + word + "'";
  }
  return known.size() > most_listed ? list + ", ..." : list;
}

}  // namespace bitbudget
