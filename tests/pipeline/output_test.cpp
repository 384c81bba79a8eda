#include <gmock/gmock.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <latch>
#include <opencv2/core.hpp>
#include <stdexcept>
#include <thread>

#include "base/in_order.hpp"
#include "base/wording.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "report/pictures/pictures.hpp"

namespace kilnsight {
namespace {

Record record_of_a_crack() {
  const Finding finding{.box = {412, 96, 24, 180}, .area = 700, .length = 181.5, .breadth = 4, .contrast = 0.25};
  return {.part = "t017",
          .files = {"a.jpg", "b.jpg"},
          .route = Route::reject,
          .reason = Reason::rule,
          .score = 3.1,
          .class_name = "crack",
          .memberships = {{"good", 0.06}, {"crack", 0.94}},
          .typicality = 0.92,
          .regions = {{.file = "b.jpg", .class_name = "crack", .membership = 0.93, .finding = finding}},
          .rules = {{"IF length is long THEN reject", Conclusion::reject, 0.75, 0, {"length is long"}}},
          .model = "9f2c41d0"};
}

TEST(RecordFormats, JsonHasTheDocumentedFieldsInOrder) {
  EXPECT_EQ(
      record_json_text(record_of_a_crack()),
      R"({"part":"t017","files":["a.jpg","b.jpg"],"route":"reject","reason":"rule","class":"crack","score":3.1,)"
      R"("memberships":{"good":0.06,"crack":0.94},"typicality":0.92,"regions":[{"file":"b.jpg","class":"crack",)"
      R"("membership":0.93,"x":412,"y":96,"width":24,"height":180,"area":700.0,"length":181.5,"breadth":4.0,)"
      R"("contrast":0.25,"tolerated":false,"page":0,"across":0.0,"down":0.0}],)"
      R"("model":"9f2c41d0","provisional":false,"detail":"",)"
      R"("unit":"px","rules":[{"text":"IF length is long THEN reject","conclusion":"reject","strength":0.75,)"
      R"("region":0,"reasons":["length is long"],"grade":null}],"face":null,"grade":null,"size":null,"shade":null})");
}

TEST(RecordFormats, APartThatWasNotJudgedHasNulls) {
  EXPECT_THAT(
      record_json_text({.part = "caf\xE9"}),
      testing::StartsWith("{\"part\":\"caf\uFFFD\",\"files\":[],\"route\":\"resample\",\"reason\":\"unreadable\","
                          "\"class\":null,\"score\":null,\"memberships\":null,\"typicality\":null,"));
}

TEST(RecordFormats, CsvHasAColumnForEachClass) {
  const std::vector<std::string> classes = {"good", "crack"};
  EXPECT_THAT(record_csv_header(classes), testing::HasSubstr(R"("score","membership_good","membership_crack",)"));
  EXPECT_EQ(record_csv_row(record_of_a_crack(), classes),
            R"csv("t017","a.jpg|b.jpg","reject","rule","crack",3.1,0.06,0.94,0.92,1,"9f2c41d0","false","",)csv"
            "\"IF length is long THEN reject (0.75)\",,,,,,,,,,,,\n");
}

TEST(Wording, ASmallShareIsNeverRoundedAway) {
  EXPECT_EQ(wording::percent(0), "0%");
  EXPECT_EQ(wording::percent(0.0003), "0.03%");
  EXPECT_EQ(wording::percent(0.024), "2.4%");
  EXPECT_EQ(wording::percent(0.527), "53%");
  EXPECT_EQ(wording::percent(0.9996), "99.96%");
  EXPECT_EQ(wording::percent(1), "100%");
}

TEST(Wording, WrapsBetweenWords) {
  EXPECT_EQ(wording::wrapped("aa bb cc unbreakable d", "> ", 7), "> aa bb\n> cc\n> unbreakable\n> d\n");
}

TEST(WorkInOrder, KeepsTheOrderAndFewResults) {
  std::atomic<int> waiting = 0;
  std::size_t taken = 0;
  const auto work = [&](std::size_t index) {
    ++waiting;
    return index * index;
  };
  work_in_order(5000, work, [&](std::size_t index, std::size_t square) {
    ASSERT_LE(waiting--, 4 * tbb::this_task_arena::max_concurrency());
    ASSERT_EQ(index, taken++);
    ASSERT_EQ(square, index * index);
  });
  EXPECT_EQ(taken, 5000);
}

TEST(WorkInOrder, WorkThatHasBegunIsDoneWholeWhenOtherWorkFails) {
  if (tbb::this_task_arena::max_concurrency() < 2) GTEST_SKIP() << "needs two threads";
  std::latch both_begun(2);
  std::atomic<int> visited = 0;
  const auto work = [&](std::size_t index) {
    both_begun.arrive_and_wait();
    if (index == 0) throw std::runtime_error("unreadable");
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    tbb::parallel_for(0, 1000, [&](int) { ++visited; });
    return 0;
  };
  EXPECT_THROW(work_in_order(2, work, [](std::size_t, int) {}), std::runtime_error);
  EXPECT_EQ(visited, 1000);
}

TEST(WorkInOrder, AFailedWriteStopsTheRun) {
  std::atomic<int> started = 0;
  const auto work = [&](std::size_t) { return ++started; };
  EXPECT_THROW(work_in_order(100000, work, [](std::size_t, int) { throw std::runtime_error("full"); }),
               std::runtime_error);
  EXPECT_LE(started, 4 * tbb::this_task_arena::max_concurrency());
}

TEST(Pictures, ACloseUpHoldsItsBoxAndStaysInTheFrame) {
  cv::RNG random(3);
  for (int round = 0; round < 500; ++round) {
    const cv::Rect frame(0, 0, random.uniform(1, 400), random.uniform(1, 400));
    const cv::Point corner(random.uniform(0, frame.width), random.uniform(0, frame.height));
    const cv::Rect box = cv::Rect(corner, cv::Size(random.uniform(1, 200), random.uniform(1, 200))) & frame;
    const cv::Rect area = close_up_area(box, frame.size());
    ASSERT_EQ(area & frame, area);
    ASSERT_EQ(area & box, box);
  }
}

TEST(Pictures, ADeepFrameIsShownIn8Bits) {
  const cv::Mat picture = viewable(cv::Mat(3000, 2, CV_16U, cv::Scalar(100 * 257)), 300);
  EXPECT_EQ(picture.size(), cv::Size(1, 300));
  EXPECT_EQ(picture.at<uchar>(7), 100);
}

}  // namespace
}  // namespace kilnsight
