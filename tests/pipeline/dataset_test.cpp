#include "kilnsight/pipeline/dataset.hpp"

#include <opencv2/imgproc.hpp>

#include "input_support.hpp"

namespace kilnsight::input_test {

class DataSets : public InFolder {
 protected:
  Dataset load(const std::string& below = "") const { return load_dataset({root / below}, recipe, warn); }

  /// Each example as "name class", with its mask's file name if it has one.
  static std::vector<std::string> listed(const Dataset& dataset) {
    std::vector<std::string> lines;
    for (const Example& example : dataset.examples) {
      lines.push_back(example.image.name + " " + dataset.classes.at(example.label));
      if (!example.mask.empty()) lines.back() += " " + example.mask.filename().string();
    }
    return lines;
  }

  cv::Mat marked_by(const std::string& bytes) const {
    return read_mask({.image = {.name = "a.jpg"}, .label = 3, .mask = put("mask.png", bytes)}, kFrame);
  }

  std::vector<Mark> marks_in(const std::string& text) const {
    put("data.yaml", "names: [hole, crack]");
    put("images/a.jpg");
    put("labels/a.txt", text);
    return load().examples.at(0).marks;
  }

  static cv::Mat painted(int type, const cv::Scalar& value) {
    cv::Mat mask = cv::Mat::zeros(kFrame, type);
    mask(cv::Rect(10, 5, 20, 10)) = value;
    return mask;
  }

  static inline const cv::Size kFrame{100, 50};
  Recipe recipe;
};

TEST_F(DataSets, ClassFoldersWithMasks) {
  for (const char* name : {"OK/t1__a.jpg", "pinhole/t1__b.JPG", "Crack/night/t2__a.bmp", "masks/crack/night/t2__a.PNG",
                           "masks/crack/lost.png", "stray.jpg", "OK/Thumbs.db"}) {
    put(name);
  }
  recipe.parts.pattern = "([^/]+)__";
  const Dataset dataset = load();
  EXPECT_THAT(dataset.classes, ElementsAre("good", "Crack", "pinhole"));
  EXPECT_THAT(listed(dataset),
              ElementsAre("Crack/night/t2__a.bmp Crack t2__a.PNG", "OK/t1__a.jpg good", "pinhole/t1__b.JPG pinhole"));
  EXPECT_EQ(dataset.examples[1].part, dataset.examples[2].part);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("stray.jpg"), HasSubstr("lost.png")));
}

TEST_F(DataSets, TheGoodClassGoesByTheRecipesName) {
  put("合格/a.jpg");
  put("ok/b.jpg");
  recipe.training.good_class = "合格";
  EXPECT_THAT(listed(load()), ElementsAre("ok/b.jpg ok", "合格/a.jpg good"));
  put("Good/c.jpg");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("a class 'good' too"));
}

TEST_F(DataSets, LooseImagesAreGoodOnlyInAFolderThatSaysSo) {
  put("Good/a.jpg");
  put("photos/a.jpg");
  put("empty/notes.txt");
  put("odd/unknown/a.jpg");
  EXPECT_THAT(listed(load("Good")), ElementsAre("a.jpg good"));
  EXPECT_THAT(refusal([&] { load("photos"); }), HasSubstr("put good ones in good/"));
  EXPECT_THAT(refusal([&] { load("empty"); }), HasSubstr("holds no images"));
  EXPECT_THAT(refusal([&] { load("missing"); }), HasSubstr("missing: No such file"));
  EXPECT_THAT(refusal([&] { load("odd"); }), HasSubstr("rename that class"));
}

TEST_F(DataSets, SeveralMergeByClassAndKeepTheirPartsApart) {
  for (const char* name :
       {"may/good/1.jpg", "may/speck/1.jpg", "june/good/1.jpg", "june/chip/1.jpg", "june/Speck/2.jpg"})
    put(name);
  const Dataset dataset = load_dataset({root / "may", root / "june", root / "may"}, recipe, warn);
  EXPECT_THAT(listed(dataset), ElementsAre("may/good/1.jpg good", "may/speck/1.jpg speck", "june/Speck/2.jpg speck",
                                           "june/chip/1.jpg chip", "june/good/1.jpg good"));
  EXPECT_NE(dataset.examples[0].part, dataset.examples[4].part);
}

TEST_F(DataSets, MvtecWholeOrByHalves) {
  for (const char* name : {"train/good/000.png", "test/good/000.png", "test/crack/000.png",
                           "ground_truth/crack/000_mask.png", "readme.txt"}) {
    put(name);
  }
  EXPECT_THAT(listed(load()), ElementsAre("test/crack/000.png crack 000_mask.png", "test/good/000.png good",
                                          "train/good/000.png good"));
  EXPECT_THAT(listed(load("train")), ElementsAre("good/000.png good"));
  EXPECT_THAT(listed(load("test")), ElementsAre("crack/000.png crack 000_mask.png", "good/000.png good"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(DataSets, MasksAreNoClassAtAnyDepth) {
  for (const char* name :
       {"train/good/a.png", "train/crack/b.png", "train/masks/crack/b.bmp", "val/chip/c.png", "val/chip/masks/c.tif"}) {
    put(name);
  }
  EXPECT_THAT(listed(load()),
              ElementsAre("train/crack/b.png crack b.bmp", "train/good/a.png good", "val/chip/c.png chip c.tif"));
  put("monday/d.png");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("but monday/ lies beside it; give"));
}

TEST_F(DataSets, YoloTakesAFolderOfGoodImagesAndIsGivenWhole) {
  marks_in("0 .5 .5 .1 .1");
  put("Good/b.jpg");
  EXPECT_THAT(listed(load()), ElementsAre("Good/b.jpg good", "images/a.jpg hole"));
  EXPECT_THAT(refusal([&] { load("images"); }), HasSubstr("give the folder above it"));
}

TEST_F(DataSets, EveryFormOfAMaskMarksTheSamePixels) {
  for (const std::string& bytes :
       {encoded(".png", painted(CV_8U, 255)), encoded(".png", painted(CV_8U, 1)), encoded(".png", painted(CV_16U, 1)),
        encoded(".tif", painted(CV_16U, 65535)), encoded(".png", painted(CV_8UC3, {0, 0, 128})),
        encoded(".png", painted(CV_8U, 255), {cv::IMWRITE_PNG_BILEVEL, 1}), encoded(".jpg", painted(CV_8U, 255))}) {
    EXPECT_TRUE(same_pixels(marked_by(bytes), painted(CV_8U, 255)));
  }
  EXPECT_TRUE(marked_by(encoded(".png", painted(CV_8U, 0))).empty());
  EXPECT_THAT(refusal([&] { marked_by(encoded(".png", painted(CV_8U, 1).t())); }),
              HasSubstr("mask.png: the mask is 50 x 100 pixels, but its image a.jpg is 100 x 50; draw it"));
  EXPECT_THAT(refusal([&] { marked_by(""); }), HasSubstr("mask.png: the file is empty"));
}

TEST_F(DataSets, YoloWithSplitsEitherWayRound) {
  put("data.yaml", "\uFEFFtrain: ../x\r\nnames:\r\n  0: hole\r\n  1: crack\r\n  2: unused\r\n");
  for (const char* name : {"images/train/a.jpg", "images/train/b.jpg", "valid/images/a.png", "valid/images/c.png"})
    put(name);
  put("labels/train/a.txt", "1 .5 .5 .1 .1\n0 .5 .5 .1 .1\n0 .2 .2 .1 .1\n");
  put("labels/train/b.txt", "");
  put("valid/labels/a.txt", "1 .5 .5 .1 .1");
  put("valid/labels/lost.txt", "");
  const Dataset dataset = load("data.yaml");
  EXPECT_THAT(dataset.classes, ElementsAre("good", "crack", "hole"));
  EXPECT_THAT(listed(dataset), ElementsAre("images/train/a.jpg hole", "images/train/b.jpg good",
                                           "valid/images/a.png crack", "valid/images/c.png good"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("count as good: 'valid/images/c.png'"), HasSubstr("lost.txt")));
}

TEST_F(DataSets, BoxesAndPolygonsGiveTheSameCorners) {
  const std::vector<cv::Point2f> corners = {{0.1F, 0.1F}, {0.3F, 0.1F}, {0.3F, 0.3F}, {0.1F, 0.3F}};
  for (const std::string& text :
       {std::string("0 0.2 0.2 0.2 0.2"), std::string("0 0.1 0.1 0.3 0.1 0.3 0.3 0.1 0.3\n"),
        std::string("\uFEFF\r\n0.0\t2e-1  .2 0.2 0.2 \r\n\r\n"), as_utf16(u"\uFEFF0 0.2 0.2 0.2 0.2\r\n")}) {
    const std::vector<Mark> marks = marks_in(text);
    ASSERT_EQ(marks.size(), 1) << text;
    EXPECT_LT(cv::norm(marks[0].polygon, corners), 1e-6) << text;
  }
}

TEST_F(DataSets, BadLabelsAreRefusedWithFileLineAndCause) {
  const auto why_not = [&](const std::string& line) { return refusal([&] { marks_in("\n" + line); }); };
  EXPECT_THAT(why_not("0 0,2 0,2 0,2 0,2"), HasSubstr("labels/a.txt:2: '0,2' is not a number"));
  EXPECT_THAT(why_not("0 20 10 20 10"), HasSubstr("not pixels"));
  EXPECT_THAT(why_not("2 .2 .2 .2 .2"), HasSubstr("class 2 is not among"));
  EXPECT_THAT(why_not("0 .2 .2 .2 .2 .97"), HasSubstr("not 6 numbers"));
  EXPECT_THAT(why_not("0 nan .2 .2 .2"), HasSubstr("'nan' is not a number"));
  fs::rename(root / "labels/a.txt", root / "labels/b.txt");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("no image has a label file"));
  fs::remove(root / "data.yaml");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("no data.yaml"));
}

TEST_F(DataSets, YoloClassesMayStandInATextFile) {
  put("labels/classes.txt", "hole\r\nedge chip \r\n");
  put("images/a.jpg");
  put("labels/a.txt", "1 .5 .5 .1 .1");
  EXPECT_THAT(listed(load()), ElementsAre("images/a.jpg edge chip"));
}

}  // namespace kilnsight::input_test
