#include "io/datasets/labels/yolo_selection.hpp"

#include <set>
#include <sstream>

#include "io/datasets/layouts.hpp"
#include "io/datasets/naming.hpp"
#include "io/images/file_types.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

fs::path with_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return fs::path(path).lexically_normal();
}

/// Tools write paths from a folder that their export does not have, as in Roboflow's ../train/images and CVAT's
/// data/images/train/a.jpg, so folders are dropped from the front until it is found. Empty if it is not.
fs::path find_below(const fs::path& base, const std::string& written) {
  constexpr std::size_t kLongestPath = 4096;
  if (written.size() > kLongestPath) return {};
  std::string path = with_slashes(written).string();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  while (!is_there(base / path)) {
    // A last name alone, such as "images", could be anything.
    if (!path.starts_with("../") && std::ranges::count(path, '/') < 2) return {};
    path.erase(0, path.find('/') + 1);
  }
  return (base / path).lexically_normal();
}

/// Ultralytics takes `path` from the working folder or from a folder of data sets, which is unknown here.
fs::path yaml_root(const fs::path& beside, const YamlValue& yaml, const Notify& warn) {
  const auto path = std::ranges::find(yaml.items, "path", &YamlValue::name);
  if (path == yaml.items.end() || path->kind == YamlValue::Kind::nothing) return beside;
  for (const fs::path& base : {beside, beside / "..", fs::current_path()}) {
    if (fs::path root = (base / with_slashes(path->as_text())).lexically_normal(); is_there(root)) return root;
  }
  if (warn)
    warn(printable(path->place) + ": path " + in_quotes(path->text) + " is not there, so the file's folder is used");
  return beside;
}

/// The path with its last images/ called something else.
std::string counterpart(std::string path, const std::string& folder) {
  const std::string images = "/images/";
  const std::size_t start = lower_case(path).rfind(images);
  return start == std::string::npos ? path : path.replace(start, images.size(), "/" + folder + "/");
}

/// Collects absolute paths.
struct YoloFiles {
  const Notify& warn;
  std::set<std::string> images;
  std::set<std::string> labels;
  std::set<std::string> visited;

  void add(const fs::path& path, const fs::path& root) {
    if (!visited.insert(path).second) return;
    if (std::error_code ignored; fs::is_directory(path, ignored)) return add_folder(folder_prefix(path));
    if (has_image_extension(path.string())) return add_image(path);
    constexpr std::size_t kMaxListBytes = 64 * kMebibyte;
    std::istringstream lines(read_text_file(path, kMaxListBytes));
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
      if ((line = trimmed(line)).empty()) continue;
      fs::path image = find_below(path.parent_path(), line);
      if (image.empty()) image = find_below(root, line);
      if (image.empty() || !is_image_file(image))
        throw InputError(fmt::format("{}:{}: there is no image {}", path.string(), number, in_quotes(line)));
      add_image(image);
    }
  }

  void add_folder(const std::string& prefix) {
    for (const std::string& folder : std::set{prefix, counterpart(prefix, "labels"), counterpart(prefix, "masks")}) {
      if (!is_there(folder)) continue;
      const Listing listing = list_folder(folder, warn);
      for (const std::string& name : listing.images) images.insert(folder + name);
      for (const std::string& name : listing.sidecars) labels.insert(folder + name);
    }
  }

  void add_image(const std::string& image) {
    images.insert(image);
    const std::string stem = without_image_extension(image);
    if (const std::string mask = counterpart(stem, "masks"); mask != stem && is_there(mask + ".png"))
      images.insert(mask + ".png");
    for (const std::string& label : {counterpart(stem, "labels") + ".txt", stem + ".txt"}) {
      if (is_there(label)) labels.insert(label);
    }
  }
};

}  // namespace

Selection select_by_yaml(const fs::path& file, const Notify& warn) {
  const YamlValue yaml = parse_yaml(read_text_file(file, kMaxYamlBytes), file);
  Selection selection{.yolo_classes = yolo_names(yaml, file)};
  const fs::path root = yaml_root(fs::canonical(folder_prefix(file.parent_path())), yaml, warn);

  YoloFiles files{warn};
  bool has_splits = false;
  for (const YamlValue& split : yaml.items) {
    if (role_of(split.name) != FolderRole::split || split.kind == YamlValue::Kind::nothing) continue;
    for (const YamlValue& entry : split.as_list()) {
      if (entry.as_text().empty()) continue;
      has_splits = true;
      const fs::path path = find_below(root, entry.text);
      const std::string missing = in_quotes(entry.text) + " is not in " + root.string();
      // Roboflow lists val and test even where the export has none.
      if (!path.empty()) {
        files.add(path, root);
      } else if (split.name == "train") {
        entry.refuse(missing);
      } else if (warn) {
        warn(printable(fmt::format("{}: {}: {}", entry.place, split.name, missing)));
      }
    }
  }
  if (!has_splits) files.add(root, root);
  std::erase_if(files.labels, [](const std::string& label) { return extension_of(label) != "txt"; });

  std::string common = folder_prefix(root);
  for (const auto* paths : {&files.images, &files.labels}) {
    for (const std::string& path : *paths) keep_common_folder(common, path);
  }
  selection.folder = common;
  for (const std::string& path : files.images) selection.listing.images.push_back(path.substr(common.size()));
  for (const std::string& path : files.labels) selection.listing.sidecars.push_back(path.substr(common.size()));
  return selection;
}

}  // namespace kilnsight
