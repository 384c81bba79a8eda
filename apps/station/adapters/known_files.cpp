#include "station/adapters/known_files.hpp"

#include <algorithm>

namespace kilnsight::station {
namespace {

bool same_file_name(const std::filesystem::path& a, const std::filesystem::path& b) {
  return a.filename() == b.filename();
}

/// Whether any of a multimap's values under `key` passes the test.
bool any_under(const auto& map, const auto& key, const auto& passes) {
  const auto [first, end] = map.equal_range(key);
  return std::any_of(first, end, [&](const auto& entry) { return passes(entry.second); });
}

}  // namespace

KnownFiles::KnownFiles(Journal& journal, const WatchSettings& settings)
    : journal_(journal), settings_(settings), files_(journal.read(inspected_files)) {
  for (const auto& [name, version] : files_) by_content_.emplace(version.content, name);
}

const FileVersion* KnownFiles::find(const std::string& name) const {
  const auto file = files_.find(name);
  return file == files_.end() ? nullptr : &file->second;
}

const FileVersion* KnownFiles::in_renamed_folder(const std::string& name, const FileVersion& version) const {
  for (auto [entry, end] = departed_.equal_range(stamp_of(version)); entry != end; ++entry) {
    const Departed& gone = entry->second;
    if (same_version(gone.version, version) && same_file_name(gone.name, name)) return &gone.version;
  }
  return nullptr;
}

bool KnownFiles::was_moved(const std::string& name, const FileVersion& version) const {
  // A file that the station has removed has not moved.
  if (settings_.remove) return false;
  const auto is_this = [&](const Departed& gone) {
    return gone.name != name && gone.version.content == version.content;
  };
  const auto has_just_left = [&](const std::string& other) {
    const FileVersion& known = files_.at(other);
    if (stamp_of(known) != stamp_of(version)) return false;
    const std::optional<FileVersion> there = version_on_disk(settings_.folder / other);
    return !there || stamp_of(*there) != stamp_of(known);
  };
  return any_under(departed_, stamp_of(version), is_this) || any_under(by_content_, version.content, has_just_left);
}

bool KnownFiles::is_copy(const std::string& name, const FileVersion& version) const {
  return any_under(by_content_, version.content,
                   [&](const std::string& other) { return other != name && same_file_name(other, name); });
}

void KnownFiles::add(const std::string& name, const FileVersion& version) {
  if (const FileVersion* earlier = find(name)) {
    if (earlier->content != version.content) reused_.insert(name);
    depart(name);
  }
  files_[name] = version;
  by_content_.emplace(version.content, name);
}

void KnownFiles::adopt(const std::string& name, const FileVersion& version) {
  add(name, version);
  unsaved_.insert(name);
}

void KnownFiles::depart(const std::string& name) {
  const FileVersion version = files_.extract(name).mapped();
  const auto [first, end] = by_content_.equal_range(version.content);
  by_content_.erase(std::find_if(first, end, [&](const auto& entry) { return entry.second == name; }));
  departed_.emplace(stamp_of(version), Departed{name, version});
}

void KnownFiles::note_missing(const FolderScan& found) {
  std::vector<std::string> missing;
  for (const auto& [name, version] : files_) {
    if (found.images.contains(name)) continue;
    // The files of a share that is not mounted will be back, and must not be inspected again.
    if (settings_.remove || !lies_in(found.bare, name)) missing.push_back(name);
  }
  for (const std::string& name : missing) depart(name);
}

void KnownFiles::forget_missing(const std::set<FileStamp>& waiting) {
  for (auto entry = departed_.begin(); entry != departed_.end();) {
    auto& [stamp, gone] = *entry;
    const bool is_over = ++gone.scans >= kScansToFindMoved && !waiting.contains(stamp);
    if (is_over && !files_.contains(gone.name)) {
      unsaved_.insert(gone.name);
      reused_.erase(gone.name);
    }
    entry = is_over ? departed_.erase(entry) : std::next(entry);
  }
}

void KnownFiles::save(const std::function<bool(const std::string&)>& queued) {
  std::erase_if(unsaved_, queued);
  if (unsaved_.empty()) return;
  journal_.write([&](Database& db) {
    for (const std::string& name : unsaved_) {
      const FileVersion* version = find(name);
      version ? note_file(db, name, *version) : forget_file(db, name);
    }
  });
  unsaved_.clear();
}

}  // namespace kilnsight::station
