#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/registry.hpp>
#include <cstdlib>
#include <set>
#include <sstream>

#include "base/words.hpp"
#include "registry/library.hpp"

namespace bitbudget {
namespace {

template <class Visit>
void for_each_kind(const Visit& visit) {
  visit(&Offers::targets);
  visit(&Offers::approximators);
  visit(&Offers::error_models);
  visit(&Offers::cost_models);
}

template <class Kind>
const Kind& named(const std::vector<Kind>& offers, std::string_view kind, std::string_view name,
                  std::string_view where) {
  std::vector<std::string> names;
  for (const Kind& offer : offers) {
    if (offer.name == name) return offer;
    names.push_back(offer.name);
  }
  throw InputError(fmt::format("{}: unknown {} '{}'; {}", where, kind, name,
                               names.empty() ? "none is loaded" : suggestion(name, names)));
}

}  // namespace

Registry Registry::standard() {
  Registry registry;
  registry.load_folder(own_plugin_folder());
  const char* variable = std::getenv("BITBUDGET_PLUGIN_PATH");
  std::istringstream folders(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty()) registry.load_folder(folder);
  }
  return registry;
}

void Registry::load_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  std::set<std::filesystem::path> libraries;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (entry.path().extension() == ".so") libraries.insert(entry.path());
  }
  if (failure) {
    throw InputError(fmt::format("{}: cannot be read as a folder of plugins: {}", folder.string(),
                                 failure.message()));
  }
  for (const std::filesystem::path& library : libraries) load(library);
}

void Registry::load(const std::filesystem::path& library) {
  for (const auto& [name, loaded] : origins_) {
    std::error_code absent;
    if (std::filesystem::equivalent(library, loaded, absent)) return;
  }
  add(offers_of(library), library);
}

void Registry::add(Offers offers, const std::filesystem::path& origin) {
  // A refused library must leave nothing behind, so check all before adding any.
  auto origins = origins_;
  for_each_kind([&](auto kind) {
    for (const auto& offer : offers.*kind) {
      if (offer.name.empty() || !offer.make) {
        throw InputError(fmt::format("{}: the offer '{}' needs both a name and a make function",
                                     origin.string(), offer.name));
      }
      if (const auto [first, added] = origins.emplace(offer.name, origin); !added) {
        throw InputError(fmt::format("{}: '{}' is already offered by {}; rename or remove one",
                                     origin.string(), offer.name, first->second.string()));
      }
    }
  });
  origins_ = std::move(origins);
  for_each_kind([&](auto kind) {
    auto& sorted = offers_.*kind;
    for (auto& offer : offers.*kind) {
      offer.make = [make = std::move(offer.make), name = offer.name](const auto&... arguments) {
        auto made = make(arguments...);
        if (!made) throw std::logic_error(fmt::format("the plugin '{}' made a null pointer", name));
        return made;
      };
      const auto later = [&](const auto& other) { return other.name > offer.name; };
      const auto place = std::ranges::find_if(sorted, later);
      sorted.insert(place, std::move(offer));
    }
  });
}

const std::filesystem::path& Registry::origin(const std::string& name) const {
  return origins_.at(name);
}

const TargetOffer& Registry::target(std::string_view name, std::string_view where) const {
  return named(offers_.targets, "target", name, where);
}

const ApproximatorOffer& Registry::approximator(std::string_view name,
                                                std::string_view where) const {
  return named(offers_.approximators, "approximator", name, where);
}

const ErrorModelOffer& Registry::error_model(std::string_view name, std::string_view where) const {
  return named(offers_.error_models, "error model", name, where);
}

const CostModelOffer& Registry::cost_model(std::string_view name, std::string_view where) const {
  return named(offers_.cost_models, "cost model", name, where);
}

std::unique_ptr<Target> Registry::make_target(const Scenario& scenario) const {
  const TargetOffer& offer = target(scenario.target_kind, scenario.target.where());
  return offer.make(scenario, scenario.target.checked(offer.options));
}

}  // namespace bitbudget
