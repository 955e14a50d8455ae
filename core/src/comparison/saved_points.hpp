#pragma once

#include <bitbudget/comparison.hpp>

namespace bitbudget {

/// Of the scenario's wording, its file and the data files that it names. Nothing if one of those
/// cannot be read a second time, as a pipe cannot.
std::optional<std::string> scenario_digest(const ComparedScenario& compared,
                                           const Registry& registry);
/// Of the running program and all libraries that it has loaded, plugins among them.
std::string program_digest();

/// One file per finished point, named after all that decides it. An empty key saves nothing.
class SavedPoints {
 public:
  SavedPoints(std::filesystem::path folder, std::string program);

  /// A file that was cut short counts as absent.
  [[nodiscard]] std::optional<ComparisonRow> find(const std::string& key) const;
  /// Throws InputError.
  void save(const std::string& key, const ComparisonRow& row) const;

 private:
  [[nodiscard]] std::filesystem::path file(const std::string& key) const;

  std::filesystem::path folder_;
  std::string program_;
};

}  // namespace bitbudget
