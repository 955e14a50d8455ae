#pragma once

#include "export/lowering.hpp"

namespace bitbudget::exporting {

/// One load from the bit stream gives this many bits, wherever they start.
constexpr int window_bits = 25;

/// Equally long tables that are read at the same index. They are interleaved, so that one address
/// serves them all.
struct Record {
  std::vector<int> tables;  ///< Widest first.
  std::int64_t entries = 0;
  std::int64_t bits = 0;   ///< Of one row.
  std::int64_t start = 0;  ///< In the bit stream, if packed.
  bool packed = false;
};

struct Placement {
  int record = -1;  ///< None for a table that the C never indexes.
  int window = 0;   ///< If packed: where in the row the load starts, ...
  int shift = 0;    ///< ... and where in that load the entry does.
};

/// All tables lie in one struct: records from the widest entries down, then the bit stream.
struct TableLayout {
  std::vector<Record> records;
  std::vector<Placement> placements;  ///< Per table.
  std::int64_t stream_bytes = 0;      ///< Enough for a four-byte load at every entry.
  std::int64_t bytes = 0;             ///< Of the struct.
};

/// Per table, whether it lies in the bit stream.
std::vector<bool> streamed_tables(const Kernel& kernel);

/// The width of an entry as it is stored.
int stored_bits(const Table& table, bool streamed);

TableLayout lay_out(const ProvenKernel& proven, const std::vector<Lowered>& lowered,
                    const std::vector<bool>& streamed);

}  // namespace bitbudget::exporting
