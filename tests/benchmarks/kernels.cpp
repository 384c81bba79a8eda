// Work timed inside one process. rows.py names the inputs in the environment; the argument is the number of threads.
#include <benchmark/benchmark.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <cstdlib>
#include <opencv2/imgcodecs.hpp>

#include "base/files.hpp"
#include "kilnsight/features/image_texture.hpp"
#include "kilnsight/fuzzy/cluster.hpp"
#include "kilnsight/pipeline/inspector.hpp"
#include "weights/weights.hpp"

namespace kilnsight {
namespace {

std::string input(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  if (value == nullptr) throw std::runtime_error(variable + " is not set; use tests/benchmarks/run");
  return value;
}

template <typename Work>
void time_work(benchmark::State& state, Work work) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, state.range(0));
  while (state.KeepRunning()) work();
}

void on_one_and_two_threads(benchmark::internal::Benchmark* kernel) {
  kernel->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kSecond);
}

void inspect(benchmark::State& state) {
  const Inspector inspector(Model::load(input("MODEL")));
  const cv::Mat image = cv::imread(input("IMAGE"));
  if (!inspector.inspect(image).score) throw std::runtime_error("the model did not judge " + input("IMAGE"));
  time_work(state, [&] { inspector.inspect(image); });
}
BENCHMARK(inspect)->Apply(on_one_and_two_threads);

/// The same frames as in peers/dinov2.py.
void backbone(benchmark::State& state) {
  BackboneUse use;
  const auto descriptor = load_backbone(kUsualBackbone, use);
  cv::Mat3b frame(378, 378);
  cv::randu(frame, 0, 256);
  const features::Capture capture = features::measure_capture(frame, false);
  time_work(state, [&] { tbb::parallel_for(0, 8, [&](int) { descriptor->map(frame, capture); }); });
}
BENCHMARK(backbone)->Apply(on_one_and_two_threads);

void texture(benchmark::State& state, const std::string& stage) {
  const cv::Mat image = cv::imread(input("IMAGE"), cv::IMREAD_GRAYSCALE);
  time_work(state, [&] { features::image_features(image, {stage}); });
}
BENCHMARK_CAPTURE(texture, glcm, "glcm")->Apply(on_one_and_two_threads);
BENCHMARK_CAPTURE(texture, lbp, "lbp")->Apply(on_one_and_two_threads);

/// The same problem as in peers/classic.py and peers/cmeans.R.
void cmeans(benchmark::State& state) {
  constexpr int kCentres = 32;
  constexpr int kIterations = 20;
  fuzzy::Matrix samples(100'000, 24);
  const size_t bytes = samples.size() * sizeof(double);
  read_file(input("SAMPLES"), bytes).copy(reinterpret_cast<char*>(samples.data()), bytes);
  const fuzzy::ClusterOptions options{
      .clusters = kCentres, .max_iterations = kIterations, .tolerance = 0, .first_centres = samples.topRows(kCentres)};
  time_work(state, [&] {
    const fuzzy::Clustering result = fuzzy::cluster(samples, options);
    state.counters["iterations_done"] = result.iterations;
    state.counters["objective"] = result.objective;
  });
}
BENCHMARK(cmeans)->Apply(on_one_and_two_threads);

}  // namespace
}  // namespace kilnsight
