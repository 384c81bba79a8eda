#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

using namespace std::chrono_literals;
using Resampling = LineBench;

std::string outcome(const nlohmann::json& result) {
  if (result.is_null()) return "waiting";
  return result["route"].get<std::string>() + " " + result["reason"].get<std::string>() + " " +
         result["attempt"].dump();
}

TEST_F(Resampling, ANewAttemptReplacesAFailedCapture) {
  EXPECT_EQ(outcome(take(failed("a", Reason::blur))), "resample blur 1");
  const nlohmann::json second = take(frame("a", 0.95));
  EXPECT_EQ(outcome(second), "accept good 2");
  EXPECT_NEAR(second["memberships"]["good"].get<double>(), 0.95, 1e-4);
  EXPECT_EQ(count("open_parts"), 0);
}

TEST_F(Resampling, AnAmbiguousScoreIsAveragedWithTheNext) {
  const double first = take(frame("a", 0.5))["score"];
  const double alone = take(frame("b", 0.85))["score"];
  const nlohmann::json second = take(frame("a", 0.85));
  EXPECT_NEAR(second["score"].get<double>(), (first + alone) / 2, 1e-5);
  EXPECT_EQ(outcome(second), "review borderline 2");
}

TEST_F(Resampling, TheLastAttemptGoesToReviewWithEveryShot) {
  take(failed("a", Reason::blur));
  EXPECT_EQ(outcome(take(failed("a", Reason::exposure))), "resample exposure 2");
  EXPECT_EQ(outcome(take(failed("a", Reason::blur))), "review blur 3");
  EXPECT_EQ(count("shots WHERE result = 3"), 3);
  EXPECT_EQ(count("images"), 3);
}

TEST_F(Resampling, AnIdEndsWithAFinalRouteOrATimeLimit) {
  EXPECT_EQ(outcome(take(frame("image", 0.01))), "review defect 1");
  EXPECT_EQ(outcome(take(frame("image", 0.5))), "resample ambiguous 1");
  wait(settings.queue.retake_timeout);
  EXPECT_EQ(outcome(take(frame("image", 0.85))), "accept good 1");
  EXPECT_EQ(count("open_parts"), 0);
}

TEST_F(Resampling, APartIsDecidedWhenAllItsViewsHaveCome) {
  setup = setup_with({"parts.views=2"});
  EXPECT_EQ(outcome(take(frame("a", 0.99, "top"))), "waiting");
  EXPECT_EQ(outcome(take(frame("b", 0.99, "top"))), "waiting");
  EXPECT_EQ(outcome(take(frame("b", 0.99, "side"))), "accept good 1");
  EXPECT_EQ(outcome(take(frame("a", 0.01, "side"))), "review defect 1");
}

TEST_F(Resampling, AMissingViewIsNoticedOnTheTimeLimitAndCanBeShotAlone) {
  setup = setup_with({"parts.views=2"});
  take(frame("a", 0.99, "top"));
  wait(settings.queue.view_timeout - 1ms);
  EXPECT_TRUE(results().empty());
  wait(1ms);
  EXPECT_EQ(outcome(results().at(0)), "resample missing_view 1");
  take(frame("a", 0.99, "side"));
  wait(settings.queue.view_timeout);
  EXPECT_EQ(outcome(results().at(1)), "accept good 2");
}

TEST_F(Resampling, OneViewShotTwiceIsNotTwoViews) {
  setup = setup_with({"parts.views=2"});
  take(frame("a", 0.99, "top"));
  EXPECT_EQ(outcome(take(frame("a", 0.99, "top"))), "waiting");
  EXPECT_EQ(outcome(results().at(0)), "resample missing_view 1");
}

TEST_F(Resampling, TwoShotsOfOneCameraAreOneViewWhateverTheirNames) {
  setup = setup_with({"parts.views=2", "parts.pattern=(t\\d+)"});
  settings.queue.retake_timeout = 1h;
  const auto both = [&](const std::string& first, const std::string& second, Duration between) {
    take(file(first, 0.99));
    wait(between);
    take(file(second, 0.99));
    wait(settings.queue.view_timeout);
    return results().back()["route"];
  };
  for (const Duration between : {0ms, settings.queue.view_timeout}) {
    for (const auto& [first, second] : {std::pair{"top/t1_0009.jpg", "top/t1_0010.jpg"},
                                        {"top/t2.jpg", "top/t2 copy.jpg"},
                                        {"top/09/t3.jpg", "top/10/t3.jpg"},
                                        {"t4_top_1.jpg", "t4_top_2.jpg"},
                                        {"t5_top.jpg", "t5_top (1).png"},
                                        {"t6/1.jpg", "t6/2.jpg"},
                                        {"0859/t7.jpg", "0900/t7.jpg"}}) {
      EXPECT_EQ(both(first, second, between), "resample") << first;
    }
    for (const auto& [first, second] : {std::pair{"camera1/t11.jpg", "camera2/t11.jpg"},
                                        {"1/t12.jpg", "2/t12.jpg"},
                                        {"t13_top_1.jpg", "t13_side_1.jpg"},
                                        {"part t14/top.jpg", "part t14/side.jpg"},
                                        {"2025-03-01/t15_top.jpg", "2025-03-01/t15_side.jpg"},
                                        {"t16_верх.jpg", "t16_низ.jpg"}}) {
      EXPECT_EQ(both(first, second, between), "accept") << first;
    }
    wait(settings.queue.retake_timeout);
  }
  EXPECT_EQ(results().front()["detail"], "1 of 2 views; the view 'top/' came twice");
}

TEST_F(Resampling, APartThatIsNotShotAgainGoesToReview) {
  take(failed("a", Reason::blur));
  wait(settings.queue.retake_timeout - 1ms);
  EXPECT_EQ(results().size(), 1);
  wait(1ms);
  EXPECT_EQ(outcome(results().at(1)), "review blur 1");
  EXPECT_EQ(results().at(1)["detail"], "the part was not shot again in time");
  EXPECT_EQ(count("shots JOIN results ON id = result WHERE status = 'open'"), 1);
  EXPECT_EQ(count("open_parts"), 0);
}

TEST_F(Resampling, SoDoesOneWhoseTimeRanOutDuringAStopThoughItLooksGoodNow) {
  Analysed blurred = failed("a", Reason::blur);
  blurred.arrival.bytes = tile_jpeg(50);
  ASSERT_EQ(setup.product->inspector.decide("a", setup.product->inspector.analyse_bytes(tile_jpeg(50), "a")).route,
            Route::accept);
  take(blurred);
  journal.write([](Database& db) { db.run("UPDATE open_parts SET time = time - ?", kDay); });
  restart();
  wait(0ms);
  EXPECT_EQ(outcome(results().at(1)), "review missing_view 1");
  EXPECT_EQ(count("shots WHERE result = 2"), 1);
}

TEST_F(Resampling, APartKeepsItsProductThroughAChangeover) {
  setup = setup_with({"parts.views=2"}, "old");
  take(frame("a", 0.99, "top"));
  setup = setup_with({}, "new");
  EXPECT_EQ(take(frame("a", 0.99, "side"))["product"], "old");
  EXPECT_EQ(take(frame("b", 0.5))["product"], "new");
  setup = setup_with({}, "third");
  EXPECT_EQ(outcome(take(frame("b", 0.85))), "accept good 1");
}

TEST_F(Resampling, AFrozenCameraIsNeverAccepted) {
  Analysed image = frame("a", 0.99);
  EXPECT_EQ(outcome(take(image)), "accept good 1");
  restart();
  image.arrival.part = "b";
  EXPECT_EQ(outcome(take(image)), "resample repeated_frame 1");
  ++image.content;  // The same pixels with a new time stamp.
  EXPECT_EQ(outcome(take(image)), "resample repeated_frame 2");
  EXPECT_EQ(outcome(take(image)), "review repeated_frame 3");
  image.arrival.camera = "another";
  EXPECT_EQ(outcome(take(image)), "accept good 1");
}

TEST_F(Resampling, OneFrozenCameraOfTwoInAFolderIsNoticed) {
  setup = setup_with({"parts.views=2"});
  Analysed top = frame("a", 0.99, "top");
  take(top);
  take(frame("a", 0.99, "side"));
  take(frame("b", 0.99, "side"));
  top.arrival.part = "b";
  EXPECT_EQ(outcome(take(top)), "resample repeated_frame 1");
}

TEST_F(Resampling, ViewsAndAttemptsSurviveARestart) {
  setup = setup_with({"parts.views=2"});
  Analysed top{.arrival = {.source = "http", .bytes = tile_jpeg(50), .part = "a", .view = "top"}, .setup = setup};
  analyse(top);
  const double score = setup.product->inspector.decide("a", top.pages).score.value();
  take(top);
  wait(settings.queue.view_timeout);
  take(failed("a", Reason::blur, "side"));
  restart();
  wait(settings.queue.view_timeout);
  const nlohmann::json result = results().back();
  EXPECT_EQ(result["attempt"], 2);
  EXPECT_NEAR(result["score"].get<double>(), score, 1e-5);
}

TEST_F(Resampling, AViewFromBeforeALongStopJoinsNoNewPart) {
  setup = setup_with({"parts.views=2"});
  take({.arrival = {.bytes = tile_jpeg(50), .part = "image", .view = "top"},
        .setup = setup,
        .pages = frame("image", 0.99).pages});
  journal.write([](Database& db) { db.run("UPDATE open_parts SET time = time - ?", kDay); });
  restart();
  wait(0ms);
  EXPECT_EQ(outcome(results().at(0)), "review missing_view 1");
  take(frame("image", 0.99, "side"));
  wait(settings.queue.view_timeout);
  EXPECT_EQ(outcome(results().back()), "resample missing_view 1");
}

TEST_F(Resampling, AViewThatOutstaysAFullDiskJoinsNoNewPart) {
  setup = setup_with({"parts.views=2"});
  for (const char* part : {"first", "second"}) take(frame(part, 0.99, "top"));
  fail_writes_to("records");
  // This stops at the first part, so the second is still as it was.
  EXPECT_THROW(wait(1h), Refusal);
  allow_writes();
  for (const char* part : {"first", "second"}) EXPECT_EQ(outcome(take(frame(part, 0.99, "side"))), "waiting");
  wait(settings.queue.view_timeout);
  EXPECT_EQ(count("results WHERE reason = 'missing_view'"), 4);
}

TEST_F(Resampling, ARetryGetsThePartsResultOnceThereIsOne) {
  setup = setup_with({"parts.views=2"});
  Analysed top = frame("a", 0.99, "top");
  top.arrival.idempotency_key = "key";
  take(top);
  EXPECT_EQ(outcome(take(top)), "waiting");
  const nlohmann::json result = take(frame("a", 0.99, "side"));
  EXPECT_EQ(take(top), result);
  EXPECT_EQ(results().size(), 1);
  top.arrival.part = "b";
  EXPECT_THROW(take(top), Refusal);
}

TEST_F(Resampling, AFailedWriteLeavesNoTrace) {
  take(failed("a", Reason::blur));
  fail_writes_to("frames");
  const Analysed image = frame("a", 0.99);
  EXPECT_THROW(take(image), Refusal);
  EXPECT_EQ(results().size(), 1);
  allow_writes();
  EXPECT_EQ(outcome(take(image)), "accept good 2");
}

}  // namespace
}  // namespace kilnsight::station
