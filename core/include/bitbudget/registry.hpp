#pragma once

#include <bitbudget/plugin.hpp>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace bitbudget {

/// The loaded plugins. Libraries are never unloaded: their objects and exceptions may outlive this.
class Registry {
 public:
  /// The project's own plugins, which lie beside the core library, and those in the folders of
  /// BITBUDGET_PLUGIN_PATH.
  static Registry standard();

  /// Each throws InputError for what is no plugin, has another interface version or repeats a name.
  /// A library that is already loaded is passed over.
  void load_folder(const std::filesystem::path& folder);
  void load(const std::filesystem::path& library);
  void add(Offers offers, const std::filesystem::path& origin);

  /// Sorted by name.
  [[nodiscard]] const Offers& offers() const { return offers_; }
  [[nodiscard]] const std::filesystem::path& origin(const std::string& name) const;

  /// Each throws InputError, beginning with `where` and suggesting the nearest name.
  [[nodiscard]] const TargetOffer& target(std::string_view name, std::string_view where) const;
  [[nodiscard]] const ApproximatorOffer& approximator(std::string_view name,
                                                      std::string_view where) const;
  [[nodiscard]] const ErrorModelOffer& error_model(std::string_view name,
                                                   std::string_view where) const;
  [[nodiscard]] const CostModelOffer& cost_model(std::string_view name,
                                                 std::string_view where) const;

  /// The scenario's target, with its keys checked. Throws InputError.
  [[nodiscard]] std::unique_ptr<Target> make_target(const Scenario& scenario) const;

 private:
  Offers offers_;
  std::map<std::string, std::filesystem::path> origins_;
};

}  // namespace bitbudget
