#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "generator/tile.hpp"
#include "input_support.hpp"
#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "model/model_file.hpp"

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
    // A chip looks like the start of a crack, and may be named one.
    EXPECT_TRUE(region.class_name == "unknown" || kind == Defect::chip) << seed;
    EXPECT_GT(cv::countNonZero(generator::generate_tile(options).mask(region.finding.box)), 0) << seed;
    EXPECT_FALSE(region.finding.prototypes.empty());
    EXPECT_FALSE(region.finding.features.empty());
  }
}

TEST(Training, FindsAPinholeInALargeFrame) {
  const TileOptions options{.seed = 9000, .size = {2000, 1600}, .defects = {Defect::pinhole}};
  const Inspector any_size(small_training().model, {.assignments = {"capture.frame_size=any"}});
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

TEST(Training, ASoftStainIsStopped) {
  cv::Mat3b tile = generator::generate_tile({.seed = 9001}).image;
  tile.forEach([](cv::Vec3b& pixel, const int* at) {
    pixel *= 1 - 0.2 * std::exp(-(std::pow(at[0] - 120, 2) + std::pow(at[1] - 140, 2)) / 600);
  });
  EXPECT_NE(Inspector(small_training().model).inspect(tile).route, Route::accept);
}

TEST(Training, ATileWithAStripBrokenOffIsNotAccepted) {
  const Inspector inspector(small_training().model);
  cv::Mat tile = generator::generate_tile({.seed = 9001}).image;
  ASSERT_EQ(inspector.inspect(tile).route, Route::accept);
  cv::RNG(1).fill(tile.rowRange(0, 44), cv::RNG::NORMAL, cv::mean(tile.row(0)), cv::Scalar::all(2));
  EXPECT_THAT(inspector.inspect(tile).detail, HasSubstr("a piece may be missing"));
}

TEST(Training, NamesTheMislabelledImage) {
  const auto names_it = [](const Suspect& suspect) { return suspect.file.find("glaze_fault") != std::string::npos; };
  EXPECT_TRUE(std::ranges::any_of(small_training().suspects, names_it));
  EXPECT_LE(small_training().suspects.size(), 4U);
}

TEST(Training, RefusesNineGoodImages) {
  EXPECT_THAT(refusal([] { train(small_dataset(9), {}); }), HasSubstr("add 1 more"));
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
  const Model loaded = Model::from_bytes(encode_model(trained.data()), "m.ksm");
  const cv::Mat tile = generator::generate_tile({.seed = 9000, .defects = {Defect::speck}}).image;
  EXPECT_EQ(loaded.id(), trained.id());
  EXPECT_EQ(Inspector(loaded).inspect(tile).score, Inspector(trained).inspect(tile).score);
  EXPECT_EQ(Inspector(loaded).score_at(0.8), Inspector(trained).score_at(0.8));
}

TEST(ModelFile, RefusesDamageAndNewerFormatsByName) {
  const std::string sound = encode_model(small_training().model.data());
  const auto refused = [](const std::string& bytes) { return refusal([&] { Model::from_bytes(bytes, "m.ksm"); }); };
  std::string flipped = sound;
  flipped[sound.size() / 2] ^= 1;
  std::string newer = sound;
  newer[16] = 99;
  ModelData inconsistent = small_training().model.data();
  inconsistent.classifier.voters[0].prototypes.labels.back() = 99;
  EXPECT_THAT(refused(""), HasSubstr("m.ksm: not a Kilnsight model"));
  EXPECT_THAT(refused(sound.substr(0, sound.size() - 1)), HasSubstr("m.ksm: the model is damaged"));
  EXPECT_THAT(refused(flipped), HasSubstr("m.ksm: the model is damaged"));
  EXPECT_THAT(refused(newer), HasSubstr("newer release"));
  EXPECT_THAT(refused(encode_model(inconsistent)), HasSubstr("prototypes"));
}

}  // namespace
}  // namespace kilnsight
