#include <nlohmann/json.hpp>
#include <random>

#include "bench.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

using namespace std::chrono_literals;

class Triggers : public LineBench {
 protected:
  void trigger(PartNumber number) { line->trigger(number, setup, now); }
  /// Of the answer to a trigger that is followed by this image.
  Route route_for(PartNumber number, const Analysed& image) {
    trigger(number);
    take(image);
    wait(timeout);
    return answers.back().route;
  }
  const Duration timeout = ModbusSettings().timeout;
};

TEST(PartNumbers, AreTheOnlyDigitsInTheName) {
  EXPECT_EQ(part_number("17"), 17);
  EXPECT_EQ(part_number("camera2/tile_000017_top"), 17);
  EXPECT_EQ(part_number("4294967295"), 4294967295);
  for (const char* id : {"", "tile", "17/tile", "17_2", "cam1_0017", "4294967296"}) {
    EXPECT_EQ(part_number(id), std::nullopt) << id;
  }
}

TEST_F(Triggers, NoPartGetsItsNeighboursVerdictInAnyOrder) {
  std::mt19937 random(5);
  const auto good_of = [](PartNumber number) { return 0.81 + number * 0.002; };
  const auto loses_image = [](PartNumber number) { return number % 7 == 0; };
  std::vector<std::pair<PartNumber, bool>> events;
  for (PartNumber number = 1; number <= 60; ++number) events.insert(events.end(), {{number, true}, {number, false}});
  std::ranges::shuffle(events, random);
  for (const auto& [number, is_trigger] : events) {
    wait(10ms);
    if (is_trigger) {
      trigger(number);
    } else if (!loses_image(number)) {
      take(file("tile_" + std::to_string(number) + ".jpg", good_of(number)));
    }
  }
  wait(timeout);

  std::set<PartNumber> answered;
  for (const Answer& answer : answers) {
    EXPECT_TRUE(answered.insert(answer.number).second);
    EXPECT_EQ(answer.reason, loses_image(answer.number) ? Reason::missing_view : Reason::good);
    EXPECT_NEAR(answer.good, loses_image(answer.number) ? 0 : good_of(answer.number), 1e-5);
  }
  EXPECT_EQ(answered.size(), 60);
}

TEST_F(Triggers, WithNoImageAPartIsResampledAndThenReviewed) {
  for (const Route route : {Route::resample, Route::resample, Route::review}) {
    trigger(9);
    wait(timeout);
    EXPECT_EQ(answers.back().route, route);
  }
  EXPECT_EQ(results().back()["part"], "9");
}

TEST_F(Triggers, ARetakeUnderAnotherNameIsTheNextAttempt) {
  trigger(9);
  Analysed blurred = file("9_first.jpg", 0.99);
  blurred.pages = {failed_view("", Reason::blur, "")};
  take(blurred);
  trigger(9);
  take(file("9_second.jpg", 0.99));
  EXPECT_EQ(answers.back().route, Route::accept);
  EXPECT_EQ(answers.back().attempt, 2);
}

TEST_F(Triggers, AnOldResultDoesNotAnswerAWrappedCounter) {
  take(frame("9", 0.99));
  wait(timeout + 1ms);
  trigger(9);
  EXPECT_TRUE(answers.empty());
  take(frame("9", 0.01));
  EXPECT_EQ(answers.at(0).route, Route::review);
}

TEST_F(Triggers, AResultAnswersOnlyOneTrigger) {
  take(frame("9", 0.99));
  trigger(9);
  trigger(9);
  wait(timeout);
  EXPECT_EQ(answers.at(0).route, Route::accept);
  EXPECT_EQ(answers.at(1).route, Route::resample);
}

TEST_F(Triggers, AnOldFileAnswersNone) {
  const auto old_file = [&](const std::string& part) {
    Analysed image = frame(part, 0.99);
    image.arrival.old = true;
    return image;
  };
  take(old_file("8"));
  trigger(8);
  trigger(9);
  take(old_file("9"));
  wait(timeout);
  EXPECT_THAT(answers, testing::ElementsAre(testing::Field(&Answer::route, Route::resample),
                                            testing::Field(&Answer::route, Route::resample)));
}

TEST_F(Triggers, OfTwoEarlyResultsWithOneNumberTheDefectCounts) {
  take(frame("top/9", 0.01));
  take(frame("side/9", 0.99));
  trigger(9);
  EXPECT_EQ(answers.at(0).reason, Reason::defect);
}

TEST_F(Triggers, AResultThatCannotBeRecordedIsNoVerdict) {
  fail_writes_to("records");
  trigger(9);
  EXPECT_THROW(take(frame("9", 0.99)), Refusal);
  EXPECT_TRUE(answers.empty());
  EXPECT_THROW(wait(timeout), Refusal);
  EXPECT_EQ(answers.at(0).number, 9);
  EXPECT_EQ(answers.at(0).result, 0);
}

TEST_F(Triggers, AnUploadAnswersOnlyUnderTheBareNumber) {
  EXPECT_EQ(route_for(21, frame("test-21", 0.99)), Route::resample);
  take(frame("test-22", 0.99));
  EXPECT_EQ(route_for(22, frame("22b", 0.99)), Route::resample);
  EXPECT_EQ(route_for(23, frame("0023", 0.99)), Route::accept);
}

TEST_F(Triggers, AFileNamedOtherwiseThanTheCamerasAnswersNoneUntilTheCameraFallsSilent) {
  for (const PartNumber number : {1, 2, 3}) route_for(number, file("tile_" + std::to_string(number) + ".jpg", 0.99));
  trigger(4);
  take(file("test-4.jpg", 0.99));
  EXPECT_EQ(answers.size(), 3);
  take(file("tile_4.jpg", 0.01));
  EXPECT_EQ(answers.back().route, Route::review);

  EXPECT_EQ(route_for(5, file("grey_5.jpg", 0.99)), Route::resample);
  EXPECT_EQ(route_for(5, file("grey_5.jpg", 0.99)), Route::accept);
}

TEST_F(Triggers, ALateSecondShotDoesNotAnswerTheNextTrigger) {
  for (const bool is_queued : {false, true}) {
    route_for(9, frame("9", 0.99));
    const Analysed late = frame("9", 0.99);
    if (!is_queued) take(late);
    wait(10ms);
    trigger(9);
    if (is_queued) take(late);
    wait(timeout);
    EXPECT_EQ(answers.back().reason, Reason::missing_view);
    wait(settings.queue.retake_timeout);
  }
  take(frame("9", 0.99));
  trigger(9);
  EXPECT_EQ(answers.back().route, Route::accept);
}

TEST_F(Triggers, ARetakeMayComeBeforeItsTrigger) {
  EXPECT_EQ(route_for(9, failed("9", Reason::blur)), Route::resample);
  take(frame("9", 0.99));
  trigger(9);
  EXPECT_EQ(answers.back().route, Route::accept);
}

TEST_F(Triggers, AnotherCamerasEarlierDefectStandsWhateverItIsNamed) {
  take(frame("bottom-9", 0.01));
  wait(2 * timeout);
  EXPECT_EQ(route_for(9, frame("9", 0.99)), Route::review);
  EXPECT_EQ(answers.back().part, "bottom-9");
  EXPECT_EQ(route_for(9, frame("9", 0.99)), Route::accept);
}

TEST_F(Triggers, OnlyAWorseResultCorrectsAnAnswer) {
  route_for(9, frame("9", 0.99));
  take(frame("side/9", 0.99));
  take(failed("edge/9", Reason::blur));
  take(frame("bottom/9", 0.01));
  take(failed("back/9", Reason::blur));
  EXPECT_THAT(corrections, testing::ElementsAre(testing::Field(&Answer::reason, Reason::blur),
                                                testing::Field(&Answer::reason, Reason::defect)));
}

TEST_F(Triggers, ADefectThatThePlcMissedOutweighsTheRetake) {
  route_for(9, failed("9", Reason::blur));
  take(frame("bottom-9", 0.01));
  EXPECT_EQ(route_for(9, frame("9", 0.99)), Route::review);
}

TEST_F(Triggers, AnAcceptThatBecameAResampleCanBeShotAgain) {
  plc_has_read = false;
  route_for(9, frame("9", 0.99));
  take(failed("9", Reason::blur));
  EXPECT_EQ(route_for(9, frame("9", 0.99)), Route::accept);
}

TEST_F(Triggers, NeitherAnOldFileNorAnAbandonedPartSpeaksOfTheNextPartWithItsNumber) {
  route_for(9, failed("9", Reason::blur));
  wait(settings.queue.retake_timeout);
  Analysed yesterdays = file("tile_9.jpg", 0.01);
  yesterdays.arrival.old = true;
  take(yesterdays);
  EXPECT_EQ(route_for(9, frame("9", 0.99)), Route::accept);
  EXPECT_THAT(corrections, testing::IsEmpty());
}

TEST_F(Triggers, APartFromBeforeARestartAnswersNoneButItsNewDefectCounts) {
  for (const char* part : {"8", "9"}) take(failed(part, Reason::blur));
  restart();
  take(frame("8", 0.99));
  trigger(8);
  EXPECT_THAT(answers, testing::IsEmpty());
  wait(timeout);
  take(frame("9", 0.01));
  EXPECT_EQ(route_for(9, frame("9", 0.99)), Route::review);
}

}  // namespace
}  // namespace kilnsight::station
