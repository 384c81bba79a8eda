#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <set>
#include <sstream>

#include "datasets/layouts.hpp"
#include "images/file_types.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/yaml.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxLabelBytes = 16 * kMebibyte;

std::vector<double> label_numbers(const std::string& line) {
  std::vector<double> numbers;
  std::istringstream words(line.substr(0, line.find('#')));
  for (std::string word; words >> word;) {
    const std::optional<double> number = plain_number(word);
    if (!number) {
      throw InputError(in_quotes(word) + " is not a number; write decimals with a point, and spaces between numbers");
    }
    numbers.push_back(*number);
  }
  return numbers;
}

Mark mark_from_numbers(const std::vector<double>& numbers, const std::map<int, std::string>& names) {
  if (numbers.size() < 5 || numbers.size() % 2 == 0) {
    throw InputError(fmt::format("expected 'class x y width height' or 'class x1 y1 x2 y2 x3 y3 ...', not {} numbers",
                                 numbers.size()));
  }
  const double label = numbers.front();
  if (label != std::floor(label) || std::abs(label) > INT32_MAX || !names.contains(static_cast<int>(label))) {
    throw InputError(fmt::format("class {} is not among the data set's names", label));
  }
  // Labelling tools let a mark overhang the image a little.
  constexpr double kOverhang = 0.1;
  Mark mark{.label = static_cast<int>(label)};
  for (std::size_t i = 1; i < numbers.size(); i += 2) {
    for (const double share : {numbers[i], numbers[i + 1]}) {
      if (share < -kOverhang || share > 1 + kOverhang) {
        throw InputError(
            fmt::format("{} is outside the image; give shares of its size from 0 to 1, not pixels", share));
      }
    }
    mark.polygon.emplace_back(numbers[i], numbers[i + 1]);
  }
  if (mark.polygon.size() == 2) {
    const cv::Point2f centre = mark.polygon[0];
    const cv::Point2f half = mark.polygon[1] / 2;
    if (half.x < 0 || half.y < 0) throw InputError("a box's width and height cannot be negative");
    const cv::Point2f across(half.x, -half.y);
    mark.polygon = {centre - half, centre + across, centre + half, centre - across};
  }
  return mark;
}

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

std::vector<Mark> parse_yolo_labels(const std::string& text, const std::map<int, std::string>& names,
                                    const std::string& source) {
  std::vector<Mark> marks;
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    try {
      const std::vector<double> numbers = label_numbers(line);
      if (!numbers.empty()) marks.push_back(mark_from_numbers(numbers, names));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", source, number, error.what()));
    }
  }
  return marks;
}

std::map<int, std::string> parse_yolo_names(const std::string& yaml, const std::string& source) {
  const YamlValue root = parse_yaml(yaml, source);
  const auto list = std::ranges::find(root.as_map(), "names", &YamlValue::name);
  if (list == root.items.end() || list->items.empty()) {
    YamlValue{.place = source}.refuse("expected the classes, as in 'names: [crack, pinhole]'");
  }
  std::map<int, std::string> names;
  for (const YamlValue& item : list->items) {
    YamlValue key = item;
    key.kind = YamlValue::Kind::scalar;
    key.text = list->kind == YamlValue::Kind::map ? item.name : std::to_string(names.size());
    if (item.as_text().empty()) item.refuse("a class has no name");
    if (!names.emplace(key.as_integer({0}), item.text).second) item.refuse("given twice");
  }
  return names;
}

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
      outside.push_back(name);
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
  warn_of_files(warn, folder, "left out images that are not in an images/ folder", outside);
  warn_of_files(warn, folder, "images without a label file count as good", unlabelled);
  warn_of_files(warn, folder, "label files that match no image", orphans);
  return examples;
}

}  // namespace kilnsight
