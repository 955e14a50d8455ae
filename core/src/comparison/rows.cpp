#include "comparison/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitbudget/table_reader.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

namespace bitbudget {
namespace {

using Json = nlohmann::ordered_json;

/// The one list of a row's columns.
template <class Row, class Visit>
void for_each_column(Row& row, const Visit& visit) {
  visit("scenario", row.scenario);
  visit("approximator", row.approximator);
  visit("max_error", row.goal.max_error);
  visit("budget_bits", row.goal.budget_bits);
  visit("reached", row.reached);
  visit("on_front", row.on_front);
  visit("cost", row.cost);
  visit("cost_unit", row.cost_unit);
  visit("bits", row.bits);
  visit("flash", row.flash);
  visit("instructions", row.instructions);
  visit("error", row.error);
  visit("predicted_error", row.predicted_error);
  visit("parameters", row.parameters);
  visit("tables", row.tables);
  visit("reason", row.reason);
}

template <class Plain>
Json written(const Plain& value) {
  return value;
}

Json written(double number) {
  const bool whole = number == std::round(number) && std::abs(number) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

Json written(const std::optional<double>& number) { return number ? written(*number) : Json(); }

Json written(const std::vector<Setting>& settings) {
  Json object = Json::object();
  for (const Setting& setting : settings)
    object[setting.name] =
        std::visit([](const auto& value) { return written(value); }, setting.value);
  return object;
}

template <class Plain>
void read(const Json& json, Plain& value) {
  json.get_to(value);
}

void read(const Json& json, std::optional<double>& number) {
  if (!json.is_null()) number = json.get<double>();
}

void read(const Json& json, std::vector<Setting>& settings) {
  for (const auto& [name, value] : json.items()) {
    settings.push_back(value.is_string() ? Setting{name, value.get<std::string>()}
                                         : Setting{name, value.get<double>()});
  }
}

Json columns(const ComparisonRow& row) {
  Json object;
  for_each_column(row, [&](const char* name, const auto& value) { object[name] = written(value); });
  return object;
}

Json published(const ComparisonRow& row) {
  Json object = columns(row);
  if (!row.has_design) {
    for (const char* name : {"cost", "bits", "flash", "instructions", "error"})
      object[name] = nullptr;
  }
  return object;
}

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string cell(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return csv_cell(plain_text(value));
  if (!value.is_object()) return value.dump();
  std::string pairs;
  for (const auto& [name, each] : value.items())
    pairs += fmt::format("{}{}={}", pairs.empty() ? "" : " ", name, plain_text(each));
  return csv_cell(pairs);
}

bool dominates(const ComparisonRow& a, const ComparisonRow& b) {
  return a.has_design && a.scenario == b.scenario && a.cost <= b.cost && a.error <= b.error &&
         a.instructions <= b.instructions &&
         (a.cost < b.cost || a.error < b.error || a.instructions < b.instructions);
}

}  // namespace

std::string packed(const ComparisonRow& row) {
  Json object = columns(row);
  object["has_design"] = row.has_design;
  std::string bytes;
  Json::to_cbor(object, bytes);  // Unlike JSON text, it holds infinities and any bytes in a name.
  return bytes;
}

std::optional<ComparisonRow> unpacked(std::string_view bytes) {
  try {
    const Json object = Json::from_cbor(bytes);
    ComparisonRow row;
    for_each_column(row, [&](const char* name, auto& value) { read(object.at(name), value); });
    read(object.at("has_design"), row.has_design);
    return row;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void mark_front(std::vector<ComparisonRow>& rows) {
  for (ComparisonRow& row : rows) {
    row.on_front = row.has_design && std::ranges::none_of(rows, [&](const ComparisonRow& other) {
                     return dominates(other, row);
                   });
  }
}

std::string comparison_csv(std::span<const ComparisonRow> rows) {
  std::string text;
  const ComparisonRow blank;
  for_each_column(blank, [&](const char* name, const auto&) { text.append(name) += ','; });
  text.back() = '\n';
  for (const ComparisonRow& row : rows) {
    for (const Json& value : published(row)) text.append(cell(value)) += ',';
    text.back() = '\n';
  }
  return text;
}

std::string comparison_json(std::span<const ComparisonRow> rows) {
  Json list = Json::array();
  for (const ComparisonRow& row : rows) list.push_back(published(row));
  return list.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace bitbudget
