#pragma once

#include <span>
#include <vector>

#include "kilnsight/fuzzy/choices.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

/// Throws std::invalid_argument unless the points suit the shape. Both corners of a side may be infinite, which makes
/// a shoulder.
void check_term(const Term& term);

/// The membership of a value in a term that passes check_term; zero for NaN.
double degree(const Term& term, double value);

// A set over a finite universe is a Vector of degrees. Two sets must be of one size.
Vector set_union(const Vector& a, const Vector& b);
Vector set_intersection(const Vector& a, const Vector& b);
Vector complement(const Vector& set);
/// The elements whose degree is above zero.
std::vector<int> support(const Vector& set);

/// From 0 to 1.
double closeness(const Vector& a, const Vector& b, Closeness measure);

/// A classifier that gives an object, itself a fuzzy set, to the closest standard pattern.
struct Patterns {
  /// A set for each class, one in each row.
  Matrix standards;
  Closeness measure = Closeness::hamming;

  /// Each class's standard is the mean of its objects. Throws std::invalid_argument.
  static Patterns fit(const Matrix& objects, std::span<const int> labels, int classes, Closeness measure);

  /// Objects × classes.
  Matrix closenesses(const Matrix& objects) const;
  /// FCM's memberships, with 1 − closeness as the distance: an object close to two standards is in doubt.
  Matrix class_memberships(const Matrix& objects, double fuzzifier) const;
};

}  // namespace kilnsight::fuzzy
