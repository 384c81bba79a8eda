#include "inspection/cell_scores.hpp"

#include <tbb/parallel_for.h>

namespace kilnsight {
namespace {

// Scores rows of cells. The first voter clears most cells alone, so that the others cost little.
class RowScorer {
 public:
  RowScorer(const Surface& surface, const Preparation& preparation, std::span<const Voter> voters, cv::Mat1f& scores)
      : surface_(surface), preparation_(preparation), ballots_(voters.begin(), voters.end()), scores_(scores) {}

  void score(int row) {
    const std::uint8_t* inside = surface_.inside()[row];
    const std::uint8_t* end = inside + scores_.cols;
    const std::uint8_t* first = std::find(inside, end, 255);
    const cv::Range part(static_cast<int>(first - inside), static_cast<int>(std::find(first, end, 0) - inside));
    // Few enough for their features to stay in cache.
    constexpr int kBatch = 96;
    for (int column = part.start; column < part.end; column += kBatch)
      score(row, {column, std::min(column + kBatch, part.end)});
  }

 private:
  void score(int row, cv::Range columns) {
    preparation_.apply(surface_.describe(row, columns, described_), prepared_);
    ballots_.front().cast(prepared_.topRows(columns.size()));
    doubtful_.clear();
    for (int cell = 0; cell < columns.size(); ++cell) {
      float& score = scores_(row, columns.start + cell);
      score = ballots_.front().score(cell);
      if (score <= clearly_good() || ballots_.size() == 1) continue;
      prepared_.row(std::ssize(doubtful_)) = prepared_.row(cell);
      doubtful_.push_back(&score);
    }
    if (doubtful_.empty()) return;
    for (Ballot& ballot : std::span(ballots_).subspan(1)) {
      ballot.cast(prepared_.topRows(std::ssize(doubtful_)));
      for (int cell = 0; cell < std::ssize(doubtful_); ++cell) *doubtful_[cell] += ballot.score(cell);
    }
    for (float* score : doubtful_) *score /= static_cast<float>(ballots_.size());
  }

  const Surface& surface_;
  const Preparation& preparation_;
  std::vector<Ballot> ballots_;
  cv::Mat1f& scores_;
  fuzzy::FloatMatrix described_;
  fuzzy::FloatMatrix prepared_;
  std::vector<float*> doubtful_;
};

}  // namespace

cv::Mat1f score_cells(const Surface& surface, const Preparation& preparation, std::span<const Voter> voters) {
  constexpr int kCellsInTask = 4096;
  cv::Mat1f scores(surface.inside().size(), kOutsideScore);
  const tbb::blocked_range<int> all_rows(0, scores.rows, 1 + kCellsInTask / scores.cols);
  tbb::parallel_for(all_rows, [&](const tbb::blocked_range<int>& rows) {
    RowScorer scorer(surface, preparation, voters, scores);
    for (int row = rows.begin(); row < rows.end(); ++row) scorer.score(row);
  });
  return scores;
}

}  // namespace kilnsight
