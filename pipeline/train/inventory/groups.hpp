#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace kilnsight {

/// Joins items in pairs, and tells which groups that makes.
class Groups {
 public:
  explicit Groups(std::size_t items) : parents_(items) { std::iota(parents_.begin(), parents_.end(), 0); }

  void join(int one, int other) {
    const auto [first, later] = std::minmax({root(one), root(other)});
    parents_[later] = first;
  }

  /// Each item's group, from 0 in order of appearance.
  std::vector<int> numbers() {
    std::vector<int> groups(parents_.size());
    int next = 0;
    for (int item = 0; item < std::ssize(groups); ++item)
      groups[item] = root(item) == item ? next++ : groups[root(item)];
    return groups;
  }

 private:
  int root(int item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  std::vector<int> parents_;
};

}  // namespace kilnsight
