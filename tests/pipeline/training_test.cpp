#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>

#include "detect/cell_scores.hpp"
#include "generator/tile.hpp"
#include "input_support.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "model/model_file.hpp"
#include "train/fitting/mining.hpp"
#include "train/inventory/inventory.hpp"

namespace kilnsight {
namespace {

using generator::Defect;
using generator::TileOptions;
using input_test::refusal;
using ::testing::HasSubstr;

const std::filesystem::path kSampleTiles = std::filesystem::path(KILNSIGHT_SOURCE_DIR) / "samples/tiles/train";

// 30 good tiles, one of them mislabelled, and 4 cracked ones.
Dataset small_dataset(int good = 30) {
  const Dataset all = load_dataset({kSampleTiles}, {}, {});
  Dataset few{{"good", "crack"}};
  const auto take = [&](const std::string& name, int count, int label) {
    for (Example example : all.examples) {
      if (all.classes[example.label] != name || count-- <= 0) continue;
      example.label = label;
      if (label == kGood) example.mask.clear();
      few.examples.push_back(example);
    }
  };
  take("good", good - 1, kGood);
  take("glaze_fault", 1, kGood);
  take("crack", 4, 1);
  return few;
}

const Training& small_training() {
  static const Training training = train(small_dataset(), {});
  return training;
}

Record inspect_tile(const TileOptions& options) {
  return Inspector(small_training().model).inspect(generator::generate_tile(options).image);
}

TEST(Training, FewImagesGiveAWorkingProvisionalModel) {
  int accepted = 0;
  for (int seed = 9000; seed < 9010; ++seed) {
    accepted += inspect_tile({.seed = seed}).route == Route::accept ? 1 : 0;
    const Record cracked = inspect_tile({.seed = seed, .defects = {Defect::crack}});
    EXPECT_NE(cracked.route, Route::accept) << seed;
    EXPECT_TRUE(cracked.provisional);
  }
  EXPECT_GE(accepted, 7);
}

TEST(Training, AnUntrainedKindIsStoppedAndLocated) {
  for (int seed = 9000; seed < 9006; ++seed) {
    const Defect kind = std::array{Defect::speck, Defect::pinhole, Defect::chip}.at(seed % 3);
    const TileOptions options{.seed = seed, .defects = {kind}};
    const Record record = inspect_tile(options);
    ASSERT_NE(record.route, Route::accept) << seed;
    const Region& region = record.regions.at(0);
    EXPECT_EQ(region.class_name, "unknown") << seed;
    EXPECT_GT(cv::countNonZero(generator::generate_tile(options).mask(region.finding.box)), 0) << seed;
    EXPECT_FALSE(region.finding.prototypes.empty());
    EXPECT_FALSE(region.finding.features.empty());
  }
}

TEST(Training, FindsAPinholeInALargeFrame) {
  const TileOptions options{.seed = 9000, .size = {2000, 1600}, .defects = {Defect::pinhole}};
  const Inspector any_size(small_training().model, {.assignments = {"checks.frame_size=off"}});
  const Record record = any_size.inspect(generator::generate_tile(options).image);
  ASSERT_NE(record.route, Route::accept);
  EXPECT_GT(cv::countNonZero(generator::generate_tile(options).mask(record.regions.at(0).finding.box)), 0);
}

TEST(Training, BadCapturesAndOtherProductsAreNeverAccepted) {
  const Inspector inspector(small_training().model);
  const cv::Mat tile = generator::generate_tile({.seed = 9000}).image;
  cv::Mat grey;
  cv::cvtColor(tile, grey, cv::COLOR_BGR2GRAY);
  EXPECT_EQ(inspector.inspect(cv::Mat::zeros(tile.size(), CV_8UC3)).reason, Reason::no_part);
  EXPECT_EQ(inspector.inspect(cv::Mat(tile.size(), CV_8UC3, cv::Scalar::all(255))).reason, Reason::no_part);
  EXPECT_EQ(inspector.inspect(tile.colRange(60, tile.cols)).reason, Reason::no_part);
  EXPECT_EQ(inspector.inspect(cv::Mat()).reason, Reason::unreadable);
  EXPECT_EQ(inspector.inspect(tile(cv::Rect(0, 0, 4, 4))).reason, Reason::unreadable);
  EXPECT_THAT(inspector.inspect(grey).detail, HasSubstr("grey"));
  EXPECT_EQ(inspect_tile({.seed = 9000, .exposure = 0.4}).reason, Reason::exposure);
  EXPECT_EQ(inspect_tile({.seed = 9000, .blur = 2}).reason, Reason::blur);
  EXPECT_NE(inspect_tile({.seed = 9000, .glaze = generator::Glaze::ivory}).route, Route::accept);
  EXPECT_NE(inspect_tile({.seed = 9000, .glaze = generator::Glaze::granite}).route, Route::accept);
}

TEST(Training, PlainFaultsOfAnyWidthAreStopped) {
  const cv::Mat3b sound = generator::generate_tile({.seed = 9001}).image;
  const Inspector inspector(small_training().model);
  const std::map<std::string, double (*)(double, double)> darkening{
      {"small stain",
       [](double x, double y) { return 0.2 * std::exp(-std::pow(std::hypot(x - 140, y - 120), 2) / 600); }},
      {"wide stain",
       [](double x, double y) { return 0.2 * std::exp(-std::pow(std::hypot(x - 140, y - 120), 2) / 2500); }},
      {"soft band", [](double, double y) { return 0.2 * std::exp(-std::pow((y - 128) / 25, 2)); }},
      {"dark half", [](double x, double) { return 0.2 / (1 + std::exp((128 - x) / 5)); }},
      {"hairline", [](double x, double y) { return 0.35 * std::exp(-std::pow(y - 0.6 * x - 40, 2)); }}};
  ASSERT_EQ(inspector.inspect(sound).route, Route::accept);
  for (const auto& [name, depth] : darkening) {
    cv::Mat3b tile = sound.clone();
    tile.forEach([depth = depth](cv::Vec3b& pixel, const int* at) { pixel *= 1 - depth(at[1], at[0]); });
    const Record record = inspector.inspect(tile);
    EXPECT_NE(record.route, Route::accept) << name;
    EXPECT_FALSE(record.regions.empty()) << name;
  }
}

TEST(Training, ATileWithAStripBrokenOffIsNotAccepted) {
  const Inspector inspector(small_training().model);
  cv::Mat tile = generator::generate_tile({.seed = 9001}).image;
  ASSERT_EQ(inspector.inspect(tile).route, Route::accept);
  cv::RNG(1).fill(tile.rowRange(0, 44), cv::RNG::NORMAL, cv::mean(tile.row(0)), cv::Scalar::all(2));
  EXPECT_THAT(inspector.inspect(tile).detail, HasSubstr("a side differs from the usual size"));
}

TEST(Training, NamesTheMislabelledImage) {
  const auto names_it = [](const Suspect& suspect) { return suspect.file.find("glaze_fault") != std::string::npos; };
  EXPECT_TRUE(std::ranges::any_of(small_training().summary.suspects, names_it));
  EXPECT_LE(small_training().summary.suspects.size(), 4U);
}

TEST(Training, ReportsEachStageInTurnAndStopsWhenAsked) {
  for (const TrainingStage last : {TrainingStage::reading, TrainingStage::mining, TrainingStage::calibrating}) {
    std::vector<TrainingProgress> reports;
    const auto until_last = [&](const TrainingProgress& progress) {
      return reports.emplace_back(progress).stage != last;
    };
    EXPECT_THROW(train(small_dataset(10), {.stages = {.cell = {"streak"}}}, {}, until_last), Cancelled);
    EXPECT_TRUE(std::ranges::is_sorted(reports, {}, &TrainingProgress::share));
    EXPECT_EQ(std::ranges::count(reports, last, &TrainingProgress::stage), 1);
    EXPECT_LT(reports.back().share, 1);
  }
}

TEST(Training, ReturnsItsSummaryAsData) {
  const TrainingSummary& summary = small_training().summary;
  // The mislabelled one is left out.
  EXPECT_EQ(summary.held_out.good_accepted.parts, 29U);
  EXPECT_EQ(summary.held_out.escapes.parts, 4U);
  EXPECT_GT(summary.synthetic_escapes.records, 100U);
}

TEST(Cascade, ClearsMostSurfaceAndKeepsThePeakOfEveryDefect) {
  const Detector& cascade = small_training().model.content().detectors.front();
  Detector in_full = cascade;
  in_full.classifier.first_stage.reset();
  in_full.classifier.thresholds.clear = -HUGE_VALF;
  int defective = 0;
  int kept = 0;
  for (int seed = 9000; seed < 9020; ++seed) {
    const cv::Mat tile = generator::generate_tile({.seed = seed, .defects = {generator::kDefects.at(seed % 5)}}).image;
    const auto map = cascade.descriptor->map(tile, features::measure_capture(tile, true));
    const cv::Mat1f quick = score_cells(cascade, *map);
    const cv::Mat1f full = score_cells(in_full, *map);
    defective += cv::countNonZero(full > 2);
    kept += cv::countNonZero((full > 2) & (quick > 0));
    EXPECT_GT(cv::countNonZero(quick != full), cv::countNonZero(map->inside) / 2) << seed;
    EXPECT_NEAR(cv::norm(cv::max(quick, 0), cv::NORM_INF), cv::norm(cv::max(full, 0), cv::NORM_INF), 1e-3) << seed;
  }
  ASSERT_GT(defective, 100);
  // The cells that it clears lie beside a defect, and look defective only by their neighbours.
  EXPECT_GE(kept, 0.85 * defective);
}

TEST(Cascade, ClearsNothingWhereItsWeightsWouldBeRoundedAway) {
  Detector cascade = small_training().model.content().detectors.front();
  cascade.classifier.preprocessing.gain(0) *= 1e6;
  cascade.classifier.first_stage.value().threshold = HUGE_VALF;
  Detector in_full = cascade;
  in_full.classifier.first_stage.reset();
  const cv::Mat tile = generator::generate_tile({.seed = 9000}).image;
  const auto map = cascade.descriptor->map(tile, features::measure_capture(tile, true));
  EXPECT_EQ(cv::countNonZero(score_cells(cascade, *map) != score_cells(in_full, *map)), 0);
}

TEST(Mining, TakesTheHardestGoodCellsAndFindsADefectThatHasNoMask) {
  Dataset dataset = small_dataset(10);
  const std::vector<Example> masked = dataset.examples;
  for (Example& example : dataset.examples) example.mask.clear();
  ProgressMeter unwatched;
  const Inventory found = take_inventory(dataset, {}, {}, unwatched);
  const Detector& miner = small_training().model.content().detectors.front();
  const Recipe recipe;
  const std::vector<Bag> bags = mine_cells({recipe, found.frames, 3, 1, {}, unwatched, miner.descriptor}, miner, 0);

  int cracks = 0;
  for (const Bag& bag : bags) {
    const Example& example = masked.at(bag.scene.frame);
    const cv::Mat tile = read_frames(example.image.path, {}).front();
    const auto map = miner.descriptor->map(tile, features::measure_capture(tile, true));
    const cv::Mat1f scores = score_cells(miner, *map);
    if (bag.label == kGood) {
      EXPECT_LE(cv::countNonZero(scores > scores(bag.cells.back())), 2 * std::ssize(bag.cells)) << example.image.name;
      continue;
    }
    ++cracks;
    const cv::Rect near(bag.cells.front() * 8 - cv::Point(4, 4), cv::Size(16, 16));
    EXPECT_GT(cv::countNonZero(read_mask(example, tile.size())(near)), 0) << example.image.name;
  }
  EXPECT_EQ(cracks, 4);
}

// The first images of the sample classes, all filed as good.
Dataset filed_as_good(const std::map<std::string, int>& counts) {
  const Dataset all = load_dataset({kSampleTiles}, {}, {});
  Dataset few{{"good"}};
  for (auto [name, count] : counts) {
    for (const Example& example : all.examples) {
      if (all.classes[example.label] == name && count-- > 0)
        few.examples.push_back({.image = example.image, .part = example.part});
    }
  }
  return few;
}

TEST(Training, FiveGoodPartsGiveACarefulModelAndFourDoNot) {
  EXPECT_THAT(refusal([] { train(filed_as_good({{"good", 4}}), {}); }), HasSubstr("add 1 more"));
  const Training training = train(filed_as_good({{"good", 5}}), {});
  EXPECT_THAT(training.summary.held_out.recommendation, HasSubstr("25 more good parts"));
  const Inspector inspector(training.model);
  int accepted = 0;
  for (int seed = 9000; seed < 9010; ++seed) {
    accepted += inspector.inspect(generator::generate_tile({.seed = seed}).image).route == Route::accept ? 1 : 0;
    const TileOptions defective{.seed = seed, .defects = {generator::kDefects.at(seed % 5)}};
    EXPECT_NE(inspector.inspect(generator::generate_tile(defective).image).route, Route::accept) << seed;
  }
  EXPECT_GE(accepted, 3);
}

TEST(Training, LeavesOutAndNamesDefectiveImagesThatWereFiledAsGood) {
  const Training training = train(filed_as_good({{"good", 27}, {"crack", 3}}), {});
  std::vector<std::string> left_out;
  for (const Suspect& suspect : training.summary.suspects) {
    if (suspect.why.ends_with("leave it out")) left_out.push_back(suspect.file);
  }
  EXPECT_THAT(left_out, testing::AllOf(testing::SizeIs(3), testing::Each(HasSubstr("crack"))));
  EXPECT_EQ(training.summary.held_out.good_accepted.parts, 27U);
  for (int seed = 9000; seed < 9010; ++seed) {
    const cv::Mat cracked = generator::generate_tile({.seed = seed, .defects = {Defect::crack}}).image;
    EXPECT_NE(Inspector(training.model).inspect(cracked).route, Route::accept) << seed;
  }
}

TEST(Training, KeepsCopiesOfOnePartInOneFold) {
  Dataset dataset = small_dataset(10);
  const std::size_t count = dataset.examples.size();
  for (std::size_t k = 0; k < count; ++k) {
    dataset.examples.push_back(dataset.examples[k]);
    dataset.examples.back().part += " again";
  }
  const std::vector<int> folds = assign_folds(dataset, {}, 3);
  EXPECT_TRUE(std::equal(folds.begin(), folds.begin() + count, folds.begin() + count));
  EXPECT_EQ(std::ranges::max(folds), 2);
}

TEST(ModelFile, GivesTheSameScoresAfterSaving) {
  const Model& trained = small_training().model;
  const Model loaded = Model::from_bytes(encode_model(trained.content()), "m.ksm");
  const cv::Mat tile = generator::generate_tile({.seed = 9000, .defects = {Defect::speck}}).image;
  EXPECT_EQ(loaded.id(), trained.id());
  EXPECT_EQ(Inspector(loaded).inspect(tile).score, Inspector(trained).inspect(tile).score);
  EXPECT_EQ(Inspector(loaded).score_at(0.8), Inspector(trained).score_at(0.8));
}

TEST(ModelFile, RefusesDamageAndNewerFormatsByName) {
  const std::string sound = encode_model(small_training().model.content());
  const auto refused = [](const std::string& bytes) { return refusal([&] { Model::from_bytes(bytes, "m.ksm"); }); };
  std::string flipped = sound;
  flipped[sound.size() / 2] ^= 1;
  std::string newer = sound;
  newer[16] = 99;
  ModelData inconsistent = small_training().model.content();
  inconsistent.detectors[0].classifier.members[0].prototypes.labels.back() = 99;
  EXPECT_THAT(refused(""), HasSubstr("m.ksm: not a Kilnsight model"));
  EXPECT_THAT(refused(sound.substr(0, sound.size() - 1)), HasSubstr("m.ksm: the model is damaged"));
  EXPECT_THAT(refused(flipped), HasSubstr("m.ksm: the model is damaged"));
  EXPECT_THAT(refused(newer), HasSubstr("newer release"));
  EXPECT_THAT(refused(encode_model(inconsistent)), HasSubstr("prototypes"));
}

}  // namespace
}  // namespace kilnsight
