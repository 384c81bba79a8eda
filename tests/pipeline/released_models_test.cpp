#include <gtest/gtest.h>

#include "kilnsight/pipeline/inspector.hpp"

namespace kilnsight {
namespace {

// The files in data/ were written by released versions, and must never be written again.
TEST(ReleasedModels, Format1KeepsItsVerdicts) {
  const std::filesystem::path data = std::filesystem::path(KILNSIGHT_SOURCE_DIR) / "tests/pipeline/data";
  const Inspector inspector(Model::load(data / "format-1.ksm"));
  const auto inspect = [&](const std::string& name) {
    return inspector.decide(name, inspector.analyse_file({data / name, name}));
  };

  const Record good = inspect("generated-good.jpg");
  const Record cracked = inspect("generated-crack.jpg");
  EXPECT_EQ(good.route, Route::accept);
  EXPECT_NEAR(good.score.value_or(99), -5.03, 0.05);
  EXPECT_EQ(cracked.reason, Reason::defect);
  EXPECT_NEAR(cracked.score.value_or(99), 22.29, 0.05);
}

}  // namespace
}  // namespace kilnsight
