#include "io/datasets/examples.hpp"

#include "base/in_order.hpp"
#include "io/datasets/labelled_folder.hpp"
#include "io/datasets/layouts.hpp"
#include "io/datasets/naming.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

Selection select_files(const fs::path& given, const Notify& warn) {
  std::error_code ignored;
  if (fs::is_regular_file(given, ignored)) {
    if (is_yaml(given)) return select_by_yaml(given, warn);
    throw InputError(given, "give the folder that holds the images and their labels, or a YOLO YAML file");
  }
  if (role_of(leaf_of(parent_of(folder_prefix(given)))) == FolderRole::images) {
    for (const fs::directory_entry& beside : fs::directory_iterator(given / "..", ignored)) {
      const std::string name = beside.path().filename();
      if (role_of(name) == FolderRole::labels || role_of(name) == FolderRole::masks)
        throw NotADataset(given, fmt::format("give the folder above it, which also holds {}/", name));
    }
  }
  return {given, list_folder(given, warn)};
}

bool is_labelled(const LabelledImage& image) { return !image.labels.empty() || image.mask != nullptr; }

/// Empty if no label of the image marks anything.
std::string marking_label(const LabelledImage& image) {
  for (const Label* label : image.labels) {
    if (!label->annotation.shapes.empty()) return label->file;
  }
  return "";
}

/// Beside train/, a folder of images is more likely a batch to inspect than a class of defect.
void require_one_level(const LabelledFolder& set) {
  std::string split;
  std::string other;
  for (const LabelledImage& image : set.images) {
    const std::string name = set.class_folder(image.name);
    const Names folders = folders_of(image.name);
    if (name.empty() || folders.empty()) continue;
    if (split.empty() && role_of(folders.front()) == FolderRole::split) split = folders.front();
    if (other.empty() && folders.front() == name && !(set.names_classes && set.is_class(name))) other = name;
  }
  if (split.empty() || other.empty()) return;
  throw NotADataset(
      set.folder,
      fmt::format("{0}/ holds class folders, but {1}/ lies beside it; give {2}, or move {1}/ into it if it is a class",
                  split, other, (set.folder / split).string()));
}

/// Decides the class of each image, from its own labels first, then its folder, then the labels around it.
class ExampleSorter {
 public:
  ExampleSorter(const LabelledFolder& set, ClassNumbers& classes) : set_(set), classes_(classes) {
    int more_loose = 0;
    bool has_class_folder = !set.names_classes;
    for (const LabelledImage& image : set.images) {
      const std::string name = set.class_folder(image.name);
      has_class_folder = has_class_folder || set.is_class(name);
      if (!is_labelled(image)) continue;
      more_loose += name.empty() ? 1 : -1;
      if (!image.labels.empty() || image.mask->has_legend) labelled_folders_.insert(name);
      if (image.mask != nullptr || std::ranges::any_of(image.labels, &Label::one_for_each_image))
        file_for_each_image_.insert(parent_of(image.name));
    }
    is_sorted_by_class_ = has_class_folder && more_loose <= 0;
  }

  void add(const LabelledImage& image, const ImageMarks& marks) {
    const std::string folder = set_.class_folder(image.name);
    const bool is_masked = image.mask != nullptr && !image.mask->classes.empty();
    Example example{.image = {set_.folder / image.name, image.name}, .shade = printable(shade_folder(image.name))};
    if (lower_case(folder) == "shades")
      throw InputError(set_.folder / image.name, "it is in no folder of a shade; move it to shades/NAME/");
    if (const std::string label = marking_label(image); !label.empty()) {
      require_not_good(image, folder, label);
      add_marks(marks, example);
      if (marks.size.empty()) unreadable_.push_back(image.name);
      if (example.marks.empty()) return;
      note_doubts(image, folder, marks);
    } else if (is_masked) {
      require_not_good(image, folder, image.mask->file);
      add_mask(*image.mask, example);
    } else if (const std::string name = class_without_marks(image, folder); !name.empty()) {
      example.label = number(name);
      if (example.label != kGood && is_labelled(image)) unlocated_.push_back(image.name);
    } else {
      return left_out_.push_back(image.name);
    }
    examples_.push_back(std::move(example));
  }

  std::vector<Example> finish(const Notify& warn) {
    // A label that went astray would leave its defects to be learned as good.
    const bool none_matched = std::ranges::none_of(set_.images, is_labelled);
    if (!set_.marked_stray.empty() && (!taken_as_good_.empty() || (none_matched && lacks_labels_))) {
      throw InputError(set_.folder / set_.marked_stray,
                       none_matched ? "no image has a label file or a mask, and this one matches no image; give them "
                                      "the names and the folders of their images"
                                    : fmt::format("it matches no image, while {} has no label; rename or remove it",
                                                  taken_as_good_.front()));
    }
    if (examples_.empty() && !left_out_.empty()) {
      throw NotADataset(set_.folder,
                        "the images have no labels and are in no class folder; put good ones in good/, and others in "
                        "a folder for each defect, or give the folder that also holds their labels");
    }
    const auto tell = [&](std::string_view what, const Names& names) { warn_of_files(warn, set_.folder, what, names); };
    tell("left out images that have no label and are in no class folder", left_out_);
    tell("left out marked images that cannot be read", unreadable_);
    tell("images without a label file count as good", taken_as_good_);
    tell("images whose labels mark nothing keep the class of their folder", unlocated_);
    tell("images take the class of their marks, not that of their folder or tag", misfiled_);
    tell("marks were scaled, since their labels state another size for", scaled_);
    tell("labels and masks that are for a missing image", set_.strays);
    return std::move(examples_);
  }

 private:
  int number(const std::string& name) { return classes_.number(name, set_.folder); }

  void require_not_good(const LabelledImage& image, const std::string& folder, const std::string& file) const {
    if (folder.empty() || !classes_.is_good(folder)) return;
    throw InputError(set_.folder / file, fmt::format("it marks a defect, but {} is among the good images; move the "
                                                     "image and this file out of there, or remove the mark",
                                                     image.name));
  }

  void add_marks(const ImageMarks& marks, Example& example) {
    for (const MarkOutline& outline : marks.outlines) {
      Mark& mark = example.marks.emplace_back(Mark{example.label = number(outline.name)});
      for (const cv::Point corner : outline.corners)
        mark.polygon.emplace_back(1.0 * corner.x / marks.size.width, 1.0 * corner.y / marks.size.height);
    }
  }

  void add_mask(const Mask& mask, Example& example) {
    example.mask = set_.folder / mask.file;
    example.palette = mask.palette([&](const std::string& name) { return number(name); });
    const auto area = [&](const Legend::value_type& entry) {
      return std::pair(entry.second == mask.folder_class, mask.paint.areas.at(entry.first));
    };
    example.label = number(std::ranges::max_element(mask.classes, {}, area)->second);
  }

  void note_doubts(const LabelledImage& image, const std::string& folder, const ImageMarks& marks) {
    std::set<std::string> marked;
    for (const MarkOutline& mark : marks.outlines) marked.insert(name_key(mark.name));
    const auto is_unmarked = [&](const std::string& name) { return !marked.contains(name_key(name)); };
    const Annotation& annotation = image.labels.front()->annotation;
    if ((set_.is_class(folder) && is_unmarked(folder)) || std::ranges::any_of(annotation.tags, is_unmarked))
      misfiled_.push_back(image.name);
    if (!annotation.size.empty() && annotation.size != marks.size) scaled_.push_back(image.name);
  }

  /// Empty if nothing says what it is.
  std::string class_without_marks(const LabelledImage& image, const std::string& folder) {
    if (std::string tag = tagged_class(image, folder); !tag.empty()) return tag;
    lacks_labels_ = lacks_labels_ || folder.empty() || !classes_.is_good(folder);
    if (set_.is_class(folder)) return folder;
    if (folder.empty()) {
      if (is_labelled(image)) return classes_.good_name();
      if (!file_for_each_image_.contains(parent_of(image.name))) return "";
      taken_as_good_.push_back(image.name);
      return classes_.good_name();
    }
    if (!labelled_folders_.contains(folder)) return is_sorted_by_class_ ? folder : "";
    if (is_labelled(image) && !is_sorted_by_class_) return classes_.good_name();
    throw InputError(set_.folder / image.name,
                     fmt::format("it has no marks, and {}/ is not a class that the labels have, so it could be good or "
                                 "defective; mark it, or move it to good/ or to a folder named after its defect",
                                 folder));
  }

  std::string tagged_class(const LabelledImage& image, const std::string& folder) const {
    std::string name;
    for (const Label* label : image.labels) {
      for (const std::string& tag : label->annotation.tags) {
        if (!set_.is_class(tag) && name_key(tag) != name_key(folder)) {
          throw InputError(set_.folder / label->file,
                           fmt::format("{} is tagged {}, which is no class of a mark or of its folder; move the image "
                                       "to a folder of that name, or remove the tag",
                                       image.name, in_quotes(tag)));
        }
        if (!classes_.is_good(tag)) require_not_good(image, folder, label->file);
        if (name.empty() || classes_.is_good(name)) name = tag;
      }
    }
    // A tag does not clear an image that its folder calls defective.
    return classes_.is_good(name) && set_.is_class(folder) ? folder : name;
  }

  const LabelledFolder& set_;
  ClassNumbers& classes_;
  /// Whether every folder is a class, and not a day, a camera or a batch.
  bool is_sorted_by_class_ = false;
  /// The class folders in which labels name classes.
  std::set<std::string> labelled_folders_;
  /// The folders whose tool would have written a file for any image with a defect.
  std::set<std::string> file_for_each_image_;
  bool lacks_labels_ = false;
  std::vector<Example> examples_;
  Names left_out_;
  Names unreadable_;
  Names taken_as_good_;
  Names unlocated_;
  Names misfiled_;
  Names scaled_;
};

}  // namespace

ExampleSet read_examples(const fs::path& given, ClassNumbers& classes, const Notify& warn) {
  const LabelledFolder set(select_files(given, warn), classes, warn);
  if (set.images.empty()) throw InputError(given, "holds no images");
  require_one_level(set);
  ExampleSorter sorter(set, classes);
  work_in_order(
      set.images.size(),
      [&](std::size_t index) {
        return marking_label(set.images[index]).empty() ? ImageMarks() : marks_on(set.folder, set.images[index]);
      },
      [&](std::size_t index, const ImageMarks& marks) { sorter.add(set.images[index], marks); });
  return {set.folder, sorter.finish(warn)};
}

}  // namespace kilnsight
