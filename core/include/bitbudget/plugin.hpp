#pragma once

#include <bitbudget/approximator.hpp>
#include <bitbudget/cost_model.hpp>
#include <bitbudget/error.hpp>
#include <bitbudget/error_model.hpp>
#include <bitbudget/scenario.hpp>
#include <bitbudget/settings.hpp>
#include <bitbudget/target.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace bitbudget {

/// A named way to make one of the four interfaces. `make` receives settings that have been checked
/// against `options`.
template <class Interface, class... Arguments>
struct Offer {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::function<std::unique_ptr<Interface>(const Arguments&...)> make;
};
using TargetOffer = Offer<Target, Scenario, Settings>;
using ApproximatorOffer = Offer<Approximator, Problem, Settings>;
using ErrorModelOffer = Offer<ErrorModel>;
using CostModelOffer = Offer<CostModel>;

/// What one library, or all of them together, offer.
struct Offers {
  std::vector<TargetOffer> targets;
  std::vector<ApproximatorOffer> approximators;
  std::vector<ErrorModelOffer> error_models;
  std::vector<CostModelOffer> cost_models;
};

/// Read before any C++ crosses the boundary. The sizes expose another standard library ABI.
struct Handshake {
  std::uint32_t interface_version = 1;
  std::uint32_t string_size = sizeof(std::string);
  std::uint32_t vector_size = sizeof(std::vector<double>);
};

}  // namespace bitbudget

/// Begins a plugin's one entry point: `BITBUDGET_PLUGIN(offers) { offers.targets.push_back(...); }`
// NOLINTBEGIN(bugprone-macro-parentheses)
#define BITBUDGET_PLUGIN(offers)                                                              \
  extern "C" [[gnu::visibility("default")]] const bitbudget::Handshake bitbudget_handshake{}; \
  extern "C" [[gnu::visibility("default")]] void bitbudget_offer(bitbudget::Offers& offers)
// NOLINTEND(bugprone-macro-parentheses)
