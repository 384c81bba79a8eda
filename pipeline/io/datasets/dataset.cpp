#include "kilnsight/pipeline/dataset.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <list>
#include <set>

#include "config/part_pattern.hpp"
#include "io/datasets/examples.hpp"
#include "io/datasets/layouts.hpp"
#include "io/datasets/naming.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

/// The same order from every form of label, each mark once. Of equally frequent classes, the image takes the first.
void sort_marks(Example& example) {
  const auto before = [](const Mark& one, const Mark& other) {
    const auto height = [](cv::Point2f at) { return std::pair(at.y, at.x); };
    if (one.label != other.label) return one.label < other.label;
    return std::ranges::lexicographical_compare(one.polygon, other.polygon, {}, height, height);
  };
  std::vector<Mark>& marks = example.marks;
  std::ranges::sort(marks, before);
  marks.erase(std::unique(marks.begin(), marks.end(), std::not_fn(before)), marks.end());
  std::map<int, int> counts;
  for (const Mark& mark : marks) ++counts[mark.label];
  const auto frequency = [&](const Mark& mark) { return counts[mark.label]; };
  if (!marks.empty()) example.label = std::ranges::max_element(marks, {}, frequency)->label;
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
    for (auto& [colour, label] : example.palette.classes) label = renumbered[label];
    sort_marks(example);
  }
}

/// Roboflow names each flipped or turned copy of NAME.jpg "NAME_jpg.rf.HASH.jpg", in whichever split it lies.
void join_augmented_copies(std::vector<Example>& examples) {
  static const RE2 copy_name(R"(^(.+?)[.-]rf[.-][0-9A-Za-z]{16})");
  std::map<Names, std::string> part_of_original;
  for (Example& example : examples) {
    std::string stem;
    if (example.part_is_given || !RE2::PartialMatch(example.image.path.filename().string(), copy_name, &stem)) continue;
    Names original = place_of(folder_prefix(example.image.path.parent_path()));
    std::erase_if(original, [](const std::string& folder) { return role_of(folder) == FolderRole::split; });
    original.push_back(stem);
    example.part = part_of_original.emplace(original, example.part).first->second;
  }
}

/// Marked images alone can be trained on, but not beside a class without marks, which may be the good one.
void check_for_good_class(const Dataset& dataset, DatasetUse use, const Notify& warn) {
  std::set<int> unmarked;
  std::set<int> marked;
  for (const Example& example : dataset.examples) {
    unmarked.insert(example.label);
    for (const Mark& mark : example.marks) marked.insert(mark.label);
  }
  std::erase_if(unmarked, [&](int label) { return marked.contains(label); });
  if (unmarked.empty() || unmarked.contains(kGood)) return;
  Names found;
  std::transform(dataset.classes.begin() + 1, dataset.classes.end(), std::back_inserter(found), in_quotes);
  const std::string message = fmt::format(
      "there is no good class, only {}; put good images in a folder good/, or set training.good_class to the name of "
      "theirs",
      fmt::join(found, ", "));
  if (use == DatasetUse::training || !marked.empty()) throw InputError(message);
  if (warn) warn(message);
}

}  // namespace

Dataset load_dataset(const std::vector<fs::path>& paths, const Recipe& recipe, const Notify& warn, DatasetUse use) {
  Dataset dataset;
  ClassNumbers classes(recipe.training.good_class);
  std::list<fs::path> folders;
  std::vector<FoundImage> found;
  std::set<std::string> seen;
  for (const fs::path& path : paths) {
    ExampleSet set = read_examples(path, classes, warn);
    const fs::path& folder = folders.emplace_back(set.folder);
    const std::string prefix = folder_prefix(folder);
    for (Example& example : set.examples) {
      if (!seen.insert(prefix + example.image.name).second) continue;
      found.push_back({&folder, example.image.name});
      dataset.examples.push_back(std::move(example));
    }
  }

  const Names names = distinct_names(found);
  const Names ids = part_ids(found, names, recipe.parts, warn);
  const PartPattern pattern(recipe.parts.pattern);
  for (std::size_t i = 0; i < found.size(); ++i) {
    dataset.examples[i].image.name = names[i];
    dataset.examples[i].part = ids[i];
    dataset.examples[i].part_is_given = pattern.id_in(printable(found[i].below)).has_value();
  }
  join_augmented_copies(dataset.examples);
  dataset.classes = classes.names();
  sort_classes_by_name(dataset);
  check_for_good_class(dataset, use, warn);
  return dataset;
}

}  // namespace kilnsight
