#include "station/teach/comparison.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/in_order.hpp"
#include "base/wording.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "station/journal/history.hpp"
#include "station/journal/reviews.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr std::size_t kHeldBackOneIn = 4;
/// Of each kind: parts that wait or were rejected, and accepted ones.
constexpr int kMostUnreviewed = 100;

struct ComparedPart {
  RowId id = 0;
  std::string part;
  /// What its review says: `good`, `defective` or, without one, `unreviewed`.
  std::string truth;
  Record before;
  Record after;
};

Record judge_again(Database& db, const ordered_json& dossier, const Inspector& inspector, bool& trained_on) {
  const ordered_json& result = dossier.at("result");
  std::map<std::string, Attempts> by_view;
  for (int position = 0; const ordered_json& shot : dossier.at("shots")) {
    const KeptShot kept = kept_shot(db, result.at("id"), position++);
    if (!shot.at("judged").get<bool>()) continue;
    const std::vector<Evidence> pages = inspector.analyse_bytes(kept.file_bytes, shot.at("file"));
    by_view[shot.at("view")].push_back(pages.at(std::min<std::size_t>(kept.page, pages.size() - 1)));
    if (pages.front().fault == Reason::unreadable) continue;
    trained_on |=
        inspector.model().trained_on(decode_frames(kept.file_bytes, inspector.recipe().capture).at(kept.page));
  }
  std::vector<Attempts> views;
  views.reserve(by_view.size());
  for (auto& [view, attempts] : by_view) views.push_back(std::move(attempts));
  return inspector.decide(result.at("part"), std::span<const Attempts>(views), 1);
}

std::optional<ComparedPart> compare_part(Database& db, RowId id, const Inspector& running, const Inspector& candidate) {
  const ordered_json dossier = dossier_json(db, id);
  const auto is_judged = [](const ordered_json& shot) { return shot.at("judged").get<bool>(); };
  if (std::none_of(dossier.at("shots").begin(), dossier.at("shots").end(), is_judged)) return std::nullopt;
  const ordered_json& review = dossier.at("review");
  bool trained_on = false;
  ComparedPart compared{id, dossier.at("result").at("part"),
                        review.is_null()                               ? "unreviewed"
                        : review.at("route") == name_of(Route::accept) ? "good"
                                                                       : "defective",
                        judge_again(db, dossier, running, trained_on), judge_again(db, dossier, candidate, trained_on)};
  return trained_on ? std::nullopt : std::optional(std::move(compared));
}

struct Passed {
  std::size_t parts = 0;
  std::size_t before = 0;
  std::size_t after = 0;
};

std::string advice_on(std::map<std::string, Passed>& passed, std::size_t new_escapes) {
  const Passed& good = passed["good"];
  const Passed& defective = passed["defective"];
  if (new_escapes > 0) {
    return fmt::format("Keep the running model: the new one passes {} that the running one stops.",
                       wording::counted(new_escapes, "defective part"));
  }
  if (defective.parts == 0)
    return "No defective part could be held back to compare on, so try the new model in shadow mode first.";
  return fmt::format("Of {} held back, the new model passes {} and the running one {}.{}",
                     wording::counted(defective.parts, "defective part"), defective.after, defective.before,
                     good.parts == 0 ? ""
                                     : fmt::format(" Of {}, it passes {} and the running one {}.",
                                                   wording::counted(good.parts, "good part"), good.after, good.before));
}

ordered_json verdict_json(const Record& record) {
  return {{"route", name_of(record.route)}, {"reason", name_of(record.reason)}, {"grade", record.grade.value_or("")}};
}

}  // namespace

std::set<RowId> held_back_reviews(Database& db, const std::string& product, RowId last_result) {
  std::set<RowId> held_back;
  std::map<std::string, std::size_t> met;
  Statement row = db.query(
      "SELECT inspection, class FROM results WHERE id IN (SELECT max(id) FROM results WHERE inspection IS NOT NULL "
      "GROUP BY inspection) AND kind = 'review' AND product = ? AND id > ? ORDER BY id",
      product, last_result);
  // Label by label, and never a label's first, so that the model learns even of a rare defect.
  while (row.next()) {
    if (++met[row.text(1)] % kHeldBackOneIn == 2) held_back.insert(row.integer(0));
  }
  return held_back;
}

ordered_json compare_models(const Journal& journal, const Product& running, const Inspector& candidate,
                            const std::set<RowId>& held_back, const std::function<bool(double)>& go_on) {
  std::vector<RowId> ids(held_back.begin(), held_back.end());
  journal.read([&](Database& db) {
    for (const char* statuses : {"'open', 'kept'", "'audit'"}) {
      const std::string sql = fmt::format(
          "SELECT id FROM results WHERE status IN ({}) AND product = ? AND route != 'resample' ORDER BY id DESC LIMIT "
          "?",
          statuses);
      for (Statement row = db.query(sql, running.name, kMostUnreviewed); row.next();) ids.push_back(row.integer(0));
    }
  });
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

  std::map<std::string, Passed> passed;
  std::size_t new_escapes = 0;
  ordered_json changed = ordered_json::array();
  const auto compare = [&](std::size_t index) {
    return journal.read([&](Database& db) { return compare_part(db, ids[index], running.inspector, candidate); });
  };
  work_in_order(ids.size(), compare, [&](std::size_t index, const std::optional<ComparedPart>& compared) {
    if (!go_on(static_cast<double>(index) / static_cast<double>(ids.size()))) throw Cancelled();
    if (!compared) return;
    const auto& [id, part, truth, before, after] = *compared;
    Passed& counts = passed[truth];
    ++counts.parts;
    counts.before += before.route == Route::accept ? 1 : 0;
    counts.after += after.route == Route::accept ? 1 : 0;
    new_escapes += truth == "defective" && after.route == Route::accept && before.route != Route::accept ? 1 : 0;
    if (before.route == after.route && before.grade == after.grade) return;
    changed.push_back({{"id", id},
                       {"part", part},
                       {"truth", truth},
                       {"before", verdict_json(before)},
                       {"after", verdict_json(after)}});
  });

  ordered_json comparison = {{"against", running.inspector.model().id()},
                             {"advice", advice_on(passed, new_escapes)},
                             {"new_escapes", new_escapes},
                             {"changed", changed}};
  for (const char* truth : {"good", "defective", "unreviewed"}) {
    const Passed& counts = passed[truth];
    comparison["passed"][truth] = {{"parts", counts.parts}, {"before", counts.before}, {"after", counts.after}};
  }
  return comparison;
}

}  // namespace kilnsight::station
