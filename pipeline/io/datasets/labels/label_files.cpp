#include "io/datasets/labels/label_files.hpp"

#include <fstream>

#include "io/datasets/labels/label_text.hpp"
#include "io/datasets/layouts.hpp"
#include "io/datasets/listing.hpp"
#include "io/datasets/nearest_files.hpp"
#include "io/images/file_types.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxYoloBytes = 16 * kMebibyte;
constexpr std::size_t kMaxDocumentBytes = 256 * kMebibyte;

bool is_class_list(const std::string& name) {
  return name == "classes.txt" || name.ends_with(".names") || name.ends_with(".labels");
}

bool is_usual_yaml(const std::string& file) {
  const std::string name = lower_case(leaf_of(file));
  return name == "data.yaml" || name == "data.yml" || name == "dataset.yaml";
}

/// The start of any text file, as far as it is ASCII, whatever its encoding.
std::string ascii_start(const fs::path& file) {
  std::string start(4 * kKibibyte, '\0');
  if (std::error_code ignored; fs::is_regular_file(file, ignored))
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  std::erase_if(start, [](unsigned char byte) { return byte == 0 || byte > 127; });
  return start;
}

/// The classes of each YOLO file: those of the nearest YAML file that has any, or else of the nearest list.
class YoloClasses {
 public:
  YoloClasses(fs::path folder, const Names& sidecars)
      : folder_(std::move(folder)), yamls_(sidecars, is_yaml), lists_(sidecars, is_class_list) {}

  /// Empty if no file names any.
  const NumberedNames& for_file(const std::string& file) {
    const auto [entry, is_new] = by_folder_.try_emplace(parent_of(file));
    if (is_new) entry->second = look_up(file);
    return entry->second;
  }

 private:
  NumberedNames look_up(const std::string& file) const {
    Names sources = yamls_.for_file(file);
    const bool has_usual = std::ranges::any_of(sources, is_usual_yaml);
    std::erase_if(sources, [&](const std::string& yaml) {
      return has_usual ? !is_usual_yaml(yaml) : ("\n" + ascii_start(folder_ / yaml)).find("\nnames") == yaml.npos;
    });
    if (sources.empty()) sources = lists_.for_file(file);
    NumberedNames names = sources.empty() ? NumberedNames() : read(sources.front());
    for (std::size_t i = 1; i < sources.size(); ++i) {
      if (read(sources[i]) == names) continue;
      throw InputError(folder_, fmt::format("{} and {} name different classes; give the right one as the data set, or "
                                            "remove the other",
                                            sources.front(), sources[i]));
    }
    return names;
  }

  NumberedNames read(const std::string& source) const {
    const std::string path = (folder_ / source).string();
    const std::string text = read_text_file(path, kMaxYamlBytes);
    return is_yaml(source) ? yolo_names(parse_yaml(text, path), path) : parse_name_list(text);
  }

  fs::path folder_;
  NearestFiles yamls_;
  NearestFiles lists_;
  std::map<std::string, NumberedNames> by_folder_;
};

class LabelReader {
 public:
  LabelReader(const fs::path& folder, const Names& sidecars, const ImageIndex& images, const NumberedNames& classes)
      : folder_(folder), images_(images), given_classes_(classes), classes_(folder, sidecars) {}

  void read(const std::string& file) {
    const std::string extension = extension_of(file);
    if (lies_in(file, FolderRole::by_products) || is_class_list(lower_case(leaf_of(file)))) return;
    if (extension == "txt") read_yolo(file);
    if (extension == "json" || extension == "xml") read_document(file, extension == "json");
    const bool is_table = extension == "csv" || extension == "tsv" || extension == "jsonl";
    if (is_table && speaks_of_labels(ascii_start(folder_ / file))) reading(folder_ / file, refuse_label_form);
  }

  std::vector<Label> labels;
  Names unread;

 private:
  static std::string image_name(const std::string& file) { return leaf_of(file.substr(0, file.rfind('.'))); }

  void read_yolo(const std::string& file) {
    const fs::path path = folder_ / file;
    const auto classes = [&]() -> const NumberedNames& {
      return given_classes_.empty() ? classes_.for_file(file) : given_classes_;
    };
    // Other text is notes, or a list of images.
    const bool is_expected = images_.has(image_name(file)) && (lies_in(file, FolderRole::labels) || !classes().empty());
    if (!is_expected && !starts_like_yolo(ascii_start(path))) return;
    if (classes().empty())
      throw InputError(path, "these are YOLO labels, but no data.yaml or classes.txt names their classes");
    labels.push_back({file, parse_yolo_labels(read_text_file(path, kMaxYoloBytes), classes(), path),
                      reading(path, [&] { return images_.named_like(file, image_name(file)); }), true});
  }

  void read_document(const std::string& file, bool is_json) {
    const std::string text = read_text_file(folder_ / file, kMaxDocumentBytes);
    reading(folder_ / file, [&] {
      std::optional<Annotations> found = is_json ? parse_json_labels(text) : parse_xml_labels(text);
      // Label Studio repeats its classes in notes.json.
      if (!found && leaf_of(file) != "notes.json") unread.push_back(file);
      if (!found) return;
      for (Annotation& annotation : found->images) {
        const auto image = image_of(file, annotation.image, found->one_for_each_image);
        labels.push_back({file, std::move(annotation), image, found->one_for_each_image});
      }
    });
  }

  /// The name that a file states goes stale when it is renamed along with its image, so its own comes first.
  std::optional<std::size_t> image_of(const std::string& file, std::string stated, bool one_for_each_image) const {
    std::ranges::replace(stated, '\\', '/');
    if (!one_for_each_image) return images_.stated_in(file, stated);
    const std::string name = image_name(file);
    if (images_.has(name) && without_image_extension(leaf_of(stated)) != name) return images_.named_like(file, name);
    for (const std::string& path : {leaf_of(stated), stated}) {
      if (const auto image = images_.at(fs::path(parent_of(file)) / path)) return image;
    }
    return images_.has(name) ? images_.named_like(file, name) : images_.stated_in(file, stated);
  }

  const fs::path& folder_;
  const ImageIndex& images_;
  const NumberedNames& given_classes_;
  YoloClasses classes_;
};

}  // namespace

std::vector<Label> read_labels(const fs::path& folder, const Names& sidecars, const ImageIndex& images,
                               const NumberedNames& yolo_classes, const Notify& warn) {
  LabelReader reader(folder, sidecars, images, yolo_classes);
  for (const std::string& file : sidecars) reader.read(file);
  warn_of_files(warn, folder, "found no labels in", reader.unread);
  return std::move(reader.labels);
}

}  // namespace kilnsight
