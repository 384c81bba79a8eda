#include "station/journal/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

/// SQL with one parameter, and its value.
std::pair<std::string, std::string> filter_condition(Database& db, const std::string& name, const std::string& value) {
  if (name == "search") return {"instr(lower(part), lower(?)) > 0", value};
  if (name == "since") return {"time >= ?", std::to_string(parse_time(db, name, value))};
  if (name == "until") return {"time < ?", std::to_string(parse_time(db, name, value))};
  if (std::ranges::find(kExactFilters, name) != kExactFilters.end()) return {name + " = ?", value};
  throw Refusal(Refusal::Cause::invalid, fmt::format("there is no filter '{}'", name));
}

Refusal no_such_shot(RowId result, int position) {
  return {Refusal::Cause::unknown, fmt::format("result {} has no such picture of a shot {}", result, position)};
}

}  // namespace

Timestamp parse_time(Database& db, const std::string& filter, const std::string& text) {
  // SQLite would take a bare number for a Julian day.
  const Timestamp time = db.integer(
      "SELECT round((julianday(?1) - 2440587.5) * 86400000) WHERE ?1 GLOB '[0-9][0-9][0-9][0-9]-*' "
      "AND julianday(?1) NOT NULL UNION ALL SELECT -1",
      text);
  if (time < 0) {
    throw Refusal(Refusal::Cause::invalid, fmt::format("{} must be a time such as 2025-03-01T06:30:00Z", filter));
  }
  return time;
}

std::vector<StoredResult> find_results(Database& db, const HistoryQuery& query) {
  std::string sql = "SELECT id, json FROM results CROSS JOIN records ON result = id WHERE 1";
  std::vector<std::string> values;
  for (const auto& [name, value] : query.filters) {
    auto [condition, bound] = filter_condition(db, name, value);
    sql += " AND " + condition;
    values.push_back(std::move(bound));
  }
  if (query.cursor) sql += fmt::format(" AND id {} {}", query.oldest_first ? '>' : '<', *query.cursor);
  sql += fmt::format(" ORDER BY id {} LIMIT {}", query.oldest_first ? "ASC" : "DESC", query.limit);

  Statement row = db.query(sql);
  for (const std::string& value : values) row.bind(value);
  std::vector<StoredResult> results;
  while (row.next()) results.push_back({row.integer(0), row.text(1)});
  return results;
}

std::string result_json(Database& db, RowId id) {
  Statement row = db.query("SELECT json FROM records WHERE result = ?", id);
  if (!row.next()) throw Refusal(Refusal::Cause::unknown, fmt::format("there is no result {}", id));
  return row.text(0);
}

ordered_json dossier_json(Database& db, RowId id) {
  const RowId inspection = db.integer("SELECT coalesce((SELECT inspection FROM results WHERE id = ?1), ?1)", id);
  ordered_json dossier = {{"result", ordered_json::parse(result_json(db, inspection))},
                          {"status", nullptr},
                          {"review", nullptr},
                          {"shots", ordered_json::array()},
                          {"explanation", nullptr}};
  Statement row = db.query("SELECT status, json FROM results JOIN exhibits ON result = id WHERE id = ?", inspection);
  if (!row.next()) return dossier;
  dossier.update(ordered_json::parse(row.text(1)));
  dossier["status"] = row.text(0);
  if (row.text(0) == "labelled") {
    const RowId review = db.integer("SELECT max(id) FROM results WHERE inspection = ?", inspection);
    dossier["review"] = ordered_json::parse(result_json(db, review));
  }
  return dossier;
}

KeptShot kept_shot(Database& db, RowId result, int position) {
  Statement row = db.query(
      "SELECT bytes, page, product FROM shots JOIN images ON images.id = image JOIN results ON results.id = result "
      "WHERE result = ? AND position = ?",
      result, position);
  if (!row.next()) throw no_such_shot(result, position);
  return {row.text(0), static_cast<int>(row.integer(1)), row.text(2)};
}

std::string kept_heat(Database& db, RowId result, int position) {
  Statement row =
      db.query("SELECT heat FROM shots WHERE result = ? AND position = ? AND length(heat) > 0", result, position);
  if (!row.next()) throw no_such_shot(result, position);
  return row.text(0);
}

RowId last_result(Database& db) { return db.integer("SELECT max(id) FROM results"); }

std::int64_t open_reviews(Database& db) { return db.integer("SELECT count(*) FROM results WHERE status = 'open'"); }

}  // namespace kilnsight::station
