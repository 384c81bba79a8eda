#pragma once

#include <string>
#include <vector>

#include "kilnsight/pipeline/evaluation.hpp"

// An evaluation in the words that the terminal and the report share.
namespace kilnsight {

struct Figure {
  std::string label;
  std::string value;
  /// The counts behind the value, and its bound.
  std::string note;
};

/// Good parts accepted, escapes, false rejects and AUROC.
std::vector<Figure> headline_figures(const Evaluation& evaluation);

/// What the reader must know before trusting the figures.
std::vector<std::string> evaluation_cautions(const Evaluation& evaluation);

std::string figures_in_words(const std::vector<Figure>& figures);

/// Each count with its share of the row.
std::string table_in_words(const std::string& title, const CountTable& table);

}  // namespace kilnsight
