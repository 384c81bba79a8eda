#include "base/files.hpp"
#include "bench.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "station/service/changeover.hpp"

namespace kilnsight::station {
namespace {

class StationSettingsFile : public testing::Test {
 protected:
  StationSettings load(const std::string& yaml, const std::vector<std::string>& assignments = {}) {
    write_file(folder.path / "station.yaml", yaml);
    write_file(folder.path / "b.ksm", "");
    return load_station_settings(
        {.model = folder.path / "b.ksm", .settings = folder.path / "station.yaml", .assignments = assignments});
  }
  Recipe recipe_in_force(const std::string& yaml, const std::vector<std::string>& assignments = {}) {
    const StationSettings settings = load(yaml, assignments);
    small_model().save(folder.path / "b.ksm");
    Journal journal(folder.path);
    return Changeover(settings, journal).current().product->inspector.recipe();
  }
  void expect_refusal(const std::string& yaml, const std::string& words) {
    EXPECT_THAT([&] { load(yaml); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(words))) << yaml;
  }

  StationFolder folder;
};

TEST_F(StationSettingsFile, ByDefaultOnlyHttpIsOnAndOnlyOnLoopback) {
  const StationSettings settings = load_station_settings({.model = "models/white.ksm"});
  EXPECT_EQ(settings.http.address, "127.0.0.1");
  EXPECT_FALSE(settings.watch || settings.modbus || settings.mqtt);
  EXPECT_EQ(settings.products.at(0).name, "white");
}

TEST_F(StationSettingsFile, TheShippedOneLoads) {
  const StationSettings settings =
      load_station_settings({.model = "m.ksm", .settings = KILNSIGHT_SOURCE_DIR "/configs/station.yaml"});
  EXPECT_EQ(settings.modbus.value().address, "127.0.0.1");
  EXPECT_EQ(settings.storage.stop_free_bytes, StorageSettings().stop_free_bytes);
}

TEST_F(StationSettingsFile, AnotherAddressNeedsAGuard) {
  expect_refusal("http: {address: 0.0.0.0}", "needs http.token");
  expect_refusal("http: {address: 192.0.2.1, token: short}", "16 or more");
  expect_refusal("modbus: {address: 0.0.0.0, port: 502}", "needs modbus.clients");
  expect_refusal("modbus: {port: 502, clients: [plc]}", "not an IPv4 address");
  EXPECT_NO_THROW(load("http: {address: 0.0.0.0, token: 0123456789abcdef}"));
}

TEST_F(StationSettingsFile, NamesWhatIsMissingOrMisspelt) {
  expect_refusal("modbus: {timeout_seconds: 2}", "needs modbus.port");
  expect_refusal("watch:\n  folder:\n  remove: true", "a folder is missing");
  expect_refusal("mqtt: {host: localhost}", "needs name");
  expect_refusal("name: a/#\nmqtt: {host: localhost}", "part of a topic");
  expect_refusal("name: a\nmqtt: {host: localhost, ca_file: b.ksm}", "needs mqtt.tls");
  expect_refusal("queue:\n  limt: 3", "queue.limit");
  expect_refusal("products: {a: {model: a.ksm, number: 1}, b: {model: b.ksm, number: 1}}", "another product");
}

TEST_F(StationSettingsFile, TheCommandLinesModelIsTheFirstProduct) {
  const StationSettings settings =
      load("products: {white: {model: a.ksm, number: 1}, grey: {model: b.ksm, number: 2}}");
  EXPECT_EQ(settings.products.at(0).name, "grey");
  EXPECT_EQ(settings.products.at(1).model, folder.path / "a.ksm");
  EXPECT_EQ(load("products: {white: {model: a.ksm, number: 1}}").products.at(0).number, 2);
}

TEST_F(StationSettingsFile, RecipeKeysReachEveryProduct) {
  const Recipe recipe = recipe_in_force(R"(
parts: {pattern: '(\d+): [a-z]', views: 2}
grading:
  terms:
    length:
      long: {trapezoid: [10, 20, 1000, 1000]}
  rules: [IF length is long THEN reject])",
                                        {"parts.views=3"});
  EXPECT_EQ(recipe.parts.pattern, R"((\d+): [a-z])");
  EXPECT_EQ(recipe.parts.views, 3);
  EXPECT_EQ(recipe.grading.rules.size(), 1);
  EXPECT_EQ(recipe.grading.terms.at("length").size(), 1);
}

TEST_F(StationSettingsFile, ABadRecipeKeyIsBlamedOnWhereItWasGiven) {
  const auto names = [](const std::string& words) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
  };
  EXPECT_THAT([&] { recipe_in_force("name: a\nparts:\n  views: two"); }, names("station.yaml:3: parts.views"));
  EXPECT_THAT([&] { recipe_in_force("parts: {views: 2}", {"parts.views=two"}); }, names("--set: parts.views"));
  EXPECT_EQ(recipe_in_force("parts:\n  pattern:\n").parts.pattern, "");
}

}  // namespace
}  // namespace kilnsight::station
