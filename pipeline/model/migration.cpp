#include "model/migration.hpp"

#include "kilnsight/pipeline/dataset.hpp"
#include "model/model_json.hpp"

namespace kilnsight {
namespace {

using nlohmann::json;

void rename_key(json& object, const char* old_key, const char* key) { object[key] = std::move(object.at(old_key)); }

// Format 1 kept nothing of the parts' shape or colour histogram, so these go unchecked.
void migrate_from_1(json& body) {
  body.at("limits").update({{"shape", nullptr}, {"makeup", nullptr}});
  for (json& image : body.at("held_out")) image.at("evidence")["mismatch"] = nullptr;
}

Baseline baseline_of_format_2(const json& held_out, double novelty_limit) {
  std::map<std::string, std::vector<double>> values;
  // Short of good images, a defective one was listed again as good, and only its first entry had the typicality.
  std::map<std::string, double> typicalities;
  for (const json& image : held_out) {
    const json& evidence = image.at("evidence");
    const double typicality = typicalities.try_emplace(evidence.at("file"), evidence.at("typicality")).first->second;
    if (image.at("label") != kGood || !(typicality > 0 && typicality <= 1)) continue;
    for (const char* check : {"brightness", "focus"})
      values[check].push_back(evidence.at("capture").at("exposure").at(check));
    values["novelty"].push_back(novelty_limit * std::pow(1 / typicality - 1, 0.25));
  }
  Baseline baseline;
  for (const auto& [check, some] : values) baseline[check] = UsualValues::of(some);
  return baseline;
}

CheckSet checks_of_format_2(const json& body) {
  const json& limits = body.at("limits");
  const json& familiarity = body.at("familiarity");
  const auto number = [&](const char* key) { return limits.at(key).get<double>(); };
  const auto flag = [&](bool checked) { return Tolerance{.most = checked ? 0 : 1}; };
  const double novelty_limit = std::sqrt(familiarity.at("reach").get<double>());
  CheckSet checks{.tolerances = {{"blank_lines", flag(true)},
                                 {"repeated_lines", flag(true)},
                                 {"no_background", flag(limits.at("needs_background"))},
                                 {"cut_part", flag(limits.at("needs_whole_part"))},
                                 {"frame_size", flag(true)},
                                 {"brightness", {number("least_brightness"), number("most_brightness")}},
                                 {"pure_white", {.most = number("most_saturated")}},
                                 {"pure_black", {.most = number("most_black")}},
                                 {"focus", {.least = number("least_focus")}},
                                 {"edge_width", {.most = number("most_edge_width")}},
                                 {"grey", flag(!limits.at("saw_grey"))},
                                 {"colour", flag(true)},
                                 {"part_area", {.least = number("least_area")}},
                                 {"novelty", {.most = novelty_limit}}},
                  .baseline = baseline_of_format_2(body.at("held_out"), novelty_limit)};
  checks.references.colour = limits.at("saw_colour");
  checks.references.surfaces = {familiarity.at("whitening"), familiarity.at("references")};
  // The least area was a fifth under that of the smallest whole part.
  if (limits.at("needs_whole_part")) checks.references.part_area = number("least_area") / 0.8;

  std::map<std::string, cv::Size> frames;
  for (const json& image : body.at("held_out"))
    frames[image.at("evidence").at("file")] = image.at("evidence").at("size");
  std::vector<cv::Size> sizes;
  sizes.reserve(frames.size());
  for (const auto& [file, size] : frames) sizes.push_back(size);
  checks.references.frame_sizes = FrameSizes::fit(sizes);

  if (const json& shape = limits.at("shape"); !shape.is_null()) {
    shape.at("references").get_to(checks.references.outlines.supports);
    checks.tolerances["outline"].most = shape.at("most_departure");
    checks.tolerances["loose_piece"].most = shape.at("most_other_piece");
    checks.tolerances["lump"].most = shape.at("most_surround");
  }
  const json& histogram = limits.at("makeup");
  for (std::size_t k = 0; !histogram.is_null() && k < features::kColourBins.size(); ++k) {
    checks.tolerances[std::string("colour_histogram/") + features::kColourBins.at(k).words] = {
        histogram.at("least").at(k).get<double>(), histogram.at("most").at(k).get<double>()};
  }
  return checks;
}

// Format 2 had one classifier with fixed thresholds, and a field for each limit.
void migrate_from_2(json& body) {
  body["checks"] = checks_of_format_2(body);
  body["find_part"] = body.at("limits").at("find_part");

  json classifier = std::move(body.at("classifier"));
  rename_key(classifier, "preparation", "preprocessing");
  rename_key(classifier, "voters", "members");
  rename_key(classifier, "screen", "first_stage");
  for (json& member : classifier.at("members")) rename_key(member, "reach", "noise_distance");
  if (json& stage = classifier.at("first_stage"); !stage.is_null()) {
    rename_key(stage, "voter", "member");
    rename_key(stage.at("member"), "reach", "noise_distance");
  }
  classifier["thresholds"] = CellThresholds{.clear = -5, .suspicious = -2};
  body["detectors"] = json::array({{{"classifier", std::move(classifier)}, {"offset", 0}, {"softness", 1}}});
  body["faintest_probes"] = false;
  for (json& image : body.at("held_out")) image["fair"] = true;
  for (json& prototype : body.at("prototypes")) rename_key(prototype, "drawn", "synthetic");

  std::vector<std::int64_t> digests = body.at("digests");
  std::ranges::sort(digests);
  body["digests"] = digests;
}

// Format 3 knew no print, size or shade. It kept no outlines either, so a frame stands for its part.
void migrate_from_3(json& body) {
  for (json& detector : body.at("detectors"))
    detector.update({{"gain", 1}, {"dissent_weight", 0}, {"blend", 0}, {"prior", nullptr}});
  body.update({{"camera", nullptr}, {"backbone", nullptr}, {"faces", json::array()}});
  body.at("checks").at("references").update({{"part_size", cv::Size2d()}, {"shades", ShadeReferences()}});
  for (json& image : body.at("held_out")) {
    json& evidence = image.at("evidence");
    for (json& finding : evidence.at("findings")) finding["marks"] = 1;
    const features::Capture capture{features::whole_frame(evidence.at("size"))};
    evidence.update({{"deviation", nullptr}, {"capture", capture}, {"part_size", nullptr}, {"shade", nullptr}});
  }
}

}  // namespace

void migrate_model(json& body, unsigned format) {
  if (format <= 1) migrate_from_1(body);
  if (format <= 2) migrate_from_2(body);
  if (format <= 3) migrate_from_3(body);
}

}  // namespace kilnsight
