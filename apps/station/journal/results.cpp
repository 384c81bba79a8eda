#include "station/journal/results.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/images/encoders.hpp"
#include "kilnsight/pipeline/explain.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "report/pictures/pictures.hpp"
#include "station/journal/retention.hpp"
#include "station/journal/tallies.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr int kHeatSide = 512;

/// Names cannot tell which shot a region is in: a retake may have the name of the first shot.
std::vector<int> regions_in(const Record& record, const Evidence& evidence) {
  std::vector<int> indices;
  for (int index = 0; index < std::ssize(record.regions); ++index) {
    const Region& region = record.regions[index];
    const auto is_region = [&](const Finding& finding) { return finding.box == region.finding.box; };
    if (region.file == evidence.file && region.page == evidence.page &&
        std::ranges::any_of(evidence.findings, is_region)) {
      indices.push_back(index);
    }
  }
  return indices;
}

void keep_exhibit(Database& db, RowId result, const OpenPart& part, const Record& record) {
  const Inspector& inspector = part.setup.product->inspector;
  ordered_json shots = ordered_json::array();
  for (const Shot& shot : part.shots) {
    shots.push_back({{"file", shot.evidence.file},
                     {"page", shot.evidence.page},
                     {"view", shot.view},
                     {"attempt", shot.attempt},
                     {"width", shot.evidence.size.width},
                     {"height", shot.evidence.size.height},
                     {"judged", shot.evidence.judged()},
                     {"heat", !shot.evidence.cell_scores.empty()},
                     {"detail", shot.evidence.detail},
                     {"regions", regions_in(record, shot.evidence)}});
  }
  const ordered_json exhibit = {{"shots", shots}, {"explanation", explanation_json(inspector, record)}};
  db.run("INSERT INTO exhibits VALUES (?, ?)", result, json_text(exhibit));
  for (std::size_t position = 0; position < part.shots.size(); ++position) {
    const Shot& shot = part.shots[position];
    const cv::Mat heat = heat_overlay(inspector, shot.evidence, kHeatSide);
    const std::string png = heat.empty() ? std::string() : encode_png(heat);
    db.run("INSERT INTO shots VALUES (?, ?, ?, ?, ?)", result, position, shot.image, shot.evidence.page, Blob{png});
  }
}

}  // namespace

StoredResult append_result(Database& db, const ordered_json& fields, RowId inspection) {
  // A result that an earlier release stored has no grade, size or shade.
  const auto text = [&](const std::string& place) {
    const ordered_json::json_pointer pointer('/' + place);
    return fields.contains(pointer) && !fields.at(pointer).is_null()
               ? std::optional(fields.at(pointer).get<std::string>())
               : std::nullopt;
  };
  const Timestamp time = timestamp_now();
  // Filed under a clock that has jumped back, the result would soon be dropped as old.
  const Timestamp filed = std::max(time, last_believed_time(db).value_or(time));
  const RowId id =
      db.insert("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, nullif(?, 0), ?, ?, ?)",
                filed, text("kind"), text("part"), text("product"), text("lot"), text("model"),
                fields.at("attempt").get<int>(), text("route"), text("reason"), text("class"),
                fields.at("shadow").get<bool>(), inspection, text("grade"), text("shade/class"), text("size/calibre"));
  ordered_json result = {{"id", id}, {"time", iso_time(time)}};
  for (const auto& [key, value] : fields.items()) result.emplace(key, ordered_json(value));
  StoredResult stored{id, json_text(result)};
  db.run("INSERT INTO records VALUES (?, ?)", id, stored.json);
  return stored;
}

void mark_unlabelled(Database& db, RowId inspection) {
  db.run(
      "UPDATE results SET status = CASE route WHEN 'review' THEN 'open' WHEN 'accept' THEN 'audit' ELSE 'kept' END "
      "WHERE id = ?",
      inspection);
}

StoredResult append_inspection(Database& db, const std::string& station, const OpenPart& part, const Record& record,
                               bool exhibit) {
  ordered_json fields = {{"kind", "inspection"},  {"station", station},      {"product", part.setup.product->name},
                         {"lot", part.setup.lot}, {"attempt", part.attempt}, {"shadow", part.setup.shadow},
                         {"source", part.source}};
  fields.update(record_json(record));
  StoredResult stored = append_result(db, fields);
  add_to_tallies(db, part, record);
  if (exhibit) {
    keep_exhibit(db, stored.id, part, record);
    mark_unlabelled(db, stored.id);
  }
  return stored;
}

}  // namespace kilnsight::station
