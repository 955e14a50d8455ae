#include "arguments.hpp"

#include <fmt/core.h>

#include <bitbudget/error.hpp>
#include <boost/program_options.hpp>
#include <charconv>
#include <sstream>

namespace bitbudget::app {
namespace {

namespace po = boost::program_options;

po::options_description declare(std::span<const Flag> flags) {
  constexpr unsigned line_length = 100;
  po::options_description options(line_length);
  for (const Flag& flag : flags) {
    const po::value_semantic* value = nullptr;  // Boost takes it over.
    if (flag.placeholder.empty()) {
      value = po::bool_switch();
    } else if (flag.repeatable) {
      value = po::value<std::vector<std::string>>()->value_name(flag.placeholder);
    } else {
      value = po::value<std::string>()->value_name(flag.placeholder);
    }
    options.add_options()(flag.name.c_str(), value, flag.help.c_str());
  }
  return options;
}

}  // namespace

Arguments::Arguments(const std::vector<std::string>& words, std::span<const Flag> flags) {
  // An abbreviation that works today would break when a flag is added.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  const po::options_description options = declare(flags);
  try {
    const po::parsed_options parsed =
        po::command_line_parser(words).options(options).style(style).run();
    po::variables_map refuses_repeats;
    po::store(parsed, refuses_repeats);
    for (const po::option& option : parsed.options) {
      auto& list = option.string_key.empty() ? operands_ : values_[option.string_key];
      list.insert(list.end(), option.value.begin(), option.value.end());
    }
  } catch (const po::error& error) {
    throw InputError(std::string(error.what()) + "; --help lists the options");
  }
}

std::string Arguments::value(const std::string& flag, const std::string& fallback) const {
  return has(flag) ? values_.at(flag).at(0) : fallback;
}

std::vector<std::string> Arguments::values(const std::string& flag) const {
  return has(flag) ? values_.at(flag) : std::vector<std::string>{};
}

int Arguments::whole_number(const std::string& flag, int least, int most) const {
  const std::string text = value(flag);
  int number = least - 1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number < least || number > most) {
    throw InputError(
        fmt::format("--{} {}: give a whole number from {} to {}", flag, text, least, most));
  }
  return number;
}

std::string describe_flags(std::span<const Flag> flags) {
  std::ostringstream text;
  text << declare(flags);
  return text.str();
}

}  // namespace bitbudget::app
