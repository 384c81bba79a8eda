#include "kilnsight/pipeline/inspector.hpp"

#include <opencv2/imgproc.hpp>

#include "base/isolated.hpp"
#include "decide/router.hpp"
#include "detect/findings.hpp"
#include "io/images/image_file.hpp"
#include "model/model_data.hpp"

namespace kilnsight {
namespace {

// Whether a colour frame is more than the faint cast that saving a grey scene in colour can give.
bool is_coloured(const cv::Mat& frame) {
  if (frame.channels() == 1) return false;
  const cv::Scalar mean = cv::mean(frame);
  const auto [least, most] = std::minmax({mean[0], mean[1], mean[2]});
  return most - least > 0.05 * most;
}

void move_to_frame(cv::Point origin, Evidence& evidence) {
  evidence.heat_area += origin;
  for (cv::Point2f& corner : evidence.capture.outline.corners) corner += cv::Point2f(origin);
  for (Finding& finding : evidence.findings) {
    finding.box += origin;
    finding.peak += origin;
  }
}

// The first reason not to trust the frame, or else why its part is unfamiliar.
std::optional<Fault> check_capture(const cv::Mat& frame, cv::Point origin, const ModelData& model, const Recipe& recipe,
                                   Evidence& evidence) {
  evidence.capture = features::measure_capture(frame, model.limits.find_part);
  const features::Outline& outline = evidence.capture.outline;
  features::FrameIntegrity integrity = features::check_integrity(frame, cv::boundingRect(outline.corners));
  evidence.digest = std::move(integrity.digest);
  if (auto damage = model.limits.check(integrity, origin)) return damage;
  std::optional<Fault> fault = model.limits.check(evidence.capture);
  if (fault && fault->reason == Reason::no_part) return fault;
  if (recipe.capture.frame_size == FrameSize::trained && !model.limits.shows_usual_part(outline)) {
    if (auto misfit = model.frame_sizes.check(evidence.size)) return Fault{Reason::damaged_frame, *misfit};
  }
  return fault;
}

std::optional<Fault> judge_frame(const cv::Mat& frame, cv::Point origin, const ModelData& model, const Recipe& recipe,
                                 Evidence& evidence) {
  const std::optional<Fault> fault = check_capture(frame, origin, model, recipe, evidence);
  if (fault && fault->reason != Reason::unfamiliar) return fault;
  if (recipe.parts.views > 1 && recipe.parts.combine == Combine::worst)
    evidence.fingerprint = features::fingerprint(frame);
  if (frame.channels() == 1 && !model.limits.saw_grey) {
    return Fault{Reason::unreadable, "the image is grey, and the model was trained on colour images"};
  }

  const Surface surface(frame, evidence.capture, *model.features);

  find_defects(frame, surface, panel_of(model.classifier, model.classifier.voters), evidence);
  account_for_findings(surface, *model.features, model.classifier, evidence);
  evidence.mismatch = model.limits.mismatch(evidence.capture);
  evidence.typicality = model.familiarity.typicality(surface.signature());
  if (!model.limits.saw_colour && is_coloured(frame)) {
    return Fault{Reason::unfamiliar, "the image is in colour, and the model was trained on grey images"};
  }
  return fault ? fault : check_typicality(evidence.typicality);
}

// Whatever goes wrong with one image must end in its own record.
template <class ReadFrames>
std::vector<Evidence> analyse_frames(const ModelData& model, const Recipe& recipe, const std::string& name,
                                     ReadFrames read) {
  try {
    std::vector<Evidence> pages;
    for (const cv::Mat& frame : run_isolated(read)) {
      const cv::Rect area = inspected_area(frame.size(), model.recipe.capture);
      Evidence& evidence =
          pages.emplace_back(Evidence{.file = name, .page = static_cast<int>(pages.size()), .size = frame.size()});
      const auto fault = run_isolated([&] { return judge_frame(frame(area), area.tl(), model, recipe, evidence); });
      evidence.fault = fault ? std::optional(fault->reason) : std::nullopt;
      evidence.detail = fault ? fault->detail : "";
      move_to_frame(area.tl(), evidence);
    }
    return pages;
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
  return analyse_frames(model_.data(), recipe(), name, [&] { return std::vector{to_frame(image, recipe().capture)}; })
      .front();
}

std::vector<Evidence> Inspector::analyse_file(const ImageFile& file) const {
  return analyse_frames(model_.data(), recipe(), file.name, [&] { return read_frames(file.path, recipe().capture); });
}

std::vector<Evidence> Inspector::analyse_bytes(std::string_view bytes, const std::string& name) const {
  return analyse_frames(model_.data(), recipe(), name, [&] { return decode_frames(bytes, recipe().capture); });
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
