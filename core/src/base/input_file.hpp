#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace bitbudget {

/// Opens a user's file as bytes. Throws InputError with the reason.
std::ifstream open_input(const std::filesystem::path& file);

/// Throws InputError if a file that begins with these bytes is UTF-16, a workbook or other binary.
void require_text(std::string_view beginning, const std::filesystem::path& origin);

}  // namespace bitbudget
