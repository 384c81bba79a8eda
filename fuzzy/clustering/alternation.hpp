#pragma once

#include <functional>
#include <random>

#include "kilnsight/fuzzy/cluster.hpp"

// The one clustering loop: centres from memberships and memberships from centres, in turn. The methods differ only in
// how distances become memberships.
namespace kilnsight::fuzzy {

/// Turns a block of squared distances (samples × centres) into memberships, in place.
using MembershipRule = std::function<void(Matrix&)>;

MembershipRule crisp_rule();
MembershipRule fcm_rule(double m);
/// AFC's weights over their highest possible value; scaling them all alike moves no centre.
MembershipRule afc_rule(double m, double distance_floor);
MembershipRule pcm_rule(double m, const Vector& spreads);

struct Alternation {
  MembershipRule rule;
  /// A sample pulls a centre by its membership to this power.
  double exponent = 2;
  int max_iterations = 0;
  double tolerance = 0;

  /// These set a result's centres, memberships, iterations and converged.
  Clustering from_centres(const Matrix& samples, const Matrix& centres) const;
  Clustering from_memberships(const Matrix& samples, const Matrix& memberships) const;
};

/// Centres to begin from: those of k-means, or samples chosen at random. Distinct, if enough samples are.
Matrix first_centres(const Matrix& samples, int clusters, Start start, std::mt19937_64& random);

/// For each centre, Σ u^m d² and Σ u^m.
struct Scatter {
  Vector distance;
  Vector weight;

  Vector spreads() const { return distance.cwiseQuotient(weight); }
};

Scatter scatter(const Matrix& samples, const Matrix& centres, const Matrix& memberships, double m);

}  // namespace kilnsight::fuzzy
