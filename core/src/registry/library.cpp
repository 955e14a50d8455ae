#include "registry/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <cstring>

#include "base/input_file.hpp"

namespace bitbudget {
namespace {

[[noreturn]] void reject(const std::filesystem::path& file, std::string_view problem) {
  throw InputError(fmt::format("{}: {}", file.string(), problem));
}

/// The system's loader dies of SIGBUS on a truncated library. Linkers write the section table last.
void require_whole_library(const std::filesystem::path& file) {
  ElfW(Ehdr) header{};
  open_input(file).read(reinterpret_cast<char*>(&header), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    reject(file, "no plugin: it is not a shared library; build one with bitbudget_add_plugin");
  }
  const std::uintmax_t end = header.e_shoff + std::uintmax_t{header.e_shnum} * header.e_shentsize;
  if (std::filesystem::file_size(file) < std::max<std::uintmax_t>(end, sizeof header)) {
    reject(file, "the library is truncated; copy or build it again");
  }
}

void require_handshake(const boost::dll::shared_library& library,
                       const std::filesystem::path& file) {
  if (!library.has("bitbudget_handshake") || !library.has("bitbudget_offer")) {
    reject(file, "no plugin: the library has no handshake; define it with BITBUDGET_PLUGIN");
  }
  const Handshake ours;
  const auto& theirs = library.get<const Handshake>("bitbudget_handshake");
  if (theirs.interface_version != ours.interface_version) {
    reject(file, fmt::format("the plugin has interface version {}, and this bitbudget has version "
                             "{}; rebuild it with this bitbudget's headers",
                             theirs.interface_version, ours.interface_version));
  }
  if (theirs.string_size != ours.string_size || theirs.vector_size != ours.vector_size) {
    reject(file,
           "the plugin has another C++ library ABI; rebuild it with bitbudget's standard library "
           "and the same _GLIBCXX_DEBUG and _GLIBCXX_USE_CXX11_ABI");
  }
}

}  // namespace

Offers offers_of(const std::filesystem::path& library) {
  require_whole_library(library);
  const auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_NODELETE);
  std::error_code failure;
  const boost::dll::shared_library loaded(std::filesystem::absolute(library), failure, mode);
  if (failure) {
    // Boost's own message is always "Bad file descriptor".
    const char* reason = dlerror();
    reject(library, fmt::format("the plugin cannot be loaded: {}; rebuild it for this bitbudget",
                                reason != nullptr ? reason : failure.message()));
  }
  require_handshake(loaded, library);
  Offers offers;
  try {
    loaded.get<void(Offers&)>("bitbudget_offer")(offers);
  } catch (const std::exception& error) {
    reject(library, fmt::format("the plugin's entry point failed: {}", error.what()));
  } catch (...) {
    reject(library, "the plugin's entry point failed with an unknown exception");
  }
  return offers;
}

std::filesystem::path own_plugin_folder() {
  return std::filesystem::canonical(boost::dll::this_line_location()).parent_path() / "bitbudget";
}

}  // namespace bitbudget
