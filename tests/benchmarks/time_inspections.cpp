// usage: time_inspections MODEL [FILE]...
// Inspects each file, or else each that standard input names, and prints the seconds that this took, less reading it.
// Files that are given get one thread.
#include <tbb/global_control.h>

#include <chrono>
#include <iostream>

#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/inspector.hpp"

namespace {

void time_inspection(const kilnsight::Inspector& inspector, const std::string& file) {
  const std::string bytes = kilnsight::read_file(file, kilnsight::kMaxImageBytes);
  const auto began = std::chrono::steady_clock::now();
  const kilnsight::Record record = inspector.decide(file, inspector.analyse_bytes(bytes, file));
  if (!record.score || record.face.has_value() != (inspector.model().faces() > 0))
    throw kilnsight::InputError(file, "it was not judged in full");
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count() << std::endl;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) return 2;
  const kilnsight::Inspector inspector(kilnsight::Model::load(argv[1]));
  for (std::string file; argc == 2 && std::getline(std::cin, file);) time_inspection(inspector, file);
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  for (const char* file : std::span(argv + 2, argc - 2)) time_inspection(inspector, file);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
