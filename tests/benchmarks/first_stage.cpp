// usage: first_stage MODEL FILE...
// Inspects each file with the cascade's first stage and without it, and prints in JSON how many stops and regions it
// keeps.
#include <iostream>
#include <nlohmann/json.hpp>

#include "kilnsight/pipeline/inspector.hpp"
#include "model/model_data.hpp"

namespace kilnsight {
namespace {

std::map<std::string, int> compare(const Model& model, std::span<char*> files) {
  ModelData thorough = model.content();
  for (Detector& detector : thorough.detectors) detector.classifier.first_stage.reset();
  const Inspector with(model);
  const Inspector without(make_model(std::move(thorough)));
  std::map<std::string, int> sums;
  for (const char* file : files) {
    const Record quick = with.decide(file, with.analyse_file({file, file}));
    const Record full = without.decide(file, without.analyse_file({file, file}));
    if (full.route == Route::accept) continue;
    ++sums["stopped"];
    sums["still_stopped"] += quick.route != Route::accept ? 1 : 0;
    for (const Region& region : full.regions) {
      const auto overlaps = [&](const Region& other) { return !(other.finding.box & region.finding.box).empty(); };
      ++sums["regions"];
      sums["still_regions"] += std::ranges::any_of(quick.regions, overlaps) ? 1 : 0;
    }
  }
  return sums;
}

}  // namespace
}  // namespace kilnsight

int main(int argc, char** argv) try {
  if (argc < 3) return 2;
  std::cout << nlohmann::json(kilnsight::compare(kilnsight::Model::load(argv[1]), {argv + 2, argv + argc})) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
