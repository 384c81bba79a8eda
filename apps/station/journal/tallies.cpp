#include "station/journal/tallies.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "kilnsight/pipeline/names.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr int kTrendSteps = 60;

}  // namespace

void add_to_tallies(Database& db, const OpenPart& part, const Record& record) {
  int frames = 0;
  int judged = 0;
  double brightness = 0;
  double typicality = 0;
  for (const Shot& shot : part.shots) {
    if (part.abandoned || shot.attempt != part.attempt || shot.evidence.size.empty()) continue;
    ++frames;
    brightness += shot.evidence.capture.exposure.brightness;
    if (!shot.evidence.judged()) continue;
    ++judged;
    typicality += shot.evidence.typicality;
  }
  db.run(
      "INSERT INTO tallies VALUES (?1, ?2, ?3, ?4, 1, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET parts = parts + 1, "
      "frames = frames + ?5, brightness = brightness + ?6, judged = judged + ?7, typicality = typicality + ?8",
      timestamp_now() / kMinute, part.setup.product->name, name_of(record.route), record.class_name.value_or(""),
      frames, brightness, judged, typicality);
}

ordered_json trends_json(Database& db, const std::string& product, int minutes, Timestamp now) {
  const int step = (minutes + kTrendSteps - 1) / kTrendSteps;
  const int count = (minutes + step - 1) / step;
  const std::int64_t first = (now / kMinute / step - count + 1) * step;
  const std::int64_t end = first + count * step;

  ordered_json steps = ordered_json::array();
  for (int index = 0; index < count; ++index) {
    steps.push_back({{"time", iso_time((first + index * step) * kMinute)},
                     {"routes", ordered_json::object()},
                     {"brightness", nullptr},
                     {"typicality", nullptr}});
  }
  const auto in_span = [&](const std::string& columns, const std::string& rest, const auto&... values) {
    return db.query(
        fmt::format("SELECT (minute - ?1) / ?2, {} FROM tallies WHERE minute >= ?1 AND minute < ?3 {}", columns, rest),
        first, step, end, values...);
  };
  for (Statement row = in_span("route, sum(parts)", "GROUP BY 1, 2"); row.next();) {
    steps[row.integer(0)]["routes"][row.text(1)] = row.integer(2);
  }
  for (Statement row = in_span("sum(frames), sum(brightness), sum(judged), sum(typicality)",
                               "AND product = ?4 GROUP BY 1", product);
       row.next();) {
    if (row.integer(1) > 0) steps[row.integer(0)]["brightness"] = row.real(2) / row.real(1);
    if (row.integer(3) > 0) steps[row.integer(0)]["typicality"] = row.real(4) / row.real(3);
  }
  ordered_json classes = ordered_json::object();
  for (Statement row = in_span("class, sum(parts)", "AND class NOT IN ('', 'good') GROUP BY 2 ORDER BY 3 DESC");
       row.next();) {
    classes[row.text(1)] = row.integer(2);
  }
  return {{"step_minutes", step}, {"steps", steps}, {"classes", classes}};
}

}  // namespace kilnsight::station
