#include "station/journal/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kilnsight::station {
namespace {

constexpr std::size_t kLongestName = 100;

/// In the order of their first use.
constexpr const char* kStandingLabels =
    "SELECT class FROM results WHERE id IN (SELECT max(id) FROM results WHERE inspection IS NOT NULL "
    "GROUP BY inspection) AND kind = 'review' AND class != 'good' AND product = ?1 GROUP BY class ORDER BY min(id)";

}  // namespace

std::vector<CatalogueEntry> catalogue(Database& db) {
  std::vector<CatalogueEntry> entries;
  for (Statement row = db.query("SELECT id, name, number, recipe FROM products ORDER BY id"); row.next();)
    entries.push_back({row.integer(0), row.text(1), static_cast<int>(row.integer(2)), row.text(3)});
  return entries;
}

std::optional<CatalogueEntry> find_entry(Database& db, const std::string& name) {
  const std::vector<CatalogueEntry> entries = catalogue(db);
  const auto found = std::ranges::find(entries, name, &CatalogueEntry::name);
  return found == entries.end() ? std::nullopt : std::optional(*found);
}

CatalogueEntry save_entry(Database& db, const CatalogueEntry& entry) {
  db.run("INSERT INTO products VALUES (NULL, ?1, ?2, ?3) ON CONFLICT DO UPDATE SET recipe = ?3 WHERE ?3 != ''",
         entry.name, entry.number, entry.recipe);
  return find_entry(db, entry.name).value();
}

std::vector<Version> versions_of(Database& db, RowId product) {
  std::vector<Version> versions;
  Statement row = db.query(
      "SELECT number, time, model, trained_by, last_result, summary FROM versions WHERE product = ? ORDER BY number",
      product);
  while (row.next()) {
    versions.push_back(
        {static_cast<int>(row.integer(0)), row.integer(1), row.text(2), row.text(3), row.integer(4), row.text(5)});
  }
  return versions;
}

Version find_version(Database& db, RowId product, RowId number) {
  for (const Version& version : versions_of(db, product)) {
    if (version.number == number) return version;
  }
  throw Refusal(Refusal::Cause::unknown, fmt::format("this product has no version {}", number));
}

int add_version(Database& db, RowId product, const Version& version) {
  const auto number = static_cast<int>(db.integer("SELECT max(number) FROM versions WHERE product = ?", product)) + 1;
  db.run("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", product, number, timestamp_now(), version.model,
         version.trained_by, version.last_result, version.summary);
  return number;
}

std::vector<Switch> switches_of(Database& db, RowId product) {
  std::vector<Switch> switches;
  Statement row = db.query(
      "SELECT time, version, max_escape_rate, switched_by FROM switches WHERE product = ? ORDER BY id", product);
  while (row.next())
    switches.push_back({row.integer(0), static_cast<int>(row.integer(1)), row.real_or_null(2), row.text(3)});
  return switches;
}

void add_switch(Database& db, RowId product, const Switch& change) {
  db.run("INSERT INTO switches VALUES (NULL, ?, ?, ?, ?, ?)", product, timestamp_now(), change.version,
         change.max_escape_rate, change.switched_by);
}

std::vector<std::string> defect_labels(Database& db, const std::string& product) {
  std::vector<std::string> labels;
  for (Statement row = db.query("SELECT name FROM labels WHERE product = ? ORDER BY id", product); row.next();)
    labels.push_back(row.text(0));
  return labels;
}

void add_model_labels(Database& db, const std::string& product, const Model& model) {
  for (const std::string& name : std::span(model.classes()).subspan(1, model.classes().size() - 2))
    db.run("INSERT INTO labels VALUES (NULL, ?, ?, 1) ON CONFLICT DO UPDATE SET trained = 1", product, name);
  for (Statement row = db.query(kStandingLabels, product); row.next();) add_label(db, product, row.text(0));
}

void add_label(Database& db, const std::string& product, const std::string& label) {
  db.run("INSERT OR IGNORE INTO labels VALUES (NULL, ?, ?, 0)", product, label);
}

void drop_unused_label(Database& db, const std::string& product) {
  db.run(fmt::format("DELETE FROM labels WHERE id = (SELECT max(id) FROM labels WHERE product = ?1) AND NOT trained "
                     "AND name NOT IN ({})",
                     kStandingLabels),
         product);
}

void check_name(const std::string& field, const std::string& name) {
  if (name.find_first_not_of(' ') == std::string::npos || name.size() > kLongestName)
    throw Refusal(Refusal::Cause::invalid, fmt::format("{} must be a name of up to {} bytes", field, kLongestName));
}

}  // namespace kilnsight::station
