#pragma once

#include "io/datasets/masks/mask_pixels.hpp"

namespace kilnsight {

/// The class of each colour in a data set's masks.
using Legend = std::map<MaskColour, std::string>;

/// Whether a file of this name, in lower case, may hold one.
bool may_be_legend(const std::string& name);

/// From CVAT's labelmap.txt and label_colors.txt, Roboflow's _classes.csv, or a list of names that starts with the
/// background, as LabelMe's class_names.txt does. Empty for other text. Throws InputError, naming `file` and the line.
Legend parse_legend(const std::string& text, const std::filesystem::path& file);

}  // namespace kilnsight
