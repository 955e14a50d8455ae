#include <bitbudget/plugin.hpp>

BITBUDGET_PLUGIN(offers) {
  using Made = std::unique_ptr<bitbudget::Approximator>;
  offers.approximators.push_back(
      {"throws-error", "Fails politely.", {}, [](const auto&...) -> Made {
         throw std::logic_error("out of ideas");
       }});
  offers.approximators.push_back(
      {"throws-number", "Fails rudely.", {}, [](const auto&...) -> Made { throw 42; }});
}
