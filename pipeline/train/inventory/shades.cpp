#include "train/inventory/shades.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/fuzzy/validity.hpp"

namespace kilnsight {
namespace {

struct ShadeFinding {
  /// L* counts less than a* and b*, about as in the CMC difference.
  double lightness_weight = 0.55;
  /// Grain that is a fifth stronger counts as one unit of colour.
  double grain_weight = 5;
  /// With `auto`, shades lie at least this far apart in those units, which a person sees in two tiles side by side.
  double least_apart = 1.5;
  int most_shades = 8;
  /// Shades and tints are estimated from each other this many times.
  int rounds = 6;
  std::size_t least_parts = 3;
};
constexpr ShadeFinding kShades;

// L*, a*, b* and grain, scaled so that one unit of each looks as different.
using Appearance = Eigen::RowVector4d;

Appearance appearance_of(const Observation& seen) {
  const features::Lab colour = seen.lab();
  return {kShades.lightness_weight * colour[0], colour[1], colour[2],
          kShades.grain_weight * std::log(seen.capture.exposure.grain + 0.005)};
}

// Each row becomes the mean of those with its label.
fuzzy::Matrix group_means(const fuzzy::Matrix& rows, const std::vector<int>& labels) {
  fuzzy::Matrix sums = fuzzy::Matrix::Zero(std::ranges::max(labels) + 1, rows.cols());
  Eigen::VectorXd counts = Eigen::VectorXd::Zero(sums.rows());
  for (int row = 0; row < rows.rows(); ++row) {
    sums.row(labels[row]) += rows.row(row);
    ++counts(labels[row]);
  }
  return sums(labels, Eigen::all).array().colwise() / counts(labels).array();
}

bool are_apart(const fuzzy::Matrix& centres) {
  const fuzzy::Matrix distances = fuzzy::squared_distances(centres, centres);
  return (distances.array() < kShades.least_apart * kShades.least_apart).count() == centres.rows();
}

// From the lightest to the darkest.
std::vector<int> cluster_shades(const fuzzy::Matrix& rows, const Recipe& recipe) {
  fuzzy::ClusterOptions options{.restarts = 5, .seed = static_cast<std::uint64_t>(recipe.training.seed)};
  options.clusters = recipe.shades.find ? std::min<int>(*recipe.shades.find, rows.rows())
                                        : fuzzy::choose_clusters(rows, options, kShades.most_shades).clusters;
  fuzzy::Clustering found = fuzzy::cluster(rows, options);
  while (!recipe.shades.find && options.clusters > 1 && !are_apart(found.centres)) {
    --options.clusters;
    found = fuzzy::cluster(rows, options);
  }
  std::vector<int> labels = fuzzy::hard_labels(found.memberships);
  for (int& label : labels) label = (found.centres.col(0).array() > found.centres(label, 0)).count();
  return labels;
}

void require_enough_of_each(std::span<const TrainingFrame> frames, bool found) {
  std::map<std::string, std::set<std::string_view>> parts;
  for (const TrainingFrame& frame : frames) {
    if (!frame.shade.empty()) parts[frame.shade].insert(frame.example->part);
  }
  for (const auto& [shade, some] : parts) {
    if (some.size() >= kShades.least_parts) continue;
    throw InputError(fmt::format("the shade {} has only {}, and needs {}: add more{}", in_quotes(shade),
                                 wording::counted(some.size(), "part"), kShades.least_parts,
                                 found ? ", or ask shades.find for fewer shades" : ""));
  }
}

}  // namespace

void settle_shades(std::span<TrainingFrame> frames, const FaceGroups& faces, const Recipe& recipe) {
  std::vector<int> face_of(frames.size());
  for (int face = 0; face < std::ssize(faces); ++face) {
    for (const int tile : faces[face]) face_of[tile] = face;
  }
  std::vector<TrainingFrame*> good;
  std::vector<int> face_labels;
  std::vector<int> shade_labels;
  std::map<std::string, int> taught;
  for (TrainingFrame& frame : frames) {
    if (!frame.good()) continue;
    frame.shade = frame.example->shade;
    good.push_back(&frame);
    face_labels.push_back(face_of[&frame - frames.data()]);
    shade_labels.push_back(taught.emplace(frame.shade, taught.size()).first->second);
  }
  if (good.empty()) return;
  const bool finds = recipe.shades.find != 1;
  if (finds && taught.size() > taught.count(""))
    throw InputError("the data set has folders of shades, so shades.find must be 1");

  fuzzy::Matrix rows(good.size(), Appearance::ColsAtCompileTime);
  for (int row = 0; row < rows.rows(); ++row) rows.row(row) = appearance_of(good[row]->seen);
  // With few tiles of each face, a face that came mostly in a dark shade would pass for a dark face.
  fuzzy::Matrix own_tints = rows.rowwise() - rows.colwise().mean();
  for (int round = 0; round < (faces.empty() ? 1 : kShades.rounds); ++round) {
    const fuzzy::Matrix on_average_face = rows - group_means(own_tints, face_labels);
    if (finds) shade_labels = cluster_shades(on_average_face, recipe);
    own_tints = rows - group_means(on_average_face, shade_labels);
  }
  for (int row = 0; row < rows.rows(); ++row) {
    good[row]->tint = {own_tints(row, 0) / kShades.lightness_weight, own_tints(row, 1), own_tints(row, 2)};
    if (finds) good[row]->shade = std::string(1, static_cast<char>('A' + shade_labels[row]));
  }
  require_enough_of_each(frames, finds);
}

}  // namespace kilnsight
