#pragma once

#include <Eigen/Core>

namespace kilnsight::fuzzy {

/// One sample in each row.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::RowVectorXd;

/// The same in single precision, for the millions of cells in an image.
using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using FloatVector = Eigen::RowVectorXf;

}  // namespace kilnsight::fuzzy
