#pragma once

#include "config/settings.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// Every key of a recipe. A new one also needs a line in configs/default.yaml and in docs/recipe.md.
Settings recipe_settings(Recipe& recipe);

}  // namespace kilnsight
