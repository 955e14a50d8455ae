#include <bitbudget/plugin.hpp>

#include "perceptron.hpp"

BITBUDGET_PLUGIN(offers) {
  constexpr auto kParameter = bitbudget::Option::Type::parameter;
  offers.approximators.push_back(
      {"perceptron",
       "A small ReLU network, trained with its weights rounded",
       {{"layers", kParameter, "", "Hidden layers: 1 or 2"},
        {"units", kParameter, "", "In the first hidden layer"},
        {"second_units", kParameter, "", "In the second hidden layer"},
        {"weight_bits", kParameter, "", "Bits per weight of the first hidden layer"},
        {"second_bits", kParameter, "", "Bits per weight of the second hidden layer"},
        {"output_bits", kParameter, "", "Bits per weight of the output layer"}},
       [](const bitbudget::Problem& problem, const bitbudget::Settings&) {
         const auto* classes = dynamic_cast<const bitbudget::Classes*>(&problem.target());
         return classes != nullptr
                    ? bitbudget::perceptron::make_classifier(classes->dataset(), problem.seed())
                    : bitbudget::perceptron::make_regression(problem);
       }});
}
