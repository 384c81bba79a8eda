#include "kilnsight/pipeline/dataset.hpp"

#include <set>

#include "io/datasets/layouts.hpp"
#include "io/datasets/naming.hpp"
#include "io/images/file_types.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

/// YOLO's users are used to giving data.yaml in place of its folder.
fs::path dataset_folder(const fs::path& given) {
  std::error_code ignored;
  const std::string extension = extension_of(given.string());
  if ((extension != "yaml" && extension != "yml") || !fs::is_regular_file(given, ignored)) return given;
  return given.has_parent_path() ? given.parent_path() : ".";
}

void sort_classes_by_name(Dataset& dataset) {
  const Names as_met = dataset.classes;
  std::sort(dataset.classes.begin() + 1, dataset.classes.end());
  std::vector<int> renumbered;
  for (const std::string& name : as_met) {
    renumbered.push_back(std::ranges::find(dataset.classes, name) - dataset.classes.begin());
  }
  for (Example& example : dataset.examples) {
    example.label = renumbered[example.label];
    for (Mark& mark : example.marks) mark.label = renumbered[mark.label];
  }
}

}  // namespace

Dataset load_dataset(const std::vector<fs::path>& folders, const Recipe& recipe, const Notify& warn) {
  std::vector<fs::path> roots;
  std::ranges::transform(folders, std::back_inserter(roots), dataset_folder);
  Dataset dataset;
  ClassNumbers classes(recipe.training.good_class);
  std::vector<FoundImage> found;
  std::set<std::string> seen;
  for (const fs::path& folder : roots) {
    const Listing listing = list_folder(folder, warn);
    std::vector<Example> examples =
        (is_yolo_layout(listing) ? read_yolo : read_class_folders)(folder, listing, classes, warn);
    if (examples.empty()) throw InputError(folder, "holds no images");
    const std::string prefix = folder_prefix(folder);
    for (Example& example : examples) {
      if (!seen.insert(prefix + example.image.name).second) continue;
      found.push_back({&folder, example.image.name});
      dataset.examples.push_back(std::move(example));
    }
  }

  const Names names = distinct_names(found);
  const Names ids = part_ids(found, names, recipe.parts, warn);
  for (std::size_t i = 0; i < found.size(); ++i) {
    dataset.examples[i].image.name = names[i];
    dataset.examples[i].part = ids[i];
  }
  dataset.classes = classes.names();
  sort_classes_by_name(dataset);
  return dataset;
}

}  // namespace kilnsight
