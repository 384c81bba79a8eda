// usage: time_inspections MODEL
// Inspects each file named on standard input, and prints the seconds that this took, less reading the file.
#include <chrono>
#include <iostream>

#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/inspector.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const kilnsight::Inspector inspector(kilnsight::Model::load(argv[1]));
  for (std::string file; std::getline(std::cin, file);) {
    const std::string bytes = kilnsight::read_file(file, kilnsight::kMaxImageBytes);
    const auto began = std::chrono::steady_clock::now();
    if (!inspector.decide(file, inspector.analyse_bytes(bytes, file)).score) return 1;
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count() << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
