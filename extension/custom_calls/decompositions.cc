#include "xla/extension/custom_calls/decompositions.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "Eigen/Core"
#include "Eigen/Eigenvalues"
#include "Eigen/LU"
#include "Eigen/QR"

namespace xla_extension
{
namespace
{

using Eigen::Index;

/* For each column, the power of two that brings its largest entry near to 1. */
template <typename Real> std::vector<int> ColumnExponents(const Matrix<Real> &a)
{
    std::vector<Real> largest(a.cols(), 0);
    for (Index i = 0; i < a.rows(); i++)
        for (Index j = 0; j < a.cols(); j++)
            largest[j] = std::max(largest[j], std::abs(a(i, j)));

    std::vector<int> exponents(a.cols(), 0);
    for (Index j = 0; j < a.cols(); j++)
        if (std::isnormal(largest[j]))
            exponents[j] = std::ilogb(largest[j]);
    return exponents;
}

} // namespace

template <typename Real> Qr<Real> DecomposeQr(Matrix<Real> a, Index columns)
{
    Qr<Real> result{Matrix<Real>::Identity(a.rows(), columns), Matrix<Real>::Zero(columns, a.cols())};
    if (a.size() == 0)
        return result;

    /*
     * Eigen squares the entries, which in float overflows from 1e19 and vanishes below 1e-19.
     * Scaling a column by a power of two is exact, leaves q alone and scales r's column alike.
     */
    const std::vector<int> exponents = ColumnExponents(a);
    for (Index i = 0; i < a.rows(); i++)
        for (Index j = 0; j < a.cols(); j++)
            a(i, j) = std::ldexp(a(i, j), -exponents[j]);

    const Eigen::HouseholderQR<Matrix<Real>> qr(a);
    qr.householderQ().applyThisOnTheLeft(result.q);
    for (Index i = 0; i < columns; i++)
        for (Index j = i; j < a.cols(); j++)
            result.r(i, j) = std::ldexp(qr.matrixQR()(i, j), exponents[j]);
    return result;
}

template <typename Real> Lu<Real> DecomposeLu(const Matrix<Real> &a)
{
    const Index n = a.rows();
    Lu<Real> result{Matrix<uint8_t>::Zero(n, n), Matrix<Real>::Identity(n, n), Matrix<Real>::Zero(n, n)};
    if (n == 0)
        return result;

    const Eigen::PartialPivLU<Matrix<Real>> lu(a);
    for (Index i = 0; i < n; i++) {
        /* Eigen's permutation goes on the other side, P * A = L * U, so this is its transpose. */
        result.p(i, lu.permutationP().indices()[i]) = 1;
        for (Index j = 0; j < n; j++)
            (j < i ? result.l : result.u)(i, j) = lu.matrixLU()(i, j);
    }
    return result;
}

template <typename Real> std::optional<Eigh<Real>> DecomposeEigh(const Matrix<Real> &a)
{
    const Index n = a.rows();
    Eigh<Real> result{Matrix<Real>(1, n), Matrix<Real>(n, n)};
    if (n == 0)
        return result;
    if (!a.allFinite())
        return std::nullopt;

    const Eigen::SelfAdjointEigenSolver<Matrix<Real>> solver(a);
    if (solver.info() != Eigen::Success)
        return std::nullopt;

    /* The values come in rising order, so a stable sort puts -x before x on every platform. */
    const auto &values = solver.eigenvalues();
    std::vector<Index> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](Index x, Index y) { return std::abs(values[x]) > std::abs(values[y]); });

    for (Index j = 0; j < n; j++) {
        result.values(0, j) = values[order[j]];
        result.vectors.col(j) = solver.eigenvectors().col(order[j]);
    }
    return result;
}

template Qr<float> DecomposeQr(Matrix<float>, Index);
template Qr<double> DecomposeQr(Matrix<double>, Index);
template Lu<float> DecomposeLu(const Matrix<float> &);
template Lu<double> DecomposeLu(const Matrix<double> &);
template std::optional<Eigh<float>> DecomposeEigh(const Matrix<float> &);
template std::optional<Eigh<double>> DecomposeEigh(const Matrix<double> &);

} // namespace xla_extension
