#include "kilnsight/pipeline/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/first_few.hpp"
#include "base/wording.hpp"
#include "explain/region_words.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "output/record_values.hpp"

namespace kilnsight {
namespace {

std::string_view route_in_words(Route route) {
  switch (route) {
    case Route::accept:
      return "Accepted";
    case Route::review:
      return "Sent to review";
    case Route::resample:
      return "To be photographed again";
    case Route::reject:
      return "Rejected";
  }
  return {};
}

std::string likeness_in_words(const Record& record) {
  const std::string name = record.class_name.value_or("good");
  if (name == "good") return "";
  return name == "unknown" ? " The defect is like no trained class." : fmt::format(" It is most like {}.", name);
}

std::string deciding_rule_in_words(const Record& record) {
  const Conclusion conclusion = record.route == Route::reject ? Conclusion::reject : Conclusion::review;
  const FiredRule* strongest = nullptr;
  for (const FiredRule& rule : record.rules) {
    if (rule.conclusion == conclusion && (strongest == nullptr || rule.strength > strongest->strength)) {
      strongest = &rule;
    }
  }
  if (strongest == nullptr) return "a rule of the plant applies.";
  return fmt::format("the plant's rule \"{}\" holds for region {}, with strength {:.2f}.", strongest->text,
                     strongest->region + 1, strongest->strength);
}

std::string reason_in_words(const Record& record, const RoutingOptions& routing) {
  const double good = membership_in(record, "good").value_or(0);
  const auto with_detail = [&](std::string_view cause) {
    if (record.detail.starts_with(cause)) return record.detail + '.';
    return record.detail.empty() ? fmt::format("{}.", cause) : fmt::format("{} ({}).", cause, record.detail);
  };
  switch (record.reason) {
    case Reason::good:
      return fmt::format("its membership in good is {:.2f}, over the {:.2f} needed to pass without a person.", good,
                         routing.automatic_above);
    case Reason::defect:
      return fmt::format("it looks defective, with membership {:.2f}; over {:.2f} is a confident defect.{}", 1 - good,
                         routing.automatic_above, likeness_in_words(record));
    case Reason::borderline:
      return fmt::format("it leans towards {}, with membership {:.2f}, but a confident verdict needs over {:.2f}.{}",
                         good < 0.5 ? "defective" : "good", std::max(good, 1 - good), routing.automatic_above,
                         likeness_in_words(record));
    case Reason::ambiguous:
      return fmt::format("neither its membership in good ({:.2f}) nor in defective ({:.2f}) reaches {:.2f}.", good,
                         1 - good, routing.ambiguous_below);
    case Reason::rule:
      return deciding_rule_in_words(record);
    case Reason::unfamiliar:
      return with_detail("the surface as a whole is unlike the training images");
    case Reason::unreadable:
      return with_detail("an image could not be used");
    case Reason::no_part:
      return with_detail("no whole part was found");
    case Reason::exposure:
      return with_detail("the exposure is far from that of the training images");
    case Reason::blur:
      return with_detail("the image is blurred");
    case Reason::missing_view:
      return with_detail("a view is missing");
    case Reason::repeated_frame:
      return with_detail("the camera sent the same frame again");
  }
  return {};
}

bool asks_for_another_shot(Reason reason) {
  return reason != Reason::good && reason != Reason::defect && reason != Reason::borderline && reason != Reason::rule &&
         reason != Reason::unfamiliar;
}

std::string region_details_in_words(const Model& model, const Region& region) {
  std::string words;
  if (!region.finding.prototypes.empty()) words += "  Nearest prototypes, with the membership in each:\n";
  for (const PrototypeMatch& match : explained_prototypes(region)) {
    const Prototype& prototype = model.prototypes().at(match.prototype);
    words += fmt::format("    {:.2f}  {}, {} {}\n", match.membership, printable(model.classes().at(prototype.label)),
                         prototype.drawn ? "as drawn on" : "as in", printable(prototype.file));
  }
  if (!region.finding.features.empty()) words += "  What sets it apart, with each feature's share of the evidence:\n";
  for (const FeatureWeight& feature : explained_features(region)) {
    words += fmt::format("    {:>3.0f}%  {}: {}\n", 100 * feature.share, feature.meaning, deviation_in_words(feature));
  }
  return words;
}

nlohmann::ordered_json region_explanation(const Model& model, const Record& record, const Region& region) {
  nlohmann::ordered_json json;
  json["region"] = &region - record.regions.data();
  json["class"] = region.class_name;
  json["membership"] = region.membership;
  json["tolerated"] = region.tolerated;
  json["summary"] = region_in_words(record, region);
  json["prototypes"] = nlohmann::ordered_json::array();
  json["features"] = nlohmann::ordered_json::array();
  for (const PrototypeMatch& match : explained_prototypes(region)) {
    const Prototype& prototype = model.prototypes().at(match.prototype);
    nlohmann::ordered_json& item = json["prototypes"].emplace_back();
    item["class"] = model.classes().at(prototype.label);
    item["membership"] = match.membership;
    item["file"] = prototype.file;
    item["drawn"] = prototype.drawn;
    item["picture"] = data_uri(prototype.patch);
  }
  for (const FeatureWeight& feature : explained_features(region)) {
    nlohmann::ordered_json& item = json["features"].emplace_back();
    item["name"] = feature.name;
    item["meaning"] = feature.meaning;
    item["deviation"] = feature.deviation;
    item["share"] = feature.share;
  }
  return json;
}

}  // namespace

std::span<const Region> explained_regions(const Record& record) { return first_few(record.regions, 3); }

std::span<const PrototypeMatch> explained_prototypes(const Region& region) {
  return first_few(region.finding.prototypes, 3);
}

std::span<const FeatureWeight> explained_features(const Region& region) {
  return first_few(region.finding.features, 4);
}

std::string region_in_words(const Record& record, const Region& region) {
  const Finding& finding = region.finding;
  std::string place = fmt::format("x {}, y {}", finding.peak.x, finding.peak.y);
  if (region.page > 0) place += fmt::format(" of page {}", region.page + 1);
  if (record.files.size() > 1) place += " in " + region.file;
  return fmt::format("{} by {} {} at {}; contrast {:.0f}%.{}", wording::measure(finding.length),
                     wording::measure(finding.breadth), record.unit, place, 100 * std::abs(finding.contrast),
                     region.tolerated ? " A rule of the plant tolerates it." : "");
}

std::string deviation_in_words(const FeatureWeight& feature) {
  return fmt::format("{:.1f} standard deviations {} good surface", std::abs(feature.deviation),
                     feature.deviation < 0 ? "below" : "above");
}

std::string rule_in_words(const FiredRule& rule) {
  return fmt::format("{}: strength {:.2f} on region {}, as {}.", rule.text, rule.strength, rule.region + 1,
                     fmt::join(rule.reasons, "; "));
}

std::string explain_route(const Inspector& inspector, const Record& record) {
  std::string words =
      fmt::format("{}: {}", route_in_words(record.route), reason_in_words(record, inspector.recipe().routing));
  if (record.route == Route::review && asks_for_another_shot(record.reason)) words += " No further shot is allowed.";
  if (const auto tolerated = std::ranges::count_if(record.regions, &Region::tolerated); tolerated > 0) {
    words += fmt::format(" The plant's rules tolerate {}.", wording::counted(tolerated, "region"));
  }
  if (record.route == Route::accept && record.regions.empty()) words += " No region stands out from good surface.";
  return words;
}

std::string explain_in_words(const Inspector& inspector, const Record& record) {
  std::string words = wording::wrapped(printable(record.part + ": " + explain_route(inspector, record)));
  if (record.score) {
    const double automatic = inspector.recipe().routing.automatic_above;
    words += fmt::format("Its score is {:.2f}; under {:.2f} is good, and over {:.2f} is a confident defect.\n",
                         *record.score, inspector.score_at(automatic), inspector.score_at(1 - automatic));
    words += "Memberships are degrees from 0 to 1, not probabilities.\n";
  }
  if (!record.rules.empty()) words += "\nThe plant's rules that fired:\n";
  for (const FiredRule& rule : record.rules) words += wording::wrapped(printable(rule_in_words(rule)), "  ");

  int number = 0;
  for (const Region& region : explained_regions(record)) {
    words += fmt::format("\nRegion {}: {}, with membership {:.2f} in defective\n  {}\n{}", ++number,
                         printable(region.class_name), region.membership, printable(region_in_words(record, region)),
                         region_details_in_words(inspector.model(), region));
  }
  if (const std::size_t rest = record.regions.size() - number; rest > 0) {
    words += fmt::format("\nThe record lists {}.\n", wording::counted(rest, "weaker region"));
  }
  return words;
}

nlohmann::ordered_json explanation_json(const Inspector& inspector, const Record& record) {
  nlohmann::ordered_json json;
  json["summary"] = explain_route(inspector, record);
  json["rules"] = rules_json(record);
  json["regions"] = nlohmann::ordered_json::array();
  for (const Region& region : explained_regions(record)) {
    json["regions"].push_back(region_explanation(inspector.model(), record, region));
  }
  return json;
}

}  // namespace kilnsight
