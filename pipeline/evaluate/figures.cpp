#include "evaluate/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "report/records/record_values.hpp"

namespace kilnsight {
namespace {

Figure rate_figure(const std::string& label, const Rate& rate, const std::string& kind, bool with_bound) {
  if (rate.records == 0) return {label, "unknown", fmt::format("there are no {} parts to measure it on", kind)};
  const bool by_part = rate.records == rate.parts;
  std::string note =
      fmt::format("{} of {}", rate.events, wording::counted(rate.records, kind + (by_part ? " part" : " image")));
  if (with_bound) {
    if (!by_part) note += fmt::format(" ({} of {})", rate.parts_with_event, wording::counted(rate.parts, "part"));
    note += fmt::format("; at most {} of parts (95% confidence)", wording::percent(rate.upper_bound()));
  }
  return {label, wording::percent(rate.share()), note};
}

nlohmann::ordered_json rate_json(const Rate& rate, bool with_bound) {
  nlohmann::ordered_json json;
  json["share"] = rate.records == 0 ? nlohmann::ordered_json() : nlohmann::ordered_json(rate.share());
  json["events"] = rate.events;
  json["records"] = rate.records;
  json["parts_with_event"] = rate.parts_with_event;
  json["parts"] = rate.parts;
  if (with_bound) json["upper_bound"] = rate.upper_bound();
  return json;
}

nlohmann::ordered_json count_table_json(const CountTable& table) {
  nlohmann::ordered_json json = nlohmann::ordered_json::object();
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      json[table.rows[row]][table.columns[column]] = table.counts[row][column];
    }
  }
  return json;
}

}  // namespace

std::vector<Figure> headline_figures(const Evaluation& evaluation) {
  std::vector<Figure> figures = {rate_figure("Good accepted", evaluation.good_accepted, "good", false),
                                 rate_figure("Escapes", evaluation.escapes, "defective", true),
                                 rate_figure("False rejects", evaluation.false_rejects, "good", true)};
  if (evaluation.auroc) {
    figures.push_back({"AUROC", fmt::format("{:.3f}", *evaluation.auroc),
                       "1 ranks every defect above every good part; 0.5 is chance"});
  }
  if (evaluation.marks > 0) {
    figures.push_back({"Boxes found", wording::percent(1.0 * evaluation.marks_found / evaluation.marks),
                       fmt::format("a region touches {} of {}", evaluation.marks_found,
                                   wording::counted(evaluation.marks, "labelled defect"))});
  }
  return figures;
}

std::vector<std::string> evaluation_cautions(const Evaluation& evaluation) {
  std::vector<std::string> cautions;
  if (evaluation.images_in_training > 0) {
    cautions.push_back(fmt::format(
        "The model was trained on {} of these images, so the figures flatter it. Evaluate on other parts, or by folds.",
        evaluation.images_in_training));
  }
  if (evaluation.images_from_review > 0) {
    cautions.push_back(fmt::format(
        "{} of these images come from reviews. Those lack the defects that passed, so more escape than this says.",
        evaluation.images_from_review));
  }
  if (evaluation.tolerated_escapes > 0) {
    cautions.push_back(fmt::format(
        "Your rules tolerate a region in {} of the escapes. If you want those parts passed, label them good.",
        evaluation.tolerated_escapes));
  }
  if (evaluation.provisional) cautions.emplace_back(kProvisionalCaution);
  return cautions;
}

std::string figures_in_words(const std::vector<Figure>& figures) {
  std::string words;
  for (const Figure& figure : figures)
    words += fmt::format("  {:<14}{:>8}  {}\n", figure.label, figure.value, figure.note);
  return words;
}

std::string table_in_words(const std::string& title, const CountTable& table) {
  std::size_t label_width = title.size();
  for (const std::string& row : table.rows) label_width = std::max(label_width, printable(row).size());

  std::string words = fmt::format("  {:<{}}", title, label_width);
  for (const std::string& column : table.columns) words += fmt::format("  {:>12}", printable(column));
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    words += fmt::format("\n  {:<{}}", printable(table.rows[row]), label_width);
    const auto& counts = table.counts[row];
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (std::size_t column = 0; column < counts.size(); ++column) {
      const std::string share = "(" + wording::percent(static_cast<double>(counts[column]) / total) + ")";
      words += fmt::format("  {:>{}}", counts[column] == 0 ? "-" : fmt::format("{} {}", counts[column], share),
                           std::max<std::size_t>(12, printable(table.columns[column]).size()));
    }
  }
  return words + '\n';
}

std::string evaluation_in_words(const Evaluation& evaluation) {
  std::string words = evaluation.recommendation.empty() ? "" : wording::wrapped(evaluation.recommendation) + '\n';
  words += figures_in_words(headline_figures(evaluation));
  words += "\nRoutes\n" + table_in_words("true class", evaluation.routes);
  words += "\nClasses given\n" + table_in_words("true class", evaluation.confusion);
  for (const std::string& caution : evaluation_cautions(evaluation)) words += '\n' + wording::wrapped(caution);
  return words;
}

std::string evaluation_json_text(const Evaluation& evaluation) {
  nlohmann::ordered_json json;
  json["recommendation"] = evaluation.recommendation;
  json["auroc"] = evaluation.auroc ? nlohmann::ordered_json(*evaluation.auroc) : nlohmann::ordered_json();
  json["good_accepted"] = rate_json(evaluation.good_accepted, false);
  json["escapes"] = rate_json(evaluation.escapes, true);
  json["false_rejects"] = rate_json(evaluation.false_rejects, true);
  json["routes"] = count_table_json(evaluation.routes);
  json["confusion"] = count_table_json(evaluation.confusion);
  json["provisional"] = evaluation.provisional;
  json["images_in_training"] = evaluation.images_in_training;
  json["images_from_review"] = evaluation.images_from_review;
  json["tolerated_escapes"] = evaluation.tolerated_escapes;
  json["boxes"] = {{"labelled", evaluation.marks}, {"found", evaluation.marks_found}};
  return json_text(json);
}

}  // namespace kilnsight
