#include "kilnsight/features/descriptor.hpp"

#include <string_view>

namespace kilnsight::features {

void Descriptor::set_features(std::vector<Feature> all) {
  features = std::move(all);
  std::map<std::string_view, std::size_t> places;
  for (int feature = 0; feature < size(); ++feature) {
    const std::string_view name = features[feature].name;
    const auto [place, added] = places.emplace(name.substr(0, name.find('.')), families.size());
    if (added) families.emplace_back();
    families[place->second].push_back(feature);
  }
}

}  // namespace kilnsight::features
