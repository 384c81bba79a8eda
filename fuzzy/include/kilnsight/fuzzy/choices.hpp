#pragma once

#include <string>
#include <vector>

namespace kilnsight::fuzzy {

enum class Scaling { zscore, minmax, none };
enum class Method { fcm, afc, pcm };
enum class Start { kmeans, random };
enum class Conjunction { min, product };
enum class Shape { triangle, trapezoid, gaussian };
enum class Closeness { hamming, euclidean, lattice };
enum class Fuzziness { index, entropy, pi };

/// A named fuzzy set over one variable, such as "long".
struct Term {
  std::string name;
  Shape shape = Shape::triangle;
  /// Three corners, four corners, or centre and sigma.
  std::vector<double> points;
};

}  // namespace kilnsight::fuzzy
