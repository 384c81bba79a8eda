#include "kilnsight/features/image_texture.hpp"

#include <tbb/combinable.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "descriptors/global/image_stage.hpp"

namespace kilnsight::features {
namespace {

using StageTallies = std::vector<std::vector<int64_t>>;

const std::vector<ImageStage>& all_image_stages() {
  static const std::vector<ImageStage> stages = {glcm_stage(), lbp_stage(), gabor_stage(), cielab_stage()};
  return stages;
}

const ImageStage& find_image_stage(const std::string& name) {
  const auto found = std::ranges::find(all_image_stages(), name, &ImageStage::name);
  if (found == all_image_stages().end()) throw std::invalid_argument("there is no whole-image stage '" + name + "'");
  return *found;
}

ImageBand cut_image_band(const cv::Mat& frame, int top) {
  const cv::Mat rows = frame.rowRange(top, std::min(frame.rows, top + ImageBand::kRows + ImageBand::kMargin));
  ImageBand band{.pixels = rows, .own_rows = std::min(rows.rows, ImageBand::kRows)};
  if (rows.depth() != CV_8U) rows.convertTo(band.pixels, CV_8U, 255.0 / 65535);
  band.grey = band.pixels;
  if (rows.channels() != 1) cv::cvtColor(band.pixels, band.grey, cv::COLOR_BGR2GRAY);
  return band;
}

StageTallies tally_frame(const cv::Mat& frame, const std::vector<std::string>& stages) {
  StageTallies total;
  for (const std::string& stage : stages) total.emplace_back(find_image_stage(stage).tally_count);

  tbb::combinable<StageTallies> by_thread([&] { return total; });
  tbb::parallel_for(0, frame.rows, ImageBand::kRows, [&](int top) {
    const ImageBand band = cut_image_band(frame, top);
    for (size_t k = 0; k < stages.size(); ++k) find_image_stage(stages[k]).tally(band, by_thread.local()[k]);
  });
  by_thread.combine_each([&](const StageTallies& share) {
    for (size_t k = 0; k < stages.size(); ++k) {
      std::ranges::transform(total[k], share[k], total[k].begin(), std::plus());
    }
  });
  return total;
}

class GlobalMap : public FeatureMap {
 public:
  void describe(int, cv::Range, float* features) const override { std::ranges::copy(values, features); }

  std::vector<float> values;
};

class GlobalDescriptor : public Descriptor {
 public:
  GlobalDescriptor(std::vector<std::string> stages, std::shared_ptr<const Descriptor> texture)
      : stages_(std::move(stages)), texture_(std::move(texture)) {
    set_features(image_feature_labels(stages_));
    stride = size();
    signature_size = texture_->signature_size;
    versions = texture_->versions;
    for (const std::string& stage : stages_) versions[stage] = find_image_stage(stage).version;
  }

  std::unique_ptr<FeatureMap> map(const cv::Mat& frame, const Capture& capture) const override {
    auto map = std::make_unique<GlobalMap>();
    map->cell_size = frame.size();
    map->inside = cv::Mat1b(1, 1, 255);
    map->signature = texture_->map(frame, capture)->signature;
    map->values =
        image_features(frame(cv::boundingRect(capture.outline.corners) & cv::Rect({}, frame.size())), stages_);
    return map;
  }

 private:
  std::vector<std::string> stages_;
  std::shared_ptr<const Descriptor> texture_;
};

}  // namespace

std::shared_ptr<const Descriptor> global_descriptor(const std::vector<std::string>& stages,
                                                    std::shared_ptr<const Descriptor> texture) {
  return std::make_shared<GlobalDescriptor>(stages, std::move(texture));
}

std::vector<std::string> image_stage_names() {
  std::vector<std::string> names;
  for (const ImageStage& stage : all_image_stages()) names.push_back(stage.name);
  return names;
}

std::vector<Feature> image_feature_labels(const std::vector<std::string>& stages) {
  std::vector<Feature> labels;
  for (const std::string& stage : stages) std::ranges::copy(find_image_stage(stage).labels, std::back_inserter(labels));
  return labels;
}

std::vector<float> image_features(const cv::Mat& frame, const std::vector<std::string>& stages) {
  const bool whole_numbers = frame.depth() == CV_8U || frame.depth() == CV_16U;
  if (frame.empty() || !whole_numbers || (frame.channels() != 1 && frame.channels() != 3)) {
    throw std::invalid_argument("whole-image features need a grey or BGR image of 8 or 16 bits");
  }
  const StageTallies tallies = tally_frame(frame, stages);
  std::vector<float> values;
  for (size_t k = 0; k < stages.size(); ++k) {
    std::ranges::copy(find_image_stage(stages[k]).summarise(tallies[k]), std::back_inserter(values));
  }
  return values;
}

}  // namespace kilnsight::features
