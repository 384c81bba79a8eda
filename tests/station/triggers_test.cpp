#include <nlohmann/json.hpp>
#include <random>

#include "bench.hpp"
#include "refusal.hpp"

namespace kilnsight::station {
namespace {

using namespace std::chrono_literals;

class Triggers : public LineBench {
 protected:
  void trigger(PartNumber number) { line->trigger(number, setup, now); }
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
      take(frame("tile_" + std::to_string(number), good_of(number)));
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
  take(failed("9_first", Reason::blur));
  trigger(9);
  take(frame("9_second", 0.99));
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

TEST_F(Triggers, AFileFromBeforeTheStartAnswersNone) {
  const auto old_file = [&](const std::string& part) {
    Analysed image = frame(part, 0.99);
    image.arrival.noticed = kBeforeStart;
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

}  // namespace
}  // namespace kilnsight::station
