#include "support/cortex_m4.hpp"

#include <elf.h>
#include <fmt/core.h>
#include <unicorn/unicorn.h>

#include <bit>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace bitbudget::testing {
namespace {

constexpr std::uint32_t return_address = 0x100;
constexpr std::uint32_t stack_top = 0x700000;  // Arguments, then results, lie above it.
constexpr std::uint32_t results = stack_top + 0x1000;
constexpr std::uint32_t features = results + 0x1000;
constexpr std::uint32_t memory_bytes = 0x800000;

void check(uc_err status) {
  if (status != UC_ERR_OK) throw std::runtime_error(uc_strerror(status));
}

template <class Type>
Type read_at(const std::vector<std::uint8_t>& bytes, std::size_t offset) {
  Type value;
  std::memcpy(&value, &bytes.at(offset), sizeof value);
  return value;
}

class Emulator {
 public:
  explicit Emulator(const std::string& image) : memory_(memory_bytes) {
    load({image.begin(), image.end()});
    uc_engine* engine = nullptr;
    check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &engine));
    engine_.reset(engine);
    check(uc_mem_map_ptr(engine, 0, memory_bytes, UC_PROT_ALL, memory_.data()));
    set(UC_ARM_REG_C1_C0_2, 0xF << 20);  // These two switch the floating-point unit on.
    set(UC_ARM_REG_FPEXC, 1 << 30);
    uc_hook hook = 0;
    check(uc_hook_add(engine, &hook, UC_HOOK_CODE, reinterpret_cast<void*>(&on_instruction), this,
                      1, 0));
  }

  CortexM4Run run(const Kernel& kernel, const Columns& inputs) && {
    run_.outputs.resize(result_columns(kernel));
    for (std::size_t row = 0; row < row_count(inputs); ++row) {
      if (kernel.is_classifier()) {
        pass_features(kernel.features.type, inputs, row);
      } else {
        pass_arguments(kernel, inputs, row);
      }
      set(UC_ARM_REG_SP, stack_top);
      set(UC_ARM_REG_LR, return_address | 1);
      instructions_ = 0;
      check(uc_emu_start(engine_.get(), entry_, return_address, 0, 0));
      run_.instructions = std::max(run_.instructions, instructions_);
      for (std::size_t o = 0; o < run_.outputs.size(); ++o)
        run_.outputs[o].push_back(result(kernel, o));
    }
    return run_;
  }

 private:
  void set(int id, std::uint64_t value) { check(uc_reg_write(engine_.get(), id, &value)); }
  std::uint64_t get(int id) {
    std::uint64_t value = 0;
    uc_reg_read(engine_.get(), id, &value);
    return value;
  }

  double result(const Kernel& kernel, std::size_t column) {
    if (kernel.is_classifier()) {
      if (column == 0) return static_cast<std::int32_t>(get(UC_ARM_REG_R0));
      return read_at<std::uint16_t>(memory_, results + 2 * (column - 1));
    }
    const PortType type = kernel.outputs[column].type;
    return from_bits(type, kernel.outputs.size() > 1
                               ? read_at<std::uint64_t>(memory_, results + 8 * column)
                               : get(type.is_integer() ? UC_ARM_REG_R0 : UC_ARM_REG_D0));
  }

  void pass_features(PortType type, const Columns& inputs, std::size_t row) {
    const std::size_t bytes = type.holder().bits / 8;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::uint64_t word = to_bits(type, inputs[i][row]);
      std::memcpy(&memory_[features + i * bytes], &word, bytes);
    }
    set(UC_ARM_REG_R0, features);
    set(UC_ARM_REG_R1, results);
  }

  void load(const std::vector<std::uint8_t>& image) {
    const auto header = read_at<Elf32_Ehdr>(image, 0);
    entry_ = header.e_entry;
    for (int s = 0; s < header.e_shnum; ++s) {
      const auto section = read_at<Elf32_Shdr>(image, header.e_shoff + s * sizeof(Elf32_Shdr));
      const bool constant = (section.sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC;
      if (!constant || section.sh_type != SHT_PROGBITS) continue;
      std::memcpy(&memory_.at(section.sh_addr), &image.at(section.sh_offset), section.sh_size);
      run_.flash_bytes += section.sh_size;
    }
  }

  /// As the hard-float procedure call standard says, for up to eight floating-point inputs.
  void pass_arguments(const Kernel& kernel, const Columns& inputs, std::size_t row) {
    int words = 0;
    const auto pass_word = [&](std::uint32_t word) {
      if (words < 4) {
        set(UC_ARM_REG_R0 + words, word);
      } else {
        std::memcpy(&memory_[stack_top + 4 * (words - 4)], &word, 4);
      }
      ++words;
    };
    unsigned taken = 0;  // Single-precision registers; a double takes an aligned pair.
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const PortType type = kernel.inputs[i].type;
      const double raw = inputs[i][row];
      if (type.is_integer()) {
        pass_word(static_cast<std::uint32_t>(static_cast<std::int64_t>(raw)));
      } else if (type.bits == 32) {
        const int single = std::countr_one(taken);
        taken |= 1U << single;
        set(UC_ARM_REG_S0 + single, std::bit_cast<std::uint32_t>(static_cast<float>(raw)));
      } else {
        const int pair = (static_cast<int>(std::bit_width(taken)) + 1) / 2;
        taken |= 3U << 2 * pair;
        set(UC_ARM_REG_D0 + pair, std::bit_cast<std::uint64_t>(raw));
      }
    }
    for (std::uint32_t o = 0; o < kernel.outputs.size(); ++o) pass_word(results + 8 * o);
  }

  static void on_instruction(uc_engine*, std::uint64_t address, std::uint32_t, void* self) {
    static_cast<Emulator*>(self)->count(address);
  }

  /// The emulator skips an instruction whose condition fails, but the processor spends a cycle on
  /// it, so an IT block is counted whole at its start.
  void count(std::uint64_t address) {
    run_.stack_bytes =
        std::max(run_.stack_bytes, static_cast<double>(stack_top - get(UC_ARM_REG_SP)));
    if (address > block_.low && address < block_.high) return;
    const auto first = read_at<std::uint16_t>(memory_, address);
    const unsigned mask = first >> 8 == 0xBF ? first & 15U : 0;
    const int conditional = mask == 0 ? 0 : 4 - std::countr_zero(mask);
    instructions_ += 1 + conditional;
    block_ = {address, address + 2};
    for (int i = 0; i < conditional; ++i) block_.high += memory_[block_.high + 1] >= 0xE8 ? 4 : 2;
  }

  std::vector<std::uint8_t> memory_;
  std::unique_ptr<uc_engine, decltype(&uc_close)> engine_{nullptr, &uc_close};
  std::uint32_t entry_ = 0;
  Between<std::uint64_t> block_;
  double instructions_ = 0;
  CortexM4Run run_;
};

}  // namespace

std::vector<CortexM4Run> run_on_cortex_m4(const std::vector<Trial>& trials) {
  Workspace workspace;
  std::string names;
  for (const Trial& trial : trials) {
    write_c(workspace, trial.design);
    names += trial.design.name + "\n";
  }
  workspace.write("names_", names);
  run_checked(workspace,
              fmt::format("xargs -a names_ -P $(nproc) -I @ arm-none-eabi-gcc -std=c99 {} -Os "
                          "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 "
                          "-ffreestanding -ffunction-sections -fdata-sections -nostdlib "
                          "-Wl,--gc-sections,-e,@ @.c -lgcc -o @.elf",
                          strict_warnings));
  std::vector<CortexM4Run> runs;
  runs.reserve(trials.size());
  for (const auto& [design, inputs] : trials) {
    runs.push_back(
        Emulator(workspace.read(design.name + ".elf")).run(design.proven.kernel, inputs));
  }
  return runs;
}

}  // namespace bitbudget::testing
