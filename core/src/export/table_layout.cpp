#include "export/table_layout.hpp"

#include <algorithm>
#include <bitbudget/footprint.hpp>
#include <tuple>

namespace bitbudget::exporting {
namespace {

struct Member {
  bool packed = false;
  int index = 0;  // Members with different indices never share a record.
  std::int64_t entries = 0;
  int bits = 0;
  int table = 0;

  [[nodiscard]] auto key() const { return std::tuple(packed, index, entries); }
};

std::vector<Member> indexed_tables(const Kernel& kernel, const std::vector<Lowered>& lowered,
                                   const std::vector<bool>& streamed) {
  constexpr int unread = -1;
  std::vector<int> index(kernel.tables.size(), unread);
  for (int id = 0; id < std::ssize(lowered); ++id) {
    const Instruction& instruction = kernel.program[id];
    if (!lowered[id].live || lowered[id].literal) continue;
    if (instruction.op == Op::read && index[instruction.immediate] == unread) {
      index[instruction.immediate] = instruction.a;
    } else if (instruction.op == Op::read_bits) {
      index[instruction.immediate] = unread - 1 - id;  // Its bits must stay adjacent.
    }
  }
  std::vector<Member> members;
  for (int t = 0; t < std::ssize(index); ++t) {
    const Table& table = kernel.tables[t];
    if (index[t] == unread) continue;
    members.push_back(
        {streamed[t], index[t], std::ssize(table.values), stored_bits(table, streamed[t]), t});
  }
  std::ranges::sort(members, {}, [](const Member& member) {
    return std::tuple(member.key(), -member.bits, member.table);
  });
  return members;
}

std::vector<Record> interleave(const std::vector<Member>& members) {
  std::vector<Record> records;
  for (std::size_t first = 0; first < members.size();) {
    const Member& widest = members[first];
    // The longest run whose rows need no padding.
    std::size_t end = first;
    Record record{.entries = widest.entries, .packed = widest.packed};
    std::int64_t bits = 0;
    for (std::size_t m = first; m < members.size() && members[m].key() == widest.key(); ++m) {
      bits += members[m].bits;
      if (!widest.packed && bits % widest.bits != 0) continue;
      end = m + 1;
      record.bits = bits;
    }
    for (; first < end; ++first) record.tables.push_back(members[first].table);
    records.push_back(std::move(record));
  }
  return records;
}

/// Places a record's tables in the stream; returns the last bit at which a load starts.
std::int64_t place_packed(const Kernel& kernel, const Record& record,
                          std::vector<Placement>& placements) {
  int offset = 0;
  int window = 0;
  int last_load = 0;
  for (const int t : record.tables) {
    const int bits = kernel.tables[t].bits;
    if (offset + bits > window + window_bits) window = offset;
    placements[t].window = window;
    placements[t].shift = offset - window;
    last_load = window + (bits - 1) / window_bits * window_bits;
    offset += bits;
  }
  return record.start + (record.entries - 1) * record.bits + last_load;
}

}  // namespace

std::vector<bool> streamed_tables(const Kernel& kernel) {
  std::vector<bool> streamed;
  for (const Table& table : kernel.tables) streamed.push_back(table.packed);
  for (const Instruction& instruction : kernel.program) {
    if (instruction.op == Op::read_bits) streamed[instruction.immediate] = true;
  }
  return streamed;
}

int stored_bits(const Table& table, bool streamed) {
  return streamed || table.values.size() == 1 ? table.bits : native_bits(table.bits);
}

TableLayout lay_out(const ProvenKernel& proven, const std::vector<Lowered>& lowered,
                    const std::vector<bool>& streamed) {
  const Kernel& kernel = proven.kernel;
  TableLayout layout{interleave(indexed_tables(kernel, lowered, streamed)),
                     std::vector<Placement>(kernel.tables.size())};
  const auto alignment = [&](const Record& record) {
    return record.packed ? 1 : native_bits(kernel.tables[record.tables.front()].bits) / 8;
  };
  std::ranges::sort(layout.records, {}, [&](const Record& record) {
    return std::tuple(record.packed, -alignment(record), record.entries * record.bits,
                      record.tables.front());
  });

  std::int64_t stream_bits = 0;
  const auto load_at = [&](std::int64_t bit) {
    layout.stream_bytes = std::max(layout.stream_bytes, bit / 8 + 4);
  };
  for (int r = 0; r < std::ssize(layout.records); ++r) {
    Record& record = layout.records[r];
    for (const int t : record.tables) layout.placements[t].record = r;
    if (record.packed) {
      record.start = stream_bits;
      stream_bits += record.entries * record.bits;
      load_at(place_packed(kernel, record, layout.placements));
    } else {
      layout.bytes += record.entries * record.bits / 8;
    }
  }
  // A field of no bits may start just past the end of its table.
  for (std::size_t id = 0; id < lowered.size(); ++id) {
    const Instruction& instruction = kernel.program[id];
    if (instruction.op != Op::read_bits || !lowered[id].live || lowered[id].literal) continue;
    const Record& record = layout.records[layout.placements[instruction.immediate].record];
    load_at(record.start + std::min(proven.ranges[instruction.a].high, record.entries));
  }
  const int unit = layout.records.empty() ? 1 : alignment(layout.records.front());
  layout.bytes = (layout.bytes + layout.stream_bytes + unit - 1) / unit * unit;
  return layout;
}

}  // namespace bitbudget::exporting
