
#include <set>
#include <sstream>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "io/datasets/layouts.hpp"
#include "io/datasets/yolo_text.hpp"
#include "io/images/file_types.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxLabelBytes = 16 * kMebibyte;

/// Where the last folder of this name starts in a path.
std::size_t find_folder(const std::string& path, const std::string& folder) {
  return ("/" + lower_case(path)).rfind("/" + folder + "/");
}

/// What an image shares with its label file: the path, less the extension and the folder images/ or labels/.
std::optional<std::string> label_key(std::string stem, const std::string& folder) {
  const std::size_t start = find_folder(stem, folder);
  if (start == std::string::npos) return std::nullopt;
  return stem.erase(start, folder.size());
}

std::map<int, std::string> read_yolo_names(const fs::path& folder, const Listing& listing) {
  for (const std::string name : {"data.yaml", "data.yml", "dataset.yaml", "classes.txt", "labels/classes.txt"}) {
    const auto found = std::ranges::find(listing.sidecars, name, lower_case);
    if (found == listing.sidecars.end()) continue;
    const fs::path file = folder / *found;
    const std::string text = read_text_file(file, kMaxYamlBytes);
    if (!name.ends_with(".txt")) return parse_yolo_names(text, file.string());
    std::map<int, std::string> names;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines >> std::ws, line);) {
      names.emplace(names.size(), line.substr(0, line.find_last_not_of(" \t") + 1));
    }
    return names;
  }
  throw InputError(folder, "has images/ and labels/, but no data.yaml with the classes' names");
}

std::map<std::string, std::string> label_files_by_key(const Listing& listing) {
  std::map<std::string, std::string> files;
  for (const std::string& name : listing.sidecars) {
    if (extension_of(name) != "txt" || name.ends_with("/classes.txt")) continue;
    if (const auto key = label_key(name.substr(0, name.rfind('.')), "labels")) files.emplace(*key, name);
  }
  return files;
}

/// Of equally frequent classes, the first to be marked.
int most_frequent_label(const std::vector<Mark>& marks) {
  std::map<int, int> counts;
  for (const Mark& mark : marks) ++counts[mark.label];
  return marks.empty()
             ? kGood
             : std::ranges::max_element(marks, {}, [&](const Mark& mark) { return counts[mark.label]; })->label;
}

}  // namespace

bool is_yolo_layout(const Listing& listing) {
  const auto has_folder = [](const Names& names, const std::string& folder) {
    return std::ranges::any_of(names, [&](const std::string& name) { return find_folder(name, folder) != name.npos; });
  };
  return has_folder(listing.images, "images") &&
         (has_folder(listing.sidecars, "labels") || std::ranges::count(listing.sidecars, "data.yaml") > 0);
}

std::vector<Example> read_yolo(const fs::path& folder, const Listing& listing, ClassNumbers& classes,
                               const Notify& warn) {
  const std::map<int, std::string> names = read_yolo_names(folder, listing);
  const std::map<std::string, std::string> label_files = label_files_by_key(listing);
  std::set<std::string> used;
  std::vector<Example> examples;
  Names outside;
  Names unlabelled;
  for (const std::string& name : listing.images) {
    const auto key = label_key(without_image_extension(name), "images");
    if (!key) {
      if (classes.is_good(name.substr(0, name.find('/')))) {
        examples.push_back({.image = {folder / name, name}});
      } else {
        outside.push_back(name);
      }
      continue;
    }
    Example& example = examples.emplace_back(Example{.image = {folder / name, name}});
    const auto found = label_files.find(*key);
    if (found == label_files.end()) {
      unlabelled.push_back(name);
      continue;
    }
    used.insert(*key);
    const fs::path file = folder / found->second;
    example.marks = parse_yolo_labels(read_text_file(file, kMaxLabelBytes), names, file.string());
    for (Mark& mark : example.marks) mark.label = classes.number(names.at(mark.label), folder);
    std::erase_if(example.marks, [](const Mark& mark) { return mark.label == kGood; });
    example.label = most_frequent_label(example.marks);
  }

  Names orphans;
  for (const auto& [key, name] : label_files) {
    if (!used.contains(key)) orphans.push_back(name);
  }
  // YOLO takes an image without a label file as good, so a misplaced labels/ would teach every defect as good.
  if (used.empty()) {
    throw InputError(folder, "no image has a label file; images/NAME.jpg needs labels/NAME.txt");
  }
  warn_of_files(warn, folder, "left out images that are in neither images/ nor good/", outside);
  warn_of_files(warn, folder, "images without a label file count as good", unlabelled);
  warn_of_files(warn, folder, "label files that match no image", orphans);
  return examples;
}

}  // namespace kilnsight
