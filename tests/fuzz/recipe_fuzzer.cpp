// Any text is refused with InputError, or gives a recipe that a model can store and read back unchanged.
#include <cstdint>
#include <cstdlib>

#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/recipe.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kilnsight;
  const std::string text(data, data + size);
  const bool is_assignment = text.find('=') < text.find(':');
  Recipe recipe;
  try {
    recipe = is_assignment ? load_recipe({.assignments = {text}}) : parse_recipe(text, "fuzz");
  } catch (const InputError&) {
    return 0;
  }
  const std::string stored = to_yaml(recipe);
  if (to_yaml(parse_recipe(stored, "stored")) != stored) std::abort();
  return 0;
}
