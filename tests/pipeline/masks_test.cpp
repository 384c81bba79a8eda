#include "dataset_support.hpp"
#include "train/synthesis/scene.hpp"

namespace kilnsight::input_test {

class Masks : public DataSets {
 protected:
  /// What training gets of the first example.
  cv::Mat first_mask() const { return read_mask(load().examples.at(0), kFrame); }

  cv::Mat marked_by(const std::string& bytes) const {
    put_image("crack/a.jpg");
    put_image("good/b.jpg");
    put("masks/crack/a.png", bytes);
    return first_mask();
  }

  /// kBox, and a line that touches it.
  static cv::Mat two_defects(int type, const cv::Scalar& box, const cv::Scalar& line, const cv::Scalar& ground = 0) {
    cv::Mat mask = painted(type, box, ground);
    mask(cv::Rect(30, 8, 50, 1)) = line;
    return mask;
  }
};

TEST_F(Masks, OfEveryFormMarkTheSamePixels) {
  const cv::Scalar brown(32, 64, 128);
  for (const std::string& bytes :
       {encoded(".png", painted(CV_8U, 255)), encoded(".png", painted(CV_8U, 1)), encoded(".png", painted(CV_16U, 1)),
        encoded(".tif", painted(CV_16U, 65535)), encoded(".png", painted(CV_8UC3, {0, 0, 128})),
        encoded(".png", painted(CV_8U, 255), {cv::IMWRITE_PNG_BILEVEL, 1}), encoded(".jpg", painted(CV_8U, 255)),
        encoded(".png", painted(CV_8U, 0, 255)), encoded(".jpg", painted(CV_8U, 0, 255)),
        encoded(".png", painted(CV_8UC3, {80, 200, 40}, brown)), encoded(".png", painted(CV_8UC3, 0, brown)),
        encoded(".png", painted(CV_8UC4, {0, 0, 0, 255})), encoded(".png", painted(CV_16U, 300))}) {
    EXPECT_TRUE(same_pixels(marked_by(bytes), painted(CV_8U, 1)));
  }
  EXPECT_TRUE(marked_by(encoded(".png", painted(CV_8U, 0))).empty());
  EXPECT_EQ(cv::countNonZero(marked_by(encoded(".png", painted(CV_8U, 255, 255)))), kFrame.area());
  EXPECT_THAT(refusal([&] { marked_by(encoded(".png", painted(CV_8U, 1).t())); }),
              HasSubstr("a.png: the mask is 50 x 100 pixels, but its image crack/a.jpg is 100 x 50; draw it"));
  EXPECT_THAT(refusal([&] { marked_by(""); }), HasSubstr("a.png: the file is empty"));
  EXPECT_THAT(refusal([&] { marked_by(encoded(".png", random_pixels(CV_8U, kFrame))); }),
              HasSubstr("a.png: this is a photograph"));
}

TEST_F(Masks, KeepDarkPaintBesideBright) {
  for (const int dark : {1, 40})
    EXPECT_TRUE(same_pixels(marked_by(encoded(".png", two_defects(CV_8U, 255, dark))), two_defects(CV_8U, 1, 1)));

  cv::Mat soft = painted(CV_8U, 255);
  soft(kBox + cv::Point(50, 20)) = 60;
  const cv::Mat expected = (soft > 0) / 255;
  cv::GaussianBlur(soft, soft, {}, 1);
  for (const char* form : {".png", ".jpg"}) {
    // A blur takes only the corners.
    EXPECT_LE(cv::norm(marked_by(encoded(form, soft)), expected, cv::NORM_L1), 8) << form;
  }
}

TEST_F(Masks, ShareOneBackground) {
  for (const char* name : {"crack/a.jpg", "crack/b.jpg", "good/c.jpg"}) put_image(name);
  put_pixels("mask/crack/a.png", painted(CV_8U, 0, 255));
  put_pixels("mask/good/c.png", painted(CV_8U, 255, 255));
  EXPECT_THAT(listed(load()), ElementsAre("crack/a.jpg crack a.png", "crack/b.jpg crack", "good/c.jpg good"));
  put_pixels("mask/crack/b.png", painted(CV_8U, 255));
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("crack/a.png: its background has the colour 255, but that of other"));
}

TEST_F(Masks, OfGoodImagesMustBeBlank) {
  put_image("good/a.jpg");
  put_image("masks/good/a.png");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("masks/good/a.png: it marks a defect, but good/a.jpg is among"));
}

TEST_F(Masks, AreNeverTakenForPhotographs) {
  for (const char* name : {"crack/a.jpg", "crack/b.png", "crack/c.jpg", "crack/d.jpg", "crack/e.jpg", "good/f.jpg",
                           "good/f.png", "good/with_label.png"}) {
    put_image(name);
  }
  for (const char* name : {"crack/a.png", "crack/b_mask.png", "crack/c_GT.bmp", "label/d.png", "crack_masks/e.png"})
    put_pixels(name, painted(CV_8U, 255));
  EXPECT_THAT(listed(load()),
              ElementsAre("crack/a.jpg crack a.png", "crack/b.png crack b_mask.png", "crack/c.jpg crack c_GT.bmp",
                          "crack/d.jpg crack d.png", "crack/e.jpg crack e.png", "good/f.jpg good", "good/f.png good",
                          "good/with_label.png good"));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(find_parts({root}, {}, warn).size(), 8);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("left out masks: 'crack/a.png' and 4 more")));
  put_image("masks/crack/a.png");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("crack/a.png and masks/crack/a.png are both masks of crack/a.jpg"));
}

TEST_F(Masks, ThatAllGoAstrayStopTraining) {
  for (const char* name : {"crack/a.jpg", "good/b.jpg", "masks/crack/a (1).png"}) put_image(name);
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("a (1).png: no image has a label file or a mask"));
}

TEST_F(Masks, SortImagesThatAreInNoClassFolder) {
  for (const char* name : {"images/a.jpg", "images/b.jpg", "masks/a.png"}) put_image(name);
  put_pixels("masks/b.png", painted(CV_8U, 0));
  EXPECT_THAT(listed(load()), ElementsAre("images/a.jpg defect a.png", "images/b.jpg good"));
  put_pixels("masks/a.png", two_defects(CV_8U, 7, 3));
  EXPECT_THAT(load().classes, ElementsAre("good", "defect 3", "defect 7"));
  EXPECT_TRUE(same_pixels(first_mask(), two_defects(CV_8U, 2, 1)));
}

TEST_F(Masks, LearnTheColourOfEachClassFolder) {
  for (const char* name : {"chip/a.jpg", "chip/b.jpg", "crack/c.jpg", "good/d.jpg"}) put_image(name);
  put_pixels("masks/chip/a.png", two_defects(CV_8U, 200, 20));
  put_pixels("masks/chip/b.png", painted(CV_8U, 200));
  put_pixels("masks/crack/c.png", painted(CV_8U, 20));
  EXPECT_TRUE(same_pixels(first_mask(), two_defects(CV_8U, 1, 2)));
  // Now the values only count the defects in each image.
  put_pixels("masks/chip/b.png", painted(CV_8U, 20));
  EXPECT_TRUE(same_pixels(first_mask(), two_defects(CV_8U, 1, 1)));
}

TEST_F(Masks, TeachEachClassFromItsOwnPixelsHoweverSpeckled) {
  cv::Mat1b mask(kFrame, 0);
  mask(cv::Rect(0, 0, 8, 8)) = 1;
  for (int speck = 0; speck < 128; ++speck) mask(16 + 2 * (speck / 16), 16 + 2 * (speck % 16)) = 2;
  put_image("JPEGImages/a.jpg");
  put("class_names.txt", "_background_\ncrack\nhole");
  put_pixels("SegmentationClass/a.png", mask);
  const Dataset dataset = load();
  const TrainingFrame frame{
      .example = &dataset.examples.at(0), .area = {{}, kFrame}, .seen = {.size = kFrame}, .located = true};
  const Scene scene =
      plain_scene({cv::Mat(kFrame, CV_8U), {}}, frame, *features::texture_descriptor({"streak"}, false));
  std::map<std::string, std::size_t> cells;
  for (const Zone& zone : scene.defects) cells[dataset.classes.at(zone.label)] += zone.cells.size();
  EXPECT_THAT(cells, ElementsAre(testing::Pair("crack", 1), testing::Pair("hole", 8)));
}

TEST_F(Masks, TakeTheirClassesFromALegend) {
  const std::string labelmap = "# label:color_rgb:parts:actions\nbackground:0,128,0::\nhole:250,50,83::\ncrack:0,0,0::";
  const std::vector<std::tuple<std::string, std::string, cv::Mat>> forms = {
      {"labelmap.txt", labelmap, two_defects(CV_8UC3, {83, 50, 250}, 0, {0, 128, 0})},
      {"labelmap.txt", "background:0,0,0::\nhole:9,9,9::\ncrack:8,8,8::", two_defects(CV_8U, 1, 2)},
      {"labelmap.txt", "background:::\nhole:::\ncrack:::", two_defects(CV_8UC3, {0, 0, 128}, {0, 128, 0})},
      {"label_colors.txt", "0 0 0 background\n1 2 3 hole\n4 5 6 crack", two_defects(CV_8UC3, {3, 2, 1}, {6, 5, 4})},
      {"_classes.csv", "Pixel Value, Class\n0, background\n1, hole\n2, crack\n", two_defects(CV_8U, 1, 2)},
      {"class_names.txt", "_background_\nhole\ncrack", two_defects(CV_8UC3, {0, 0, 128}, {0, 128, 0})}};
  put_image("JPEGImages/a.jpg");
  put_image("SegmentationObject/a.png");
  for (const auto& [file, text, mask] : forms) {
    put(file, text);
    put_pixels("SegmentationClass/a.png", mask);
    EXPECT_THAT(listed(load()), ElementsAre("JPEGImages/a.jpg hole a.png")) << text;
    EXPECT_TRUE(same_pixels(first_mask(), two_defects(CV_8U, 2, 1))) << text;
    put_pixels("SegmentationClass/a.png", painted(CV_8U, 77));
    EXPECT_THAT(refusal([&] { load(); }), HasSubstr("a.png: the list of classes has none for its colour 77"));
    fs::remove(root / file);
  }
  put("labelmap.txt", "background:0,0,0::\nhole:red::");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("labelmap.txt:2: 'red' is not a colour"));
  put("labelmap.txt", "# label:color_rgb:parts:actions\n");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("labelmap.txt: it names no classes"));
}

TEST_F(Masks, AddToMarksWhatThoseLack) {
  put_image("hole/a.jpg");
  put("hole/a.json", labelme_box("hole"));
  cv::Mat mask = painted(CV_8U, 255);
  mask(cv::Rect(60, 30, 5, 4)) = 255;
  put_pixels("masks/hole/a.png", mask);
  EXPECT_THAT(marks_in_words(load()), ElementsAre(kHoleBox, "hole 60,30 65,30 65,34 60,34"));
}

}  // namespace kilnsight::input_test
