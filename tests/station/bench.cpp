#include "bench.hpp"

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "generator/tile.hpp"
#include "io/images/encoders.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "station/journal/history.hpp"

namespace kilnsight::station {

StationFolder::StationFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "kilnsight-station-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path = pattern;
}

std::string tile_jpeg(int seed) {
  return encode_jpeg(generator::generate_tile({.seed = seed, .size = {96, 96}, .on_belt = false}).image);
}

const Model& small_model() {
  static const Model model = [] {
    const StationFolder data;
    std::filesystem::create_directory(data.path / "good");
    for (int seed = 1; seed <= 12; ++seed) {
      write_file(data.path / "good" / (std::to_string(seed) + ".jpg"), tile_jpeg(seed));
    }
    const Notify ignore = [](const std::string&) {};
    return train(load_dataset({data.path}, {}, ignore), {}, ignore).model;
  }();
  return model;
}

Setup setup_with(const std::vector<std::string>& assignments, const std::string& name, int number) {
  return {std::make_shared<const Product>(Product{name, number, {small_model(), {.assignments = assignments}}})};
}

LineBench::LineBench() {
  settings.storage.audit_share = 0;
  restart();
}

void LineBench::restart() {
  const PlcEvents plc{[this](const Answer& answer) { answers.push_back(answer); },
                      [this](const Answer&, const Answer& worse) {
                        corrections.push_back(worse);
                        return plc_has_read ? Correction::missed : Correction::in_time;
                      }};
  line.emplace(settings, journal, LineEvents{[](auto&&...) {}, [](auto&&...) {}, plc});
  line->recover([this](const std::string&) { return setup.product; }, now);
}

Analysed LineBench::failed(const std::string& part, Reason reason, const std::string& view) {
  const std::string bytes = "frame " + std::to_string(++frames_);
  return {.arrival = {.source = "http", .bytes = bytes, .part = part, .view = view, .noticed = now},
          .setup = setup,
          .content = fingerprint(bytes),
          .pages = {failed_view("", reason, "")}};
}

Analysed LineBench::frame(const std::string& part, double g, const std::string& view) {
  Analysed image = failed(part, Reason::unreadable, view);
  image.pages = {{.fault = std::nullopt,
                  .size = {96, 96},
                  .capture = {.exposure = {.brightness = 0.5}},
                  .digest = {{96, 96}, std::vector<std::uint64_t>(48, frames_)},
                  .typicality = 1,
                  .rest_score = setup.product->inspector.score_at(g),
                  .rest_shares = {0, 1}}};
  return image;
}

Analysed LineBench::file(const std::string& name, double g) {
  Analysed image = frame(part_id(name, setup.product->inspector.recipe().parts), g);
  image.arrival.source = kFolderSource;
  image.arrival.name = image.pages.front().file = name;
  return image;
}

nlohmann::json LineBench::take(Analysed image) {
  const Receipt receipt = line->take(std::move(image), now);
  return receipt.json.empty() ? nlohmann::json() : nlohmann::json::parse(receipt.json);
}

void LineBench::wait(Duration duration) {
  now += duration;
  line->advance(now);
}

std::vector<nlohmann::json> LineBench::results() {
  std::vector<nlohmann::json> all;
  const HistoryQuery query{.oldest_first = true, .limit = 1000};
  for (const StoredResult& result : journal.read([&](Database& db) { return find_results(db, query); })) {
    all.push_back(nlohmann::json::parse(result.json));
  }
  return all;
}

std::int64_t LineBench::count(const std::string& table) {
  return journal.read([&](Database& db) { return db.integer("SELECT count(*) FROM " + table); });
}

void LineBench::fail_writes_to(const std::string& table) {
  journal.write([&](Database& db) {
    db.script("CREATE TRIGGER full BEFORE INSERT ON " + table + " BEGIN SELECT raise(FAIL, 'disk full'); END");
  });
}

void LineBench::allow_writes() {
  journal.write([](Database& db) { db.script("DROP TRIGGER full"); });
}

}  // namespace kilnsight::station
