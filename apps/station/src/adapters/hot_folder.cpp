#include "adapters/hot_folder.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/files.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "log.hpp"
#include "refusal.hpp"

namespace kilnsight::station {
namespace {

namespace fs = std::filesystem;

constexpr Duration kBusyWait{5};
constexpr Duration kIdleWait{100};
/// A large or slow folder is scanned less often, so that scanning takes at most a twentieth of the time.
constexpr int kScanSpacing = 20;

std::optional<FileVersion> version_on_disk(const fs::path& file) {
  struct stat info {};
  if (::stat(file.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return std::nullopt;
  const auto nanoseconds = [](const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return FileVersion{info.st_size, nanoseconds(info.st_mtim), nanoseconds(info.st_ctim)};
}

bool same_version(const std::optional<FileVersion>& a, const FileVersion& b) {
  return a && a->size == b.size && a->modified == b.modified && a->changed == b.changed;
}

/// The first folder, unless that is the part's own: a frozen camera would pass for a new one each time.
std::string camera_of(const std::string& name, const PartOptions& parts) {
  const std::size_t slash = name.find('/');
  if (slash == std::string::npos || part_id(name.substr(0, slash + 1), parts) == part_id(name, parts)) return "";
  return name.substr(0, slash);
}

}  // namespace

HotFolder::HotFolder(Service& service, WatchSettings settings)
    : service_(service), settings_(std::move(settings)), inspected_(service.journal().read(inspected_files)) {
  scan();
  log_info("watching " + settings_.folder.string());
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void HotFolder::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const bool idle = candidates_.empty() && submitted_.empty();
    for (const FolderEvent& event : events_.wait(idle ? kIdleWait : kBusyWait)) hear(event);
    while (!submitted_.empty() && submitted_.front().receipt.wait_for(Duration(0)) == std::future_status::ready) {
      Submitted done = std::move(submitted_.front());
      submitted_.pop_front();
      collect(done);
    }
    if (Clock::now() >= next_scan_) scan();
    submit_due();
  }
}

void HotFolder::hear(const FolderEvent& event) {
  if (event.kind == FolderEvent::Kind::new_folder) next_scan_ = Clock::now();
  if (!is_finished_image_name(event.name)) return;
  Candidate* candidate = look_at(event.name, Clock::now());
  if (!candidate) return;
  if (event.kind == FolderEvent::Kind::writing) {
    // Setting a file's date is reported as writing too, but only a real write gives it two equal times.
    if (candidate->version.modified == candidate->version.changed) candidate->open = true;
    return;
  }
  candidate->open = false;
  // A new name may yet prove to be a temporary one. One that is used again may be overwritten soon, so it cannot wait.
  const bool is_final = event.kind == FolderEvent::Kind::renamed || last_taken(event.name) != nullptr;
  candidate->due = is_final ? Clock::now() : candidate->unchanged_since + settings_.settle;
}

void HotFolder::scan() {
  const Instant began = Clock::now();
  try {
    const FolderScan found =
        scan_folder(settings_.folder, [&](const std::string& name) { events_.watch(settings_.folder / name, name); });
    // What is found after a time of blindness may be of any age.
    for (const std::string& name : found.images) look_at(name, lies_in(unseen_, name) ? kBeforeStart : began);
    unseen_ = found.closed;
    if (!unseen_.empty()) {
      trouble_ =
          fmt::format("The folder {} is a link or cannot be read, so it is not watched.", in_quotes(*unseen_.begin()));
    }
    forget_missing(found);
  } catch (const fs::filesystem_error& error) {
    unseen_ = {""};
    trouble_ = fmt::format("The hot folder cannot be read: {}.", error.code().message());
  }
  service_.monitor().report(Alarm::hot_folder, std::exchange(trouble_, ""));
  next_scan_ = began + std::max<Clock::duration>(settings_.poll, (Clock::now() - began) * kScanSpacing);
}

void HotFolder::forget_missing(const FolderScan& found) {
  std::vector<std::string> missing;
  for (const auto& [name, version] : inspected_) {
    if (found.images.contains(name)) continue;
    // The files of a share that is not mounted will be back, and must not be inspected again.
    if (settings_.remove || !lies_in(found.bare, name)) missing.push_back(name);
  }
  if (missing.empty()) return;
  try {
    service_.journal().write([&](Database& db) {
      for (const std::string& name : missing) {
        // The journal may already hold a newer file of this name, whose receipt has not been collected.
        if (std::ranges::count(submitted_, name, &Submitted::name) == 0) forget_file(db, name);
      }
    });
    for (const std::string& name : missing) inspected_.erase(name);
  } catch (const Refusal&) {
    // The next scan tries again.
  }
}

const FileVersion* HotFolder::last_taken(const std::string& name) const {
  const auto queued = std::ranges::find(submitted_.rbegin(), submitted_.rend(), name, &Submitted::name);
  if (queued != submitted_.rend()) return &queued->candidate.version;
  const auto inspected = inspected_.find(name);
  return inspected == inspected_.end() ? nullptr : &inspected->second;
}

HotFolder::Candidate* HotFolder::look_at(const std::string& name, Instant noticed) {
  const std::optional<FileVersion> version = version_on_disk(settings_.folder / name);
  const FileVersion* taken = last_taken(name);
  if (!version || (taken && same_version(version, *taken))) {
    if (version) remove_inspected(name);
    candidates_.erase(name);
    return nullptr;
  }
  Candidate& candidate = candidates_[name];
  if (!same_version(version, candidate.version)) {
    const Instant now = Clock::now();
    candidate = {*version, noticed, now, now + settings_.settle, candidate.open};
  }
  return &candidate;
}

Instant HotFolder::due_time(const Candidate& candidate) const {
  return candidate.open ? candidate.unchanged_since + settings_.patience : candidate.due;
}

void HotFolder::submit_due() {
  const Instant now = Clock::now();
  if (due_.empty()) {
    for (const auto& [name, candidate] : candidates_) {
      if (due_time(candidate) <= now) due_.emplace(candidate.version.modified, name);
    }
  }
  std::optional<Instant> waiting_since;
  // Half of the queue is left to senders that, unlike a file, cannot wait.
  const std::size_t share = (service_.settings().queue.limit + 1) / 2;
  try {
    for (; !due_.empty(); due_.erase(due_.begin()), waiting_since.reset()) {
      const std::string& name = due_.begin()->second;
      const auto found = candidates_.find(name);
      if (found == candidates_.end() || due_time(found->second) > now) continue;
      waiting_since = due_time(found->second);
      if (submitted_.size() >= share) break;
      service_.check_room();
      submit(name, found->second);
    }
  } catch (const Refusal&) {
    // The files wait where they are, and the service's own alarms say why.
  }
  service_.monitor().see_files_waiting(waiting_since);
}

void HotFolder::submit(const std::string& name, Candidate candidate) {
  const fs::path file = settings_.folder / name;
  Arrival arrival{.source = kFolderSource,
                  .camera = camera_of(name, service_.changeover().current().product->inspector.recipe().parts),
                  .name = name,
                  .view = settings_.view_pattern.empty() ? "" : part_id(name, {.pattern = settings_.view_pattern}),
                  .noticed = candidate.noticed,
                  .old = candidate.noticed == kBeforeStart,
                  .may_grow = Clock::now() < candidate.unchanged_since + settings_.patience};
  try {
    arrival.bytes = read_file(file, service_.settings().queue.max_image_bytes);
  } catch (const InputError& error) {
    arrival.failure = error.what();
  }
  if (!same_version(version_on_disk(file), candidate.version)) {
    look_at(name, Clock::now());
    return;
  }
  candidate.version.content = fingerprint(arrival.bytes);
  const FileVersion* taken = last_taken(name);
  // Only its owner, mode or date was set. A frozen camera, in contrast, writes the same bytes at a later time.
  if (taken && taken->content == candidate.version.content && candidate.version.modified <= taken->modified) {
    if (std::ranges::count(submitted_, name, &Submitted::name) > 0) return;
    service_.journal().write([&](Database& db) { note_file(db, name, candidate.version); });
    inspected_[name] = candidate.version;
  } else {
    arrival.file = candidate.version;
    submitted_.push_back({name, candidate, service_.submit(std::move(arrival))});
  }
  candidates_.erase(name);
}

void HotFolder::collect(Submitted& submitted) {
  Candidate& candidate = submitted.candidate;
  try {
    if (submitted.receipt.get().state != Receipt::State::incomplete) {
      inspected_[submitted.name] = candidate.version;
      remove_inspected(submitted.name);
      return;
    }
    candidate.due = candidate.unchanged_since + settings_.patience;
  } catch (const std::exception& error) {
    trouble_ = fmt::format("An image could not be recorded, and waits in the hot folder: {}.", error.what());
    candidate.due = Clock::now() + settings_.poll;
  }
  candidates_.try_emplace(submitted.name, candidate);
}

void HotFolder::remove_inspected(const std::string& name) {
  const auto inspected = inspected_.find(name);
  const fs::path file = settings_.folder / name;
  if (!settings_.remove || inspected == inspected_.end() || !same_version(version_on_disk(file), inspected->second)) {
    return;
  }
  // The journal has no copy of a file that was too large or could not be opened.
  if (inspected->second.size > 0 && inspected->second.content == fingerprint("")) return;
  std::error_code error;
  fs::remove(file, error);
  if (error) trouble_ = fmt::format("Inspected images cannot be removed from the hot folder: {}.", error.message());
}

}  // namespace kilnsight::station
