#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

namespace bitbudget::app {

/// One line on standard error that is rewritten in place and wiped at the end. Terminals only.
class ProgressLine {
 public:
  explicit ProgressLine(bool quiet) : visible_(!quiet && isatty(STDERR_FILENO) != 0) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(const std::string& line) const {
    // A line that wrapped could not be rewritten.
    if (visible_) std::fprintf(stderr, "\r%.79s\033[K", line.c_str());
  }

 private:
  bool visible_;
};

}  // namespace bitbudget::app
