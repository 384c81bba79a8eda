#include "train/exhibits.hpp"

#include <map>
#include <opencv2/imgproc.hpp>

#include "kilnsight/fuzzy/cluster.hpp"

namespace kilnsight {
namespace {

struct BagCell {
  const Bag* bag = nullptr;
  int row = 0;
};

// Up to `each` cells of every class: from each of some bags, the cell that looks most defective.
std::vector<BagCell> telling_cells(const Course& course, const Classifier& classifier, std::span<const Bag> bags,
                                   std::size_t each) {
  std::vector<std::vector<const Bag*>> by_class(course.classes);
  for (const Bag& bag : bags) by_class[bag.label].push_back(&bag);
  Ballot ballot(classifier.voters.front());
  std::vector<BagCell> cells;
  for (const std::vector<const Bag*>& all : by_class) {
    const std::size_t count = std::min(each, all.size());
    for (std::size_t k = 0; k < count; ++k) {
      BagCell cell{all[k * all.size() / count]};
      ballot.cast(classifier.preparation.apply(cell.bag->features));
      for (int row = 1; !cell.bag->ordinary && row < cell.bag->features.rows(); ++row) {
        if (ballot.score(row) > ballot.score(cell.row)) cell.row = row;
      }
      cells.push_back(cell);
    }
  }
  return cells;
}

fuzzy::FloatMatrix features_of(std::span<const BagCell> cells) {
  fuzzy::FloatMatrix features(std::ssize(cells), cells.front().bag->features.cols());
  for (int k = 0; k < features.rows(); ++k) features.row(k) = cells[k].bag->features.row(cells[k].row);
  return features;
}

cv::Mat patch_around(const cv::Mat& frame, cv::Point cell, Level level) {
  constexpr int kSide = 56;
  cv::Mat patch;
  if (level == Level::image) {
    cv::resize(frame, patch, {kSide, kSide}, 0, 0, cv::INTER_AREA);
  } else {
    const cv::Size size(std::min(kSide, frame.cols), std::min(kSide, frame.rows));
    const cv::Point corner =
        cell * features::kCellSize - cv::Point(kSide - features::kCellSize, kSide - features::kCellSize) / 2;
    patch = frame(
        {{std::clamp(corner.x, 0, frame.cols - size.width), std::clamp(corner.y, 0, frame.rows - size.height)}, size});
  }
  cv::Mat viewable;
  patch.convertTo(viewable, CV_8U, frame.depth() == CV_8U ? 1 : 1.0 / 257);
  return viewable;
}

}  // namespace

std::vector<Prototype> picture_prototypes(const Course& course, const Classifier& classifier,
                                          std::span<const Bag> bags) {
  const std::vector<BagCell> cells = telling_cells(course, classifier, bags, 1000);
  const fuzzy::FloatMatrix prepared = classifier.preparation.apply(features_of(cells));
  std::vector<Prototype> prototypes;
  // By shot, then by variant.
  std::map<int, std::map<int, std::vector<std::pair<std::size_t, cv::Point>>>> wanted;
  for (const Voter& voter : classifier.voters) {
    const fuzzy::Matrix distances =
        fuzzy::squared_distances(voter.embedding.apply(prepared).cast<double>(), voter.prototypes.centres);
    for (int centre = 0; centre < distances.cols(); ++centre) {
      const int label = voter.prototypes.labels[centre];
      const BagCell& nearest = *std::ranges::min_element(cells, {}, [&](const BagCell& cell) {
        // A trained class is shown by a real defect where it lay, not by one that was moved.
        return std::tuple(cell.bag->label != label, cell.bag->scene.drawn(), distances(&cell - cells.data(), centre));
      });
      const SceneKey key = nearest.bag->scene;
      wanted[key.shot][key.variant].emplace_back(prototypes.size(), nearest.bag->cells[nearest.row]);
      prototypes.push_back({.label = label, .file = course.shots[key.shot].example->image.name, .drawn = key.drawn()});
    }
  }
  for_each_frame(
      course.shots, course.recipe.capture, [&](int shot) { return wanted.contains(shot); },
      [&](int shot, const cv::Mat& frame) {
        for (const auto& [variant, places] : wanted.at(shot)) {
          const Scene scene = make_scene(course, frame, {shot, variant});
          for (const auto& [prototype, cell] : places)
            prototypes[prototype].patch = patch_around(scene.frame, cell, course.recipe.classifier.level);
        }
      });
  return prototypes;
}

Specimens collect_specimens(const Course& course, const Classifier& classifier, std::span<const Bag> bags) {
  const std::vector<BagCell> cells = telling_cells(course, classifier, bags, 150);
  fuzzy::FloatMatrix features = features_of(cells);
  const fuzzy::FloatMatrix prepared = classifier.preparation.apply(features);
  std::vector<Ballot> ballots(classifier.voters.begin(), classifier.voters.end());
  for (Ballot& ballot : ballots) ballot.cast(prepared);

  Specimens specimens{
      course.features.names, course.features.meanings,
      cv::Mat(static_cast<int>(features.rows()), static_cast<int>(features.cols()), CV_32F, features.data()).clone()};
  for (int cell = 0; cell < features.rows(); ++cell) {
    float score = 0;
    std::vector<float> shares(course.classes);
    for (const Ballot& ballot : ballots) {
      score += ballot.score(cell);
      ballot.add_shares(cell, 1, shares.data());
    }
    specimens.labels.push_back(cells[cell].bag->label);
    specimens.verdicts.push_back(score > 0 ? static_cast<int>(std::ranges::max_element(shares) - shares.begin())
                                           : kGood);
    const auto degrees = ballots.front().memberships(cell);
    degrees.head(degrees.size() - 1).maxCoeff(&specimens.prototypes.emplace_back());
  }
  return specimens;
}

}  // namespace kilnsight
