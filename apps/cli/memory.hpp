#pragma once

namespace kilnsight::cli {

/// Sets the process up for one large frame after another. A library must leave such choices to its host.
void prepare_memory();

}  // namespace kilnsight::cli
