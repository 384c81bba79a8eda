#include "report/pages/gallery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/in_order.hpp"
#include "base/wording.hpp"
#include "kilnsight/pipeline/explain.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "report/explanations/region_words.hpp"
#include "report/explanations/view_frames.hpp"
#include "report/pages/page.hpp"
#include "report/pictures/pictures.hpp"
#include "report/records/record_values.hpp"

namespace kilnsight {
namespace {

using nlohmann::ordered_json;

constexpr std::size_t kMostPicturedViews = 5;
constexpr int kMainPictureSide = 900;
constexpr int kOtherPictureSide = 360;
constexpr int kCloseUpSide = 256;
/// After the explained regions, those up to this number get a thumbnail.
constexpr std::size_t kMostNumberedRegions = 11;
constexpr int kThumbnailSide = 128;

bool is_pictured(const Record& record, std::size_t region) {
  return region < kMostNumberedRegions || std::ranges::count(explained_regions(record), region) > 0;
}

ordered_json view_values(const Record& record, const Evidence& view, const cv::Mat& frame, int side) {
  ordered_json json;
  json["caption"] = view.page > 0 ? fmt::format("{}, page {}", view.file, view.page + 1) : view.file;
  json["picture"] = data_uri(viewable(frame, side));
  if (frame.empty()) return json;
  json["aspect"] = static_cast<double>(frame.cols) / frame.rows;
  json["boxes"] = ordered_json::array();
  for (std::size_t index = 0; index < record.regions.size(); ++index) {
    const Region& region = record.regions[index];
    if (!lies_in(region, view)) continue;
    ordered_json& box = json["boxes"].emplace_back();
    box["number"] = is_pictured(record, index) ? std::to_string(index + 1) : "";
    box["title"] = fmt::format("Region {}: {}, {:.2f}", index + 1, region.class_name, region.membership);
    box["tolerated"] = region.tolerated;
    box["style"] = box_style(region.finding.box, cv::Rect({}, frame.size()));
  }
  return json;
}

/// The explanation's regions, with its numbers as a page shows them.
ordered_json region_values(ordered_json regions) {
  for (ordered_json& region : regions) {
    const int index = region["region"];
    region["number"] = index + 1;
    region["first"] = &region == &regions.front();
    region["membership"] = degree_text(region["membership"]);
    region["has_prototypes"] = !region["prototypes"].empty();
    region["has_features"] = !region["features"].empty();
    for (ordered_json& prototype : region["prototypes"]) prototype["membership"] = degree_text(prototype["membership"]);
    for (ordered_json& feature : region["features"]) {
      feature["words"] = deviation_in_words({.deviation = feature["deviation"]});
      feature["deviation"] = fmt::format("{:+.1f}", feature["deviation"].get<double>());
      feature["share"] = css_percent(feature["share"]);
    }
  }
  return regions;
}

ordered_json verdict_values(const Gallery::Entry& entry) {
  const Record& record = entry.record;
  ordered_json json;
  json["part"] = record.part;
  json["route"] = name_of(record.route);
  json["reason"] = name_of(record.reason);
  json["remark"] = entry.remark;
  json["box"] = box_of(record);
  json["summary"] = explain_route(entry.inspector, record);
  json["judged"] = record.score.has_value();
  json["score"] = degree_text(record.score.value_or(0));
  json["typicality"] = degree_text(record.typicality.value_or(0));
  for (const Membership& membership : record.memberships) {
    ordered_json& bar = json["memberships"].emplace_back();
    bar["name"] = membership.class_name;
    bar["good"] = membership.class_name == "good";
    bar["degree"] = degree_text(membership.degree);
    bar["width"] = css_percent(membership.degree);
  }
  json["rules"] = rules_in_words(record);
  if (const std::size_t rest = record.regions.size() - explained_regions(record).size(); rest > 0) {
    json["more_regions"] = wording::counted(rest, "more region");
  }
  return json;
}

ordered_json thumbnail_values(const Record& record, std::size_t index, const cv::Mat& frame) {
  const Region& region = record.regions[index];
  ordered_json json;
  json["number"] = index + 1;
  json["class"] = region.class_name;
  json["membership"] = degree_text(region.membership);
  json["summary"] = region_in_words(record, region);
  json["picture"] = data_uri(close_up(frame, region.finding.box, kThumbnailSide));
  return json;
}

ordered_json card_values(const Gallery::Entry& entry) {
  const Record& record = entry.record;
  ordered_json card = verdict_values(entry);
  const std::vector<std::size_t> explained = explained_regions(record);
  const ordered_json explanation = explanation_json(entry.inspector, record);
  card["measures"] = explanation["measures"];
  if (record.face) card["face"] = explanation["face"];
  ordered_json regions = region_values(explanation["regions"]);
  ordered_json views = ordered_json::array();
  std::map<std::size_t, ordered_json> thumbnails;
  for (const auto& [view, overlay] : entry.views) {
    const cv::Mat frame = read_view_frame(entry.inspector, entry.part, view);
    views.push_back(view_values(record, view, frame, views.empty() ? kMainPictureSide : kOtherPictureSide));
    views.back()["overlay"] = overlay;
    for (std::size_t index = 0; index < record.regions.size(); ++index) {
      if (frame.empty() || !lies_in(record.regions[index], view) || !is_pictured(record, index)) continue;
      const auto place = std::ranges::find(explained, index);
      if (place == explained.end()) {
        thumbnails[index] = thumbnail_values(record, index, frame);
        continue;
      }
      const cv::Rect box = record.regions[index].finding.box;
      ordered_json& region = regions[place - explained.begin()];
      region["close_up"] = data_uri(close_up(frame, box, kCloseUpSide));
      region["close_up_box"] = box_style(box, close_up_area(box, frame.size()));
    }
  }
  for (auto& [index, thumbnail] : thumbnails) card["thumbnails"].push_back(std::move(thumbnail));
  card["views"] = std::move(views);
  card["regions"] = std::move(regions);
  if (const std::size_t rest = entry.all_views - entry.views.size(); rest > 0) {
    card["more_views"] = wording::counted(rest, "more view");
  }
  return card;
}

}  // namespace

std::string box_style(cv::Rect2d box, cv::Rect2d within) {
  return fmt::format("left:{};top:{};width:{};height:{}", css_percent((box.x - within.x) / within.width),
                     css_percent((box.y - within.y) / within.height), css_percent(box.width / within.width),
                     css_percent(box.height / within.height));
}

void Gallery::offer(Rank rank, const Inspector& inspector, const InspectedPart& inspected, const std::string& remark) {
  ++offered_;
  if (entries_.size() == capacity_) {
    if (entries_.empty() || rank >= entries_.rbegin()->first) return;
    entries_.erase(std::prev(entries_.end()));
  }
  Entry entry{inspector, inspected.part, inspected.record, {}, inspected.views.size(), remark};
  for (const Evidence* view : views_by_interest(inspected)) {
    if (entry.views.size() == kMostPicturedViews) break;
    entry.views.emplace_back(Evidence{.file = view->file, .page = view->page, .size = view->size},
                             data_uri(heat_overlay(inspector, *view, kMainPictureSide)));
  }
  entries_.emplace(rank, std::move(entry));
}

ordered_json Gallery::cards() const {
  std::vector<const Entry*> entries;
  entries.reserve(entries_.size());
  for (const auto& [rank, entry] : entries_) entries.push_back(&entry);
  ordered_json cards = ordered_json::array();
  work_in_order(
      entries.size(), [&](std::size_t index) { return card_values(*entries[index]); },
      [&](std::size_t, ordered_json card) { cards.push_back(std::move(card)); });
  return cards;
}

}  // namespace kilnsight
