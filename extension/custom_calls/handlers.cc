#include "xla/extension/custom_calls/handlers.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <numeric>
#include <string>
#include <type_traits>
#include <vector>

#include "Eigen/Core"
#include "xla/extension/custom_calls/decompositions.h"
#include "xla/ffi/api/ffi.h"

namespace xla_extension
{
namespace
{

namespace ffi = xla::ffi;

/* The C++ type of an element. The FFI gives both 16-bit floats as plain integers. */
template <ffi::DataType type>
using Element = std::conditional_t<type == ffi::F16, Eigen::half,
                                   std::conditional_t<type == ffi::BF16, Eigen::bfloat16, ffi::NativeType<type>>>;

/* 16-bit floats are computed in float and rounded once, at the end. */
template <ffi::DataType type> using Real = std::conditional_t<type == ffi::F64, double, float>;

/* An operand's shape, read as a batch of matrices. It has at least two dimensions. */
struct Batch {
    explicit Batch(ffi::Span<const int64_t> shape)
        : leading(shape.begin(), shape.end() - 2), rows(shape[shape.size() - 2]), cols(shape.back())
    {
    }

    int64_t Count() const
    {
        return std::accumulate(leading.begin(), leading.end(), int64_t{1}, std::multiplies<>());
    }

    /* Whether `result` holds one item of the given shape for each matrix. */
    template <ffi::DataType type> bool Fits(ffi::ResultBuffer<type> result, std::initializer_list<int64_t> item) const
    {
        std::vector<int64_t> shape = leading;
        shape.insert(shape.end(), item);
        return result->dimensions() == ffi::Span<const int64_t>(shape);
    }

    template <ffi::DataType type> Matrix<Real<type>> Load(ffi::Buffer<type> operand, int64_t index) const
    {
        Matrix<Real<type>> matrix(rows, cols);
        const auto *from = static_cast<const Element<type> *>(operand.untyped_data());
        for (int64_t i = 0; i < matrix.size(); i++)
            matrix.data()[i] = static_cast<Real<type>>(from[index * matrix.size() + i]);
        return matrix;
    }

    std::vector<int64_t> leading;
    int64_t rows;
    int64_t cols;
};

template <ffi::DataType type, typename T>
void Store(ffi::ResultBuffer<type> result, int64_t index, const Matrix<T> &matrix)
{
    auto *to = static_cast<Element<type> *>(result->untyped_data());
    for (int64_t i = 0; i < matrix.size(); i++)
        to[index * matrix.size() + i] = static_cast<Element<type>>(matrix.data()[i]);
}

bool HoldsSquares(ffi::Span<const int64_t> shape)
{
    return shape.size() >= 2 && shape[shape.size() - 2] == shape.back();
}

template <ffi::DataType type>
ffi::Error RunQr(ffi::Buffer<type> operand, ffi::ResultBuffer<type> q, ffi::ResultBuffer<type> r)
{
    if (operand.dimensions().size() < 2)
        return ffi::Error::InvalidArgument("qr: the operand must be a matrix or a batch of them");
    const Batch batch(operand.dimensions());
    const int64_t m = batch.rows, n = batch.cols;
    const int64_t k = batch.Fits(q, {m, m}) ? m : std::min(m, n);
    if (!batch.Fits(q, {m, k}) || !batch.Fits(r, {k, n}))
        return ffi::Error::InvalidArgument("qr: for each m x n matrix the results must be m x k and k x n, "
                                           "where k is m or min(m, n)");

    for (int64_t i = 0, count = batch.Count(); i < count; i++) {
        const auto result = DecomposeQr(batch.Load(operand, i), k);
        Store(q, i, result.q);
        Store(r, i, result.r);
    }
    return ffi::Error::Success();
}

template <ffi::DataType type>
ffi::Error RunLu(ffi::Buffer<type> operand, ffi::ResultBuffer<ffi::U8> p, ffi::ResultBuffer<type> l,
                 ffi::ResultBuffer<type> u)
{
    if (!HoldsSquares(operand.dimensions()))
        return ffi::Error::InvalidArgument("lu: the operand must be a square matrix or a batch of them");
    const Batch batch(operand.dimensions());
    const int64_t n = batch.rows;
    if (!batch.Fits(p, {n, n}) || !batch.Fits(l, {n, n}) || !batch.Fits(u, {n, n}))
        return ffi::Error::InvalidArgument("lu: the results must have the operand's shape");

    for (int64_t i = 0, count = batch.Count(); i < count; i++) {
        const auto result = DecomposeLu(batch.Load(operand, i));
        Store(p, i, result.p);
        Store(l, i, result.l);
        Store(u, i, result.u);
    }
    return ffi::Error::Success();
}

template <ffi::DataType type>
ffi::Error RunEigh(ffi::Buffer<type> operand, ffi::ResultBuffer<type> values, ffi::ResultBuffer<type> vectors)
{
    if (!HoldsSquares(operand.dimensions()))
        return ffi::Error::InvalidArgument("eigh: the operand must be a square matrix or a batch of them");
    const Batch batch(operand.dimensions());
    const int64_t n = batch.rows;
    if (!batch.Fits(values, {n}) || !batch.Fits(vectors, {n, n}))
        return ffi::Error::InvalidArgument("eigh: for each n x n matrix the results must be n and n x n");

    for (int64_t i = 0, count = batch.Count(); i < count; i++) {
        const auto result = DecomposeEigh(batch.Load(operand, i));
        if (!result)
            return ffi::Error::InvalidArgument("eigh: matrix " + std::to_string(i) +
                                               " is not finite, or does not converge");
        Store(values, i, result->values);
        Store(vectors, i, result->vectors);
    }
    return ffi::Error::Success();
}

/* One operand and two results, all of one type. */
template <ffi::DataType type> auto BindTwoResults()
{
    using Buffer = ffi::Buffer<type>;
    return ffi::Ffi::Bind().Arg<Buffer>().template Ret<Buffer>().template Ret<Buffer>();
}

template <ffi::DataType type> auto BindLu()
{
    using Buffer = ffi::Buffer<type>;
    return ffi::Ffi::Bind()
        .Arg<Buffer>()
        .template Ret<ffi::Buffer<ffi::U8>>()
        .template Ret<Buffer>()
        .template Ret<Buffer>();
}

} // namespace

XLA_FFI_DEFINE_HANDLER_SYMBOL(qr_cpu_custom_call_f16, RunQr<ffi::F16>, BindTwoResults<ffi::F16>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(qr_cpu_custom_call_bf16, RunQr<ffi::BF16>, BindTwoResults<ffi::BF16>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(qr_cpu_custom_call_f32, RunQr<ffi::F32>, BindTwoResults<ffi::F32>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(qr_cpu_custom_call_f64, RunQr<ffi::F64>, BindTwoResults<ffi::F64>());

XLA_FFI_DEFINE_HANDLER_SYMBOL(lu_cpu_custom_call_f16, RunLu<ffi::F16>, BindLu<ffi::F16>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(lu_cpu_custom_call_bf16, RunLu<ffi::BF16>, BindLu<ffi::BF16>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(lu_cpu_custom_call_f32, RunLu<ffi::F32>, BindLu<ffi::F32>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(lu_cpu_custom_call_f64, RunLu<ffi::F64>, BindLu<ffi::F64>());

XLA_FFI_DEFINE_HANDLER_SYMBOL(eigh_cpu_custom_call_f32, RunEigh<ffi::F32>, BindTwoResults<ffi::F32>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(eigh_cpu_custom_call_f64, RunEigh<ffi::F64>, BindTwoResults<ffi::F64>());

} // namespace xla_extension
