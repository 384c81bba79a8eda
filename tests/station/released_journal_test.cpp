#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "io/images/image_file.hpp"
#include "station/journal/catalogue.hpp"
#include "station/journal/history.hpp"
#include "station/journal/production.hpp"
#include "station/journal/retention.hpp"
#include "station/journal/reviews.hpp"

namespace kilnsight::station {
namespace {

using testing::ElementsAre;

/// Release 0.2.0 wrote this journal from the generated sample tiles. Never make it again.
class SchemaOneJournal : public testing::Test {
 protected:
  SchemaOneJournal() {
    std::filesystem::copy_file(KILNSIGHT_SOURCE_DIR "/tests/station/data/journal-schema-1.sqlite",
                               folder.path / "journal.sqlite");
    journal.emplace(folder.path);
  }
  nlohmann::ordered_json dossier(RowId id) {
    return journal->read([&](Database& db) { return dossier_json(db, id); });
  }

  StationFolder folder;
  std::optional<Journal> journal;
};

TEST_F(SchemaOneJournal, KeepsItsResultsAndItsReview) {
  std::vector<std::string> results;
  for (const StoredResult& stored : journal->read([](Database& db) { return find_results(db, {}); })) {
    const nlohmann::json result = nlohmann::json::parse(stored.json);
    results.push_back(result["part"].get<std::string>() + " " + result["route"].get<std::string>());
  }
  EXPECT_THAT(results, ElementsAre("t115 resample", "t111 reject", "t110 review", "t111 review", "t101 accept"));
  EXPECT_EQ(dossier(1)["status"], "audit");
  EXPECT_EQ(dossier(2)["review"]["reviewer"], "Ada");
  EXPECT_EQ(dossier(2)["review"]["boxes"][0]["width"], 30);
  EXPECT_EQ(dossier(3)["status"], "open");
  journal->write([](Database& db) { EXPECT_EQ(append_review(db, 3, {"Ada", "chip"}).id, 6); });
}

TEST_F(SchemaOneJournal, IsInTheReportsAndGivesItsProductItsLabels) {
  journal->write([&](Database& db) {
    const Production all = sum_up_production(db, {});
    EXPECT_EQ(std::tuple(all.routes.accept, all.routes.reject, all.routes.review), std::tuple(1, 1, 1));
    EXPECT_THAT(all.defects.pareto(), ElementsAre(testing::Pair("chip", 1), testing::Pair("crack", 1)));
    add_model_labels(db, *all.products.begin(), small_model());
    EXPECT_THAT(defect_labels(db, *all.products.begin()), testing::Contains("crack"));
  });
}

TEST_F(SchemaOneJournal, KeepsItsImages) {
  journal->read([](Database& db) {
    for (const RowId id : {1, 2, 3, 5}) {
      EXPECT_EQ(decode_frames(kept_shot(db, id, 0).file_bytes, {}).at(0).size(), cv::Size(256, 256));
    }
    EXPECT_THAT(kept_heat(db, 2, 0), testing::StartsWith("\x89PNG"));
    EXPECT_EQ(image_bytes(db), 40'387);
  });
}

TEST_F(SchemaOneJournal, KeepsItsOpenPartAndWhatHadComeIn) {
  journal->read([](Database& db) {
    const auto any_product = [](const std::string&) { return setup_with().product; };
    const std::vector<OpenPart> open = load_open_parts(db, any_product, std::chrono::years(100), Clock::now());
    ASSERT_EQ(open.size(), 1);
    EXPECT_EQ(open[0].id, "t115");
    EXPECT_EQ(open[0].setup.lot, "L1");
    EXPECT_EQ(open[0].shots.at(0).evidence.size, cv::Size(256, 256));
    EXPECT_EQ(inspected_files(db).at("t111.jpg").size, 10'843);
    EXPECT_EQ(nlohmann::json::parse(find_request(db, "k1").value().json)["part"], "t101");
    EXPECT_EQ(recall(db, kPublishedKey), "0");
  });
}

}  // namespace
}  // namespace kilnsight::station
