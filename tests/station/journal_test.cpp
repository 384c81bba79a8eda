#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "bench.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "station/journal/export.hpp"
#include "station/journal/history.hpp"
#include "station/journal/retention.hpp"
#include "station/journal/reviews.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class StationJournal : public LineBench {
 protected:
  void review(RowId id, const std::string& label, const std::vector<MarkedBox>& boxes = {}) {
    journal.write([&](Database& db) { append_review(db, id, {"Ada", label, boxes}); });
  }
  void undo(RowId id) {
    journal.write([&](Database& db) { append_undo(db, id, "Ada"); });
  }
  void prune_after(int days) {
    for (bool more = true; more;) {
      journal.write([&](Database& db) { more = prune(db, settings.storage, timestamp_now() + days * kDay); });
    }
  }
  std::vector<RowId> ids(const HistoryQuery& query) {
    std::vector<RowId> found;
    for (const auto& result : journal.read([&](Database& db) { return find_results(db, query); })) {
      found.push_back(result.id);
    }
    return found;
  }
  /// With bytes that can be decoded.
  Analysed photographed(const std::string& part, double g, const std::string& view = "") {
    Analysed image = frame(part, g, view);
    image.arrival.bytes = tile_jpeg(static_cast<int>(image.content & 0xffff));
    return image;
  }
};

TEST(JournalFile, IsForOneStationAndNotForAnOlderRelease) {
  const StationFolder folder;
  const auto open = [&] { const Journal journal(folder.path); };
  {
    Journal first(folder.path);
    EXPECT_THAT(open, ThrowsMessage<InputError>(HasSubstr("another station")));
    first.write([](Database& db) { db.script("PRAGMA user_version = 1000"); });
  }
  EXPECT_THAT(open, ThrowsMessage<InputError>(HasSubstr("newer release")));
}

TEST_F(StationJournal, KeepsTheImagesOfASampleOfAcceptedParts) {
  settings.storage.audit_share = 0.25;
  for (int part = 0; part < 100; ++part) take(frame(std::to_string(part), 0.99));
  EXPECT_NEAR(count("images"), 25, 12);
  EXPECT_EQ(count("results WHERE status = 'audit'"), count("images"));
}

TEST_F(StationJournal, AgeNeverDropsAnOpenReviewOrALabel) {
  settings.storage.audit_share = 1;
  take(frame("open", 0.01));
  take(frame("labelled", 0.01));
  take(frame("audit", 0.99));
  take(failed("blurred", Reason::blur));
  review(2, "crack");
  take(frame("blurred", 0.99));

  prune_after(29);
  EXPECT_EQ(count("images"), 5);
  prune_after(31);
  EXPECT_EQ(count("images"), 2);
  EXPECT_THAT(ids({}), ElementsAre(6, 5, 4, 3, 2, 1));
  prune_after(731);
  EXPECT_EQ(count("images"), 2);
  EXPECT_THAT(ids({}), ElementsAre(5, 2, 1));
}

TEST_F(StationJournal, SizeDropsTheOldestImagesThatMayGo) {
  settings.storage.audit_share = 1;
  take(frame("open", 0.01));
  for (const char* part : {"a", "b", "c"}) take(frame(part, 0.99));
  settings.storage.image_bytes = 2 * std::ssize(std::string("frame 1"));
  prune_after(0);
  EXPECT_THAT(ids({.filters = {{"status", "audit"}}}), ElementsAre(4));
  EXPECT_EQ(journal.read(image_bytes), settings.storage.image_bytes);
  settings.storage.image_bytes = 0;
  prune_after(0);
  EXPECT_EQ(count("images"), 1);
}

TEST_F(StationJournal, ResultsWaitForTheBrokerHoweverOld) {
  for (const char* part : {"a", "b", "c"}) take(frame(part, 0.99));
  journal.write([](Database& db) { remember(db, kPublishedKey, "1"); });
  prune_after(1000);
  EXPECT_THAT(ids({}), ElementsAre(3, 2));
}

TEST_F(StationJournal, AReviewAndItsUndoAreResults) {
  take(frame("a", 0.01));
  review(1, "good");
  EXPECT_THROW(review(1, "crack"), Refusal);
  EXPECT_EQ(journal.read(open_reviews), 0);
  undo(1);
  EXPECT_THROW(undo(1), Refusal);
  EXPECT_EQ(journal.read(open_reviews), 1);
  review(1, "crack");
  std::vector<std::string> routes;
  for (const nlohmann::json& result : results()) routes.push_back(result["route"]);
  EXPECT_THAT(routes, ElementsAre("review", "accept", "review", "reject"));
}

TEST_F(StationJournal, RefusesLabelsAndBoxesThatWouldSpoilADataSet) {
  take(frame("a", 0.01));
  for (const char* label : {"", "..", "a/b", "a\nb", "masks", "valid", "OK", "Good", " crack"}) {
    EXPECT_THROW(review(1, label), Refusal) << label;
  }
  EXPECT_THROW(review(1, "crack", {{0, {90, 0, 7, 7}}}), Refusal);
  EXPECT_THROW(review(1, "crack", {{1, {0, 0, 7, 7}}}), Refusal);
  EXPECT_NO_THROW(review(1, "écaille (n° 2.1)", {{0, {89, 0, 7, 7}}}));
}

TEST_F(StationJournal, ExportsADefectOnlyForTheViewThatShowsIt) {
  setup = setup_with({"parts.views=2"});
  for (const char* part : {"../cracked", "passed", "undone"}) {
    take(photographed(part, 0.7, "top"));
    take(photographed(part, 0.7, "side"));
  }
  review(1, "crack", {{1, {10, 20, 30, 8}}});
  review(2, "good");
  review(3, "chip", {{0, {1, 1, 5, 5}}});
  undo(3);
  const Export written = journal.read([&](Database& db) { return export_reviews(db, *setup.product, folder.path); });

  const Dataset dataset = load_dataset({written.folder}, {}, [](const std::string&) {});
  EXPECT_THAT(dataset.classes, ElementsAre("good", "crack"));
  ASSERT_EQ(dataset.examples.size(), 3);
  const Example& cracked = *std::ranges::find(dataset.examples, 1, &Example::label);
  EXPECT_THAT(cracked.image.name, HasSubstr("side"));
  const cv::Mat labels = read_mask(cracked, {96, 96});
  EXPECT_EQ(cv::countNonZero(labels), 240);
  EXPECT_EQ(cv::countNonZero(labels(cv::Rect(10, 20, 30, 8))), 240);
}

TEST_F(StationJournal, AnExportedPageOfTwelveBitsIsReadAsItWasInspected) {
  setup = setup_with({"capture.bit_depth=12", "capture.bayer=rggb"});
  Analysed image = frame("a", 0.7);
  image.arrival.bytes.clear();
  image.pages.push_back(image.pages.front());
  image.pages.back().page = 1;
  for (int page = 0; page < 2; ++page) {
    image.arrival.bytes += "P5 96 96 65535\n";
    for (int pixel = 0; pixel < 96 * 96; ++pixel) {
      const int value = (pixel * 7 + page) % 4096;
      image.arrival.bytes += {static_cast<char>(value >> 8), static_cast<char>(value)};
    }
  }
  take(image);
  review(1, "good");
  const Export written = journal.read([&](Database& db) { return export_reviews(db, *setup.product, folder.path); });

  const CaptureOptions& capture = setup.product->inspector.recipe().capture;
  const std::vector<cv::Mat> inspected = decode_frames(image.arrival.bytes, capture);
  const Dataset dataset = load_dataset({written.folder}, {}, [](const std::string&) {});
  ASSERT_EQ(dataset.examples.size(), 2);
  for (const int page : {0, 1}) {
    EXPECT_EQ(cv::norm(read_frames(dataset.examples[page].image.path, capture).at(0), inspected.at(page)), 0);
  }
}

TEST_F(StationJournal, FiltersTreatWhatTheyAreGivenAsText) {
  for (const char* part : {"a%", "ab", "x' OR '1"}) take(frame(part, 0.99));
  EXPECT_THAT(ids({.filters = {{"search", "A%"}}}), ElementsAre(1));
  EXPECT_THAT(ids({.filters = {{"part", "x' OR '1"}}}), ElementsAre(3));
  EXPECT_THAT(ids({.filters = {{"since", "2020-01-01T01:00:00+01:00"}}, .cursor = 3}), ElementsAre(2, 1));
  EXPECT_THAT(ids({.filters = {{"until", "2020-01-01"}}}), ElementsAre());
  EXPECT_THROW(ids({.filters = {{"since", "2460000"}}}), Refusal);
  EXPECT_THROW(ids({.filters = {{"1 OR id", "1"}}}), Refusal);
}

TEST_F(StationJournal, AgesCountFromAJumpOfTheClock) {
  settings.storage.audit_share = 1;
  take(frame("a", 0.99));
  journal.write([](Database& db) { count_ages_from(db, timestamp_now() + 5000 * kDay); });
  prune_after(5029);
  EXPECT_EQ(count("images"), 1);
  prune_after(5031);
  EXPECT_EQ(count("images"), 0);
  EXPECT_EQ(count("results"), 1);
  prune_after(5731);
  EXPECT_EQ(count("results"), 0);
}

TEST_F(StationJournal, AResultMadeWhileTheClockIsBehindIsNotOld) {
  settings.storage.audit_share = 1;
  journal.write([](Database& db) { note_believed_time(db, timestamp_now() + 5000 * kDay); });
  take(frame("a", 0.99));
  prune_after(5001);
  EXPECT_EQ(count("images"), 1);
}

}  // namespace
}  // namespace kilnsight::station
