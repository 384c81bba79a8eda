#include "checks/shade_references.hpp"

#include <algorithm>
#include <set>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

// Colour, then texture.
fuzzy::Vector shade_features(const Observation& seen) {
  const features::Lab colour = seen.lab() - seen.tint();
  fuzzy::Vector values(3 + seen.texture.size());
  values << colour[0], colour[1], colour[2],
      fuzzy::FloatVector::Map(seen.texture.data(), std::ssize(seen.texture)).cast<double>();
  return values;
}

}  // namespace

ShadeReferences ShadeReferences::fit(std::span<const ShadeSample> samples) {
  std::set<std::string> names;
  for (const ShadeSample& sample : samples) names.insert(sample.name);
  if (names.size() > 1) names.erase("");
  if (names.empty()) return {};

  std::vector<int> labels;
  fuzzy::Matrix rows(samples.size(), shade_features(*samples.front().seen).size());
  ShadeReferences references{.standards = fuzzy::Matrix(names.size(), 3)};
  for (int label = 0; const std::string& name : names) {
    const auto first = std::ssize(labels);
    for (const ShadeSample& sample : samples) {
      if (sample.name != name) continue;
      rows.row(std::ssize(labels)) = shade_features(*sample.seen);
      labels.push_back(label);
    }
    for (int axis = 0; axis < 3; ++axis)
      references.standards(label, axis) =
          fuzzy::quantile(Eigen::VectorXd(rows.col(axis).segment(first, std::ssize(labels) - first)), 0.5);
    ++label;
  }
  if (!names.contains("")) references.names.assign(names.begin(), names.end());
  if (names.size() < 2) return references;
  // Less than this is never a difference between parts: a fifth of a unit of colour, or 2% of a measure of texture.
  fuzzy::Vector least_spread = fuzzy::Vector::Constant(rows.cols(), 0.03);
  least_spread.head(3).setConstant(0.2);
  references.classifier = fuzzy::Discriminant::fit(rows.topRows(std::ssize(labels)), labels, least_spread);
  return references;
}

Shade ShadeReferences::shade_of(const Observation& seen) const {
  Shade shade{seen.lab()};
  if (standards.rows() == 0 || (seen.printed && !seen.print)) return shade;
  const fuzzy::Vector degrees = classifier ? classifier->memberships(shade_features(seen)) : fuzzy::Vector::Ones(1);
  Eigen::Index nearest = 0;
  degrees.maxCoeff(&nearest);
  shade.delta_e = features::cmc_difference(features::Lab(standards.row(nearest).data()) + seen.tint(), shade.colour);
  for (Eigen::Index k = 0; k < std::ssize(names); ++k) shade.memberships.push_back({names[k], degrees(k)});
  return shade;
}

}  // namespace kilnsight
