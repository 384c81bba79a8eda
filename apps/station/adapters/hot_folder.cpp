#include "station/adapters/hot_folder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "station/log.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

namespace fs = std::filesystem;

constexpr Duration kBusyWait{5};
constexpr Duration kIdleWait{100};
/// A large or slow folder is scanned less often, so that scanning takes at most a twentieth of the time.
constexpr int kScanSpacing = 20;

bool holds(const fs::path& folder, const fs::path& inner) {
  std::error_code unreadable;
  const fs::path way = fs::relative(fs::absolute(inner), fs::absolute(folder), unreadable);
  return !unreadable && *way.begin() != "..";
}

}  // namespace

HotFolder::HotFolder(Service& service, WatchSettings settings)
    : service_(service),
      settings_(std::move(settings)),
      known_(service.journal(), settings_),
      pending_(settings_, service.settings().queue.retake_timeout,
               {.is_taken = std::bind_front(&HotFolder::is_taken, this),
                .knows_name = [this](const std::string& name) { return last_taken(name) != nullptr; },
                .lost = std::bind_front(&HotFolder::report_lost, this)}) {
  std::future<void> first_scan = scanned_.get_future();
  thread_ = std::jthread(std::bind_front(&HotFolder::run, this));
  // Files that come once the station is up must count as new.
  if (first_scan.wait_for(kLongestFolderCall) == std::future_status::ready) first_scan.get();
  log_info("watching " + settings_.folder.string());
}

bool HotFolder::stop() {
  thread_.request_stop();
  return stopped_.get_future().wait_for(kLongestFolderCall) == std::future_status::ready;
}

void HotFolder::run(const std::stop_token& stop) {
  show_life();
  if (holds(settings_.folder, service_.settings().data)) {
    const InputError error(service_.settings().data,
                           "the data folder is in the hot folder, where its exports would be inspected");
    service_.monitor().report(Alarm::hot_folder, error.what());
    scanned_.set_exception(std::make_exception_ptr(error));
  } else {
    scan();
    scanned_.set_value();
    while (!stop.stop_requested()) make_round();
  }
  service_.monitor().see_folder_answer(std::nullopt);
  stopped_.set_value();
}

void HotFolder::make_round() {
  const std::vector<FolderEvent> events = events_.wait(pending_.empty() && submitted_.empty() ? kIdleWait : kBusyWait);
  show_life();
  pending_.hear(events, stalled_ ? kBeforeStart : Clock::now());
  while (!submitted_.empty() && submitted_.front().receipt.wait_for(Duration(0)) == std::future_status::ready) {
    Submitted done = std::move(submitted_.front());
    submitted_.pop_front();
    collect(done);
  }
  const bool has_new_folder = std::ranges::count(events, FolderEvent::Kind::new_folder, &FolderEvent::kind) > 0;
  if (stalled_ || has_new_folder || Clock::now() >= next_scan_) scan();
  submit_due();
}

void HotFolder::show_life() {
  const Instant now = Clock::now();
  if (now - std::exchange(last_life_, now) > kLongestFolderCall) stalled_ = true;
  service_.monitor().see_folder_answer(now);
}

void HotFolder::scan() {
  const Instant began = Clock::now();
  if (std::exchange(stalled_, false)) unseen_ = {""};
  try {
    const FolderScan found = scan_folder(settings_.folder, [&](const std::string& name) {
      show_life();
      if (name.empty() || name.ends_with('/')) events_.watch(settings_.folder / name, name);
    });
    for (const auto& mount : found.mounts) {
      if (!mounts_.contains(mount)) unseen_.insert(mount.first);
    }
    known_.note_missing(found);
    pending_.note_missing(found);
    for (const std::string& name : found.images) {
      show_life();
      // What is found after a time of blindness may be of any age.
      pending_.look_at(name, lies_in(unseen_, name) ? kBeforeStart : began);
    }
    pending_.report_lost();
    known_.forget_missing(pending_.stamps());
    std::erase_if(last_names_, [&](const auto& last) { return !last_taken(last.second); });
    mounts_ = found.mounts;
    unseen_ = found.closed;
    if (!unseen_.empty()) {
      trouble_ =
          fmt::format("The folder {} is a link or cannot be read, so it is not watched.", in_quotes(*unseen_.begin()));
    }
  } catch (const fs::filesystem_error& error) {
    unseen_ = {""};
    trouble_ = fmt::format("The hot folder cannot be read: {}.", error.code().message());
  }
  service_.monitor().report(Alarm::hot_folder, std::exchange(trouble_, ""));
  next_scan_ = began + std::max<Clock::duration>(settings_.poll, (Clock::now() - began) * kScanSpacing);
}

bool HotFolder::is_queued(const std::string& name) const {
  return std::ranges::count(submitted_, name, &Submitted::name) > 0;
}

const FileVersion* HotFolder::last_taken(const std::string& name) const {
  const auto queued = std::ranges::find(submitted_.rbegin(), submitted_.rend(), name, &Submitted::name);
  return queued != submitted_.rend() ? &queued->file.version : known_.find(name);
}

bool HotFolder::is_taken(const std::string& name, const FileVersion& version) {
  if (const FileVersion* moved = last_taken(name) ? nullptr : known_.in_renamed_folder(name, version)) {
    known_.adopt(name, *moved);
  }
  const FileVersion* taken = last_taken(name);
  if (!taken || !same_version(version, *taken)) return false;
  remove_inspected(name);
  return true;
}

// The first folder, unless that is the part's own: a frozen camera would pass for a new one each time.
std::string HotFolder::camera(const std::string& name) const {
  const auto product = service_.changeover().current().product;
  const PartOptions parts = product ? product->inspector.recipe().parts : PartOptions();
  const std::size_t slash = name.find('/');
  if (slash == std::string::npos || part_id(name.substr(0, slash + 1), parts) == part_id(name, parts)) return "";
  return name.substr(0, slash);
}

void HotFolder::submit_due() {
  const Instant now = Clock::now();
  std::optional<Instant> waiting_since;
  // Half of the queue is left to senders that, unlike a file, cannot wait.
  const std::size_t share = (service_.settings().queue.limit + 1) / 2;
  try {
    if (service_.changeover().current().product) shown_.clear();
    pending_.line_up(now);
    for (; const auto next = pending_.next_due(now); pending_.pass_over(), waiting_since.reset()) {
      const auto shown = shown_.find(next->first);
      if (shown != shown_.end() && same_version(shown->second, pending_.at(next->first).version)) continue;
      waiting_since = next->second;
      if (submitted_.size() >= share) break;
      service_.check_room();
      submit(next->first, pending_.at(next->first));
      show_life();
    }
    known_.save(std::bind_front(&HotFolder::is_queued, this));
  } catch (const Refusal&) {
    // The files wait where they are, and the service's own alarms say why.
  }
  service_.monitor().see_files_waiting(waiting_since);
}

void HotFolder::submit(const std::string& name, PendingFile file) {
  const fs::path path = settings_.folder / name;
  Arrival arrival{.source = kFolderSource,
                  .camera = camera(name),
                  .name = name,
                  .view = settings_.view_pattern.empty() ? "" : part_id(name, {.pattern = settings_.view_pattern}),
                  .noticed = file.noticed,
                  .may_grow = Clock::now() < file.unchanged_since + settings_.patience};
  try {
    arrival.bytes = read_file(path, service_.settings().queue.max_image_bytes);
  } catch (const InputError& error) {
    arrival.failure = error.what();
  }
  if (!same_version(version_on_disk(path), file.version)) {
    pending_.look_at(name, Clock::now());
    return;
  }
  file.version.content = fingerprint(arrival.bytes);
  // It may be a queued file under a new name or date, which is known once that has its result.
  const auto is_twin = [&](const Submitted& other) {
    return other.file.version.content == file.version.content &&
           (other.name == name || stamp_of(other.file.version) == stamp_of(file.version));
  };
  if (std::ranges::any_of(submitted_, is_twin)) return;

  if (needs_no_result(name, file)) {
    known_.adopt(name, file.version);
  } else {
    arrival.old = file.old || known_.is_copy(name, file.version);
    if (arrival.old && file.noticed != kBeforeStart && service_.settings().modbus) {
      log_warning(in_quotes(name) + " answers no trigger: it is a copy, or is dated long before it came");
    }
    arrival.file = file.version;
    submitted_.push_back({name, file, service_.submit(std::move(arrival))});
    last_names_[camera(name)] = name;
  }
  pending_.erase(name);
}

bool HotFolder::needs_no_result(const std::string& name, const PendingFile& file) const {
  const FileVersion* taken = last_taken(name);
  if (!taken || taken->content != file.version.content) return known_.was_moved(name, file.version);
  // The same bytes under the same name: only the owner, mode or date was set, unless a frozen camera wrote them again.
  if (file.version.modified <= taken->modified || file.noticed == kBeforeStart) return true;
  if (file.heard.anything && file.heard.writes == 0) return true;
  if (known_.is_reused(name)) return false;
  const auto last = last_names_.find(camera(name));
  return !file.heard.anything || (last != last_names_.end() && last->second != name);
}

void HotFolder::collect(Submitted& submitted) {
  PendingFile& file = submitted.file;
  try {
    const Receipt::State state = submitted.receipt.get().state;
    if (state == Receipt::State::no_product) {
      shown_[submitted.name] = file.version;
      return pending_.put_back(submitted.name, file);
    }
    if (state != Receipt::State::incomplete) {
      if (file.heard.writes > 1) report_lost(submitted.name);
      known_.add(submitted.name, file.version);
      remove_inspected(submitted.name);
      return;
    }
    file.due = file.unchanged_since + settings_.patience;
    file.finished = false;
  } catch (const std::exception& error) {
    trouble_ = fmt::format("An image could not be recorded, and waits in the hot folder: {}.", error.what());
    file.due = Clock::now() + settings_.poll;
  }
  pending_.put_back(submitted.name, file);
}

void HotFolder::report_lost(const std::string& name) {
  service_.incidents().report(Alarm::lost_image,
                              fmt::format("{} was overwritten or removed before it was read.", in_quotes(name)));
}

void HotFolder::remove_inspected(const std::string& name) {
  const FileVersion* inspected = known_.find(name);
  const fs::path file = settings_.folder / name;
  if (!settings_.remove || !inspected || !same_version(version_on_disk(file), *inspected)) return;
  // The journal has no copy of a file that was too large or could not be opened.
  if (inspected->size > 0 && inspected->content == fingerprint("")) return;
  std::error_code error;
  fs::remove(file, error);
  if (error) trouble_ = fmt::format("Inspected images cannot be removed from the hot folder: {}.", error.message());
}

}  // namespace kilnsight::station
