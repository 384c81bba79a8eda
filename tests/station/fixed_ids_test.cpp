#include <nlohmann/json.hpp>

#include "bench.hpp"

namespace kilnsight::station {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class FixedNames : public LineBench {
 protected:
  FixedNames() { setup = setup_with({"parts.views=2", R"(parts.pattern=/(\w+)\.)"}); }

  /// The cameras that are listed shoot a part, 20 ms apart, and the next part is due after `interval`.
  void pass_part(const std::vector<std::string>& cameras, Duration interval = 2s) {
    ++parts;
    for (const std::string& camera : cameras) {
      Analysed image = file(camera + "/" + id + ".jpg", 0.99);
      image.pages.front().file = "part " + std::to_string(parts);
      take(image);
      wait(20ms);
    }
    wait(interval - 20ms * cameras.size());
  }
  /// Of each accept, the parts that its views showed.
  std::vector<std::string> accepted() {
    std::vector<std::string> shown;
    for (const nlohmann::json& result : results()) {
      const std::set<std::string> files = result["files"];
      if (result["route"] == "accept") shown.push_back(files.size() == 1 ? *files.begin() : "a mixture");
    }
    return shown;
  }

  std::string id = "image";
  int parts = 0;
};

TEST_F(FixedNames, AMissedShotCostsOnlyItsOwnPart) {
  pass_part({"side"});
  pass_part({"top", "side"});
  pass_part({"top"});
  pass_part({"side", "top"});
  pass_part({"side"});
  pass_part({"top"}, settings.queue.view_timeout);
  pass_part({"side"}, settings.queue.view_timeout);
  wait(settings.queue.retake_timeout);
  EXPECT_THAT(accepted(), ElementsAre("part 2", "part 4"));
  EXPECT_EQ(count("results WHERE route = 'review'"), 5);
  EXPECT_THAT(results().front()["detail"],
              "1 of 2 views; every part has this id, and no other view came within 500 ms");
}

TEST_F(FixedNames, OnAFastLineViewsMustComeCloserStill) {
  for (const auto& cameras : std::vector<std::vector<std::string>>{
           {"top", "side"}, {"top", "side"}, {"side"}, {"top", "side"}, {"top", "side"}}) {
    pass_part(cameras, 300ms);
  }
  EXPECT_THAT(accepted(), ElementsAre("part 1", "part 2", "part 4", "part 5"));
}

TEST_F(FixedNames, MayHoldADigit) {
  id = "line1";
  for (int part = 0; part < 3; ++part) pass_part({"top", "side"});
  pass_part({"side"});
  pass_part({"top", "side"});
  EXPECT_THAT(accepted(), ElementsAre("part 1", "part 2", "part 3", "part 5"));
}

TEST_F(FixedNames, FilesOfUnknownAgeAreNotPaired) {
  for (const char* name : {"top/image.jpg", "side/image.jpg"}) {
    Analysed image = file(name, 0.99);
    image.arrival.noticed = kBeforeStart;
    take(image);
  }
  wait(settings.queue.view_timeout);
  EXPECT_EQ(count("results WHERE reason = 'missing_view'"), 2);
}

TEST_F(FixedNames, APartWithAnIdOfItsOwnMayTakeItsTimeAndComeAgain) {
  for (int round = 0; round < 2; ++round) {
    take(file("top/t1.jpg", 0.99));
    wait(5s);
    EXPECT_EQ(take(file("side/t1.jpg", 0.99))["route"], "accept");
  }
}

}  // namespace
}  // namespace kilnsight::station
