#pragma once

#include <string_view>

namespace bitbudget {

/// The files of `page/` and Chart.js as one page, with `%DATA%` where its JSON belongs.
std::string_view blank_page();

}  // namespace bitbudget
