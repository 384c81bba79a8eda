#include "dataset_support.hpp"

namespace kilnsight::input_test {

class YoloSets : public DataSets {
 protected:
  std::vector<std::string> marks_in(const std::string& text) const {
    put("data.yaml", "names: [hole, crack]");
    put_marked("images/a.jpg", "labels/a.txt", text);
    return marks_in_words(load());
  }

  void put_marked(const std::string& image, const std::string& label, const std::string& text = "0 .2 .2 .2 .2") const {
    put_image(image);
    put(label, text);
  }
};

TEST_F(YoloSets, TakeAFolderOfGoodImagesAndAreGivenWhole) {
  marks_in("0 .5 .5 .1 .1");
  put("Good/b.jpg");
  put("runs/c.jpg");
  EXPECT_THAT(listed(load()), ElementsAre("Good/b.jpg good", "images/a.jpg hole"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no class folder: 'runs/c.jpg'")));
  EXPECT_THAT(refusal([&] { load("images"); }), HasSubstr("give the folder above it"));
}

TEST_F(YoloSets, HaveTheirSplitsEitherWayRound) {
  put("data.yaml", "\uFEFFtrain: ../x\r\nnames:\r\n  0: hole\r\n  1: crack\r\n  2: unused\r\n");
  put_marked("images/train/a.jpg", "labels/train/a.txt", "1 .5 .5 .1 .1\n0 .5 .5 .1 .1\n0 .2 .2 .1 .1\n");
  put_marked("images/train/b.jpg", "labels/train/b.txt", "");
  put_marked("valid/images/a.png", "valid/labels/a.txt", "1 .5 .5 .1 .1");
  put_marked("valid/images/c.png", "valid/labels/b.txt", "");
  put_image("test/images/d.png");
  const Dataset dataset = load();
  EXPECT_THAT(dataset.classes, ElementsAre("good", "crack", "hole"));
  EXPECT_THAT(listed(dataset), ElementsAre("images/train/a.jpg hole", "images/train/b.jpg good",
                                           "valid/images/a.png crack", "valid/images/c.png good"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no class folder: 'test/images/d.png'"),
                                    HasSubstr("count as good: 'valid/images/c.png'"), HasSubstr("valid/labels/b.txt")));
}

TEST_F(YoloSets, GiveTheSameCornersForBoxesAndPolygons) {
  for (const std::string& text :
       {std::string("0 0.2 0.2 0.2 0.2"), std::string("0 0.1 0.1 0.3 0.1 0.3 0.3 0.1 0.3\n"),
        std::string("\uFEFF\r\n0.0\t2e-1  .2 0.2 0.2 \r\n\r\n"), as_utf16(u"\uFEFF0 0.2 0.2 0.2 0.2\r\n")}) {
    EXPECT_THAT(marks_in(text), ElementsAre(kHoleBox)) << text;
  }
}

TEST_F(YoloSets, AreRefusedWithFileLineAndCause) {
  const auto why_not = [&](const std::string& line) { return refusal([&] { marks_in("\n" + line); }); };
  EXPECT_THAT(why_not("0 0,2 0,2 0,2 0,2"), HasSubstr("labels/a.txt:2: '0,2' is not a number"));
  EXPECT_THAT(why_not("0 20 10 20 10"), HasSubstr("not pixels"));
  EXPECT_THAT(why_not("2 .2 .2 .2 .2"), HasSubstr("class 2 is not among"));
  EXPECT_THAT(why_not("0 .2 .2 .2 .2 .97"), HasSubstr("not 6 numbers"));
  EXPECT_THAT(why_not("0 nan .2 .2 .2"), HasSubstr("'nan' is not a number"));
  marks_in("0 .2 .2 .2 .2");
  fs::rename(root / "labels/a.txt", root / "labels/b.txt");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("no image has a label file"));
  put("data.yaml", "names: [hole]\nkpt_shape: [2, 2]");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("poses are not read"));
  fs::remove(root / "data.yaml");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("no data.yaml"));
}

TEST_F(YoloSets, TakeTheNearestListOfClasses) {
  put("classes.txt", "hole\r\nedge chip \r\n");
  put_marked("a.jpg", "a.txt", "1 .5 .5 .1 .1");
  put("obj_train_data/obj.names", "speck\ncrack");
  put_marked("obj_train_data/a.jpg", "obj_train_data/a.txt", "1 .5 .5 .1 .1");
  put("train.txt", "data/obj_train_data/a.jpg");
  EXPECT_THAT(listed(load()), ElementsAre("a.jpg edge chip", "obj_train_data/a.jpg crack"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(YoloSets, NotesBesideImagesAreNoLabels) {
  put_marked("good/a.jpg", "good/a.txt", "Kiln 2, 1180 \xb0");
  EXPECT_THAT(listed(load()), ElementsAre("good/a.jpg good"));
  put_marked("hole/b.jpg", "hole/b.txt");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("hole/b.txt: these are YOLO labels, but no data.yaml"));
}

TEST_F(YoloSets, TheYamlFileThatIsGivenNamesTheClassesAndTheImages) {
  for (const std::string split : {"train", "val", "old"})
    put_marked("tiles/images/" + split + "/a.jpg", "tiles/labels/" + split + "/a.txt");
  put("tiles/data.yaml", "names: [stale]");
  put("tiles/some.txt", "./images/val/a.jpg\r\n\r\ndata/images/train/a.jpg\r\n");
  const std::string absolute = (root / "tiles").string();
  for (const auto& [file, text] : std::vector<std::pair<std::string, std::string>>{
           {"tiles/mine.yaml", "train: images/train\nval: images/val/\ntest:"},
           {"tiles/mine.yaml", "train: ../images/train\nval: 'images\\val'\ntest: ''"},
           {"tiles/mine.yaml", "path: tiles\ntrain: some.txt"},
           {"settings/mine.yml", "path: ../tiles\ntrain: [images/train, images/val]\nval: images/train"},
           {"settings/mine.yml",
            cv::format("path: %s/images\ntrain: train\ntest: %s/images/val", absolute.c_str(), absolute.c_str())}}) {
    put(file, text + "\nnames: [hole]");
    EXPECT_THAT(listed(load(file)), ElementsAre("images/train/a.jpg hole", "images/val/a.jpg hole")) << text;
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(YoloSets, WhatTheYamlFileListsMustBeThere) {
  put_marked("train/images/a.jpg", "train/labels/a.txt");
  put("moved.yaml", "path: /content/drive/tiles\ntrain: ../train/images\nval: ../valid/images\nnames: [hole]");
  EXPECT_THAT(listed(load("moved.yaml")), ElementsAre("train/images/a.jpg hole"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("moved.yaml:1: path '/content/drive/tiles' is not there"),
                                    HasSubstr("moved.yaml:3: val: '../valid/images' is not in")));
  put("typo.yaml", "train: trian/images\nnames: [crack]");
  EXPECT_THAT(refusal([&] { load("typo.yaml"); }), HasSubstr("typo.yaml:1: train: 'trian/images' is not in"));
  put("list.txt", "train/images/a.jpg\ntrain/images/b.jpg");
  put("typo.yaml", "train: list.txt\nnames: [crack]");
  EXPECT_THAT(refusal([&] { load("typo.yaml"); }), HasSubstr("list.txt:2: there is no image 'train/images/b.jpg'"));
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("moved.yaml and typo.yaml name different classes"));
}

}  // namespace kilnsight::input_test
