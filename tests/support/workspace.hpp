#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace bitbudget::testing {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// A temporary folder that goes when this does.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view bytes);
  [[nodiscard]] std::string read(const std::string& name) const;
  /// Runs a shell command in the folder, with the built `bitbudget` first on the PATH.
  Outcome shell(const std::string& command);

 private:
  std::filesystem::path path_;
};

}  // namespace bitbudget::testing
