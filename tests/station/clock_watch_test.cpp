#include "station/service/clock_watch.hpp"

#include <gtest/gtest.h>

namespace kilnsight::station {
namespace {

using namespace std::chrono_literals;

class WatchedClock : public testing::Test {
 protected:
  /// Lets real time pass, and reads a clock that is wrong by `error`.
  ClockWatch::Reading read_after(Duration duration, Timestamp error = 0) {
    now += duration;
    time += duration.count();
    return watch.read(time + error, now);
  }

  static constexpr Timestamp kYears = 3650 * kDay;
  Instant now = Clock::now();
  Timestamp time = 20'000 * kDay;
  ClockWatch watch{time, time, now};
};

TEST_F(WatchedClock, IsDoubtedWhileItIsFarOut) {
  for (const Timestamp error : {kYears, -kYears, 2 * kDay}) {
    const ClockWatch::Reading wrong = read_after(59min, error);
    EXPECT_EQ(wrong.believed, time);
    EXPECT_EQ(wrong.jump, error);
  }
  const ClockWatch::Reading right = read_after(59min);
  EXPECT_EQ(right.believed, time);
  EXPECT_FALSE(right.jump || right.leapt_at);
}

TEST_F(WatchedClock, MayBeCorrectedByHours) {
  const ClockWatch::Reading reading = read_after(1s, kDay / 2);
  EXPECT_EQ(reading.believed, time + kDay / 2);
  EXPECT_FALSE(reading.jump || reading.leapt_at);
}

TEST_F(WatchedClock, IsBelievedAfterAnHourButAgesThenStartAnew) {
  read_after(1s, kYears);
  const ClockWatch::Reading reading = read_after(1h, kYears);
  EXPECT_EQ(reading.believed, time + kYears);
  EXPECT_EQ(reading.leapt_at, time + kYears);
  EXPECT_FALSE(reading.jump);
}

TEST_F(WatchedClock, AHolidayIsNoJumpButIsNotBelievedAtOnce) {
  watch = {time - 21 * kDay, time, now};
  const ClockWatch::Reading first = read_after(1s);
  EXPECT_EQ(first.believed, time - 21 * kDay);
  EXPECT_FALSE(first.jump);
  const ClockWatch::Reading later = read_after(1h);
  EXPECT_EQ(later.believed, time);
  EXPECT_FALSE(later.jump || later.leapt_at);
}

TEST_F(WatchedClock, IsDoubtedIfItIsFarOutAtTheStart) {
  for (const Timestamp error : {kYears, -2 * kDay}) {
    watch = {time, time + error, now};
    EXPECT_EQ(read_after(1s, error).jump, error);
    EXPECT_FALSE(read_after(1s).jump);
  }
}

}  // namespace
}  // namespace kilnsight::station
