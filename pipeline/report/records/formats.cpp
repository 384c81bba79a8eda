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
  return json;
}

}  // namespace

std::optional<double> membership_in(const Record& record, std::string_view class_name) {
  const auto found = std::ranges::find(record.memberships, class_name, &Membership::class_name);
  return found == record.memberships.end() ? std::nullopt : std::optional(found->degree);
}

ordered_json rules_json(const Record& record) {
  ordered_json rules = ordered_json::array();
  for (const FiredRule& rule : record.rules) {
    ordered_json& json = rules.emplace_back();
    json["text"] = rule.text;
    json["conclusion"] = name_of(rule.conclusion);
    json["strength"] = to_six_places(rule.strength);
    json["region"] = rule.region;
    json["reasons"] = rule.reasons;
  }
  return rules;
}

ordered_json record_json(const Record& record) {
  ordered_json json;
  json["part"] = record.part;
  json["files"] = record.files;
  json["route"] = name_of(record.route);
  json["reason"] = name_of(record.reason);
  json["class"] = record.class_name ? ordered_json(*record.class_name) : ordered_json();
  json["score"] = number_or_null(record.score);
  json["memberships"] = nullptr;
  for (const Membership& membership : record.memberships) {
    json["memberships"][membership.class_name] = to_six_places(membership.degree);
  }
  json["typicality"] = number_or_null(record.typicality);
  json["regions"] = ordered_json::array();
  for (const Region& region : record.regions) json["regions"].push_back(region_json(region));
  json["model"] = record.model;
  json["provisional"] = record.provisional;
  json["detail"] = record.detail;
  json["unit"] = record.unit;
  json["rules"] = rules_json(record);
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
  return row.text(fmt::to_string(fmt::join(rules, "|"))).line();
}

std::string record_table_header(std::size_t id_width) {
  return fmt::format("{:<{}}  {:<8}  {:<12}  {:<14}  {:>7}  {:>4}  {}\n", "part", std::max<std::size_t>(id_width, 4),
                     "route", "reason", "class", "score", "good", "note");
}

std::string record_table_row(const Record& record, std::size_t id_width) {
  std::string note = record.detail;
  if (note.empty() && !record.regions.empty()) note = wording::counted(record.regions.size(), "region");
  std::string row = fmt::format("{:<{}}  {:<8}  {:<12}  {:<14}  {:>7}  {:>4}  {}", printable(record.part),
                                std::max<std::size_t>(id_width, 4), name_of(record.route), name_of(record.reason),
                                printable(record.class_name.value_or("")), number_or_blank(record.score),
                                number_or_blank(membership_in(record, "good")), printable(note));
  row.erase(row.find_last_not_of(' ') + 1);
  return row + '\n';
}

}  // namespace kilnsight
