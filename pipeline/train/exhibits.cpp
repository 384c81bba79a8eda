#include "train/exhibits.hpp"

#include <map>
#include <opencv2/imgproc.hpp>

#include "detect/defect_size.hpp"
#include "kilnsight/fuzzy/cluster.hpp"

namespace kilnsight {
namespace {

struct BagCell {
  const Bag* bag = nullptr;
  int row = 0;
};

// Up to `each` cells of every class: from each of some bags, the cell that looks most defective.
std::vector<BagCell> telling_cells(const TrainingContext& context, const Classifier& classifier,
                                   std::span<const Bag> bags, std::size_t each) {
  std::vector<std::vector<const Bag*>> by_class(context.classes);
  for (const Bag& bag : bags) by_class[bag.label].push_back(&bag);
  Predictor predictor(classifier.members.front());
  std::vector<BagCell> cells;
  for (const std::vector<const Bag*>& all : by_class) {
    const std::size_t count = std::min(each, all.size());
    for (std::size_t k = 0; k < count; ++k) {
      BagCell cell{all[k * all.size() / count]};
      predictor.predict(classifier.preprocessing.apply(cell.bag->features));
      for (int row = 1; !cell.bag->ordinary && row < cell.bag->features.rows(); ++row) {
        if (predictor.score(row) > predictor.score(cell.row)) cell.row = row;
      }
      cells.push_back(cell);
    }
  }
  return cells;
}

std::vector<BagCell> all_cells(std::span<const Bag> bags) {
  std::vector<BagCell> cells;
  for (const Bag& bag : bags) {
    for (int row = 0; row < bag.features.rows(); ++row) cells.push_back({&bag, row});
  }
  return cells;
}

fuzzy::FloatMatrix features_of(std::span<const BagCell> cells) {
  fuzzy::FloatMatrix features(std::ssize(cells), cells.front().bag->features.cols());
  for (int k = 0; k < features.rows(); ++k) features.row(k) = cells[k].bag->features.row(cells[k].row);
  return features;
}

// Seven cells each way, in no more than 56 pixels.
cv::Mat patch_around(const Scene& scene, cv::Point cell) {
  constexpr int kCells = 7;
  constexpr int kSide = 56;
  const cv::Size size(std::min(kCells * scene.cell_size.width, scene.frame.cols),
                      std::min(kCells * scene.cell_size.height, scene.frame.rows));
  const cv::Point corner = in_pixels({cell - cv::Point(kCells / 2, kCells / 2), cell}, scene.cell_size).tl();
  cv::Mat patch;
  cv::resize(scene.frame({{std::clamp(corner.x, 0, scene.frame.cols - size.width),
                           std::clamp(corner.y, 0, scene.frame.rows - size.height)},
                          size}),
             patch, {std::min(kSide, size.width), std::min(kSide, size.height)}, 0, 0, cv::INTER_AREA);
  patch.convertTo(patch, CV_8U, patch.depth() == CV_8U ? 1 : 1.0 / 257);
  return patch;
}

}  // namespace

std::vector<Prototype> picture_prototypes(const TrainingContext& context, const Classifier& classifier,
                                          std::span<const Bag> bags) {
  const std::vector<BagCell> cells =
      context.descriptor->pretrained ? all_cells(bags) : telling_cells(context, classifier, bags, 1000);
  const fuzzy::FloatMatrix prepared = classifier.preprocessing.apply(features_of(cells));
  std::vector<Prototype> prototypes;
  // By frame, then by variant.
  std::map<int, std::map<int, std::vector<std::pair<std::size_t, cv::Point>>>> wanted;
  for (const Member& member : classifier.members) {
    const fuzzy::Matrix distances =
        fuzzy::squared_distances(member.embedding.apply(prepared).cast<double>(), member.prototypes.centres);
    for (int centre = 0; centre < distances.cols(); ++centre) {
      const int label = member.prototypes.labels[centre];
      const BagCell& nearest = *std::ranges::min_element(cells, {}, [&](const BagCell& cell) {
        // A trained class is shown by a real defect where it lay, not by one that was moved.
        return std::tuple(cell.bag->label != label, cell.bag->scene.synthetic(),
                          distances(&cell - cells.data(), centre));
      });
      const SceneKey key = nearest.bag->scene;
      wanted[key.frame][key.variant].emplace_back(prototypes.size(), nearest.bag->cells[nearest.row]);
      prototypes.push_back(
          {.label = label, .file = context.frames[key.frame].example->image.name, .synthetic = key.synthetic()});
    }
  }
  for_each_level(
      context.frames, context.descriptor->reduction, context.recipe.capture, context.progress,
      [&](int source) { return wanted.contains(source); },
      [&](int source, const features::ImagePyramid::Level& level) {
        for (const auto& [variant, places] : wanted.at(source)) {
          const Scene scene = make_scene(context, level, {source, variant});
          for (const auto& [prototype, cell] : places) prototypes[prototype].patch = patch_around(scene, cell);
        }
      });
  return prototypes;
}

Specimens collect_specimens(const TrainingContext& context, const Classifier& classifier, std::span<const Bag> bags) {
  const std::vector<BagCell> cells = telling_cells(context, classifier, bags, 150);
  fuzzy::FloatMatrix features = features_of(cells);
  const fuzzy::FloatMatrix prepared = classifier.preprocessing.apply(features);
  std::vector<Predictor> predictors = make_predictors(classifier);
  for (Predictor& predictor : predictors) predictor.predict(prepared);

  Specimens specimens{

      cv::Mat(static_cast<int>(features.rows()), static_cast<int>(features.cols()), CV_32F, features.data()).clone()};
  for (int cell = 0; cell < features.rows(); ++cell) {
    float score = 0;
    std::vector<float> shares(context.classes);
    for (const Predictor& predictor : predictors) {
      score += predictor.score(cell);
      predictor.add_shares(cell, 1, shares.data());
    }
    specimens.labels.push_back(cells[cell].bag->label);
    specimens.verdicts.push_back(score > 0 ? static_cast<int>(std::ranges::max_element(shares) - shares.begin())
                                           : kGood);
    const auto degrees = predictors.front().memberships(cell);
    degrees.head(degrees.size() - 1).maxCoeff(&specimens.prototypes.emplace_back());
  }
  return specimens;
}

}  // namespace kilnsight
