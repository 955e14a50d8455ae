#include <elf.h>
#include <fmt/core.h>

#include <bitbudget/c_source.hpp>
#include <bitbudget/error.hpp>
#include <cstring>
#include <stdexcept>

#include "base/temporary_folder.hpp"

namespace bitbudget {
namespace {

template <class Record>
Record record_at(const std::string& image, std::size_t offset) {
  Record record{};
  if (offset > image.size() || image.size() - offset < sizeof record)
    throw std::out_of_range("the image is cut short");
  std::memcpy(&record, &image[offset], sizeof record);
  return record;
}

/// What a linker adds to any program, and firmware does not pay for per function.
bool is_linkers_own(std::string_view section) {
  return section == ".interp" || section == ".persistent" || section == ".sframe" ||
         section.starts_with(".eh_frame") || section.starts_with(".got");
}

template <class Header, class Section>
std::optional<double> stored_bytes(const std::string& image) {
  // A field, in the image's byte order.
  const auto number = [&](auto field) {
    unsigned char bytes[sizeof field];
    std::memcpy(bytes, &field, sizeof field);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < sizeof field; ++i)
      value = value << 8 | bytes[image[EI_DATA] == ELFDATA2MSB ? i : sizeof field - 1 - i];
    return value;
  };
  const auto header = record_at<Header>(image, 0);
  if (number(header.e_type) == ET_REL) return std::nullopt;
  const auto section_at = [&](std::size_t index) {
    return record_at<Section>(image, number(header.e_shoff) + index * sizeof(Section));
  };
  const std::size_t names = number(section_at(number(header.e_shstrndx)).sh_offset);
  double bytes = 0;
  for (std::size_t index = 0; index < number(header.e_shnum); ++index) {
    const Section section = section_at(index);
    if ((number(section.sh_flags) & SHF_ALLOC) != 0 && number(section.sh_type) == SHT_PROGBITS &&
        !is_linkers_own(&image.at(names + number(section.sh_name))))
      bytes += static_cast<double>(number(section.sh_size));
  }
  return bytes;
}

/// Nothing unless the image is a linked ELF file.
std::optional<double> flash_of(const std::string& image) try {
  if (!image.starts_with(ELFMAG)) return std::nullopt;
  return image.at(EI_CLASS) == ELFCLASS64 ? stored_bytes<Elf64_Ehdr, Elf64_Shdr>(image)
                                          : stored_bytes<Elf32_Ehdr, Elf32_Shdr>(image);
} catch (const std::out_of_range&) {
  return std::nullopt;
}

}  // namespace

CompiledSize compiled_size(const Design& design, const std::string& compiler) {
  const TemporaryFolder folder;
  const CSource c = print_c(design);
  folder.write(design.name + ".h", c.header);
  folder.write(design.name + ".c", c.source);
  // With the function as the entry, the linker keeps just what that needs.
  if (!folder.succeeds(fmt::format("{} -ffreestanding -ffunction-sections -fdata-sections "
                                   "-nostartfiles -Wl,--gc-sections -Wl,-e,{} {} -o {}",
                                   compiler, design.name, folder.word(design.name + ".c"),
                                   folder.word("image")))) {
    throw InputError(fmt::format("the compiler `{}` failed:\n{}", compiler, folder.messages()));
  }
  const std::optional<double> bytes = flash_of(folder.read("image"));
  if (!bytes || *bytes == 0) {
    throw InputError(
        fmt::format("the compiler `{}` wrote no linked ELF file with the function in it; give one "
                    "that takes GCC's options, without -c, -S or -E",
                    compiler));
  }
  return {compiler, *bytes};
}

}  // namespace bitbudget
