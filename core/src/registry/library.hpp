#pragma once

#include <bitbudget/plugin.hpp>
#include <filesystem>

namespace bitbudget {

/// Loads a plugin for good and asks what it offers. Throws InputError.
Offers offers_of(const std::filesystem::path& library);

/// Where the project's own plugins lie: beside the core library.
std::filesystem::path own_plugin_folder();

}  // namespace bitbudget
