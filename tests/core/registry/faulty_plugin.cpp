// Built once per fault. It spells out what BITBUDGET_PLUGIN would define, to get it wrong.
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#if defined(OTHER_VERSION)
[[maybe_unused]] constexpr std::uint32_t version = 999;
#else
[[maybe_unused]] constexpr std::uint32_t version = 1;
#endif
#if defined(OTHER_ABI)
[[maybe_unused]] constexpr std::uint32_t string_size = sizeof(void*);
#else
[[maybe_unused]] constexpr std::uint32_t string_size = sizeof(std::string);
#endif

#if !defined(NO_HANDSHAKE)
extern "C" [[gnu::visibility("default")]] const std::uint32_t bitbudget_handshake[] = {
    version, string_size, sizeof(std::vector<double>)};
#endif

void defined_nowhere();

extern "C" [[gnu::visibility("default")]] void bitbudget_offer(void* /*offers*/) {
#if defined(MISSING_SYMBOL)
  defined_nowhere();
#endif
  throw std::runtime_error("out of licences");
}
