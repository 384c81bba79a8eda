#include "station/cameras/cameras.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "station/cameras/camera.hpp"
#include "station/cameras/camera_feed.hpp"
#include "station/log.hpp"

namespace kilnsight::station {
namespace {

/// How long a thread may take to notice that the station stops.
constexpr Duration kLongestWait{100};
constexpr int kWaitsBeforeReopening = 10;

}  // namespace

Cameras::Cameras(Service& service) : service_(service), names_(service.settings()) {
  for (const CameraSettings& camera : service.settings().cameras) {
    Link& link = links_.emplace_back(camera);
    link.thread = std::jthread([this, &link](const std::stop_token& stop) { run(link, stop); });
  }
  service.listen_for_triggers([this](PartNumber number) {
    names_.trigger(number, Clock::now());
    for (Link& link : links_) {
      if (link.settings.trigger == kSoftwareTrigger) link.to_fire.release();
    }
  });
}

Cameras::~Cameras() { service_.listen_for_triggers({}); }

void Cameras::run(Link& link, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      stream(link, stop);
    } catch (const std::exception& error) {
      report(link.settings.name, error.what());
    }
    for (int wait = 0; wait < kWaitsBeforeReopening && !stop.stop_requested(); ++wait)
      std::this_thread::sleep_for(kLongestWait);
  }
}

void Cameras::stream(Link& link, const std::stop_token& stop) {
  Camera camera(link.settings);
  // The parts of triggers that came while it was away have gone by.
  while (link.to_fire.try_acquire()) {
  }
  const std::jthread firing([&](const std::stop_token& closed) {
    while (!closed.stop_requested()) {
      try {
        if (link.to_fire.try_acquire_for(kLongestWait)) camera.fire();
      } catch (const std::exception& error) {
        log_warning(fmt::format("camera {}: {}", in_quotes(link.settings.name), error.what()));
      }
    }
  });
  log_info(fmt::format("camera {} is streaming", in_quotes(link.settings.name)));
  for (CameraFeed feed(service_, link.settings, names_); !stop.stop_requested();) {
    report(link.settings.name, feed.trouble(Clock::now()));
    if (const auto frame = camera.next_frame(kLongestWait)) feed.take(*frame, Clock::now());
  }
}

void Cameras::report(const std::string& camera, const std::string& trouble) {
  const std::scoped_lock lock(mutex_);
  troubles_[camera] = trouble;
  std::string message;
  for (const auto& [name, words] : troubles_) {
    if (!words.empty()) message += fmt::format("{}Camera {}: {}.", message.empty() ? "" : " ", in_quotes(name), words);
  }
  service_.monitor().report(Alarm::camera, message);
}

}  // namespace kilnsight::station
