#pragma once

#include <bitbudget/design.hpp>

#include "export/c_ports.hpp"

namespace bitbudget::exporting {

/// Comment lines on a classifier's argument, results and measured accuracy.
std::string describe_classifier(const Design& design, const PortPrinter& ports);

/// Constants for a classifier's labels, features and categories.
std::string classifier_constants(const Kernel& kernel, Names& names);

}  // namespace bitbudget::exporting
