#include "io/datasets/masks/mask_set.hpp"

#include <fmt/core.h>

#include <set>

#include "base/in_order.hpp"
#include "config/yaml.hpp"
#include "io/datasets/nearest_files.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

/// What Pascal VOC paints where it has no class, as along the edges of objects.
constexpr MaskColour kVocVoid = 0xe0e0c0;

std::array<int, 3> rgb_of(MaskColour colour) {
  return {static_cast<int>(colour >> 16), static_cast<int>(colour >> 8 & 0xff), static_cast<int>(colour & 0xff)};
}

/// "3" for a number, and "255,0,0" for a colour.
std::string colour_words(MaskColour colour) {
  const auto [red, green, blue] = rgb_of(colour);
  return colour == grey_colour(red) ? std::to_string(red) : fmt::format("{},{},{}", red, green, blue);
}

void survey_masks(const fs::path& folder, std::vector<Mask>& masks) {
  const auto survey = [&](std::size_t index) {
    Mask mask = masks[index];
    const cv::Mat pixels = read_mask_pixels(folder / mask.file);
    const double flat = flat_share(pixels);
    constexpr double kLeastFlat = 0.25;
    if (flat < kLeastFlat) throw InputError(folder / mask.file, "this is a photograph, not a mask of plain colours");
    mask.border = flat < 1 ? border_colour(pixels) : std::nullopt;
    mask.paint = paint_on(pixels, mask.background);
    return mask;
  };
  work_in_order(masks.size(), survey, [&](std::size_t index, Mask mask) { masks[index] = std::move(mask); });
}

/// Without a legend, the background is the colour that surrounds most masks, and black if none does.
void survey_on_common_background(const fs::path& folder, std::vector<Mask>& masks) {
  survey_masks(folder, masks);
  std::map<MaskColour, int> votes = {{0, 0}};
  for (const Mask& mask : masks) {
    if (!mask.has_legend && mask.border) ++votes[*mask.border];
  }
  const MaskColour background =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  for (Mask& mask : masks) {
    if (mask.has_legend) continue;
    mask.background = background;
    if (!mask.border || mask.border == background) continue;
    throw InputError(folder / mask.file,
                     fmt::format("its background has the colour {}, but that of other masks has {}; use one for all, "
                                 "or fill the mask if all of the image is defective",
                                 colour_words(*mask.border), colour_words(background)));
  }
  if (background != 0) survey_masks(folder, masks);
}

void name_by_legend(const fs::path& file, const Legend& legend, const ClassNumbers& classes, Mask& mask) {
  std::set<std::string> defects;
  for (const auto& [colour, name] : legend) {
    if (!classes.marks_good(name)) defects.insert(name);
  }
  for (const auto& [colour, area] : mask.paint.areas) {
    const auto distance = [rgb = rgb_of(colour)](const Legend::value_type& entry) {
      const std::array other = rgb_of(entry.first);
      return std::hypot(rgb[0] - other[0], rgb[1] - other[1], rgb[2] - other[2]);
    };
    const auto& nearest = *std::ranges::min_element(legend, {}, distance);
    constexpr double kBlurredColour = 64;
    if (distance(nearest) <= (mask.paint.is_soft ? kBlurredColour : 0)) {
      if (defects.contains(nearest.second)) mask.classes[colour] = nearest.second;
    } else if (colour == kVocVoid) {
      continue;
    } else if (defects.size() == 1 && mask.border && colour != mask.border) {
      mask.classes[colour] = *defects.begin();
    } else {
      throw InputError(file, fmt::format("the list of classes has none for its colour {}", colour_words(colour)));
    }
  }
}

/// Without a legend, a colour stands for a class only where the masks show that it does.
class ColourClasses {
 public:
  explicit ColourClasses(const std::vector<Mask>& masks)
      : any_soft_(std::ranges::any_of(masks, [](const Mask& mask) { return mask.paint.is_soft; })) {
    std::set<std::string> folders;
    bool is_shared = false;
    for (const Mask& mask : masks) {
      std::set<MaskColour> colours;
      for (const auto& [colour, area] : mask.paint.areas) {
        if (!mask.has_legend && colour != kVocVoid) colours.insert(meant(colour));
      }
      if (mask.folder_class.empty()) outside_folders_.insert(colours.begin(), colours.end());
      if (mask.folder_class.empty() || colours.empty()) continue;
      folders.insert(mask.folder_class);
      if (colours.size() == 1)
        is_shared |= owners_.emplace(*colours.begin(), mask.folder_class).first->second != mask.folder_class;
    }
    // Otherwise the colours may number the defects in each image.
    for (const auto& [colour, owner] : owners_) folders.erase(owner);
    if (is_shared || !folders.empty()) owners_.clear();
  }

  std::string name(const Mask& mask, MaskColour painted) const {
    const MaskColour colour = meant(painted);
    if (mask.folder_class.empty()) return outside_folders_.size() == 1 ? "defect" : "defect " + colour_words(colour);
    const auto owner = owners_.find(colour);
    return owner == owners_.end() ? mask.folder_class : owner->second;
  }

 private:
  /// Of a blurred colour only the hue can be trusted.
  MaskColour meant(MaskColour colour) const {
    if (!any_soft_) return colour;
    const std::array rgb = rgb_of(colour);
    MaskColour hue = 0;
    for (const int channel : rgb) hue = hue << 8 | (2 * channel > std::ranges::max(rgb) ? 0xff : 0);
    return hue;
  }

  bool any_soft_;
  std::set<MaskColour> outside_folders_;
  /// The folder in whose masks, and in no other's, a colour is found alone.
  Legend owners_;
};

}  // namespace

MaskPalette Mask::palette(const std::function<int(const std::string& name)>& number) const {
  MaskPalette numbered{background};
  for (const auto& [colour, area] : paint.areas)
    numbered.classes[colour] = classes.contains(colour) ? number(classes.at(colour)) : kGood;
  return numbered;
}

void read_mask_set(const fs::path& folder, const Names& sidecars, const ClassNumbers& classes,
                   std::vector<Mask>& masks) {
  const NearestFiles legend_files(sidecars, may_be_legend);
  std::map<std::string, Legend> legends;
  const auto legend_of = [&](const Mask& mask) -> const Legend& {
    const auto [entry, is_new] = legends.try_emplace(parent_of(mask.file));
    for (const std::string& file : is_new ? legend_files.for_file(mask.file) : Names()) {
      if (entry->second.empty())
        entry->second = parse_legend(read_text_file(folder / file, kMaxYamlBytes), folder / file);
    }
    return entry->second;
  };
  for (Mask& mask : masks) {
    const Legend& legend = legend_of(mask);
    mask.has_legend = !legend.empty();
    if (legend.contains(0) && !classes.marks_good(legend.at(0))) mask.background = kVocVoid;
  }
  survey_on_common_background(folder, masks);

  const ColourClasses colours(masks);
  for (Mask& mask : masks) {
    if (mask.has_legend) name_by_legend(folder / mask.file, legend_of(mask), classes, mask);
    for (const auto& [colour, area] : mask.paint.areas) {
      if (!mask.has_legend && colour != kVocVoid) mask.classes[colour] = colours.name(mask, colour);
    }
  }
}

}  // namespace kilnsight
