#include <bitbudget/plugin.hpp>

#include "classifier.hpp"
#include "regression.hpp"

BITBUDGET_PLUGIN(offers) {
  constexpr auto kParameter = bitbudget::Option::Type::parameter;
  offers.approximators.push_back(
      {"mixture-transform",
       "Grim's mixture of components, and the transform to their posteriors",
       {{"family", kParameter, "",
         "'tied' or 'diagonal' Gaussians; for discrete features also 'bernoulli' or 'categorical'"},
        {"ownership", kParameter, "", "Components are 'owned' by one class, or 'shared'"},
        {"projection", kParameter, "", "Before Gaussians: 'linear' or 'none'"},
        {"training", kParameter, "", "'refined' on conditional likelihood, or plain 'em'"},
        {"layers", kParameter, "", "1 or 2"},
        {"map", kParameter, "", "Of the posteriors: 'identity' or 'logarithm'"},
        {"outputs", kParameter, "",
         "Of a function: linear in each 'density', or in each 'posterior'"},
        {"components", kParameter, "", "In the last layer"},
        {"dimensions", kParameter, "", "After the projection"},
        {"first_components", kParameter, "", "In the first of two layers"},
        {"mean_bits", kParameter, "", "Bits per mean, or per log odds of a discrete family"},
        {"projection_bits", kParameter, "", "Bits per weight of the projection"},
        {"variance_bits", kParameter, "", "Bits per variance of a diagonal Gaussian"},
        {"weight_bits", kParameter, "", "Bits per weight of a component"},
        {"vote_bits", kParameter, "", "Bits per p(class | component) of a shared component"}},
       [](const bitbudget::Problem& problem,
          const bitbudget::Settings&) -> std::unique_ptr<bitbudget::Approximator> {
         const auto* classes = dynamic_cast<const bitbudget::Classes*>(&problem.target());
         if (classes == nullptr) return bitbudget::mixture::make_regression(problem);
         return bitbudget::mixture::make_classifier(classes->dataset(), problem.seed());
       }});
}
