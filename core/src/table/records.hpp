#pragma once

#include <csv.h>

#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace bitbudget {

/// Throws InputError "origin:line: problem".
[[noreturn]] void refuse_line(const std::filesystem::path& origin, std::size_t line,
                              std::string_view problem);

/// The lines of a stream, whichever way they end, without a byte-order mark.
class Lines {
 public:
  Lines(std::istream& stream, std::filesystem::path origin);

  /// False at the end. `line` is valid until the next call.
  bool next(std::string_view& line);
  /// Of the line that `next` gave last, counted from 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  /// The first lines, which `next` will still give. Call it before `next`.
  std::vector<std::string> preview();

 private:
  bool fill();

  std::istream* stream_;
  std::filesystem::path origin_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t number_ = 0;
  bool keeping_ = false;
};

/// Splits lines into cells. The separator ' ' stands for any run of spaces and tabs.
class Splitter {
 public:
  enum class Result { complete, inside_quotes, misplaced_quote };

  explicit Splitter(char separator);
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter();

  /// Starts a record.
  Result begin(std::string_view line);
  /// Continues one that was left inside quotes.
  Result resume(std::string_view line);

  [[nodiscard]] std::size_t size() const { return ends_.size() - 1; }
  /// The size without trailing empty cells.
  [[nodiscard]] std::size_t filled() const;
  [[nodiscard]] std::string_view operator[](std::size_t cell) const {
    return {text_.data() + ends_[cell], ends_[cell + 1] - ends_[cell]};
  }

 private:
  Result feed(std::string_view line, unsigned char options);

  csv_parser parser_{};
  char separator_;
  bool complete_ = true;
  std::string text_;
  std::vector<std::size_t> ends_{0};
};

}  // namespace bitbudget
