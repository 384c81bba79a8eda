#include "station/adapters/folder_events.hpp"

#include <poll.h>
#include <sys/inotify.h>

#include <array>

namespace kilnsight::station {
namespace {

FolderEvent::Kind event_kind(std::uint32_t mask) {
  if ((mask & IN_ISDIR) != 0) return FolderEvent::Kind::new_folder;
  if ((mask & IN_ATTRIB) != 0) return FolderEvent::Kind::dated;
  if ((mask & IN_MOVED_FROM) != 0) return FolderEvent::Kind::moved_away;
  if ((mask & IN_MOVED_TO) != 0) return FolderEvent::Kind::renamed;
  return (mask & IN_CLOSE_WRITE) != 0 ? FolderEvent::Kind::closed : FolderEvent::Kind::writing;
}

}  // namespace

FolderEvents::FolderEvents() : inotify_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {}

void FolderEvents::watch(const std::filesystem::path& folder, const std::string& prefix) {
  const int id =
      ::inotify_add_watch(inotify_.get(), folder.c_str(), IN_CREATE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVE);
  if (id >= 0) prefixes_[id] = prefix;
}

std::vector<FolderEvent> FolderEvents::wait(Duration longest) {
  pollfd readable{.fd = inotify_.get(), .events = POLLIN};
  if (::poll(&readable, 1, static_cast<int>(longest.count())) <= 0) return {};

  alignas(inotify_event) std::array<char, 65536> buffer;
  const ssize_t size = ::read(inotify_.get(), buffer.data(), buffer.size());
  std::vector<FolderEvent> events;
  for (ssize_t offset = 0; offset < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(&buffer[offset]);
    offset += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
    if ((event->mask & IN_IGNORED) != 0) prefixes_.erase(event->wd);
    // A file that is only created, as a link is, will never be closed.
    if (event->len == 0 || event->mask == IN_CREATE || !prefixes_.contains(event->wd)) continue;
    events.push_back({event_kind(event->mask), prefixes_[event->wd] + event->name});
  }
  return events;
}

}  // namespace kilnsight::station
