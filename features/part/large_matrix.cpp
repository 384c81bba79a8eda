#include "kilnsight/features/large_matrix.hpp"

#include <sys/mman.h>

#include <memory>

namespace kilnsight::features {

cv::Mat large_matrix(cv::Size size, int type) {
  constexpr std::size_t kHugePage = 2 << 20;
  cv::Mat matrix(size, type);
  void* start = matrix.data;
  std::size_t bytes = matrix.total() * matrix.elemSize();
  // It is only advice, so a refusal does no harm.
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) ::madvise(start, bytes, MADV_HUGEPAGE);
  return matrix;
}

}  // namespace kilnsight::features
