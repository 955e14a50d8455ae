#include <algorithm>
#include <bit>
#include <bitbudget/footprint.hpp>
#include <cmath>

#include "export/features.hpp"

namespace bitbudget {
namespace {

struct Margin {
  double byte_factor;
  double spare_bytes;
  double instruction_factor;
  double spare_instructions;
};

// The fitted prices cover nearly every kernel of the corpus; these cover the compiler's whims.
// In the order of Kind.
constexpr std::array<Margin, exporting::kind_count> margins{
    {{1.03, 4, 1.0, 1.3}, {1.05, 4, 1.06, 2}, {1.1, 4, 1.16, 1}}};

constexpr double spare_bytes_for_float =
    10;  // Its conversion varies more than a short routine's margin.
constexpr double spare_bytes_per_loop = 8;  // For the pointers that it may walk tables with.

Footprint estimate(const ProvenKernel& proven, const std::vector<exporting::Lowered>& lowered,
                   const std::vector<bool>& streamed) {
  const exporting::TableLayout layout = lay_out(proven, lowered, streamed);
  const exporting::Features features = count_features(proven, lowered, layout);
  Footprint result;
  for (std::size_t t = 0; t < streamed.size(); ++t) {
    const Table& table = proven.kernel.tables[t];
    result.tables.push_back({static_cast<double>(table.values.size()),
                             static_cast<double>(exporting::stored_bits(table, streamed[t]))});
  }
  const auto kind = static_cast<std::size_t>(features.kind);
  const Margin& margin = margins[kind];
  double code = 0;
  for (std::size_t f = 0; f < exporting::feature_count; ++f) {
    code += features.written[f] * exporting::prices()[f].bytes[kind];
    result.instructions += features.executed[f] * exporting::prices()[f].instructions[kind];
  }
  if (features.kind != exporting::Kind::general && !proven.kernel.inputs[0].type.is_integer())
    code += spare_bytes_for_float;
  const double loops = features.written[static_cast<std::size_t>(exporting::Feature::loop)];
  const double flash =
      std::ceil(code * margin.byte_factor + margin.spare_bytes + loops * spare_bytes_per_loop) +
      features.library_bytes + static_cast<double>(layout.bytes);
  // Tables of one entry are counted as tables, though they lie in the code.
  result.other_bytes = std::max(0.0, flash - result.table_bits() / 8);
  // A loop that carries many variables also moves them between registers, on every pass.
  if (features.kind == exporting::Kind::short_with_loops) {
    result.instructions +=
        0.7 *
        std::max(0.0, features.executed[static_cast<std::size_t>(exporting::Feature::set)] - 40);
  }
  // A long run is mostly one inner loop, where a misjudged instruction does not average out.
  result.instructions += 0.08 * std::max(0.0, result.instructions - 4000);
  result.instructions =
      std::ceil(result.instructions * margin.instruction_factor + margin.spare_instructions);
  return result;
}

double bits_saved_by_packing(const Table& table) {
  return static_cast<double>(table.values.size()) *
         (exporting::stored_bits(table, false) - table.bits);
}

}  // namespace

int native_bits(int bits) {
  return std::max(8, static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits))));
}

Footprint footprint(const ProvenKernel& proven) {
  return estimate(proven, exporting::lower(proven), exporting::streamed_tables(proven.kernel));
}

double stack_bytes(const ProvenKernel& proven) {
  const auto lowered = exporting::lower(proven);
  const auto layout = lay_out(proven, lowered, exporting::streamed_tables(proven.kernel));
  return count_features(proven, lowered, layout).stack_bytes;
}

void choose_packing(ProvenKernel& proven, const CostModel& cost_model) {
  std::vector<Table>& tables = proven.kernel.tables;
  for (Table& table : tables) table.packed = false;
  std::vector<bool> trial = exporting::streamed_tables(proven.kernel);
  std::vector<std::size_t> candidates;
  for (std::size_t t = 0; t < tables.size(); ++t) {
    if (!trial[t] && bits_saved_by_packing(tables[t]) > 0) candidates.push_back(t);
  }
  std::vector<bool> best = trial;
  if (!candidates.empty()) {
    const auto lowered = exporting::lower(proven);
    const auto price = [&] {
      const Footprint size = estimate(proven, lowered, trial);
      return std::pair(cost_model.cost(size), size.instructions);
    };
    // The tables share one decoder, so a step that does not pay yet may pay after the next.
    std::ranges::stable_sort(candidates, std::greater{},
                             [&](std::size_t t) { return bits_saved_by_packing(tables[t]); });
    auto least = price();
    for (const std::size_t t : candidates) {
      trial[t] = true;
      if (const auto now = price(); now < least) {
        least = now;
        best = trial;
      }
    }
  }
  for (std::size_t t = 0; t < tables.size(); ++t) tables[t].packed = best[t];
}

}  // namespace bitbudget
