#pragma once

#include <cstdint>

/// They bound the time and memory that any valid kernel takes; docs/saved-designs.md lists them.
namespace bitbudget::limits {

inline constexpr std::int64_t ports = 1 << 14;
inline constexpr std::int64_t features = 1 << 12;
inline constexpr std::int64_t labels = 1 << 12;
inline constexpr std::int64_t instructions = 1 << 16;
inline constexpr std::int64_t nesting = 8;
inline constexpr std::int64_t operations = 1 << 27;
inline constexpr std::int64_t variables = 1 << 10;
inline constexpr std::int64_t scratch_entries = 1 << 16;
inline constexpr std::int64_t tables = 1 << 12;
inline constexpr std::int64_t table_entries = 1 << 24;

}  // namespace bitbudget::limits
