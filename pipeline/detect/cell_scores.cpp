#include "detect/cell_scores.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/core.hpp>
#include <utility>

namespace kilnsight {
namespace {

// Few enough cells for their features to stay in cache.
constexpr int kCellsInBatch = 96;

// Scores rows of cells in three steps, each for the cells that the one before did not clear: the screen, the first
// voter, and the others.
class RowScorer {
 public:
  RowScorer(const Surface& surface, const Panel& panel, cv::Mat1f& scores)
      : surface_(surface),
        panel_(panel),
        ballots_(panel.voters.begin(), panel.voters.end()),
        scores_(scores),
        waiting_(2 * kCellsInBatch, panel.preparation.width()) {
    if (panel.screen != nullptr) screening_.emplace(panel.screen->voter);
  }

  void score(cv::Range rows) {
    for (int row = rows.start; row < rows.end; ++row) {
      const std::uint8_t* inside = surface_.inside()[row];
      const std::uint8_t* first = std::find(inside, inside + scores_.cols, 255);
      const auto end = static_cast<int>(std::find(first, inside + scores_.cols, 0) - inside);
      for (auto column = static_cast<int>(first - inside); column < end; column += kCellsInBatch) {
        screen(row, {column, std::min(column + kCellsInBatch, end)});
        if (places_.size() >= kCellsInBatch) vote();
      }
    }
    vote();
  }

 private:
  void screen(int row, cv::Range columns) {
    if (!screening_) return queue(row, columns);
    panel_.preparation.apply(surface_.describe_own(row, columns, described_), own_);
    screening_->cast(own_.topRows(columns.size()));
    int run = columns.start;
    for (int column = columns.start; column < columns.end; ++column) {
      const float score = screening_->score(column - columns.start);
      if (!(score < panel_.screen->threshold)) continue;
      scores_(row, column) = std::min(score, kClearlyGood);
      queue(row, {std::exchange(run, column + 1), column});
    }
    queue(row, {run, columns.end});
  }

  void queue(int row, cv::Range columns) {
    if (columns.empty()) return;
    panel_.preparation.apply(surface_.describe(row, columns, described_), prepared_);
    waiting_.middleRows(std::ssize(places_), columns.size()) = prepared_.topRows(columns.size());
    for (int column = columns.start; column < columns.end; ++column) places_.push_back(&scores_(row, column));
  }

  void vote() {
    ballots_.front().cast(waiting_.topRows(std::ssize(places_)));
    int doubtful = 0;
    for (int cell = 0; cell < std::ssize(places_); ++cell) {
      *places_[cell] = ballots_.front().score(cell);
      if (*places_[cell] <= kClearlyGood) continue;
      waiting_.row(doubtful) = waiting_.row(cell);
      places_[doubtful++] = places_[cell];
    }
    for (Ballot& ballot : std::span(ballots_).subspan(1)) {
      ballot.cast(waiting_.topRows(doubtful));
      for (int cell = 0; cell < doubtful; ++cell) *places_[cell] += ballot.score(cell);
    }
    for (int cell = 0; cell < doubtful; ++cell) *places_[cell] /= static_cast<float>(ballots_.size());
    places_.clear();
  }

  const Surface& surface_;
  const Panel& panel_;
  std::optional<Ballot> screening_;
  std::vector<Ballot> ballots_;
  cv::Mat1f& scores_;
  fuzzy::FloatMatrix described_;
  fuzzy::FloatMatrix own_;
  fuzzy::FloatMatrix prepared_;
  /// The cells that wait for the voters, and where their scores go.
  fuzzy::FloatMatrix waiting_;
  std::vector<float*> places_;
};

}  // namespace

cv::Mat1f score_cells(const Surface& surface, const Panel& panel) {
  constexpr int kCellsInTask = 4096;
  cv::Mat1f scores(surface.inside().size(), kOutsideScore);
  tbb::parallel_for(tbb::blocked_range<int>(0, scores.rows, 1 + kCellsInTask / scores.cols),
                    [&](const tbb::blocked_range<int>& rows) {
                      RowScorer(surface, panel, scores).score({rows.begin(), rows.end()});
                    });
  if (!cv::checkRange(scores)) throw std::runtime_error("the model gives a score that is not a number");
  return scores;
}

}  // namespace kilnsight
