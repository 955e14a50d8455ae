#pragma once

#include <bitbudget/classes.hpp>
#include <bitbudget/settings.hpp>

namespace bitbudget {

/// The features, labels and rows that `[target]` names, in the files' order. There are two classes
/// at least, and one of them has two rows. Throws InputError.
Dataset read_dataset(const Settings& settings);

}  // namespace bitbudget
