#include "station/journal/reviews.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "io/datasets/layouts.hpp"
#include "station/journal/catalogue.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr std::size_t kLongestLabel = 64;

struct Reviewable {
  ordered_json record;
  ordered_json shots;
  bool labelled = false;
};

Reviewable find_reviewable(Database& db, RowId inspection, const std::string& reviewer) {
  check_name("reviewer", reviewer);
  Statement row = db.query(
      "SELECT records.json, exhibits.json, status FROM results JOIN records ON records.result = id "
      "JOIN exhibits ON exhibits.result = id WHERE id = ?",
      inspection);
  if (!row.next()) {
    throw Refusal(Refusal::Cause::unknown, fmt::format("no inspection {} is kept for review", inspection));
  }
  return {ordered_json::parse(row.text(0)), ordered_json::parse(row.text(1)).at("shots"), row.text(2) == "labelled"};
}

ordered_json checked_boxes(const Review& review, const ordered_json& shots) {
  ordered_json boxes = ordered_json::array();
  for (const auto& [shot, box] : review.boxes) {
    if (review.label == kGoodLabel) throw Refusal(Refusal::Cause::invalid, "a good part has no defect to mark");
    const bool inside = shot >= 0 && shot < std::ssize(shots) && box.x >= 0 && box.y >= 0 && !box.empty() &&
                        box.width <= shots[shot].at("width").get<int>() - box.x &&
                        box.height <= shots[shot].at("height").get<int>() - box.y;
    if (!inside) throw Refusal(Refusal::Cause::invalid, "a box must lie inside one of the part's images");
    boxes.push_back({{"shot", shot}, {"x", box.x}, {"y", box.y}, {"width", box.width}, {"height", box.height}});
  }
  return boxes;
}

}  // namespace

void check_label(const std::string& label) {
  if (label.empty() || label.size() > kLongestLabel || printable(label) != label ||
      label.find_first_of("/\\") != std::string::npos || label.starts_with('.') || label.starts_with(' ') ||
      label.ends_with(' ')) {
    throw Refusal(Refusal::Cause::invalid,
                  fmt::format("label must be a plain folder name of 1 to {} bytes, with no slash", kLongestLabel));
  }
  if (label != kGoodLabel && !can_name_a_defect(label)) {
    throw Refusal(Refusal::Cause::invalid, fmt::format("'{}' cannot be the name of a defect", label));
  }
}

std::string product_of(Database& db, RowId result) {
  Statement row = db.query("SELECT product FROM results WHERE id = ?", result);
  return row.next() ? row.text(0) : "";
}

StoredResult append_review(Database& db, RowId inspection, const Review& review, const GradingOptions& grading) {
  Reviewable found = find_reviewable(db, inspection, review.reviewer);
  if (found.labelled) throw Refusal(Refusal::Cause::conflict, "this part has been reviewed already; undo that first");
  check_label(review.label);
  if (!review.grade.empty() && std::ranges::count(grading.grades, review.grade) == 0)
    throw Refusal(Refusal::Cause::invalid, "the product has no grade " + in_quotes(review.grade));
  const bool sold = review.grade.empty() ? review.label == kGoodLabel : grading.sells(review.grade);
  const std::optional<std::string> grade = review.grade.empty() ? grading.usual_grade(sold) : review.grade;
  found.record.update({{"kind", "review"},
                       {"route", sold ? "accept" : "reject"},
                       {"grade", grade ? ordered_json(*grade) : ordered_json()},
                       {"reason", "reviewed"},
                       {"class", review.label},
                       {"inspection", inspection},
                       {"reviewer", review.reviewer},
                       {"boxes", checked_boxes(review, found.shots)}});
  db.run("UPDATE results SET status = 'labelled' WHERE id = ?", inspection);
  if (review.label != kGoodLabel) add_label(db, found.record.at("product"), review.label);
  return append_result(db, found.record, inspection);
}

StoredResult append_undo(Database& db, RowId inspection, const std::string& reviewer) {
  Reviewable found = find_reviewable(db, inspection, reviewer);
  if (!found.labelled) throw Refusal(Refusal::Cause::conflict, "this part has no review to undo");
  found.record.update({{"kind", "undo"}, {"inspection", inspection}, {"reviewer", reviewer}});
  mark_unlabelled(db, inspection);
  StoredResult undone = append_result(db, found.record, inspection);
  drop_unused_label(db, found.record.at("product"));
  return undone;
}

}  // namespace kilnsight::station
