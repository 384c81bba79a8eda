#include "evaluate/evaluation_page.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/wording.hpp"
#include "evaluate/figures.hpp"
#include "report/pages/page.hpp"

namespace kilnsight {
namespace {

using nlohmann::ordered_json;

// The plot's area in web/evaluation.html. Escapes are on a square-root scale, as the first few per cent matter most.
int plot_x(double good_accepted) { return cvRound(480 * good_accepted); }
int plot_y(double escapes) { return cvRound(320 * (1 - std::sqrt(escapes))); }

ordered_json plot_values(const Evaluation& evaluation) {
  ordered_json plot;
  std::string points;
  std::string last;
  for (const TradeOff& step : evaluation.trade_off) {
    const std::string point = fmt::format("{},{} ", plot_x(step.good_accepted), plot_y(step.escapes));
    if (point != last) points += point;
    last = point;
  }
  plot["points"] = points;
  plot["now"]["x"] = plot_x(evaluation.good_accepted.share());
  plot["now"]["y"] = plot_y(evaluation.escapes.share());
  for (const int percent : {0, 20, 40, 60, 80, 100}) {
    plot["x_ticks"].push_back({{"at", plot_x(percent / 100.0)}, {"percent", percent}});
  }
  for (const int percent : {0, 1, 2, 5, 10, 25, 50, 100}) {
    plot["y_ticks"].push_back({{"at", plot_y(percent / 100.0)}, {"percent", percent}});
  }
  return plot;
}

ordered_json table_values(const std::string& heading, const CountTable& table) {
  ordered_json json;
  json["heading"] = heading;
  json["columns"] = table.columns;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    ordered_json& line = json["rows"].emplace_back();
    line["name"] = table.rows[row];
    const double total = std::accumulate(table.counts[row].begin(), table.counts[row].end(), 0.0);
    for (const std::size_t count : table.counts[row]) {
      const double share = static_cast<double>(count) / total;
      line["cells"].push_back({{"count", count}, {"share", wording::percent(share)}, {"shade", degree_text(share)}});
    }
  }
  return json;
}

}  // namespace

void write_evaluation_page(const std::filesystem::path& file, const std::string& subject, const Evaluation& evaluation,
                           const Gallery& mistakes, std::span<const MissedMark> missed) {
  ordered_json page;
  page["title"] = "Evaluation report";
  page["subject"] = subject;
  page["recommendation"] = evaluation.recommendation;
  page["cautions"] = evaluation_cautions(evaluation);
  for (const Figure& figure : headline_figures(evaluation)) {
    page["figures"].push_back({{"label", figure.label}, {"value", figure.value}, {"note", figure.note}});
  }
  if (!evaluation.trade_off.empty()) page["plot"] = plot_values(evaluation);
  page["tables"].push_back(table_values("Routes", evaluation.routes));
  page["tables"].push_back(table_values("Classes given", evaluation.confusion));
  page["selection"] =
      mistakes.offered() == 0 ? "No escapes, and no false rejects"
      : mistakes.size() < mistakes.offered()
          ? fmt::format("The worst {} of {} escapes and false rejects", mistakes.size(), mistakes.offered())
          : "Escapes, then false rejects";
  for (const MissedMark& mark : missed) {
    page["missed"]["marks"].push_back({{"file", mark.file},
                                       {"class", mark.class_name},
                                       {"place", fmt::format("x {}, y {}", mark.box.x, mark.box.y)},
                                       {"picture", mark.picture},
                                       {"style", box_style(mark.box, mark.area)}});
    page["missed"]["count"] = fmt::format("{} of {}", missed.size(), evaluation.marks - evaluation.marks_found);
  }
  page["cards"] = mistakes.cards();
  write_page(file, "evaluation.html", page);
}

}  // namespace kilnsight
