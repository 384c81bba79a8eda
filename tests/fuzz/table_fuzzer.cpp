// Any bytes are refused with InputError, or give a finite number for every row and feature.
#include <cstdint>
#include <cstdlib>

#include "kilnsight/pipeline/error.hpp"
#include "table/labels.hpp"
#include "table/samples.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kilnsight::table;
  try {
    const Samples samples = to_samples(parse_grid(std::string(data, data + size), "fuzz"), {});
    const bool whole =
        samples.values.rows() == std::ssize(samples.grid.rows) && samples.values.cols() == std::ssize(samples.features);
    if (!whole || !samples.values.allFinite() || samples.note().empty()) std::abort();
    read_labels(samples.grid, "class");
  } catch (const kilnsight::InputError&) {
    return 0;
  }
  return 0;
}
