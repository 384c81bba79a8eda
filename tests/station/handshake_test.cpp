#include "station/adapters/handshake.hpp"

#include "bench.hpp"

namespace kilnsight::station {
namespace {

class PlcHandshake : public testing::Test {
 protected:
  bool trigger(std::uint16_t number) {
    const PlcRequests requests = handshake.write({holding::trigger, 0, number, 0});
    handshake.write({});
    return requests.trigger == number;
  }
  void accept(PartNumber number) { handshake.answer({.number = number, .result = number, .route = Route::accept}); }
  Correction crack(PartNumber number) {
    return handshake.correct(number, {.number = number, .result = 100 + number, .route = Route::review});
  }
  void acknowledge() {
    handshake.write({holding::acknowledge});
    handshake.write({});
  }
  std::uint16_t read(input::Register which) { return handshake.input_registers(status)[which]; }
  bool bit(input::StatusBit which) { return (read(input::status) >> which & 1) != 0; }

  Handshake handshake{3};
  Status status{.online = true, .setup = setup_with()};
};

TEST_F(PlcHandshake, StartsReadyWithNoResult) {
  EXPECT_EQ(read(input::status), 0b11);
  EXPECT_EQ(read(input::route), 0);
}

TEST_F(PlcHandshake, TriggersOnTheRisingEdgeAlone) {
  EXPECT_EQ(handshake.write({holding::trigger, 0x1234, 0x5678, 0}).trigger, 0x12345678);
  EXPECT_TRUE(bit(input::trigger_seen) && bit(input::busy) && !bit(input::ready));
  EXPECT_EQ(handshake.write({holding::trigger, 0, 1, 0}).trigger, std::nullopt);
}

TEST_F(PlcHandshake, ShowsEachResultWithItsNumberUntilItIsAcknowledged) {
  trigger(1);
  trigger(2);
  handshake.answer({.number = 2,
                    .result = 0x10002,
                    .route = Route::review,
                    .reason = Reason::defect,
                    .class_index = 3,
                    .good = 0.0625,
                    .class_membership = 0.9,
                    .attempt = 2,
                    .product = 7,
                    .grade = 2,
                    .shade = 3,
                    .calibre = 1,
                    .face = 24,
                    .length = 599.8764,
                    .width = 50,
                    .delta_e = 0.314});
  accept(1);
  const InputRegisters registers = handshake.input_registers(status);
  EXPECT_THAT(std::span(registers).subspan(5),
              testing::ElementsAre(0, 2, 2, 2, 4, 625, 9000, 2, 7, 1, 2, 2, 3, 1, 24, 9, 10052, 0, 50000, 31));

  handshake.write({holding::acknowledge});
  handshake.write({holding::acknowledge, 0, 5, 0});
  EXPECT_FALSE(bit(input::result_valid));
  EXPECT_EQ(read(input::route), 0);
  handshake.write({});
  EXPECT_EQ(read(input::part_low), 1);
  EXPECT_EQ(read(input::route), 1);
}

TEST_F(PlcHandshake, TooManyPartsInFlightAreAnOverrunUntilCleared) {
  EXPECT_TRUE(trigger(1) && trigger(2) && trigger(3));
  EXPECT_FALSE(bit(input::ready) || bit(input::overrun));
  EXPECT_FALSE(trigger(4));
  accept(1);
  acknowledge();
  EXPECT_TRUE(bit(input::ready) && bit(input::overrun));
  handshake.write({holding::clear_overrun});
  EXPECT_FALSE(bit(input::overrun));
}

TEST_F(PlcHandshake, TwoPartsUnderOneNumberGetNoVerdict) {
  trigger(1);
  EXPECT_FALSE(trigger(1));
  accept(1);
  EXPECT_EQ(read(input::route), input::no_verdict);
  EXPECT_TRUE(bit(input::overrun));
}

TEST_F(PlcHandshake, AnUnreadAcceptIsVoidedWhenItsNumberComesAgain) {
  trigger(1);
  accept(1);
  EXPECT_TRUE(trigger(1));
  EXPECT_EQ(read(input::route), input::no_verdict);
}

TEST_F(PlcHandshake, ShadowModeWithholdsTheVerdict) {
  trigger(1);
  handshake.answer({.number = 1, .result = 1, .route = Route::accept, .class_index = 0, .good = 1, .shadow = true});
  EXPECT_EQ(read(input::route), input::not_driving);
  EXPECT_EQ(read(input::good) + read(input::class_number) + read(input::reason), 0);
}

TEST_F(PlcHandshake, AWorseResultReplacesAnAcceptAndTellsIfThatWasRead) {
  for (const std::uint16_t number : {1, 2, 3}) {
    trigger(number);
    accept(number);
  }
  acknowledge();
  handshake.result_read();
  EXPECT_EQ(crack(1), Correction::accept_was_read);
  EXPECT_EQ(crack(2), Correction::accept_was_read);
  EXPECT_EQ(crack(3), Correction::in_time);
  for (const int number : {2, 3}) {
    EXPECT_EQ(read(input::route), input::review);
    EXPECT_EQ(read(input::result_low), 100 + number);
    acknowledge();
  }
  EXPECT_FALSE(bit(input::result_valid));
}

TEST_F(PlcHandshake, AnAcceptThatWasNeverShownIsNotWithdrawn) {
  trigger(1);
  handshake.answer({.number = 1, .result = 1, .route = Route::accept, .shadow = true});
  acknowledge();
  EXPECT_EQ(crack(1), Correction::missed);
  trigger(2);
  accept(2);
  trigger(2);
  EXPECT_EQ(crack(2), Correction::missed);
  EXPECT_EQ(read(input::route), input::no_verdict);
}

}  // namespace
}  // namespace kilnsight::station
