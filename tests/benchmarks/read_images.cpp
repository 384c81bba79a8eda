// usage: read_images FILE...
// Only decodes, on one thread: the cost that no inspection can avoid.
#include <algorithm>
#include <opencv2/core/utility.hpp>
#include <opencv2/imgcodecs.hpp>

int main(int argc, char** argv) {
  cv::setNumThreads(0);
  return std::any_of(argv + 1, argv + argc, [](const char* file) { return cv::imread(file).empty(); }) ? 1 : 0;
}
