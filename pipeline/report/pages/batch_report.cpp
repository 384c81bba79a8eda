#include <fmt/chrono.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "base/wording.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "kilnsight/pipeline/report.hpp"
#include "report/pages/gallery.hpp"
#include "report/pages/page.hpp"
#include "report/records/defect_tally.hpp"
#include "report/records/record_values.hpp"
#include "report/records/route_counts.hpp"

namespace kilnsight {
namespace {

/// Rejected parts, other confident findings, failed captures, and then all the rest; each by falling score.
Gallery::Rank rank_worst_first(const Record& record) {
  const double by_score = -record.score.value_or(std::numeric_limits<double>::infinity());
  if (record.route == Route::reject) return {0, by_score};
  switch (record.reason) {
    case Reason::defect:
    case Reason::rule:
    case Reason::unfamiliar:
    case Reason::size:
    case Reason::shade:
      return {1, by_score};
    case Reason::ambiguous:
    case Reason::borderline:
    case Reason::good:
      return {3, by_score};
    default:
      return {2, by_score};
  }
}

void add_defect_charts(const DefectTally& defects, nlohmann::ordered_json& page) {
  const auto causes = defects.pareto();
  page["has_defects"] = !causes.empty();
  double total = 0;
  for (const auto& [name, count] : causes) total += static_cast<double>(count);
  for (double so_far = 0; const auto& [name, count] : causes) {
    so_far += static_cast<double>(count);
    page["causes"].push_back({{"name", name},
                              {"count", count},
                              {"width", 100 * count / causes.front().second},
                              {"so_far", wording::percent(so_far / total)}});
  }
  std::size_t most = 1;
  for (const auto& row : defects.map()) most = std::max(most, std::ranges::max(row));
  for (const auto& row : defects.map()) {
    for (const std::size_t count : row)
      page["map"].push_back({{"count", count == 0 ? "" : std::to_string(count)}, {"heat", 100 * count / most}});
  }
}

}  // namespace

BatchReport::BatchReport(Inspector inspector, const ReportOptions& options)
    : inspector_(std::move(inspector)),
      file_(prepare_report(options.folder)),
      counts_(std::make_unique<RouteCounts>()),
      defects_(std::make_unique<DefectTally>()),
      gallery_(std::make_unique<Gallery>(options.most_parts)) {}

BatchReport::~BatchReport() = default;

void BatchReport::add(const InspectedPart& inspected) {
  const Record& record = inspected.record;
  counts_->add(record);
  defects_->add(record);
  provisional_ = record.provisional;
  gallery_->offer(rank_worst_first(record), inspector_, inspected);
}

std::filesystem::path BatchReport::write() const {
  const std::size_t total = counts_->total();
  nlohmann::ordered_json page;
  page["title"] = "Inspection report";
  page["subject"] = fmt::format("{}, judged by model {} on {:%F at %R}", wording::counted(total, "part"),
                                inspector_.model().id(), fmt::localtime(std::time(nullptr)));
  page["cautions"] = inspector_.model().cautions();
  if (provisional_) page["cautions"].push_back(kProvisionalCaution);
  page["several"] = total > 1;
  for (const Route route : {Route::accept, Route::review, Route::resample, Route::reject}) {
    const std::size_t count = counts_->of(route);
    if (total == 0 || (count == 0 && route == Route::reject)) continue;
    nlohmann::ordered_json& tile = page["routes"].emplace_back();
    tile["name"] = name_of(route);
    tile["count"] = count;
    tile["share"] = wording::percent(static_cast<double>(count) / static_cast<double>(total));
    tile["reasons"] = counts_->reasons(route);
  }
  page["has_boxes"] = !counts_->boxes().empty();
  for (const auto& [name, count] : counts_->boxes()) page["boxes_filled"].push_back({{"name", name}, {"count", count}});
  add_defect_charts(*defects_, page);
  page["selection"] = gallery_->size() < total
                          ? fmt::format("The worst {} of {} parts; the records hold them all", gallery_->size(), total)
                          : "All parts, worst first";
  page["cards"] = gallery_->cards();
  write_page(file_, "batch.html", page);
  return file_;
}

}  // namespace kilnsight
