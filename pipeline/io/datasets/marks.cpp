#include "io/datasets/marks.hpp"

#include <opencv2/core.hpp>

#include "io/datasets/naming.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

/// Empty if it cannot be read.
cv::Size size_of_image(const fs::path& file) try {
  return read_frames(file, {.bit_depth = 16}).front().size();
} catch (const InputError&) {
  return {};
}

/// Whether `inner` lies within `outer`, but for the pixel or two by which converters differ.
bool lies_within(cv::Rect inner, cv::Rect outer) {
  constexpr int kSlack = 2;
  return ((outer - cv::Point(kSlack, kSlack) + cv::Size(2 * kSlack, 2 * kSlack)) & inner) == inner;
}

bool is_same_mark(const MarkOutline& one, const MarkOutline& other) {
  return lies_within(one.extent, other.extent) && lies_within(other.extent, one.extent) &&
         name_key(one.name) == name_key(other.name);
}

std::size_t corner_count(const std::vector<MarkOutline>& outlines) {
  std::size_t count = 0;
  for (const MarkOutline& outline : outlines) count += outline.corners.size();
  return count;
}

/// Labels that were converted to another form often lie beside the first. Of those that agree, the finer is used.
std::vector<MarkOutline> agreed_outlines(const fs::path& folder, const LabelledImage& image, cv::Size size) {
  std::vector<MarkOutline> agreed;
  for (const Label* label : image.labels) {
    std::vector<MarkOutline> outlines = reading(fmt::format("{}, for {}", (folder / label->file).string(), image.name),
                                                [&] { return outlines_of(label->annotation, size); });
    const Label* first = image.labels.front();
    if (label != first && !std::ranges::is_permutation(outlines, agreed, is_same_mark)) {
      throw InputError(folder, fmt::format("{} and {} mark {} differently; remove the one that is out of date",
                                           first->file, label->file, image.name));
    }
    if (corner_count(outlines) > corner_count(agreed)) agreed = std::move(outlines);
  }
  return agreed;
}

std::vector<MarkOutline> mask_outlines(const fs::path& folder, const LabelledImage& image, cv::Size size) {
  Example example{.image = {.name = image.name}, .mask = folder / image.mask->file};
  std::map<std::string, int> numbers;
  example.palette = image.mask->palette(
      [&](const std::string& name) { return numbers.emplace(name, numbers.size() + 1).first->second; });
  const cv::Mat painted = read_mask(example, size);
  Annotation annotation;
  for (const auto& [name, number] : numbers)
    annotation.add({.name = name, .paint = [&, number = number] { return Patch{painted == number}; }});
  return reading(example.mask, [&] { return outlines_of(annotation, size); });
}

}  // namespace

ImageMarks marks_on(const fs::path& folder, const LabelledImage& image) {
  const cv::Size size = size_of_image(folder / image.name);
  if (size.empty()) return {};
  ImageMarks marks{size, agreed_outlines(folder, image, size)};
  if (image.mask == nullptr || image.mask->classes.empty()) return marks;
  std::vector<MarkOutline> more = mask_outlines(folder, image, size);
  std::erase_if(more, [&](const MarkOutline& piece) {
    return std::ranges::any_of(marks.outlines, [&](const MarkOutline& mark) {
      return lies_within(piece.extent, mark.extent) && (!image.mask->has_legend || piece.name == mark.name);
    });
  });
  std::ranges::move(more, std::back_inserter(marks.outlines));
  return marks;
}

}  // namespace kilnsight
