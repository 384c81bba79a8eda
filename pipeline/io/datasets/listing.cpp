#include "io/datasets/listing.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "io/images/file_types.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

class FolderWalk {
 public:
  explicit FolderWalk(fs::path root) : root_(std::move(root)) {}

  Listing run(const Notify& warn) {
    // A link to a folder above the root is a loop too, and would bring in the root's neighbours.
    std::error_code ignored;
    for (fs::path above = fs::canonical(root_, ignored); above.has_relative_path();) {
      above = above.parent_path();
      entered_.insert(above.string());
    }
    enter("");
    // Links wait for the real folders, so that an image is known by its real name.
    while (!folders_.empty() || !links_.empty()) {
      std::set<std::string>& waiting = folders_.empty() ? links_ : folders_;
      enter(waiting.extract(waiting.begin()).value());
    }
    for (Names* names : {&listing_.images, &listing_.sidecars, &hidden_, &others_}) std::ranges::sort(*names);
    warn_of_files(warn, root_, "left out links that loop or lead to a folder already read", repeated_);
    warn_of_files(warn, root_, "left out hidden files and folders", hidden_);
    warn_of_files(warn, root_, "left out files that are not images", others_);
    return std::move(listing_);
  }

 private:
  void enter(const std::string& name) {
    std::error_code error;
    const fs::path folder = root_ / name;
    const fs::path real = fs::canonical(folder, error);
    if (!error && !entered_.insert(real.string()).second) {
      repeated_.push_back(name);
      return;
    }
    const std::string prefix = name.empty() ? "" : name + "/";
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry); entry.increment(error)) {
      sort_entry(*entry, prefix);
    }
    if (error && name.empty()) throw InputError(root_, error.message());
    if (error) listing_.images.push_back(name);
  }

  void sort_entry(const fs::directory_entry& entry, const std::string& prefix) {
    std::error_code ignored;
    const std::string leaf = entry.path().filename().string();
    const bool is_folder = entry.is_directory(ignored);
    // The last two hold macOS's and Synology's thumbnails and attributes.
    const bool hidden = leaf.starts_with('.') || leaf == "__MACOSX" || leaf == "@eaDir";
    // Darknet's lists of classes and its settings.
    const bool is_darknet = leaf.ends_with(".names") || leaf.ends_with(".labels") || leaf == "obj.data";
    if (!is_folder && (is_sidecar(leaf) || is_darknet)) {
      if (!hidden) listing_.sidecars.push_back(prefix + leaf);
    } else if (hidden) {
      hidden_.push_back(prefix + leaf);
    } else if (is_folder) {
      (entry.is_symlink(ignored) ? links_ : folders_).insert(prefix + leaf);
    } else {
      (is_image_file(entry.path()) ? listing_.images : others_).push_back(prefix + leaf);
    }
  }

  fs::path root_;
  std::set<std::string> entered_;
  std::set<std::string> folders_;
  std::set<std::string> links_;
  Listing listing_;
  Names repeated_;
  Names hidden_;
  Names others_;
};

}  // namespace

Listing list_folder(const fs::path& folder, const Notify& warn) { return FolderWalk(folder).run(warn); }

bool is_yaml(const std::string& name) { return extension_of(name) == "yaml" || extension_of(name) == "yml"; }

void warn_of_files(const Notify& warn, const fs::path& folder, std::string_view what, const Names& names) {
  if (!warn || names.empty()) return;
  const std::string more = names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
  warn(printable(fmt::format("{}: {}: '{}'{}", folder.string(), what, names.front(), more)));
}

}  // namespace kilnsight
