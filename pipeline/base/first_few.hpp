#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace kilnsight {

template <class Item>
std::span<const Item> first_few(const std::vector<Item>& items, std::size_t most) {
  return std::span(items).first(std::min(most, items.size()));
}

}  // namespace kilnsight
