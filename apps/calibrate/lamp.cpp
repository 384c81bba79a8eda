#include "calibrate/lamp.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "base/wording.hpp"
#include "io/images/image_file.hpp"
#include "model/model_data.hpp"

namespace kilnsight::calibrate {
namespace {

// Cells along the frame's longer side: enough for a lamp's falloff, and few enough to average the tile's own grain out.
constexpr double kFlatFieldCells = 40;
constexpr double kMostClippedShare = 0.01;
constexpr double kLeastBrightness = 0.1;
// A camera's noise grows with the gain, and the model has not seen that.
constexpr double kMostGain = 2;

void require_well_exposed(const features::Exposure& exposure) {
  if (exposure.saturated > kMostClippedShare)
    throw InputError(fmt::format("{} of the tile is pure white; expose less", wording::percent(exposure.saturated)));
  if (exposure.brightness < kLeastBrightness) throw InputError("the tile is too dark to measure; add light");
}

Observation observe_file(const ModelData& model, const std::filesystem::path& file) {
  const CaptureOptions& options = model.recipe.capture;
  const cv::Mat frame = read_frames(file, options).front();
  try {
    const cv::Rect area = inspected_area(frame.size(), options);
    require_well_exposed(features::measure_capture(frame(area), model.find_part).exposure);
    const cv::Mat lit = evenly_lit(frame, options);
    Observation seen = observe(frame, lit, area, model.recipe, model.find_part);
    if (model.find_part && !seen.capture.outline.on_background)
      throw InputError("no part stands out from the background");
    model.prints.recognise(lit(area), seen);
    return seen;
  } catch (const InputError& error) {
    throw InputError(file, error.what());
  }
}

}  // namespace

void FlatField::add(const cv::Mat& frame) {
  const features::Capture capture = features::measure_capture(frame, true);
  require_well_exposed(capture.exposure);
  const double scale = kFlatFieldCells / std::max(frame.cols, frame.rows);
  const cv::Size grid(cvCeil(frame.cols * scale), cvCeil(frame.rows * scale));
  if (empty()) {
    sums_ = cv::Mat3f(grid, cv::Vec3f());
    counts_ = cv::Mat1f(grid, 0);
  }
  cv::Mat levels;
  frame.convertTo(levels, CV_32F, frame.depth() == CV_8U ? 1.0 / 255 : 1.0 / 65535);
  cv::resize(levels, levels, grid, 0, 0, cv::INTER_AREA);
  if (levels.channels() == 1) cv::cvtColor(levels, levels, cv::COLOR_GRAY2BGR);
  cv::Mat cover;
  cv::resize(features::part_mask(capture.outline, frame.size()), cover, grid, 0, 0, cv::INTER_AREA);
  cv::accumulate(levels, sums_, cover == 255);
  cv::add(counts_, 1, counts_, cover == 255);
}

cv::Mat3f FlatField::gains() const {
  cv::Mat counts;
  cv::cvtColor(cv::Mat(cv::max(counts_, 1)), counts, cv::COLOR_GRAY2BGR);
  cv::Mat light = sums_ / counts;
  const cv::Scalar mean = cv::mean(light, counts_ > 0);
  features::fill_unknown(light, counts_ > 0);
  cv::Mat gains;
  cv::divide(mean + cv::Scalar::all(1e-3), light + cv::Scalar::all(1e-3), gains);
  return cv::max(cv::min(gains, 5), 0.2);
}

Model relight(const Model& model, const std::filesystem::path& before, const std::filesystem::path& after) {
  ModelData data = model.content();
  const Observation was = observe_file(data, before);
  const Observation is = observe_file(data, after);
  if (was.printed && !(was.print && is.print && was.print->face == is.print->face))
    throw InputError(after,
                     "it does not show the same face as " + before.string() + "; photograph one tile both times");

  Rgb gains = data.recipe.capture.gains.value_or(Rgb{1, 1, 1});
  for (int channel = 0; channel < 3; ++channel) {
    double& gain = gains.at(2 - channel);
    gain = std::round(1e4 * gain * was.capture.histogram.mean[channel] / is.capture.histogram.mean[channel]) / 1e4;
    if (!(gain < kMostGain && gain > 1 / kMostGain))
      throw InputError(after, "the light has changed too much to correct; set the exposure and white balance first");
  }
  data.recipe.capture.gains = gains;
  data.id.clear();
  return make_model(std::move(data));
}

}  // namespace kilnsight::calibrate
