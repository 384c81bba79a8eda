#pragma once

#include <CLI/CLI.hpp>

// Each function adds one subcommand, whose callback runs it and reports failure by throwing.
namespace kilnsight::cli {

void add_init(CLI::App& app);
void add_check(CLI::App& app);
void add_calibrate(CLI::App& app);
void add_relight(CLI::App& app);
void add_train(CLI::App& app);
void add_inspect(CLI::App& app);
void add_evaluate(CLI::App& app);
void add_explain(CLI::App& app);
void add_features(CLI::App& app);
void add_table(CLI::App& app);
void add_serve(CLI::App& app);

}  // namespace kilnsight::cli
