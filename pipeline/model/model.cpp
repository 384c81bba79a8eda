#include "kilnsight/pipeline/model.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "base/files.hpp"
#include "model/model_data.hpp"
#include "model/model_file.hpp"

namespace kilnsight {

std::int64_t frame_digest(const cv::Mat& frame) {
  std::uint64_t digest = frame.type();
  for (int row = 0; row < frame.rows; ++row)
    digest = XXH3_64bits_withSeed(frame.ptr(row), frame.cols * frame.elemSize(), digest);
  return static_cast<std::int64_t>(digest);
}

Model make_model(ModelData data) {
  if (data.id.empty()) {
    const std::string bytes = encode_model(data);
    if (bytes.size() > kLargestModel)
      throw InputError(
          fmt::format("the model would be over {} MiB; train on fewer faces or images", kLargestModel / kMebibyte));
    data.id = model_id(bytes);
  }
  return Model(std::make_shared<const Model::Content>(Model::Content{std::move(data)}));
}

Model Model::load(const std::filesystem::path& file) {
  return from_bytes(read_file(file, kLargestModel), file.string());
}

Model Model::from_bytes(std::string_view bytes, const std::string& source) {
  return make_model(decode_model(bytes, source));
}

void Model::save(const std::filesystem::path& file) const { write_file(file, encode_model(*content_)); }

const std::string& Model::id() const { return content_->id; }
const Recipe& Model::recipe() const { return content_->recipe; }
const std::vector<std::string>& Model::classes() const { return content_->classes; }
const std::vector<Prototype>& Model::prototypes() const { return content_->prototypes; }

const std::vector<std::string>& Model::shades() const { return content_->checks.references.shades.names; }
int Model::faces() const { return static_cast<int>(content_->prints.faces().size()); }

cv::Mat Model::face_picture(const FaceSeen& face, int longest_side) const {
  return content_->prints.face(face.number)->picture(face.turn, longest_side);
}

std::vector<std::string> Model::cautions() const {
  const auto& tolerances = content_->checks.tolerances;
  std::vector<std::string> missing;
  const auto lacks = [&](const char* check, const char* faults) {
    missing.push_back(fmt::format("model {} has no check of {}, so {} can pass; train it again", id(), check, faults));
  };
  if (content_->checks.references.part_area > 0 && !tolerances.contains("outline"))
    lacks("the outline", "a straight break, a lump or a loose piece");
  if (!tolerances.contains("colour_histogram/darker"))
    lacks("the colour histogram", "a missing print or a print-like blot");
  if (!tolerances.contains("shade")) lacks("size or shade", "a part that is too small or too dark");
  if (!content_->faintest_probes && recipe().classifier.level == Level::cell)
    lacks("coarser resolutions", "a soft stain, or a crack in coarse grain,");
  return missing;
}

bool Model::trained_on(const cv::Mat& frame) const {
  return std::ranges::binary_search(content_->digests, frame_digest(frame));
}

}  // namespace kilnsight
