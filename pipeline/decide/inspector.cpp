#include "kilnsight/pipeline/inspector.hpp"

#include <opencv2/imgproc.hpp>

#include "base/isolated.hpp"
#include "decide/router.hpp"
#include "detect/findings.hpp"
#include "io/images/image_file.hpp"
#include "model/model_data.hpp"

namespace kilnsight {
namespace {

void move_to_frame(cv::Point origin, Evidence& evidence) {
  evidence.heat_area += origin;
  evidence.capture.outline = evidence.capture.outline.moved(1, origin);
  for (Finding& finding : evidence.findings) {
    finding.box += origin;
    finding.peak += origin;
  }
}

// Without its face, every vein of a print looks like a crack.
void forget_findings(Evidence& evidence) {
  evidence.rest_score = evidence.score();
  evidence.findings.clear();
  evidence.cell_scores.release();
}

Evidence judge_frame(const cv::Mat& whole, const ModelData& model, const Recipe& recipe) {
  const cv::Rect area = inspected_area(whole.size(), recipe.capture);
  const cv::Mat lit = evenly_lit(whole, recipe.capture);
  Observation seen = observe(whole, lit, area, recipe, model.find_part);
  Evidence evidence{.fault = std::nullopt, .size = seen.size, .capture = seen.capture, .digest = seen.integrity.digest};
  model.checks.check_capture(seen, recipe.checks, evidence);
  if (!evidence.fault) {
    const cv::Mat frame = model.prints.compare(lit(area), seen);
    std::vector<Detection> detections =
        run_detectors(frame, seen.capture, model.detectors,
                      {.explain = true, .sum_up = model.checks.references.shades.classifier.has_value()});
    seen.signature = detections.front().signature;
    seen.texture = detections.front().texture();
    merge_detections(std::move(detections), model.detectors, evidence);
    if (seen.printed && !seen.print) forget_findings(evidence);
    model.checks.check_part(seen, recipe.checks, evidence);
    if (recipe.parts.views > 1 && recipe.parts.combine == Combine::worst)
      evidence.fingerprint = features::fingerprint(whole(area));
  }
  move_to_frame(area.tl(), evidence);
  return evidence;
}

// Whatever goes wrong with one image must end in its own record.
template <class ReadFrames>
std::vector<Evidence> analyse_frames(const ModelData& model, const Recipe& recipe, const std::string& name,
                                     ReadFrames read) {
  try {
    std::vector<Evidence> pages;
    for (const cv::Mat& frame : run_isolated(read)) {
      Evidence& evidence = pages.emplace_back(run_isolated([&] { return judge_frame(frame, model, recipe); }));
      evidence.file = name;
      evidence.page = static_cast<int>(pages.size()) - 1;
    }
    return pages;
  } catch (const CaptureFault& fault) {
    return {failed_view(name, fault.reason, fault.what())};
  } catch (const std::exception& error) {
    return {failed_view(name, Reason::unreadable, error.what())};
  }
}

}  // namespace

Inspector::Inspector(const Model& model) : model_(model), router_(std::make_shared<Router>(model, model.recipe())) {}

Inspector::Inspector(const Model& model, const RecipeChanges& changes)
    : model_(model), router_(std::make_shared<Router>(model, adjust_recipe(model.recipe(), changes))) {}

Record Inspector::inspect(const cv::Mat& image, const std::string& part) const {
  const Evidence evidence = analyse(image, part);
  return decide(part, {&evidence, 1});
}

Evidence Inspector::analyse(const cv::Mat& image, const std::string& name) const {
  return analyse_frames(model_.content(), recipe(), name,
                        [&] { return std::vector{to_frame(image, recipe().capture)}; })
      .front();
}

std::vector<Evidence> Inspector::analyse_file(const ImageFile& file) const {
  return analyse_frames(model_.content(), recipe(), file.name,
                        [&] { return read_frames(file.path, recipe().capture); });
}

std::vector<Evidence> Inspector::analyse_bytes(std::string_view bytes, const std::string& name) const {
  return analyse_frames(model_.content(), recipe(), name, [&] { return decode_frames(bytes, recipe().capture); });
}

Record Inspector::decide(const std::string& part, std::span<const Evidence> views, int attempt) const {
  std::vector<Attempts> single_shots;
  for (const Evidence& view : views) single_shots.push_back({view});
  return router_->decide(part, single_shots, attempt);
}

Record Inspector::decide(const std::string& part, std::span<const Attempts> views, int attempt) const {
  return router_->decide(part, views, attempt);
}

cv::Mat Inspector::heat_map(const Evidence& evidence) const {
  cv::Mat1f heat = evidence.cell_scores.clone();
  for (float& cell : heat) cell = static_cast<float>(1 - router_->calibration().good_membership(cell));
  return heat;
}

double Inspector::score_at(double g) const { return router_->calibration().score_at(g); }

const Recipe& Inspector::recipe() const { return router_->recipe(); }

}  // namespace kilnsight
