#include "table/records.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <bitbudget/error.hpp>
#include <cstdlib>
#include <istream>
#include <memory>
#include <utility>

#include "base/input_file.hpp"
#include "base/words.hpp"

namespace bitbudget {
namespace {

constexpr std::size_t block_bytes = 1 << 16;
constexpr std::size_t longest_line = 1 << 24;
constexpr std::size_t preview_lines = 1000;
constexpr std::size_t preview_bytes = 1 << 18;
constexpr std::size_t fewest_preview_lines = 30;

/// Some systems save an accent apart from its letter. Bytes that are no UTF-8 stay as they are.
void append_composed(std::string& text, std::string_view cell) {
  if (std::ranges::all_of(cell, [](unsigned char byte) { return byte < 0x80; })) {
    text += cell;
    return;
  }
  utf8proc_uint8_t* composed = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(cell.data()),
                                 std::ssize(cell), &composed, UTF8PROC_COMPOSE);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(composed, std::free);
  text += size < 0 ? std::string(cell) : std::string(composed, composed + size);
}

}  // namespace

void refuse_line(const std::filesystem::path& origin, std::size_t line, std::string_view problem) {
  throw InputError(fmt::format("{}:{}: {}", origin.string(), line, problem));
}

Lines::Lines(std::istream& stream, std::filesystem::path origin)
    : stream_(&stream), origin_(std::move(origin)) {
  fill();
  require_text(buffer_, origin_);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (buffer_.starts_with(byte_order_mark)) buffer_.erase(0, byte_order_mark.size());
}

bool Lines::fill() {
  if (!keeping_) buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t held = buffer_.size();
  if (held - position_ > longest_line) {
    refuse_line(origin_, number_ + 1, "the line is over 16 MiB long; is this a table?");
  }
  buffer_.resize(held + block_bytes);
  stream_->read(buffer_.data() + held, block_bytes);
  if (stream_->bad()) refuse_line(origin_, number_ + 1, "reading failed");
  buffer_.resize(held + stream_->gcount());
  return buffer_.size() > held;
}

bool Lines::next(std::string_view& line) {
  std::size_t length = 0;
  // Looks one byte past the line's end, to tell CR from CR LF.
  do {
    const auto start = buffer_.begin() + static_cast<std::ptrdiff_t>(position_);
    length = std::find_if(start + static_cast<std::ptrdiff_t>(length), buffer_.end(),
                          [](char c) { return c == '\n' || c == '\r'; }) -
             start;
  } while (position_ + length + 1 >= buffer_.size() && fill());
  const std::string_view rest = std::string_view(buffer_).substr(position_);
  if (rest.empty()) return false;
  line = rest.substr(0, length);
  position_ += std::min(rest.size(), length + (rest.substr(length).starts_with("\r\n") ? 2 : 1));
  ++number_;
  return true;
}

std::vector<std::string> Lines::preview() {
  std::vector<std::string> lines;
  keeping_ = true;
  std::string_view line;
  while (number_ < (position_ < preview_bytes ? preview_lines : fewest_preview_lines) &&
         next(line)) {
    lines.emplace_back(line);
  }
  keeping_ = false;
  position_ = number_ = 0;
  return lines;
}

Splitter::Splitter(char separator) : separator_(separator) {
  csv_init(&parser_, 0);
  csv_set_delim(&parser_, separator);
}

Splitter::~Splitter() { csv_free(&parser_); }

Splitter::Result Splitter::begin(std::string_view line) {
  if (!complete_) {
    csv_set_opts(&parser_, 0);
    csv_fini(&parser_, nullptr, nullptr, nullptr);
  }
  text_.clear();
  ends_.resize(1);
  return feed(line, 0);
}

// Strict, or a forgotten quote would swallow the rows up to the next one.
Splitter::Result Splitter::resume(std::string_view line) { return feed(line, CSV_STRICT); }

Splitter::Result Splitter::feed(std::string_view line, unsigned char options) {
  const auto add_cell = [](void* bytes, std::size_t size, void* splitter) {
    auto& self = *static_cast<Splitter*>(splitter);
    if (bytes == nullptr && self.separator_ == ' ') return;
    append_composed(self.text_, trimmed({static_cast<const char*>(bytes), size}));
    self.ends_.push_back(self.text_.size());
  };
  const auto end_record = [](int, void* splitter) {
    static_cast<Splitter*>(splitter)->complete_ = true;
  };
  std::string spaced;
  if (separator_ == ' ') {
    spaced = line;
    std::ranges::replace(spaced, '\t', ' ');
    line = spaced;
  }
  complete_ = false;
  csv_set_opts(&parser_, options | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  for (const std::string_view part : {line, std::string_view("\n")}) {
    if (csv_parse(&parser_, part.data(), part.size(), add_cell, end_record, this) != part.size()) {
      return Result::misplaced_quote;
    }
  }
  if (complete_) return Result::complete;
  return csv_get_buffer_size(&parser_) > longest_line ? Result::misplaced_quote
                                                      : Result::inside_quotes;
}

std::size_t Splitter::filled() const {
  std::size_t count = size();
  while (count > 0 && (*this)[count - 1].empty()) --count;
  return count;
}

}  // namespace bitbudget
