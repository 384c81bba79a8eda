#pragma once

#include <CLI/CLI.hpp>

// Each function adds one subcommand, whose callback runs it and reports failure by throwing.
namespace kilnsight::cli {}  // namespace kilnsight::cli
