#include "memory.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <memory>
#include <opencv2/core/mat.hpp>

namespace kilnsight::cli {
namespace {

// A frame spans thousands of ordinary pages, and each costs a fault when it is new and a look-up when it is read.
class HugePageAllocator : public cv::MatAllocator {
 public:
  // The result names OpenCV's own allocator, which therefore frees it.
  cv::UMatData* allocate(int dimensions, const int* sizes, int type, void* data, std::size_t* steps,
                         cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    constexpr std::size_t kPage = 4096;
    constexpr std::size_t kHugePage = 2 << 20;
    cv::UMatData* block = standard_.allocate(dimensions, sizes, type, data, steps, flags, usage);
    void* start = block->data;
    std::size_t size = block->size;
    // It is only advice, so a refusal does no harm.
    if (size >= kHugePage && std::align(kPage, kPage, start, size) != nullptr) ::madvise(start, size, MADV_HUGEPAGE);
    return block;
  }

  bool allocate(cv::UMatData* block, cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    return standard_.allocate(block, flags, usage);
  }

  void deallocate(cv::UMatData* block) const override { standard_.deallocate(block); }

 private:
  const cv::MatAllocator& standard_ = *cv::Mat::getStdAllocator();
};

}  // namespace

void prepare_memory() {
  // One frame's planes then serve the next, where the kernel would clear fresh pages for each.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  static HugePageAllocator allocator;
  cv::Mat::setDefaultAllocator(&allocator);
}

}  // namespace kilnsight::cli
