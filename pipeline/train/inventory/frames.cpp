#include "train/inventory/frames.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <opencv2/core.hpp>

#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {

void for_each_image(std::size_t count, const std::function<void(std::size_t)>& visit) {
  tbb::parallel_for(std::size_t{0}, count,
                    [&](std::size_t index) { tbb::this_task_arena::isolate([&] { visit(index); }); });
}

void for_each_frame(std::span<const Shot> shots, const CaptureOptions& options, const std::function<bool(int)>& wanted,
                    const std::function<void(int, const cv::Mat&)>& visit) {
  for_each_image(shots.size(), [&](std::size_t first) {
    if (shots[first].page != 0) return;
    const Example* example = shots[first].example;
    std::vector<cv::Mat> frames;
    for (auto index = static_cast<int>(first); index < std::ssize(shots) && shots[index].example == example; ++index) {
      if (!wanted(index)) continue;
      if (frames.empty()) frames = read_frames(example->image.path, options);
      const Shot& shot = shots[index];
      if (shot.page >= std::ssize(frames) || frames[shot.page].size() != shot.size) {
        throw InputError(example->image.path, "the file changed during training");
      }
      visit(index, frames[shot.page](shot.area));
    }
  });
}

}  // namespace kilnsight
