#include "station/service/monitor.hpp"

#include <opencv2/imgproc.hpp>

#include "bench.hpp"
#include "io/images/image_file.hpp"
#include "station/service/incidents.hpp"

namespace kilnsight::station {
namespace {

using namespace std::chrono_literals;

class StationAlarms : public testing::Test {
 protected:
  void see(const Evidence& evidence, int times = 1, const std::string& camera = "top") {
    for (int time = 0; time < times; ++time) monitor.see_image({.camera = camera}, setup, evidence, now);
    monitor.tick(now, now, false);
  }
  bool stands(Alarm alarm) const { return monitor.alarms().contains(alarm); }

  Instant now = Clock::now();
  station::Setup setup = setup_with();
  Monitor monitor{{.alarms = {.cameras = {"top", "side"}, .drift_window = 5}}, now};
  Evidence shot(const cv::Mat& frame) const { return setup.product->inspector.analyse(frame, ""); }
  const cv::Mat tile = decode_frames(tile_jpeg(1), {}).front();
  const Evidence usual = shot(tile);
};

TEST_F(StationAlarms, NoneComesFromSoundTiles) {
  for (int seed = 1; seed < 40; ++seed) {
    see(setup.product->inspector.analyse_bytes(tile_jpeg(seed), "").front());
    EXPECT_THAT(monitor.alarms(), testing::IsEmpty());
  }
}

TEST_F(StationAlarms, DriftNeedsMostOfTheWindowAndClears) {
  const Evidence dim = shot(tile * 0.7);
  see(usual, 5);
  see(dim, 2);
  EXPECT_FALSE(stands(Alarm::exposure_drift));
  see(dim);
  EXPECT_THAT(monitor.alarms().at(Alarm::exposure_drift).message,
              testing::ContainsRegex("the image is (2[7-9]|3[0-3])% darker"));
  see(usual, 3);
  EXPECT_FALSE(stands(Alarm::exposure_drift));
}

TEST_F(StationAlarms, DriftNamesWhatChanged) {
  const auto message_after = [&](const cv::Mat& frame, Alarm alarm) {
    see(usual, 5);
    see(shot(frame), 5);
    return stands(alarm) ? monitor.alarms().at(alarm).message : "";
  };
  cv::Mat shaded = tile.clone();
  for (int x = 0; x < shaded.cols; ++x) shaded.col(x) *= 1.15 - 0.3 * x / shaded.cols;
  cv::Mat soft;
  cv::blur(tile, soft, {3, 3});
  cv::Mat rough;
  cv::blur(tile, rough, {15, 15});
  cv::addWeighted(tile, 2, rough, -1, 0, rough);
  EXPECT_THAT(message_after(tile.mul(cv::Scalar(1, 1, 1.08)), Alarm::exposure_drift),
              testing::HasSubstr("a red cast of"));
  EXPECT_THAT(message_after(shaded, Alarm::exposure_drift), testing::HasSubstr("more uneven"));
  EXPECT_THAT(message_after(soft, Alarm::exposure_drift), testing::HasSubstr("softer"));
  EXPECT_THAT(message_after(rough, Alarm::texture_drift), testing::HasSubstr("stronger"));
  EXPECT_THAT(shot(rough).detail, testing::ContainsRegex("unlike the training images.*the grain is [0-9.]+% stronger"));
}

TEST_F(StationAlarms, OneSilentCameraIsNamed) {
  now += 301s;
  see(usual);
  EXPECT_THAT(monitor.alarms().at(Alarm::silent_camera).message, testing::HasSubstr("side"));
  see(usual, 1, "side");
  EXPECT_FALSE(stands(Alarm::silent_camera));
}

TEST_F(StationAlarms, AFrozenCameraIsNotHiddenByAWorkingOne) {
  const Evidence repeated = failed_view("", Reason::repeated_frame, "");
  see(repeated);
  EXPECT_FALSE(stands(Alarm::repeated_frames));
  see(repeated);
  see(usual, 1, "side");
  EXPECT_TRUE(stands(Alarm::repeated_frames));
  see(usual);
  EXPECT_FALSE(stands(Alarm::repeated_frames));
}

TEST_F(StationAlarms, ARunOfNonAcceptsEndsWithAnAccept) {
  for (int part = 0; part < 10; ++part) {
    EXPECT_FALSE(stands(Alarm::not_accepted));
    monitor.see_result({}, {.route = Route::review});
  }
  EXPECT_TRUE(stands(Alarm::not_accepted));
  monitor.see_result({}, {.route = Route::accept});
  EXPECT_FALSE(stands(Alarm::not_accepted));
}

TEST_F(StationAlarms, BacklogIsALongWaitOrAFullQueue) {
  monitor.tick(now, now - 6s, false);
  EXPECT_TRUE(stands(Alarm::backlog));
  monitor.tick(now, now - 4s, false);
  EXPECT_FALSE(stands(Alarm::backlog));
  monitor.tick(now, now, true);
  EXPECT_TRUE(stands(Alarm::backlog));
  monitor.see_files_waiting(now - 6s);
  monitor.tick(now, now, false);
  EXPECT_TRUE(stands(Alarm::backlog));
}

TEST_F(StationAlarms, AnIncidentStandsUntilItIsAcknowledged) {
  const StationFolder folder;
  Journal journal(folder.path);
  Monitor before_restart({}, now);
  Incidents earlier(journal, before_restart);
  for (int part = 0; part < 100; ++part) earlier.report(Alarm::lost_image, std::to_string(part) + " was overwritten.");
  earlier.report(Alarm::lost_results, "Results are gone.");

  Incidents incidents(journal, monitor);
  see(usual);
  const StandingAlarm lost = monitor.alarms().at(Alarm::lost_image);
  EXPECT_TRUE(lost.latched);
  EXPECT_THAT(lost.message, testing::StartsWith("0 was overwritten. 1 was"));
  EXPECT_THAT(lost.message, testing::EndsWith("overwritten. The log names more."));

  monitor.report(Alarm::disk, "The disk is full.");
  incidents.acknowledge(Alarm::lost_image);
  EXPECT_TRUE(!stands(Alarm::lost_image) && stands(Alarm::lost_results));
  incidents.acknowledge();
  const Incidents after_restart(journal, monitor);
  EXPECT_THAT(monitor.alarms(), testing::ElementsAre(testing::Key(Alarm::disk)));
}

}  // namespace
}  // namespace kilnsight::station
