#include "io/datasets/masks/mask_files.hpp"

#include <re2/re2.h>

#include <unordered_map>

#include "base/in_order.hpp"
#include "io/datasets/layouts.hpp"
#include "io/datasets/masks/mask_pixels.hpp"
#include "io/datasets/naming.hpp"
#include "io/images/file_types.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

enum class IsMask { no, perhaps, yes };

bool looks_like_a_mask(const std::filesystem::path& file) try {
  constexpr double kLeastFlat = 0.75;
  return flat_share(read_mask_pixels(file)) >= kLeastFlat;
} catch (const InputError&) {
  return false;  // It is reported as an image that cannot be read.
}

/// `stems` counts the images by their paths less the extension.
IsMask by_name(const std::string& image, const std::unordered_map<std::string, int>& stems) {
  if (lies_in(image, FolderRole::masks) || lies_in(image, FolderRole::by_products)) return IsMask::yes;
  const std::string stem = without_image_extension(image);
  if (const std::string lower = lower_case(stem); lower.ends_with("_mask")) {
    if (stems.contains(stem.substr(0, lower.rfind('_')))) return IsMask::yes;
  }
  static const RE2 hint(R"((?i)(^|[/_. -])(masks?|labels?|annotations?|gt|seg|segmentations?)($|[/_. -]))");
  const bool is_twin = stems.at(stem) > 1 && !extension_of(image).starts_with('j');
  return is_twin || RE2::PartialMatch(stem, hint) ? IsMask::perhaps : IsMask::no;
}

}  // namespace

Names take_masks(const std::filesystem::path& folder, Names& images) {
  std::unordered_map<std::string, int> stems;
  for (const std::string& image : images) ++stems[without_image_extension(image)];
  Names masks;
  Names photographs;
  const auto is_mask = [&](std::size_t index) {
    const IsMask named = by_name(images[index], stems);
    return named == IsMask::yes || (named == IsMask::perhaps && looks_like_a_mask(folder / images[index]));
  };
  work_in_order(images.size(), is_mask,
                [&](std::size_t index, bool mask) { (mask ? masks : photographs).push_back(images[index]); });
  images = std::move(photographs);
  return masks;
}

std::string masked_name(const std::string& mask) {
  static const RE2 ending(R"((?i)[_. -](mask|label|gt|seg)$)");
  std::string name = without_image_extension(leaf_of(mask));
  RE2::Replace(&name, ending, "");
  return name;
}

}  // namespace kilnsight
