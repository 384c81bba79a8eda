#include <map>
#include <opencv2/core.hpp>

#include "base/text.hpp"
#include "io/datasets/labels/json.hpp"

namespace kilnsight {
namespace {

using nlohmann::json;

/// Each letter from '0' holds five bits of a signed number, lowest first, and a sixth that says that more follow. From
/// the fourth on, a number is the change from the run before last.
std::vector<double> unpacked_runs(const std::string& letters) {
  constexpr int kBits = 5;
  constexpr int kMore = 1 << kBits;
  constexpr int kSign = kMore / 2;
  std::vector<double> runs;
  std::int64_t number = 0;
  int shift = 0;
  for (const char letter : letters) {
    const int code = letter - '0';
    if (code < 0 || code >= 2 * kMore || shift > 6 * kBits) throw InputError("'counts' is not COCO's run-length code");
    number |= std::int64_t{code % kMore} << shift;
    shift += kBits;
    if (code >= kMore) continue;
    if (code >= kSign) number -= std::int64_t{1} << shift;
    runs.push_back(static_cast<double>(number) + (runs.size() > 2 ? runs[runs.size() - 2] : 0));
    number = shift = 0;
  }
  return runs;
}

/// COCO's runs go down the columns.
std::function<Patch()> column_painter(const json& mask, cv::Size& image) {
  const std::vector<double> sides = json_numbers(json_list(mask, "size"));
  if (sides.size() != 2) throw InputError("'size' must be [height, width]");
  const cv::Size size = stated_size(sides[1], sides[0]);
  if (image.empty()) image = size;
  if (size != image) {
    throw InputError(fmt::format("the mask is {} x {} pixels, but its image is listed as {} x {}", size.width,
                                 size.height, image.width, image.height));
  }
  const json& counts = json_member(mask, "counts");
  return [paint = run_painter(counts.is_string() ? unpacked_runs(counts) : json_numbers(counts),
                              {0, 0, size.height, size.width})] {
    const Patch patch = paint();
    return patch.pixels.empty() ? patch : Patch{patch.pixels.t(), {patch.origin.y, patch.origin.x}};
  };
}

void add_coco_object(const json& object, const std::string& name, Annotation& annotation) {
  const json& segmentation = json_member(object, "segmentation");
  if (segmentation.is_object() && !segmentation.empty())
    return annotation.add({.name = name, .paint = column_painter(segmentation, annotation.size)});

  const std::size_t before = annotation.shapes.size();
  const bool is_nested = !segmentation.empty() && segmentation.front().is_array();
  for (const json& polygon : is_nested || segmentation.empty() ? segmentation : json::array({segmentation})) {
    if (Corners corners = paired(json_numbers(polygon)); corners.size() > 2) annotation.add({name, std::move(corners)});
  }
  if (annotation.shapes.size() > before) return;

  const Corners box = paired(json_numbers(json_list(object, "bbox")));
  if (box.size() != 2 || box[1].x < 0 || box[1].y < 0) throw InputError("'bbox' must be [x, y, width, height]");
  // CVAT keeps a turned box upright, and adds its angle.
  const double degrees = json_number(json_member(object, "attributes"), "rotation");
  annotation.add({name, box_corners(box[0], box[0] + box[1], degrees)});
}

/// What `read` makes of each entry of a list, by the entry's id.
template <class Read>
auto entries_by_id(const json& file, const std::string& list, const Read& read) {
  std::map<std::string, std::invoke_result_t<Read, json>> entries;
  for (const json& entry : json_list(file, list)) {
    reading(fmt::format("entry {} of '{}'", entries.size() + 1, list), [&] {
      if (!entries.emplace(json_text(entry, "id"), read(entry)).second) throw InputError("its id is used twice");
    });
  }
  return entries;
}

template <class Entries>
auto& entry_named(Entries& entries, const json& object, const std::string& key) {
  const auto found = entries.find(json_text(object, key));
  if (found == entries.end()) throw InputError(fmt::format("{} {} is not listed", key, in_quotes(object[key].dump())));
  return found->second;
}

}  // namespace

std::vector<Annotation> read_coco(const json& file) {
  const auto names = entries_by_id(file, "categories", [](const json& entry) { return json_text(entry, "name"); });
  auto images = entries_by_id(file, "images", [](const json& entry) {
    return Annotation{json_text(entry, "file_name"),
                      stated_size(json_number(entry, "width"), json_number(entry, "height"))};
  });
  for (int number = 0; const json& object : json_list(file, "annotations")) {
    if (object.contains("segments_info")) refuse_label_form();
    reading(fmt::format("entry {} of 'annotations'", ++number), [&] {
      add_coco_object(object, entry_named(names, object, "category_id"), entry_named(images, object, "image_id"));
    });
  }
  std::vector<Annotation> annotations;
  annotations.reserve(images.size());
  for (auto& [id, image] : images) annotations.push_back(std::move(image));
  return annotations;
}

}  // namespace kilnsight
