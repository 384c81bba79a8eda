#include <iostream>
#include <kilnsight/pipeline/inspector.hpp>
#include <kilnsight/pipeline/names.hpp>
#include <opencv2/imgcodecs.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: inspect_mat MODEL IMAGE\n";
    return 2;
  }
  const kilnsight::Inspector inspector(kilnsight::Model::load(argv[1]));
  const cv::Mat frame = cv::imread(argv[2], cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH);  // Or from your camera.
  const kilnsight::Record record = inspector.inspect(frame);
  std::cout << name_of(record.route) << ' ' << name_of(record.reason) << '\n';
}
