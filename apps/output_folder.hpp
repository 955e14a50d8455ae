#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bitbudget::app {

struct OutputFile {
  std::string name;
  /// Every such file of ours begins with this, white space aside; any other is the user's.
  /// `#` stands for a whole number.
  std::string signature;
  std::string text;
};

/// Throws InputError if the files could not be written, or would replace one of the user's.
/// It looks at names and signatures only, and changes nothing.
void check_output(const std::filesystem::path& folder, const std::vector<OutputFile>& files);

/// Writes all of the files or none, making the folder if need be. Throws InputError.
void write_output(const std::filesystem::path& folder, const std::vector<OutputFile>& files);

}  // namespace bitbudget::app
