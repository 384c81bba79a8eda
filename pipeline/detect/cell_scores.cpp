#include "detect/cell_scores.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/core.hpp>
#include <queue>
#include <utility>

#include "kilnsight/fuzzy/fixed_point_embedding.hpp"

namespace kilnsight {
namespace {

// Few enough cells for their features to stay in cache.
constexpr int kCellsInBatch = 64;
// By then the first stage has brought the rows around a cell into the cache.
constexpr int kRowsInWait = 4;

// A normaliser and a first layer make one layer, which can take the cheap features as they are stored.
std::optional<fuzzy::FixedPointEmbedding> first_embedding(const Detector& detector, const features::FeatureMap& map) {
  const Classifier& classifier = detector.classifier;
  if (!classifier.first_stage) return std::nullopt;
  constexpr float kSteps = features::Descriptor::kStepsInUnit;
  const int count = detector.descriptor->cheap_features;
  const auto signature = fuzzy::FloatVector::Map(map.signature.data(), count);
  fuzzy::FixedPointEmbedding embedding(classifier.first_stage->member.embedding,
                                       (signature + classifier.preprocessing.offset.head(count)) * kSteps,
                                       classifier.preprocessing.gain.head(count) / kSteps);
  // Where a feature hardly varied in training, its weight leaves the others too few digits to clear a cell by.
  constexpr float kMostRoundingError = 0.01F;
  return embedding.rounding_error() <= kMostRoundingError ? std::optional(std::move(embedding)) : std::nullopt;
}

// Scores rows of cells by a cascade, in which each stage gets the cells that the one before did not clear: the first
// stage, the first member, and the others.
class RowScorer {
 public:
  RowScorer(const Detector& detector, const features::FeatureMap& map,
            const std::optional<fuzzy::FixedPointEmbedding>& first_embedding, std::optional<int> held_out_fold,
            cv::Mat1f& scores)
      : descriptor_(*detector.descriptor),
        classifier_(detector.classifier),
        map_(map),
        first_embedding_(first_embedding),
        predictors_(make_predictors(classifier_, held_out_fold)),
        scores_(scores),
        waiting_(2 * kCellsInBatch, descriptor_.stride) {
    if (const auto& stage = classifier_.first_stage)
      first_odds_.emplace(stage->member.prototypes, stage->member.noise_distance);
  }

  void score(cv::Range rows) {
    for (int row = rows.start; row < rows.end; ++row) {
      const std::uint8_t* inside = map_.inside[row];
      const std::uint8_t* first = std::find(inside, inside + scores_.cols, 255);
      const auto end = static_cast<int>(std::find(first, inside + scores_.cols, 0) - inside);
      const cv::Range columns(static_cast<int>(first - inside), end);
      if (!columns.empty()) run_first_stage(row, columns);
      queue_up_to(row - kRowsInWait);
    }
    queue_up_to(rows.end);
    run_ensemble();
  }

 private:
  void run_first_stage(int row, cv::Range columns) {
    if (!first_embedding_ || !first_odds_) return pass_on(row, columns);
    first_embedding_->apply(map_.cheap_values(row, columns.start), columns.size(), descriptor_.signature_size, units_,
                            points_);
    first_odds_->weigh(points_.topRows(columns.size()));
    int run = columns.start;
    for (int column = columns.start; column < columns.end; ++column) {
      const float score = first_odds_->log_odds(column - columns.start);
      if (!(score < classifier_.first_stage->threshold)) continue;
      scores_(row, column) = std::min(score, classifier_.thresholds.clear);
      pass_on(row, {std::exchange(run, column + 1), column});
    }
    pass_on(row, {run, columns.end});
  }

  void pass_on(int row, cv::Range columns) {
    for (int first = columns.start; first < columns.end; first += kCellsInBatch)
      uncleared_.emplace(row, cv::Range(first, std::min(first + kCellsInBatch, columns.end)));
  }

  void queue_up_to(int last_row) {
    for (; !uncleared_.empty() && uncleared_.front().first <= last_row; uncleared_.pop()) {
      const auto [row, columns] = uncleared_.front();
      map_.describe(row, columns, waiting_.row(std::ssize(places_)).data());
      for (int column = columns.start; column < columns.end; ++column) places_.push_back(&scores_(row, column));
      if (places_.size() >= kCellsInBatch) run_ensemble();
    }
  }

  void run_ensemble() {
    classifier_.preprocessing.apply(waiting_.topLeftCorner(std::ssize(places_), descriptor_.size()), prepared_);
    predictors_.front().predict(prepared_.topRows(std::ssize(places_)));
    int doubtful = 0;
    for (int cell = 0; cell < std::ssize(places_); ++cell) {
      *places_[cell] = predictors_.front().score(cell);
      if (*places_[cell] <= classifier_.thresholds.clear) continue;
      prepared_.row(doubtful) = prepared_.row(cell);
      places_[doubtful++] = places_[cell];
    }
    for (Predictor& predictor : std::span(predictors_).subspan(1)) {
      predictor.predict(prepared_.topRows(doubtful));
      for (int cell = 0; cell < doubtful; ++cell) *places_[cell] += predictor.score(cell);
    }
    for (int cell = 0; cell < doubtful; ++cell) *places_[cell] /= static_cast<float>(predictors_.size());
    places_.clear();
  }

  const features::Descriptor& descriptor_;
  const Classifier& classifier_;
  const features::FeatureMap& map_;
  const std::optional<fuzzy::FixedPointEmbedding>& first_embedding_;
  std::optional<fuzzy::PrototypeOdds> first_odds_;
  std::vector<Predictor> predictors_;
  cv::Mat1f& scores_;
  fuzzy::FloatMatrix units_;
  fuzzy::FloatMatrix points_;
  fuzzy::FloatMatrix prepared_;
  /// Runs of cells, with their row.
  std::queue<std::pair<int, cv::Range>> uncleared_;
  /// The cells that wait for the members, and where their scores go.
  fuzzy::FloatMatrix waiting_;
  std::vector<float*> places_;
};

}  // namespace

cv::Mat1f score_cells(const Detector& detector, const features::FeatureMap& map, std::optional<int> held_out_fold) {
  constexpr int kCellsInTask = 4096;
  cv::Mat1f scores(map.inside.size(), kOutsideScore);
  const std::optional<fuzzy::FixedPointEmbedding> first = first_embedding(detector, map);
  tbb::parallel_for(tbb::blocked_range<int>(0, scores.rows, 1 + kCellsInTask / scores.cols),
                    [&](const tbb::blocked_range<int>& rows) {
                      RowScorer(detector, map, first, held_out_fold, scores).score({rows.begin(), rows.end()});
                    });
  if (!cv::checkRange(scores)) throw std::runtime_error("the model gives a score that is not a number");
  return scores;
}

}  // namespace kilnsight
