#include "station/journal/production.hpp"

#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "station/journal/catalogue.hpp"
#include "station/journal/reviews.hpp"
#include "station/teach/comparison.hpp"

namespace kilnsight::station {
namespace {

using testing::ElementsAre;
using testing::Pair;

class Reporting : public LineBench {
 protected:
  Reporting() { settings.storage.audit_share = 1; }

  RowId inspect(double g) { return take(frame("p" + std::to_string(++parts), g))["id"]; }
  void review(RowId id, const std::string& label) {
    journal.write([&](Database& db) { append_review(db, id, {"Ada", label}); });
  }
  void undo(RowId id) {
    journal.write([&](Database& db) { append_undo(db, id, "Ada"); });
  }
  Production report(const ProductionFilter& filter = {}) {
    return journal.read([&](Database& db) { return sum_up_production(db, filter); });
  }
  std::vector<std::string> labels(const std::string& product) {
    return journal.read([&](Database& db) { return defect_labels(db, product); });
  }

  int parts = 0;
};

TEST_F(Reporting, CountsEachPartOnceAsItsReviewLeavesIt) {
  inspect(0.99);
  review(inspect(0.99), "good");
  review(inspect(0.99), "chip");
  review(inspect(0.01), "good");
  review(inspect(0.01), "chip");
  review(inspect(0.01), "crack");
  const RowId undone = inspect(0.01);
  review(undone, "good");
  undo(undone);
  take(failed("again", Reason::blur));
  take(frame("again", 0.99));

  const Production all = report();
  EXPECT_EQ(std::tuple(all.routes.accept, all.routes.reject, all.routes.review), std::tuple(4, 3, 1));
  EXPECT_EQ(std::pair(all.audited, all.escapes), std::pair(2UL, 1UL));
  EXPECT_THAT(all.defects.pareto(), testing::AllOf(testing::SizeIs(3), testing::Contains(Pair("crack", 1))));
  EXPECT_THAT(all.defects.pareto().front(), Pair("chip", 2));
}

TEST_F(Reporting, FiltersByLotProductAndTime) {
  inspect(0.99);
  setup.lot = "L2";
  inspect(0.99);
  inspect(0.01);
  setup = setup_with({}, "other");
  inspect(0.99);
  EXPECT_EQ(report({.lot = "L2"}).routes.total(), 2);
  EXPECT_EQ(report({.product = "other"}).routes.total(), 1);
  EXPECT_EQ(report({.product = "tile", .lot = ""}).routes.total(), 1);
  EXPECT_EQ(report({.since = timestamp_now() + kMinute}).routes.total(), 0);
  EXPECT_EQ(report({.until = report().first}).routes.total(), 0);
}

TEST_F(Reporting, EachProductsDefectNamesKeepTheirPlaces) {
  const RowId first = inspect(0.01);
  review(first, "chip");
  review(inspect(0.01), "stain");
  undo(first);
  const RowId slip = inspect(0.01);
  review(slip, "stian");
  undo(slip);
  setup = setup_with({}, "other");
  review(inspect(0.01), "warp");
  EXPECT_THAT(labels("tile"), ElementsAre("chip", "stain"));
  EXPECT_THAT(labels("other"), ElementsAre("warp"));
}

TEST_F(Reporting, AQuarterOfTheNewReviewsIsHeldBackButNoLabelsFirst) {
  std::vector<RowId> cracks;
  for (int k = 0; k < 8; ++k) review(cracks.emplace_back(inspect(0.01)), "crack");
  review(inspect(0.01), "rare");
  const auto held_back = [&](RowId after) {
    return journal.read([&](Database& db) { return held_back_reviews(db, "tile", after); });
  };
  EXPECT_THAT(held_back(0), ElementsAre(cracks[1], cracks[5]));
  EXPECT_THAT(held_back(cracks[6]), ElementsAre(cracks[7]));
}

}  // namespace
}  // namespace kilnsight::station
