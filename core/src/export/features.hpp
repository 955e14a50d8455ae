#pragma once

#include <array>
#include <string_view>

#include "export/table_layout.hpp"

namespace bitbudget::exporting {

/// What Cortex-M4 code is made of. Each has a price in bytes and one in instructions.
enum class Feature : std::uint8_t {
  function,
  stack_argument,
  output_pointer,
  narrow_output,
  saved_register,
  saves_registers,
  high_register,
  spilled_word,
  spilled_use,
  byte_literal,
  short_literal,
  pooled_literal,
  long_immediate,
  add,
  logic,
  multiply,
  literal_multiply,
  fused_add,
  divide,
  shift,
  fused_shift,
  variable_shift,
  abs,
  extreme,
  saturation,
  bit_field,
  compare,
  flag,
  select,
  widen,
  wide_add,
  wide_logic,
  long_multiply,
  wide_multiply,
  wide_divide,
  wide_shift,
  narrowing_shift,
  high_word,
  wide_variable_shift,
  wide_abs,
  wide_extreme,
  wide_compare,
  wide_select,
  variable,
  set,
  loop,
  iteration,
  nested_iteration,
  exit,
  scratch,
  cleared_word,
  scratch_access,
  wide_carry,
  tables,
  row,
  offset_row,
  uneven_row,
  entry,
  decoder,
  window,
  crowded_window,
  packed_entry,
  long_packed_entry,
  field,
  conversion_call,
  f32_input,
  f32_clamp,
  f32_wrap,
  f32_long_code,
  f32_output,
  f32_wide_output,
  f64_input,
  f64_subnormal,
  f64_clamp,
  f64_wrap,
  f64_long_code,
  f64_output,
  feature_entry,
  f32_feature,
  f32_feature_code,
  copied_entry,
  input_saturation,
  second_shift,
  negation,
  leaving_iteration,
  short_loop,
  inlined_window,
  only_window,
  repeated_literal,
  indexed_entry,
  scaled_product,
  literal_limit,
  count
};
constexpr std::size_t feature_count = static_cast<std::size_t>(Feature::count);

using PerFeature = std::array<double, feature_count>;

/// The compiler treats these differently enough that each has its own prices and margins.
enum class Kind : std::uint8_t { short_and_straight, short_with_loops, general, count };
constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::count);

struct Features {
  Kind kind = Kind::general;
  PerFeature written{};   ///< How often each is in the code.
  PerFeature executed{};  ///< How often each runs in one call, at worst.
  double library_bytes = 0;
  double stack_bytes = 0;
};

Features count_features(const ProvenKernel& proven, const std::vector<Lowered>& lowered,
                        const TableLayout& layout);

struct Price {
  std::string_view feature;
  std::array<double, kind_count> bytes;
  std::array<double, kind_count> instructions;
};

/// In the order of Feature.
const std::array<Price, feature_count>& prices();

}  // namespace bitbudget::exporting
