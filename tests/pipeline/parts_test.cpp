#include "input_support.hpp"

namespace kilnsight::input_test {

class FindingParts : public InFolder {
 protected:
  void put_all(const std::vector<std::string>& names) const {
    for (const std::string& name : names) put(name);
  }

  /// Each part as "id: name name".
  std::vector<std::string> found(const std::vector<fs::path>& paths, const std::string& pattern = "") const {
    std::vector<std::string> lines;
    for (const Part& part : find_parts(paths, {.pattern = pattern}, warn)) {
      lines.push_back(part.id + ":");
      for (const ImageFile& image : part.images) lines.back() += " " + image.name;
    }
    return lines;
  }
};

TEST_F(FindingParts, NamesAsPeopleWriteThem) {
  put_all({"B.JPG", "line 2/瓷砖 1.Tiff", "a.v2.png", "Thumbs.db", "._B.JPG", ".DS_Store", "B.JPG.json", "notes.txt"});
  EXPECT_THAT(found({root}), ElementsAre("B: B.JPG", "a.v2: a.v2.png", "line 2/瓷砖 1: line 2/瓷砖 1.Tiff"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(FindingParts, NoImageIsSkippedInSilence) {
  put("frame.001", encoded(".png", random_pixels(CV_8U)));
  put_all({"phone.heic", ".hidden.jpg", "archive.zip", "masks/crack/a.png"});
  fs::create_symlink("nowhere", root / "broken.jpg");
  EXPECT_THAT(found({root}), ElementsAre("broken: broken.jpg", "frame.001: frame.001", "phone: phone.heic"));
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr(".hidden.jpg"), HasSubstr("archive.zip"), HasSubstr("masks/crack/a.png")));
}

TEST_F(FindingParts, LinksAreFollowedOnceAndLoopsEnd) {
  put_all({"in/real/a.jpg", "other/b.jpg", "neighbour.jpg"});
  fs::create_symlink("real", root / "in/alias");
  fs::create_symlink("../other", root / "in/more");
  fs::create_symlink("..", root / "in/real/loop");
  fs::create_symlink("..", root / "in/up");
  EXPECT_THAT(found({root / "in"}), ElementsAre("more/b: more/b.jpg", "real/a: real/a.jpg"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("'alias' and 2 more")));
}

TEST_F(FindingParts, APatternJoinsViewsAcrossFolders) {
  put_all({"back/t1__b.jpg", "front/t1__a.jpg", "front/t2__a.jpg", "t1.jpg"});
  EXPECT_THAT(found({root}, "([^/]+)__"),
              ElementsAre("t1: back/t1__b.jpg front/t1__a.jpg", "t2: front/t2__a.jpg", "t1.jpg: t1.jpg"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("does not match 1 of 4 images")));
  EXPECT_EQ(part_id("x/17_top.png", {.pattern = "[0-9]+_(.*)"}), "top.png");
  EXPECT_EQ(part_id("x/top.png", {.pattern = "([0-9]*)"}), "x/top");
}

TEST_F(FindingParts, PartsAreNeverMergedByAccident) {
  put_all(
      {"one/a.jpg", "one/a.png", "one/a.jpg.png", "mon/1.jpg", "tue/1.jpg", "gbk/\2647__a.jpg", "gbk/\3277__a.jpg"});
  EXPECT_THAT(found({root / "one"}), ElementsAre("a.jpg: a.jpg", "a.jpg.png: a.jpg.png", "a.png: a.png"));
  EXPECT_THAT(found({root / "mon", root / "tue/"}), ElementsAre("mon/1: mon/1.jpg", "tue/1: tue/1.jpg"));
  EXPECT_THAT(found({root / "tue/1.jpg", root / "mon/1.jpg"}), ElementsAre("tue/1: tue/1.jpg", "mon/1: mon/1.jpg"));
  EXPECT_EQ(found({root / "gbk"}, "([^/]+)__").size(), 2);
}

TEST_F(FindingParts, AFileGivenTwiceIsOneView) {
  put("a.jpg");
  EXPECT_THAT(found({root / "a.jpg", root, root / "./a.jpg"}), ElementsAre("a: a.jpg"));
}

TEST_F(FindingParts, AMissingPathStopsTheRunOnlyIfItIsAlone) {
  EXPECT_THAT(refusal([&] { found({root / "gone"}); }), HasSubstr("gone: No such file"));
  EXPECT_THAT(found({put("a.jpg"), root / "gone.jpg"}), ElementsAre("a: a.jpg", "gone: gone.jpg"));
}

}  // namespace kilnsight::input_test
