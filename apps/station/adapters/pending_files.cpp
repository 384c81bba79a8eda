#include "station/adapters/pending_files.hpp"

#include "io/images/image_file.hpp"

namespace kilnsight::station {

void PendingFiles::hear(const std::vector<FolderEvent>& events, Instant noticed) {
  using Kind = FolderEvent::Kind;
  std::map<std::string, Kind> last_events;
  std::set<std::string> others;
  for (const auto& [kind, name] : events) {
    if (kind == Kind::new_folder || others.contains(name)) continue;
    if (files_.contains(name) || owner_.knows_name(name) || is_camera_image(settings_.folder, name)) {
      note_event(kind, name);
      last_events[name] = kind;
    } else {
      others.insert(name);
    }
  }
  // The disk shows only the outcome of them all.
  for (const auto& [name, last] : last_events) {
    PendingFile* file = look_at(name, noticed);
    if (!file) continue;
    // Setting a file's date may be reported as writing too, but only a real write gives it two equal times.
    file->open = file->heard.writing && (file->open || file->version.modified == file->version.changed);
    if (last != Kind::closed && last != Kind::renamed) continue;
    // A new name may yet prove to be a temporary one, but one that is used again may be overwritten soon.
    if (last == Kind::renamed || file->overwrote || owner_.knows_name(name)) file->due = Clock::now();
    file->finished = has_image_extension(name) || file->due <= Clock::now();
  }
}

void PendingFiles::note_event(FolderEvent::Kind kind, const std::string& name) {
  using Kind = FolderEvent::Kind;
  PendingFile& file = files_[name];
  if (kind == Kind::moved_away) {
    if (file.finished) gone_.emplace(stamp_of(file.version), Gone{name});
    file = {};
    return;
  }
  file.heard.anything = true;
  if (kind == Kind::dated) {
    file.finished = false;  // Under a new name it would no longer be known by its date.
    return;
  }
  if (kind == Kind::renamed || (kind == Kind::writing && !file.heard.writing)) ++file.heard.writes;
  file.heard.writing = kind == Kind::writing;
}

PendingFile* PendingFiles::look_at(const std::string& name, Instant noticed) {
  const std::optional<FileVersion> version = version_on_disk(settings_.folder / name);
  if (!version || owner_.is_taken(name, *version)) {
    const auto file = files_.extract(name);
    if (!version && file && file.mapped().finished) gone_.emplace(stamp_of(file.mapped().version), Gone{name});
    return nullptr;
  }
  PendingFile& file = files_[name];
  if (!same_version(version, file.version)) {
    take_in_change(name, file, *version, noticed);
  } else if (due_time(file) <= Clock::now()) {
    file.finished = true;
  }
  return &file;
}

void PendingFiles::take_in_change(const std::string& name, PendingFile& file, const FileVersion& version,
                                  Instant noticed) {
  if (const auto moved = gone_.find(stamp_of(version)); moved != gone_.end()) gone_.erase(moved);
  const bool is_same_image = check_for_overwriting(name, file) && version.size == file.version.size;
  file.old = (is_same_image && file.old) || noticed == kBeforeStart ||
             age_on_arrival(settings_.folder, name, version) > longest_age_;
  file.finished = is_same_image && file.finished;
  file.filled = file.filled || version.size > 0;
  file.version = version;
  file.noticed = noticed;
  file.unchanged_since = Clock::now();
  // Any other name is more likely a temporary one.
  const bool is_plain = has_image_extension(name) || file.overwrote || owner_.knows_name(name);
  file.due = file.unchanged_since + (is_plain ? settings_.settle : settings_.patience);
  file.glimpse = {settings_.folder / name, version.size};
  file.at_glimpse = file.heard;
}

bool PendingFiles::check_for_overwriting(const std::string& name, PendingFile& file) {
  const PendingFile::Heard& then = file.at_glimpse;
  int& writes = file.heard.writes;
  if (file.glimpse.is_blank()) {
    // FTP makes the file empty, and opens it again to fill it.
    if (!file.filled && !then.writing && then.writes == 1 && writes > 1) --writes;
    return false;
  }
  if (file.glimpse.is_still_in(settings_.folder / name)) {
    // This writer opens the file again to add to it, and so it did before.
    if (writes > then.writes) writes = std::min(then.writes, 1);
    return true;
  }
  // One program may change what it has written, and on a share, a temporary name may serve for the next image.
  if (writes > then.writes || (!then.writing && has_image_extension(name))) {
    gone_.emplace(stamp_of(file.version), Gone{name});
    file.overwrote = true;
    writes = std::min(writes, 1);
  }
  return false;
}

void PendingFiles::put_back(const std::string& name, const PendingFile& file) {
  if (file.glimpse.is_still_in(settings_.folder / name)) {
    files_.try_emplace(name, file);
  } else {
    gone_.emplace(stamp_of(file.version), Gone{name});
  }
}

void PendingFiles::note_missing(const FolderScan& found) {
  std::vector<std::string> missing;
  for (const auto& [name, file] : files_) {
    if (!found.images.contains(name)) missing.push_back(name);
  }
  for (const std::string& name : missing) look_at(name, Clock::now());
}

void PendingFiles::report_lost() {
  for (auto entry = gone_.begin(); entry != gone_.end();) {
    const bool is_lost = ++entry->second.scans >= kScansToFindMoved;
    if (is_lost) owner_.lost(entry->second.name);
    entry = is_lost ? gone_.erase(entry) : std::next(entry);
  }
}

Instant PendingFiles::due_time(const PendingFile& file) const {
  return file.open ? file.unchanged_since + settings_.patience : file.due;
}

std::optional<std::pair<std::string, Instant>> PendingFiles::next_due(Instant now) {
  for (; !due_.empty(); pass_over()) {
    const auto file = files_.find(due_.begin()->second);
    if (file != files_.end() && due_time(file->second) <= now) return std::pair(file->first, due_time(file->second));
  }
  return std::nullopt;
}

void PendingFiles::line_up(Instant now) {
  if (!due_.empty()) return;
  for (const auto& [name, file] : files_) {
    if (due_time(file) <= now) due_.emplace(file.version.modified, name);
  }
}

std::set<FileStamp> PendingFiles::stamps() const {
  std::set<FileStamp> stamps;
  for (const auto& [name, file] : files_) stamps.insert(stamp_of(file.version));
  return stamps;
}

}  // namespace kilnsight::station
