#include "kilnsight/pipeline/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "report/records/record_values.hpp"

namespace kilnsight {
namespace {

using nlohmann::ordered_json;

/// Adding zero turns -0 into 0.
double to_six_places(double value) { return std::round(value * 1e6) / 1e6 + 0.0; }

ordered_json number_or_null(std::optional<double> value) {
  return value ? ordered_json(to_six_places(*value)) : ordered_json();
}

template <class Value>
ordered_json or_null(const std::optional<Value>& value) {
  return value ? ordered_json(*value) : ordered_json();
}

ordered_json memberships_json(std::span<const Membership> memberships) {
  ordered_json json;
  for (const auto& [name, degree] : memberships) json[name] = to_six_places(degree);
  return json;
}

ordered_json size_json(const Record& record) {
  if (!record.size) return {};
  const auto rounded = [](std::array<double, 4> values) {
    std::ranges::transform(values, values.begin(), to_six_places);
    return values;
  };
  return {{"sides", rounded(record.size->sides)},
          {"straightness", rounded(record.size->straightness)},
          {"rectangularity", rounded(record.size->rectangularity)},
          {"calibre", or_null(record.calibre)}};
}

ordered_json shade_json(const std::optional<Shade>& shade) {
  if (!shade) return {};
  return {{"L", to_six_places(shade->colour[0])},
          {"a", to_six_places(shade->colour[1])},
          {"b", to_six_places(shade->colour[2])},
          {"delta_e", number_or_null(shade->delta_e)},
          {"class", shade->memberships.empty() ? ordered_json() : ordered_json(shade->name())},
          {"memberships", memberships_json(shade->memberships)}};
}

std::string number_or_blank(std::optional<double> value) { return value ? fmt::format("{:.2f}", *value) : ""; }

ordered_json region_json(const Region& region) {
  const Finding& finding = region.finding;
  ordered_json json;
  json["file"] = region.file;
  json["class"] = region.class_name;
  json["membership"] = to_six_places(region.membership);
  json["x"] = finding.box.x;
  json["y"] = finding.box.y;
  json["width"] = finding.box.width;
  json["height"] = finding.box.height;
  json["area"] = to_six_places(finding.area);
  json["length"] = to_six_places(finding.length);
  json["breadth"] = to_six_places(finding.breadth);
  json["contrast"] = to_six_places(finding.contrast);
  json["tolerated"] = region.tolerated;
  json["page"] = region.page;
  json["across"] = to_six_places(region.position.across);
  json["down"] = to_six_places(region.position.down);
  return json;
}

}  // namespace

std::optional<double> membership_in(const Record& record, std::string_view class_name) {
  const auto found = std::ranges::find(record.memberships, class_name, &Membership::class_name);
  return found == record.memberships.end() ? std::nullopt : std::optional(found->degree);
}

void add_columns(const ordered_json& record, std::span<const RecordColumn> columns, CsvRow& row) {
  for (const RecordColumn& column : columns) {
    const ordered_json::json_pointer pointer(column.place);
    const ordered_json value = record.contains(pointer) ? record.at(pointer) : ordered_json();
    if (value.is_null()) {
      row.blank();
    } else if (value.is_number()) {
      row.number(value.get<double>());
    } else {
      row.text(value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
}

Names box_of(const Record& record) {
  Names box;
  if (record.grade) box.push_back("grade " + *record.grade);
  if (record.shade && !record.shade->memberships.empty()) box.push_back("shade " + record.shade->name());
  if (record.calibre) box.push_back("calibre " + *record.calibre);
  return box;
}

ordered_json rules_json(const Record& record) {
  ordered_json rules = ordered_json::array();
  for (const FiredRule& rule : record.rules) {
    ordered_json& json = rules.emplace_back();
    json["text"] = rule.text;
    json["conclusion"] = name_of(rule.conclusion);
    json["strength"] = to_six_places(rule.strength);
    json["region"] = or_null(rule.region);
    json["reasons"] = rule.reasons;
    json["grade"] = rule.grade.empty() ? ordered_json() : ordered_json(rule.grade);
  }
  return rules;
}

ordered_json record_json(const Record& record) {
  ordered_json json;
  json["part"] = record.part;
  json["files"] = record.files;
  json["route"] = name_of(record.route);
  json["reason"] = name_of(record.reason);
  json["class"] = or_null(record.class_name);
  json["score"] = number_or_null(record.score);
  json["memberships"] = memberships_json(record.memberships);
  json["typicality"] = number_or_null(record.typicality);
  json["regions"] = ordered_json::array();
  for (const Region& region : record.regions) json["regions"].push_back(region_json(region));
  json["model"] = record.model;
  json["provisional"] = record.provisional;
  json["detail"] = record.detail;
  json["unit"] = record.unit;
  json["rules"] = rules_json(record);
  json["face"] = record.face ? ordered_json(record.face->number) : ordered_json();
  json["grade"] = or_null(record.grade);
  json["size"] = size_json(record);
  json["shade"] = shade_json(record.shade);
  return json;
}

std::string json_text(const ordered_json& value) {
  return value.dump(-1, ' ', false, ordered_json::error_handler_t::replace);
}

std::string record_json_text(const Record& record) { return json_text(record_json(record)); }

std::string record_csv_header(const std::vector<std::string>& classes) {
  CsvRow row;
  for (const char* name : {"part", "files", "route", "reason", "class", "score"}) row.text(name);
  for (const std::string& name : classes) row.text("membership_" + name);
  for (const char* name : {"typicality", "regions", "model", "provisional", "detail", "rules"}) row.text(name);
  for (const RecordColumn& column : kSortingColumns) row.text(column.name);
  return row.line();
}

std::string record_csv_row(const Record& record, const std::vector<std::string>& classes) {
  CsvRow row;
  const auto add_number = [&](std::optional<double> value) { value ? row.number(to_six_places(*value)) : row.blank(); };
  row.text(record.part).text(fmt::to_string(fmt::join(record.files, "|")));
  row.text(name_of(record.route)).text(name_of(record.reason)).text(record.class_name.value_or(""));
  add_number(record.score);
  for (const std::string& name : classes) add_number(membership_in(record, name));
  add_number(record.typicality);
  add_number(record.regions.size());
  row.text(record.model).text(record.provisional ? "true" : "false").text(record.detail);

  std::vector<std::string> rules;
  rules.reserve(record.rules.size());
  for (const FiredRule& rule : record.rules) rules.push_back(fmt::format("{} ({:.2f})", rule.text, rule.strength));
  row.text(fmt::to_string(fmt::join(rules, "|")));
  add_columns(record_json(record), kSortingColumns, row);
  return row.line();
}

std::string record_table_header(std::size_t id_width) {
  return fmt::format("{:<{}}  {:<8}  {:<12}  {:<14}  {:>7}  {:>4}  {}\n", "part", std::max<std::size_t>(id_width, 4),
                     "route", "reason", "class", "score", "good", "note");
}

std::string record_table_row(const Record& record, std::size_t id_width) {
  Names notes = box_of(record);
  if (!record.detail.empty() || !record.regions.empty())
    notes.push_back(record.detail.empty() ? wording::counted(record.regions.size(), "region") : record.detail);
  // The class of such a part is good, which does not say why it lost a grade.
  if (record.route == Route::accept && !record.regions.empty())
    notes.back() += " (" + record.regions.front().class_name + ")";
  const std::string note = fmt::to_string(fmt::join(notes, ", "));
  std::string row = fmt::format("{:<{}}  {:<8}  {:<12}  {:<14}  {:>7}  {:>4}  {}", printable(record.part),
                                std::max<std::size_t>(id_width, 4), name_of(record.route), name_of(record.reason),
                                printable(record.class_name.value_or("")), number_or_blank(record.score),
                                number_or_blank(membership_in(record, "good")), printable(note));
  row.erase(row.find_last_not_of(' ') + 1);
  return row + '\n';
}

}  // namespace kilnsight
