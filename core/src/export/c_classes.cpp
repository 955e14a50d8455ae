#include "export/c_classes.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bitbudget::exporting {
namespace {

/// One constant per word, named after `kind` and the word, whose value is the word's position.
std::string enumeration(std::string_view heading, const std::string& kind,
                        const std::vector<std::string>& words, Names& names) {
  std::string text = fmt::format("/* {} */\nenum {{\n", comment_text(heading));
  for (std::size_t i = 0; i < words.size(); ++i) {
    text += fmt::format("  {} = {}{} /* {} */\n", names.constant(kind + " " + words[i], i), i,
                        i + 1 < words.size() ? "," : "", comment_text(words[i]));
  }
  return text + "};\n\n";
}

}  // namespace

std::string describe_classifier(const Design& design, const PortPrinter& ports) {
  const Kernel& kernel = design.proven.kernel;
  const PortType type = kernel.features.type;
  std::string text = fmt::format(
      " * Input {}: {} of {}, in the table's units and in the order below. Any value is safe.\n{}"
      " * Result: one of the {} labels below.\n",
      ports.features_name(), kernel.features.entries.size(), type.name(),
      type.is_integer() ? "" : " *   NaN acts as the lowest value.\n", kernel.labels.size());
  for (std::size_t o = 1; o < kernel.outputs.size(); ++o) {
    text += fmt::format(" * Output {}: one per label, where {} stands for 1.\n",
                        ports.output_name(o), kernel.outputs[o].raw(1));
  }
  for (const Confusion& confusion : design.accuracy.confusions) {
    // Rounded down, so that it is never above the measured figure.
    text += fmt::format(" * Accuracy {:.2f}% on {} {} rows.\n",
                        std::floor(1e4 * (1 - confusion.error()) + 1e-9) / 100, confusion.total(),
                        comment_text(confusion.rows));
  }
  if (design.accuracy.on("train") != nullptr) {
    text +=
        " * This code was refitted on all training rows. The held-out figure is that of its twin,\n"
        " * which was trained without the held-out rows.\n";
  }
  return text;
}

std::string classifier_constants(const Kernel& kernel, Names& names) {
  std::string text = fmt::format("enum {{ {} = {}, {} = {} }};\n\n",
                                 names.constant("feature count", 0), kernel.features.entries.size(),
                                 names.constant("class count", 0), kernel.labels.size());
  if (!kernel.labels.empty()) {
    text += enumeration("The results.", "label", kernel.labels, names);
    std::string literals;
    for (const std::string& label : kernel.labels) {
      literals += fmt::format("  {}, \\\n", string_literal(label));
    }
    text +=
        fmt::format("/* Initializes an array of the labels' texts. */\n#define {} {{ \\\n{}}}\n\n",
                    names.constant("class names", 0), literals);
  }
  std::vector<std::string> features;
  for (const Feature& feature : kernel.features.entries) features.push_back(feature.name);
  text += enumeration("The position of each feature.", "feature", features, names);
  for (const auto& [name, categories] : kernel.features.entries) {
    if (categories.empty()) continue;
    text +=
        enumeration("The values of feature " + name + ".", "category " + name, categories, names);
  }
  return text;
}

}  // namespace bitbudget::exporting
