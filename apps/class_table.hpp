#pragma once

#include <bitbudget/design.hpp>
#include <string>

namespace bitbudget::app {

/// A classifier's accuracy per set of rows and per class, and what it confuses.
std::string class_tables(const Design& design);

}  // namespace bitbudget::app
