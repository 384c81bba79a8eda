#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "station/service/line.hpp"

namespace kilnsight::station {

/// A small model, trained once on generated tiles.
const Model& small_model();
/// A JPEG of a generated good tile of the kind that it knows.
std::string tile_jpeg(int seed);
Setup setup_with(const std::vector<std::string>& assignments = {}, const std::string& name = "tile", int number = 1);

/// A new folder, removed with the object.
class StationFolder {
 public:
  StationFolder();
  StationFolder(const StationFolder&) = delete;
  StationFolder& operator=(const StationFolder&) = delete;
  ~StationFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path path;
};

/// A Line and its journal, fed with made-up evidence, on a clock that the test moves.
class LineBench : public testing::Test {
 protected:
  LineBench();
  /// As a restart would: only the journal remains.
  void restart();

  /// A frame like no other, whose membership in good is `g`.
  Analysed frame(const std::string& part, double g, const std::string& view = "");
  /// The same from the hot folder.
  Analysed file(const std::string& name, double g);
  Analysed failed(const std::string& part, Reason reason, const std::string& view = "");
  /// The result, or null while the part waits.
  nlohmann::json take(Analysed image);
  void wait(Duration duration);
  /// Oldest first.
  std::vector<nlohmann::json> results();
  std::int64_t count(const std::string& table);
  /// As a full disk would.
  void fail_writes_to(const std::string& table);
  void allow_writes();

  StationFolder folder;
  StationSettings settings{.modbus = ModbusSettings{}};
  station::Setup setup = setup_with();
  Journal journal{folder.path};
  std::optional<Line> line;
  std::vector<Answer> answers;
  std::vector<Answer> corrections;
  bool plc_has_read = true;
  Instant now = Clock::now();

 private:
  int frames_ = 0;
};

}  // namespace kilnsight::station
