#include "kilnsight/pipeline/model.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "base/files.hpp"
#include "model/model_data.hpp"
#include "model/model_file.hpp"

namespace kilnsight {

std::uint64_t frame_digest(const cv::Mat& frame) {
  std::uint64_t digest = frame.type();
  for (int row = 0; row < frame.rows; ++row)
    digest = XXH3_64bits_withSeed(frame.ptr(row), frame.cols * frame.elemSize(), digest);
  return digest;
}

Model::Model(ModelData data) {
  if (data.id.empty()) data.id = model_id(encode_model(data));
  data.features = std::make_shared<FeatureSet>(data.recipe, data.limits.saw_colour);
  std::map<std::pair<int, std::string>, cv::Size> frames;
  for (const HeldOut& image : data.held_out) frames[{image.part, image.evidence.file}] = image.evidence.size;
  std::vector<cv::Size> sizes;
  sizes.reserve(frames.size());
  for (const auto& [image, size] : frames) sizes.push_back(size);
  data.frame_sizes = FrameSizes(sizes);
  data_ = std::make_shared<const ModelData>(std::move(data));
}

Model Model::load(const std::filesystem::path& file) {
  return from_bytes(read_file(file, kLargestModel), file.string());
}

Model Model::from_bytes(std::string_view bytes, const std::string& source) {
  return Model(decode_model(bytes, source));
}

void Model::save(const std::filesystem::path& file) const { write_file(file, encode_model(*data_)); }

const std::string& Model::id() const { return data_->id; }
const Recipe& Model::recipe() const { return data_->recipe; }
const std::vector<std::string>& Model::classes() const { return data_->classes; }
const std::vector<Prototype>& Model::prototypes() const { return data_->prototypes; }
const Specimens& Model::specimens() const { return data_->specimens; }
const std::vector<HeldOut>& Model::held_out() const { return data_->held_out; }

std::vector<std::string> Model::cautions() const {
  const CaptureLimits& limits = data_->limits;
  std::vector<std::string> missing;
  const auto lacks = [&](const char* check, const char* faults) {
    missing.push_back(
        fmt::format("model {} has no check of {}, so {} can pass; train it again, with at least 10 good images", id(),
                    check, faults));
  };
  if (limits.needs_whole_part && !limits.shape) lacks("the outline", "a straight break, a lump or a loose piece");
  if (!limits.makeup) lacks("the colour histogram", "a missing print or a print-like blot");
  return missing;
}

bool Model::trained_on(const cv::Mat& frame) const {
  return std::ranges::binary_search(data_->digests, frame_digest(frame));
}

}  // namespace kilnsight
