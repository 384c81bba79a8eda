#pragma once

#include <list>
#include <semaphore>

#include "station/cameras/part_names.hpp"
#include "station/service/service.hpp"

namespace kilnsight::station {

/// The adapter for the station's own cameras. Each has a thread, which opens it again whenever it has gone.
class Cameras {
 public:
  explicit Cameras(Service& service);
  ~Cameras();

 private:
  struct Link {
    explicit Link(const CameraSettings& camera) : settings(camera) {}

    const CameraSettings& settings;
    /// Software triggers to send. They have a thread of their own, so that a silent camera does not hold the PLC up.
    std::counting_semaphore<> to_fire{0};
    std::jthread thread;
  };

  void run(Link& link, const std::stop_token& stop);
  void stream(Link& link, const std::stop_token& stop);
  void report(const std::string& camera, const std::string& trouble);

  Service& service_;
  PartNames names_;
  std::mutex mutex_;
  std::map<std::string, std::string> troubles_;
  std::list<Link> links_;
};

}  // namespace kilnsight::station
