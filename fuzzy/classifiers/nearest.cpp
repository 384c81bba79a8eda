#include "classifiers/nearest.hpp"

#include <algorithm>
#include <numeric>

namespace kilnsight::fuzzy {

NearestSamples::NearestSamples(const Matrix& samples, Eigen::Index queries) {
  constexpr Eigen::Index kFewQueries = 64;
  constexpr std::size_t kMostInLeaf = 128;
  std::vector<Eigen::Index> rows(samples.rows());
  std::iota(rows.begin(), rows.end(), 0);
  add_node(samples, std::move(rows), queries < kFewQueries ? samples.rows() : kMostInLeaf);
}

std::size_t NearestSamples::add_node(const Matrix& samples, std::vector<Eigen::Index> rows, std::size_t most_in_leaf) {
  const std::size_t place = nodes_.size();
  Node node{samples.row(rows.front()), samples.row(rows.front())};
  for (const Eigen::Index row : rows) {
    node.least = node.least.cwiseMin(samples.row(row));
    node.most = node.most.cwiseMax(samples.row(row));
  }
  nodes_.emplace_back();
  if (rows.size() <= most_in_leaf) {
    node.samples = PackedCentres<double>(Matrix(samples(rows, Eigen::all)));
    node.rows = std::move(rows);
  } else {
    Eigen::Index widest = 0;
    (node.most - node.least).maxCoeff(&widest);
    const auto middle = rows.begin() + std::ssize(rows) / 2;
    std::ranges::nth_element(rows, middle, {}, [&](Eigen::Index row) { return samples(row, widest); });
    node.lower = add_node(samples, {rows.begin(), middle}, most_in_leaf);
    node.upper = add_node(samples, {middle, rows.end()}, most_in_leaf);
  }
  nodes_[place] = std::move(node);
  return place;
}

void NearestSamples::find(const Eigen::Ref<const Vector>& query, std::size_t k, std::vector<Neighbour>& nearest,
                          std::vector<double>& scratch) const {
  // A little short, since the kernel rounds its sums otherwise.
  const auto gap_to = [&](std::size_t node) {
    return (1 - 1e-12) * (nodes_[node].least - query).cwiseMax(query - nodes_[node].most).cwiseMax(0).squaredNorm();
  };
  nearest.clear();
  for (std::vector<std::pair<double, std::size_t>> waiting{{0, 0}}; !waiting.empty();) {
    const auto [gap, place] = waiting.back();
    waiting.pop_back();
    if (nearest.size() == k && gap > nearest.back().first) continue;
    const Node& node = nodes_[place];
    if (node.lower != 0) {
      const std::pair lower(gap_to(node.lower), node.lower);
      const std::pair upper(gap_to(node.upper), node.upper);
      waiting.insert(waiting.end(), {std::max(lower, upper), std::min(lower, upper)});
      continue;
    }
    scratch.resize(node.rows.size());
    squared_distances(query.data(), 1, node.samples, scratch.data());
    for (std::size_t sample = 0; sample < scratch.size(); ++sample) {
      if (nearest.size() == k && scratch[sample] > nearest.back().first) continue;
      const Neighbour found(scratch[sample], node.rows[sample]);
      nearest.insert(std::ranges::upper_bound(nearest, found), found);
      if (nearest.size() > k) nearest.pop_back();
    }
  }
}

}  // namespace kilnsight::fuzzy
