#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "bench.hpp"
#include "io/images/image_file.hpp"
#include "station/cameras/camera_feed.hpp"
#include "station/journal/history.hpp"

namespace kilnsight::station {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(PixelFormats, GiveBgrAtFullScale) {
  const std::vector<std::uint8_t> padded_rows = {10, 20, 30, 99, 40, 50, 60};
  EXPECT_EQ(PixelFormat("RGB8").read(padded_rows, {1, 2}, 1).at<cv::Vec3b>(1, 0), cv::Vec3b(60, 50, 40));
  EXPECT_EQ(PixelFormat("BGR8Packed").read(padded_rows, {1, 2}, 1).at<cv::Vec3b>(1, 0), cv::Vec3b(40, 50, 60));
  const std::vector<std::uint8_t> twelve_bits = {0xff, 0x0f, 0x00, 0x08};
  const cv::Mat1w grey = PixelFormat("Mono12").read(twelve_bits, {2, 1}, 0);
  EXPECT_THAT(grey, ElementsAre(65535, 32776));

  // A mosaic of a red scene, whose first row is green, red, green, red.
  const cv::Mat mosaic = cv::repeat(cv::Mat1b({2, 2}, {0, 200, 0, 0}), 4, 4);
  const cv::Mat red = PixelFormat("BayerGR8").read({mosaic.data, mosaic.total()}, mosaic.size(), 0);
  EXPECT_EQ(red.at<cv::Vec3b>(4, 4), cv::Vec3b(0, 0, 200));
}

TEST(PixelFormats, RefusePackedBitsAndShortFrames) {
  for (const char* name : {"Mono12p", "Mono12Packed", "YUV422_8", ""})
    EXPECT_THROW(PixelFormat{name}, InputError) << name;
  EXPECT_THROW(PixelFormat("Mono8").read(std::vector<std::uint8_t>(15), {4, 4}, 0), InputError);
}

TEST(FrameIds, WrapWithoutALoss) {
  EXPECT_EQ(frames_between(7, 8), 0);
  EXPECT_EQ(frames_between(7, 10), 2);
  EXPECT_EQ(frames_between(65535, 1), 0);
  EXPECT_EQ(frames_between(65534, 2), 2);
  EXPECT_EQ(frames_between(65535, 65536), 0);
  EXPECT_EQ(frames_between(7, 7), 1);
}

/// Where the part lay in each frame that the gate picks, of frames with a part of 80 px at each of these middles.
std::vector<int> picked_from(const std::vector<std::vector<int>>& frames) {
  PartGate gate;
  std::map<const std::uint8_t*, int> places;
  std::vector<cv::Mat> kept;
  std::vector<int> picked;
  for (const std::vector<int>& middles : frames) {
    cv::Mat& frame = kept.emplace_back(160, 300, CV_8U);
    cv::randn(frame, 25, 2);
    for (const int middle : middles) cv::rectangle(frame, cv::Rect(middle - 40, 40, 80, 80), 180, cv::FILLED);
    places[frame.data] = middles.empty() ? -1 : middles.front();
    if (const auto chosen = gate.see(frame, {{}, frame.size()})) picked.push_back(places.at(chosen->data));
  }
  return picked;
}

TEST(PartGate, PicksEachPartOnceWhereItIsNearestTheMiddle) {
  EXPECT_THAT(picked_from({{}, {}, {}}), ElementsAre());
  EXPECT_THAT(picked_from({{}, {20}, {80}, {140}, {200}, {280}, {}, {}, {290}, {170}, {50}, {}}),
              ElementsAre(140, 170));
}

TEST(PartGate, TakesAPartOnABeltThatStopsOnlyOnce) {
  EXPECT_THAT(picked_from({{20}, {120}, {120}, {120}, {121}, {150}, {220}, {}}), ElementsAre(120));
}

TEST(PartGate, TellsPartsApartThatLeaveNoEmptyFrame) {
  EXPECT_THAT(picked_from({{90}, {160}, {230, 10}, {80, 300}, {150}, {220}, {}}), ElementsAre(160, 150));
}

TEST(PartGate, GivesAFrameOfAPartThatNeverShowedWhole) {
  EXPECT_THAT(picked_from({{}, {30}, {290}, {}}), ElementsAre(30));
}

class NamingParts : public testing::Test {
 protected:
  std::string frame_at(int milliseconds, const std::string& camera = "top") {
    return names.name_frame(camera, start + Duration(milliseconds));
  }
  void trigger_at(int milliseconds, PartNumber number) { names.trigger(number, start + Duration(milliseconds)); }

  PartNames names{{.cameras = {{.name = "top"}, {.name = "side"}}}};
  Instant start = Clock::now();
};

TEST_F(NamingParts, EachCameraTakesATriggerOnce) {
  trigger_at(0, 17);
  EXPECT_EQ(frame_at(40), "17");
  EXPECT_EQ(frame_at(60, "side"), "17");
  EXPECT_EQ(part_number(frame_at(300)), std::nullopt);
}

TEST_F(NamingParts, AMissedFrameShiftsNoNumber) {
  trigger_at(0, 1);
  trigger_at(300, 2);
  EXPECT_EQ(part_number(frame_at(340)), std::nullopt);
  trigger_at(600, 3);
  EXPECT_EQ(frame_at(640), "3");
}

TEST_F(NamingParts, ATriggerThatComesAfterItsFrameDoesNotNameTheNext) {
  for (int part = 1; part < 5; ++part) {
    EXPECT_EQ(part_number(frame_at(300 * part)), std::nullopt);
    trigger_at(300 * part + 20, part);
  }
}

TEST_F(NamingParts, WithoutAPlcFramesThatComeTogetherAreOnePart) {
  const std::string first = frame_at(0);
  EXPECT_EQ(frame_at(100, "side"), first);
  const std::string second = frame_at(300);
  EXPECT_NE(second, first);
  EXPECT_NE(frame_at(1000, "side"), second);
}

class Feeding : public testing::Test {
 protected:
  Feeding() {
    small_model().save(folder.path / "tile.ksm");
    service.emplace(load_station_settings({.model = folder.path / "tile.ksm", .data = folder.path}));
  }
  std::vector<std::string> verdicts() {
    service->drain();
    std::vector<std::string> found;
    for (const StoredResult& stored :
         service->journal().read([](Database& db) { return find_results(db, {.oldest_first = true}); })) {
      const nlohmann::json result = nlohmann::json::parse(stored.json);
      found.push_back(result["route"].get<std::string>() + " " + result["reason"].get<std::string>());
    }
    return found;
  }

  StationFolder folder;
  std::optional<Service> service;
  PartNames names{{.cameras = {{.name = "top"}}}};
};

TEST_F(Feeding, AnIncompleteFrameIsResampledAndASkippedOneLatchesAnAlarm) {
  const CameraSettings camera{.name = "top", .trigger = "Line1"};
  CameraFeed feed(*service, camera, names);
  feed.take({.failure = "some of it never came"}, Clock::now());
  EXPECT_FALSE(service->status().alarms.contains(Alarm::lost_image));
  feed.take({.pixels = decode_frames(tile_jpeg(900), {}).front(), .skipped = 2}, Clock::now());
  EXPECT_THAT(verdicts(), ElementsAre("resample damaged_frame", "accept good"));
  EXPECT_THAT(service->status().alarms.at(Alarm::lost_image).message, HasSubstr("2 frames never came"));
}

TEST_F(Feeding, AFreeRunningCameraThatLosesFramesIsInTroubleForAWhile) {
  const CameraSettings camera{.name = "top"};
  CameraFeed feed(*service, camera, names);
  const Instant now = Clock::now();
  EXPECT_EQ(feed.trouble(now), "");
  feed.take({.failure = "some of it never came"}, now);
  EXPECT_THAT(feed.trouble(now + Duration(5000)), HasSubstr("loses frames"));
  EXPECT_EQ(feed.trouble(now + Duration(60'000)), "");
  EXPECT_THAT(verdicts(), ElementsAre());
}

}  // namespace
}  // namespace kilnsight::station
