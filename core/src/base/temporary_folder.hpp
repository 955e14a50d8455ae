#pragma once

#include <filesystem>
#include <string>

namespace bitbudget {

/// A folder for a compiler's files, which goes when this does.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  void write(const std::string& name, const std::string& bytes) const;
  /// Empty if there is no such file.
  [[nodiscard]] std::string read(const std::string& name) const;
  /// A file's whole path, as one word for the shell.
  [[nodiscard]] std::string word(const std::string& name) const;
  /// Runs a shell command in the working directory. Its messages go to `messages`.
  [[nodiscard]] bool succeeds(const std::string& command) const;
  [[nodiscard]] std::string messages() const;
  /// Runs a shell command in the folder, and throws its messages if it fails.
  [[nodiscard]] std::string output_of(const std::string& command) const;

 private:
  std::string path_ =
      std::filesystem::absolute(std::filesystem::temp_directory_path()) / "bitbudget-XXXXXX";
};

}  // namespace bitbudget
