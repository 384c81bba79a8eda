#include "detect/cell_scores.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/core.hpp>
#include <queue>
#include <utility>

namespace kilnsight {
namespace {

// Few enough cells for their features to stay in cache.
constexpr int kCellsInBatch = 64;
// By then the first stage has brought the rows around a cell into the cache.
constexpr int kRowsInWait = 4;

// A member that takes the first features as they are measured, since a normaliser and a first layer make one layer.
Member with_normaliser(Member member, const Preprocessing& preprocessing) {
  fuzzy::Embedding& embedding = member.embedding;
  const Eigen::Index count = embedding.weights.rows();
  embedding.weights = preprocessing.gain.head(count).asDiagonal() * embedding.weights;
  embedding.bias -= preprocessing.offset.head(count) * embedding.weights;
  return member;
}

// Scores rows of cells by a cascade, in which each stage gets the cells that the one before did not clear: the first
// stage, the first member, and the others.
class RowScorer {
 public:
  RowScorer(const Detector& detector, const features::FeatureMap& map, std::optional<int> held_out_fold,
            cv::Mat1f& scores)
      : descriptor_(*detector.descriptor),
        classifier_(detector.classifier),
        map_(map),
        predictors_(make_predictors(classifier_, held_out_fold)),
        scores_(scores),
        described_(kCellsInBatch, descriptor_.stride),
        waiting_(2 * kCellsInBatch, descriptor_.stride) {
    if (!classifier_.first_stage) return;
    first_member_ = with_normaliser(classifier_.first_stage->member, classifier_.preprocessing);
    first_stage_.emplace(first_member_);
  }

  void score(cv::Range rows) {
    for (int row = rows.start; row < rows.end; ++row) {
      const std::uint8_t* inside = map_.inside[row];
      const std::uint8_t* first = std::find(inside, inside + scores_.cols, 255);
      const auto end = static_cast<int>(std::find(first, inside + scores_.cols, 0) - inside);
      for (auto column = static_cast<int>(first - inside); column < end; column += kCellsInBatch) {
        run_first_stage(row, {column, std::min(column + kCellsInBatch, end)});
      }
      queue_up_to(row - kRowsInWait);
    }
    queue_up_to(rows.end);
    run_ensemble();
  }

 private:
  void run_first_stage(int row, cv::Range columns) {
    if (!first_stage_) return pass_on(row, columns);
    map_.describe(row, columns, descriptor_.cheap_features, described_.data());
    first_stage_->predict(described_.topLeftCorner(columns.size(), descriptor_.cheap_features));
    int run = columns.start;
    for (int column = columns.start; column < columns.end; ++column) {
      const float score = first_stage_->score(column - columns.start);
      if (!(score < classifier_.first_stage->threshold)) continue;
      scores_(row, column) = std::min(score, classifier_.thresholds.clear);
      pass_on(row, {std::exchange(run, column + 1), column});
    }
    pass_on(row, {run, columns.end});
  }

  void pass_on(int row, cv::Range columns) {
    if (!columns.empty()) uncleared_.emplace(row, columns);
  }

  void queue_up_to(int last_row) {
    for (; !uncleared_.empty() && uncleared_.front().first <= last_row; uncleared_.pop()) {
      const auto [row, columns] = uncleared_.front();
      map_.describe(row, columns, descriptor_.size(), waiting_.row(std::ssize(places_)).data());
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
  Member first_member_;
  std::optional<Predictor> first_stage_;
  std::vector<Predictor> predictors_;
  cv::Mat1f& scores_;
  fuzzy::FloatMatrix described_;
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
  tbb::parallel_for(tbb::blocked_range<int>(0, scores.rows, 1 + kCellsInTask / scores.cols),
                    [&](const tbb::blocked_range<int>& rows) {
                      RowScorer(detector, map, held_out_fold, scores).score({rows.begin(), rows.end()});
                    });
  if (!cv::checkRange(scores)) throw std::runtime_error("the model gives a score that is not a number");
  return scores;
}

}  // namespace kilnsight
