/*
 * Decompositions of one matrix, in float or double. They know nothing of XLA's buffers.
 *
 * Empty and singular matrices are valid input. QR and LU pass NaN and infinity on to their
 * results, as LAPACK does.
 */
#ifndef XLA_EXTENSION_CUSTOM_CALLS_DECOMPOSITIONS_H_
#define XLA_EXTENSION_CUSTOM_CALLS_DECOMPOSITIONS_H_

#include <cstdint>
#include <optional>

#include "Eigen/Core"

namespace xla_extension
{

template <typename T> using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/* A = q * r. The columns of q are orthonormal, and r is zero below its diagonal. */
template <typename Real> struct Qr {
    Matrix<Real> q;
    Matrix<Real> r;
};

/* A = p * l * u. p is a permutation, and l has ones on its diagonal. */
template <typename Real> struct Lu {
    Matrix<uint8_t> p;
    Matrix<Real> l;
    Matrix<Real> u;
};

/* One row of eigenvalues, by falling absolute value, and a column of vectors for each. */
template <typename Real> struct Eigh {
    Matrix<Real> values;
    Matrix<Real> vectors;
};

/* q gets `columns` columns: min(m, n) for the reduced form, m for the complete one. */
template <typename Real> Qr<Real> DecomposeQr(Matrix<Real> a, Eigen::Index columns);

/* `a` is square. */
template <typename Real> Lu<Real> DecomposeLu(const Matrix<Real> &a);

/* `a` is symmetric. Gives nothing if it is not finite or the iteration does not converge. */
template <typename Real> std::optional<Eigh<Real>> DecomposeEigh(const Matrix<Real> &a);

} // namespace xla_extension

#endif
