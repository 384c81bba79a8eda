#include <fmt/format.h>

#include "dataset_support.hpp"

namespace kilnsight::input_test {

class LabelForms : public DataSets {
 protected:
  /// The data set of one image, a.png, and this file.
  Dataset with(const std::string& file, const std::string& text) const {
    fs::remove_all(root);
    put_image("a.png");
    put(file, text);
    return load();
  }

  std::vector<std::string> marks_of(const std::string& text) const {
    return marks_in_words(with(text.starts_with('<') ? "a.xml" : "a.json", text));
  }

  std::string why_not(const std::string& text) const {
    return refusal([&] { marks_of(text); });
  }

  /// The pixels whose centres lie within a mark.
  cv::Mat1b covered_by(const std::string& text) const {
    cv::Mat1b covered(kFrame, 0);
    const Dataset dataset = with(text.starts_with('<') ? "a.xml" : "a.json", text);
    for (const Mark& mark : dataset.examples.at(0).marks) {
      covered.forEach([&](uchar& pixel, const int* at) {
        const cv::Point2f centre((at[1] + 0.51F) / kFrame.width, (at[0] + 0.5F) / kFrame.height);
        if (cv::pointPolygonTest(mark.polygon, centre, false) > 0) pixel = 255;
      });
    }
    return covered;
  }

  static std::string labelme(const std::string& type, const std::string& points, const std::string& more = "") {
    return fmt::format(R"({{{}"shapes": [{{"label": "hole", "shape_type": "{}", "points": {}}}]}})", more, type,
                       points);
  }

  static std::string coco(const std::string& object) {
    return R"({"images": [{"id": 7, "file_name": "images\\a.png", "width": 100, "height": 50}],
               "categories": [{"id": 0, "name": "tiles"}, {"id": 3, "name": "hole"}],
               "annotations": [{"image_id": 7, "category_id": 3, )" +
           object + "}]}";
  }

  static std::string voc(const std::string& object) {
    return "<annotation><filename>a.png</filename><size><width>0</width><height/></size><object><name> hole </name>" +
           object + "</object></annotation>";
  }

  static std::string cvat(const std::string& type, const std::string& attributes) {
    return fmt::format(R"(<annotations><version>1.1</version><image name="a.png" width="100" height="50">
                          <{} label="hole" {}/></image></annotations>)",
                       type, attributes);
  }
};

TEST_F(LabelForms, OneBoxIsTheSameMarkInAll) {
  const std::string bndbox = "<bndbox><xmin>10</xmin><xmax>30.0</xmax><ymin>5</ymin><ymax>\n15\n</ymax></bndbox>";
  for (const std::string& text : {
           labelme("rectangle", "[[30.2, 4.8], [10, 15]]"),
           labelme("polygon", "[[30, 15], [30, 5], [20, 5], [10, 5], [10, 15], [30, 15]]"),
           labelme("oriented_rectangle", "[[30, 5], [30, 15], [10, 15], [10, 5]]"),
           labelme("rectangle", "[[20, 10], [60, 30]]", R"("imageWidth": 200, "imageHeight": 100, )"),
           // A PNG of 20 x 10 set pixels.
           labelme("mask", R"([[10, 5], [29, 14]], "mask": ")"
                           "iVBORw0KGgoAAAANSUhEUgAAABQAAAAKCAAAAACRPiE6AAAAEklEQVR4nGNkZMAETFjEhowgAAnXABWu6dBQAAAAAEl"
                           "FTkSuQmCC\""),
           coco(R"("bbox": [10, 5, 20, 10], "segmentation": [])"),
           coco(R"("bbox": ["10", 5, "20.0", 10], "segmentation": [[]])"),
           coco(R"("bbox": [15, 0, 10, 20], "attributes": {"rotation": 90})"),
           coco(R"("bbox": [0, 0, 1, 1], "segmentation": [[10, 5, 10, 15, 30, 15, 30, 5]])"),
           coco(R"("segmentation": [10, 5, 10, 15, 30, 15, 30, 5])"),
           // As pycocotools encodes it.
           coco(R"("segmentation": {"size": [50, 100], "counts": "i?:X10000000000000000000000000000000000000W]3"})"),
           voc(bndbox),
           voc(bndbox +
               "<polygon/><attributes><attribute><name>rotation</name><value>0.0</value></attribute></attributes>"),
           voc("<polygon><x1>10</x1><y1>5</y1><x2>30</x2><y2>5</y2><x3>30</x3><y3>15</y3><x4>10</x4><y4>15</y4></"
               "polygon>"),
           cvat("box", R"(xtl="10.00" ytl="5.00" xbr="30.00" ybr="15.00")"),
           cvat("polygon", R"(points="10,5;30,5;30,15;10,15")"),
           cvat("mask", R"(rle="0, 200" left="10" top="5" width="20" height="10")"),
       }) {
    EXPECT_THAT(marks_of(text), ElementsAre(kHoleBox)) << text;
  }
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("marks were scaled")));
}

TEST_F(LabelForms, PixelsAndSharesGiveEqualMarksInAnyOrder) {
  cv::RNG random(5);
  const cv::Size frame(3001, 1999);
  put_pixels("a.png", cv::Mat::zeros(frame, CV_8U));
  std::vector<std::string> shapes;
  std::string lines;
  for (int mark = 0; mark < 200; ++mark) {
    // In half pixels, where rounding is least sure.
    const cv::Rect2d box(random.uniform(0, 5000) / 2.0, random.uniform(0, 3000) / 2.0, random.uniform(0, 99) / 2.0,
                         random.uniform(0, 99) / 2.0);
    shapes.push_back(fmt::format(R"({{"label": "{}", "shape_type": "rectangle", "points": [[{}, {}], [{}, {}]]}})",
                                 mark % 2 == 0 ? "hole" : "chip", box.br().x, box.y, box.x, box.br().y));
    lines.insert(
        0, fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", mark % 2, (box.x + box.width / 2) / frame.width,
                       (box.y + box.height / 2) / frame.height, box.width / frame.width, box.height / frame.height));
  }
  put("a.json", fmt::format(R"({{"shapes": [{}]}})", fmt::join(shapes, ",")));
  const Example in_pixels = load().examples.at(0);
  fs::remove(root / "a.json");
  put("a.txt", lines + lines);
  put("classes.txt", "hole\nchip");
  const Example in_shares = load().examples.at(0);

  EXPECT_EQ(in_pixels.label, in_shares.label);
  ASSERT_EQ(in_pixels.marks.size(), 200);
  ASSERT_EQ(in_shares.marks.size(), 200);
  for (int mark = 0; mark < 200; ++mark) {
    EXPECT_EQ(in_pixels.marks[mark].label, in_shares.marks[mark].label);
    EXPECT_EQ(in_pixels.marks[mark].polygon, in_shares.marks[mark].polygon);
    EXPECT_GT(cv::contourArea(in_pixels.marks[mark].polygon), 0);
  }
}

TEST_F(LabelForms, RoundShapesAndLinesCoverTheirArea) {
  const auto area = [&](const std::string& text) { return cv::countNonZero(covered_by(text)); };
  EXPECT_NEAR(area(labelme("circle", "[[50, 25], [62, 41]]")), CV_PI * 20 * 20, 40);
  EXPECT_NEAR(area(labelme("circle", "[[0, 0], [0, 20]]")), CV_PI * 20 * 20 / 4, 10);
  EXPECT_NEAR(area(labelme("point", "[[50, 25]]")), CV_PI * 5 * 5, 8);
  EXPECT_NEAR(area(cvat("points", R"(points="20,20;70,20")")), 2 * CV_PI * 5 * 5, 16);
  EXPECT_EQ(area(labelme("line", "[[10, 25], [70, 25]]")), 600);
  // Not the triangle that the ends would close.
  EXPECT_NEAR(area(labelme("linestrip", "[[10, 10], [70, 10], [70, 40]]")), 900, 45);
  EXPECT_NEAR(area(cvat("polyline", R"(points="10,10;70,10;70,40")")), 900, 45);

  const cv::Mat1b ellipse = covered_by(cvat("ellipse", R"(cx="50" cy="25" rx="20" ry="5" rotation="45")"));
  EXPECT_NEAR(cv::countNonZero(ellipse), CV_PI * 20 * 5, 20);
  EXPECT_TRUE(ellipse(35, 60) != 0 && ellipse(15, 60) == 0);
}

TEST_F(LabelForms, RunLengthsKeepTheirPiecesAndHoles) {
  cv::RNG random(2);
  for (int trial = 0; trial < 5; ++trial) {
    cv::Mat1b drawn(kFrame, 0);
    const cv::Point centre(random.uniform(15, 45), random.uniform(15, 35));
    cv::circle(drawn, centre, 15, 255, 3);
    drawn(centre) = 255;
    cv::line(drawn, {70, random.uniform(0, 50)}, {99, random.uniform(0, 50)}, 255);
    std::vector<int> runs = {0};
    for (const uchar pixel : cv::Mat1b(drawn.t())) {
      if ((pixel != 0) == (runs.size() % 2 != 0)) runs.push_back(0);
      ++runs.back();
    }
    const cv::Mat1b covered =
        covered_by(coco(fmt::format(R"("segmentation": {{"size": [50, 100], "counts": [{}]}})", fmt::join(runs, ","))));
    cv::Mat near;
    cv::dilate(drawn, near, cv::Mat());
    EXPECT_EQ(cv::countNonZero(covered & ~near), 0);
    // The slit that opens the ring is two pixels wide.
    EXPECT_LE(cv::countNonZero(drawn & ~covered), 12);
    EXPECT_NE(covered(centre), 0);
  }
}

TEST_F(LabelForms, CocoListsItsImagesAndNamesItsSplit) {
  for (const char* name : {"images/train/a.png", "images/val/a.png", "images/val/b.png", "images/val/unlisted.png"})
    put_image(name);
  put("annotations/instances_val.json", R"({"categories": [{"id": 1, "name": "hole"}],
      "images": [{"id": "1", "file_name": "a.png"}, {"id": 2, "file_name": "/data/upload/3/b.png", "width": null}],
      "annotations": [{"image_id": 1, "category_id": 1, "bbox": [10, 5, 20, 10]}]})");
  EXPECT_THAT(listed(load()), ElementsAre("images/val/a.png hole", "images/val/b.png good"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no class folder: 'images/train/a.png' and 1 more")));
}

TEST_F(LabelForms, VocKeepsItsOwnFolders) {
  for (const char* name : {"VOC2007/JPEGImages/a.png", "VOC2007/JPEGImages/b.png"}) put_image(name);
  put("VOC2007/Annotations/a.xml", voc("<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"));
  put("VOC2007/Annotations/b.xml", "<?xml version='1.0'?><annotation><filename>a.png</filename></annotation>");
  put("VOC2007/ImageSets/Main/train.txt", "a\nb");
  EXPECT_THAT(listed(load()), ElementsAre("VOC2007/JPEGImages/a.png hole", "VOC2007/JPEGImages/b.png good"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(LabelForms, WhatCannotBeUsedIsRefusedWithFileAndCause) {
  const std::string box = "[[10, 5], [30, 15]]";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {labelme("cuboid", box), "a.json: shape 1: a 'cuboid' of 2 points is not a shape that is read"},
           {labelme("polygon", "[]"), "shape 1: the shape has no points"},
           {labelme("line", R"([[1, "2,5"]])"), "'2,5' is not a number"},
           {labelme("rectangle", "[[110, 5], [120, 15]]"), "a.json, for a.png: a mark of 'hole' lies outside"},
           {labelme("rectangle", "[[10, 5], [1e300, 15]]"), "lies outside the image"},
           {labelme("rectangle", "[[0.1, 0.1], [0.3, 0.3]]"), "in shares of the image's size"},
           {labelme("rectangle", box, R"("imageWidth": 50, "imageHeight": 100, )"), "remove its EXIF orientation"},
           {labelme("rectangle", box, R"("imageWidth": 100, "imageHeight": 80, )"), "for 100 x 80 pixels, but the"},
           {labelme_box("__ignore__"), "'__ignore__' cannot be left out"},
           {labelme_box(" "), "a class has no name"},
           {labelme_box("hole").substr(0, 40), "a.json: not valid JSON: parse error at line 1"},
           {coco(R"("category_id": 4)"), "entry 1 of 'annotations': category_id '4' is not listed"},
           {coco(R"("caption": "x")"), "'bbox' must be a list"},
           {coco(R"("segmentation": {"size": [50, 100], "counts": [7, 8]})"), "do not add up to its size"},
           {coco(R"("segmentation": {"size": [100, 50], "counts": [0, 5000]})"), "the mask is 50 x 100 pixels"},
           {voc("<robndbox/>"), "a.xml: object 1: it has neither <bndbox> nor <polygon>"},
           {voc("<bndbox><xmin>1</xmin></bndbox>"), "<bndbox> has no <"},
           {"<annotation>\n<object></annotation>", "a.xml: not valid XML: line 2"},
           {"<annotation/><annotation/>", "more follows the root element"},
           {cvat("skeleton", ""), "image 'a.png': 'skeleton' is not a shape that is read"},
           {"<annotations><version/><track/></annotations>", "tracks are not read"},
           {R"([{"annotations": [{"result": [{"type": "rectanglelabels"}]}]}])", "a.json: these labels are in a form"},
           {R"({"a.png9": {"regions": [{"shape_attributes": {}}]}})", "export them as COCO"},
       }) {
    EXPECT_THAT(why_not(text), HasSubstr(cause));
  }
  EXPECT_THAT(refusal([&] { with("_annotations.csv", "filename,width,height,class,xmin,ymin,xmax,ymax"); }),
              HasSubstr("_annotations.csv: these labels are in a form that is not read"));
}

TEST_F(LabelForms, HaveLimits) {
  const auto repeated = [](const std::string& text, int times) {
    return fmt::format("{}", fmt::join(std::vector(times, text), ""));
  };
  EXPECT_THAT(why_not(repeated("[", 100'000)), HasSubstr("limit of 32 levels"));
  EXPECT_THAT(why_not(repeated("<a>", 100'000) + repeated("</a>", 100'000)), HasSubstr("limit of 32 levels"));
  EXPECT_THAT(why_not(labelme("points", "[" + repeated("[9, 9], ", 10'000) + "[9, 9]]")), HasSubstr("limit of 10000"));
  EXPECT_THAT(why_not(labelme_box(repeated("x", 256))), HasSubstr("limit of 255 bytes"));
  EXPECT_THAT(why_not(coco(R"("segmentation": {"size": [1e6, 1e6], "counts": [0, 1e12]})")), HasSubstr("the limit"));
  fs::resize_file(root / "a.json", 257 << 20);
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("a.json: the file is larger than the limit of 256 MiB"));
}

}  // namespace kilnsight::input_test
