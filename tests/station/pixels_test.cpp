#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "bench.hpp"
#include "io/images/image_file.hpp"
#include "station/journal/history.hpp"
#include "station/service/service.hpp"

namespace kilnsight::station {
namespace {

class PixelArrivals : public testing::Test {
 protected:
  PixelArrivals() { small_model().save(folder.path / "tile.ksm"); }

  void start(std::vector<std::string> assignments = {}) {
    assignments.emplace_back("storage.audit_share=1");
    service.reset();
    service.emplace(
        load_station_settings({.model = folder.path / "tile.ksm", .data = folder.path, .assignments = assignments}));
  }
  nlohmann::json submit(const cv::Mat& pixels, const std::string& part) {
    const Receipt receipt = service->submit({.source = "camera", .pixels = pixels, .part = part}).get();
    return receipt.json.empty() ? nlohmann::json() : nlohmann::json::parse(receipt.json);
  }
  const Inspector& inspector() { return service->changeover().current().product->inspector; }
  void expect_kept_whole(const cv::Mat& pixels, const std::string& part) {
    const nlohmann::json result = submit(pixels, part);
    const Record alone = inspector().inspect(pixels);
    EXPECT_NEAR(result["score"].is_null() ? 0 : result["score"].get<double>(), alone.score.value_or(0), 1e-5) << part;
    const KeptShot kept = service->journal().read([&](Database& db) { return kept_shot(db, result["id"], 0); });
    const CaptureOptions& capture = inspector().recipe().capture;
    EXPECT_EQ(cv::norm(decode_frames(kept.file_bytes, capture).at(0), to_frame(pixels, capture)), 0) << part;
  }
  static cv::Mat tile(int seed) { return decode_frames(tile_jpeg(seed), {}).at(0); }

  StationFolder folder;
  std::optional<Service> service;
};

TEST_F(PixelArrivals, AreJudgedAsTheLibraryDoesAndKeptWithoutLoss) {
  start({"capture.bit_depth=12"});
  cv::Mat padded;
  cv::copyMakeBorder(tile(50), padded, 0, 0, 0, 5, cv::BORDER_CONSTANT);
  expect_kept_whole(padded.colRange(0, 96), "with a row stride");
  cv::Mat deep;
  tile(51).convertTo(deep, CV_16U, 4095.0 / 255);
  expect_kept_whole(deep, "12 bits");
  for (const int channels : {1, 2, 4}) {
    std::vector<cv::Mat> planes;
    cv::split(tile(52 + channels), planes);
    planes.resize(channels, planes.front());
    cv::Mat pixels;
    cv::merge(planes, pixels);
    expect_kept_whole(pixels, std::to_string(channels) + " channels");
  }
}

TEST_F(PixelArrivals, MayBeRepeatedOrOfAWrongKind) {
  start();
  EXPECT_EQ(submit(tile(50), "a")["route"], "accept");
  EXPECT_EQ(submit(tile(50), "b")["reason"], "repeated_frame");
  EXPECT_THAT(submit(cv::Mat::zeros(96, 96, CV_32F), "c")["detail"], testing::HasSubstr("CV_32F"));
}

TEST_F(PixelArrivals, WaitForTheirOtherViewsAcrossARestart) {
  start({"parts.views=2"});
  EXPECT_TRUE(submit(tile(50), "a").is_null());
  start({"parts.views=2"});
  const std::vector views = {inspector().analyse(tile(50), ""), inspector().analyse(tile(51), "")};
  EXPECT_NEAR(submit(tile(51), "a")["score"].get<double>(), inspector().decide("a", views).score.value(), 1e-5);
}

}  // namespace
}  // namespace kilnsight::station
