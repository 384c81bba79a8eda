#include "dataset_support.hpp"

namespace kilnsight::input_test {

TEST_F(DataSets, ClassFoldersWithMasks) {
  for (const char* name : {"OK/t1__a.jpg", "pinhole/t1__b.JPG", "Crack/night/t2__a.bmp", "masks/crack/night/t2__a.PNG",
                           "masks/crack/lost.png", "stray.jpg", "OK/Thumbs.db"}) {
    put_image(name);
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
    put_image(name);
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
    put_image(name);
  }
  EXPECT_THAT(listed(load()),
              ElementsAre("train/crack/b.png crack b.bmp", "train/good/a.png good", "val/chip/c.png chip c.tif"));
  put("monday/d.png");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("but monday/ lies beside it; give"));
}

TEST_F(DataSets, WithoutAGoodClassTheFoldersAreNamed) {
  put("MT_Free/a.jpg");
  put("MT_Crack/b.jpg");
  EXPECT_THAT(listed(load()), ElementsAre("MT_Crack/b.jpg MT_Crack", "MT_Free/a.jpg MT_Free"));
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("'MT_Crack', 'MT_Free'"), HasSubstr("training.good_class"))));
  EXPECT_EQ(refusal([&] { load_dataset({root}, recipe, {}, DatasetUse::training); }), warnings.at(0));

  // Marks would let training go ahead.
  put_image("MT_Crack/b.jpg");
  put("MT_Crack/b.json", labelme_box("MT_Crack"));
  EXPECT_THAT(refusal([&] { load(); }), AllOf(HasSubstr("'MT_Free'"), HasSubstr("training.good_class")));
  fs::rename(root / "MT_Free", root / "Normal");
  EXPECT_THAT(listed(load()), Contains("Normal/a.jpg good"));
}

TEST_F(DataSets, RoboflowsCopiesOfAPhotographAreOnePart) {
  const auto copy = [](const std::string& name, char hash) {
    return name + "_jpg.rf." + std::string(32, hash) + ".jpg";
  };
  for (const std::string& name : {copy("train/crack/1", 'a'), copy("train/good/1", 'b'), copy("train/good/1", 'c'),
                                  copy("train/good/10", 'd'), copy("valid/good/1", 'e')}) {
    put(name);
  }
  const std::vector<Example> examples = load().examples;
  std::vector<bool> same_as_second;
  same_as_second.reserve(examples.size());
  for (const Example& example : examples) same_as_second.push_back(example.part == examples.at(2).part);
  // "10_jpg" sorts before "1_jpg".
  EXPECT_THAT(same_as_second, ElementsAre(false, false, true, true, true));
}

TEST_F(DataSets, AFlatFolderHasItsLabelsBesideItsImages) {
  for (const char* name : {"a.png", "b.png", "c.png"}) put_image(name);
  put("a.json", labelme_box("hole"));
  put("b.json", R"({"shapes": []})");
  put("camera.json", R"({"gain": 2})");
  EXPECT_THAT(listed(load()), ElementsAre("a.png hole", "b.png good", "c.png good"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no labels in: 'camera.json'"), HasSubstr("count as good: 'c.png'")));

  // This may be the label of c.png.
  put("c copy.json", labelme_box("hole"));
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("c copy.json: it matches no image, while c.png has no label"));
}

TEST_F(DataSets, MarksNameTheClassWhateverTheFolder) {
  for (const char* name : {"crack/a.png", "crack/b.png", "crack/c.png", "chip/d.png", "good/e.png"}) put_image(name);
  put("crack/a.json", labelme_box("Crack"));
  put("crack/b.json", labelme_box("hole"));
  put("crack/c.json", R"({"shapes": []})");
  put("good/e.json", labelme_box("_background_"));
  EXPECT_THAT(listed(load()), ElementsAre("chip/d.png chip", "crack/a.png Crack", "crack/b.png hole",
                                          "crack/c.png Crack", "good/e.png good"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("mark nothing keep the class of their folder: 'crack/c.png'"),
                                    HasSubstr("not that of their folder or tag: 'crack/b.png'")));
  put("good/e.json", labelme_box("hole"));
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("good/e.json: it marks a defect, but good/e.png is among the good"));
}

TEST_F(DataSets, NamesMatchHoweverUnicodeSpellsThem) {
  put_image("good/a.png");
  put_image("fe\u0302lure fine/e\u0301mail.png");
  put_image("fe\u0302lure fine/unmarked.png");
  put("labels/1.json", labelme_box("F\u00caLURE\u00a0fine", "\u00e9mail.png"));
  const Dataset dataset = load();
  EXPECT_EQ(dataset.classes.size(), 2);
  EXPECT_EQ(dataset.examples.at(0).marks.size(), 1);
  EXPECT_THAT(warnings, IsEmpty());

  // Bytes that are no UTF-8 still tell two classes apart.
  put_image("\xe9/a.png");
  put_image("\xe8/a.png");
  EXPECT_EQ(load().classes.size(), 4);
}

TEST_F(DataSets, ABatchIsNoClass) {
  for (const char* name : {"monday/a.png", "monday/b.png", "tuesday/a.png"}) put_image(name);
  put("monday/a.json", labelme_box("hole"));
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("monday/b.png: it has no marks, and monday/ is not a class"));
  put("monday/b.json", R"({"shapes": []})");
  EXPECT_THAT(listed(load()), ElementsAre("monday/a.png hole", "monday/b.png good"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("left out images that have no label and are in no class folder")));
  // Beside good/, it could be a folder of defective parts.
  put_image("good/c.png");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("monday/b.png: it has no marks"));
}

TEST_F(DataSets, ATagGivesTheClassOfAnImageWithoutMarks) {
  for (const char* name : {"a.png", "b.png"}) put_image(name);
  put("a.json", labelme_box("hole"));
  put("b.json", R"({"shapes": [], "flags": {"hole": true, "crack": false}})");
  EXPECT_THAT(listed(load()), ElementsAre("a.png hole", "b.png hole"));
  put("b.json", R"({"shapes": [], "flags": {"stain": true}})");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("b.json: b.png is tagged 'stain'"));
}

TEST_F(DataSets, ALabelFindsItsImageOrSaysWhyNot) {
  for (const char* name : {"good/1.png", "hole/1.png", "hole/2.png", "hole/3.png", "hole/4.png"}) put_image(name);
  put("saved/x.json", labelme_box("hole", R"(..\\hole\\1.png)"));
  put("saved/2.json", labelme_box("hole", "renamed.png"));
  put("hole/3.png.json", labelme_box("hole", R"(C:\\good\\3.png)"));
  put("saved/y.json", labelme_box("hole", R"(D:\\good\\4.png)"));
  for (const Example& example : load().examples) EXPECT_EQ(example.marks.size(), example.label) << example.image.name;
  put("saved/1.json", labelme_box("hole"));
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("saved/1.json: it could be for 'good/1.png' or for 'hole/1.png'"));
}

TEST_F(DataSets, TwoLabelsOfOneImageMustAgree) {
  put_image("a.png");
  put("a.json", labelme_box("hole"));
  put("classes.txt", "hole");
  put("a.txt", "0 0.19 0.2 0.2 0.2");
  EXPECT_EQ(load().examples.at(0).marks.size(), 1);
  put("a.txt", "0 0.5 0.2 0.2 0.2");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("a.json and a.txt mark a.png differently"));
}

TEST_F(DataSets, AMarkedImageThatCannotBeReadIsLeftOutByName) {
  put("good/a.png");
  put("hole/b.png");
  put("hole/b.json", labelme_box("hole"));
  EXPECT_THAT(listed(load()), ElementsAre("good/a.png good"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("cannot be read: 'hole/b.png'")));
}

}  // namespace kilnsight::input_test
