/*
 * The typed-FFI handlers that EXLA calls by name. Each is also an exported C symbol.
 *
 * Each takes one row-major operand, whose leading dimensions are a batch, and no attributes.
 * A shape that does not fit is an error, and so is a matrix that has no result.
 */
#ifndef XLA_EXTENSION_CUSTOM_CALLS_HANDLERS_H_
#define XLA_EXTENSION_CUSTOM_CALLS_HANDLERS_H_

#include "xla/ffi/api/ffi.h"

/* m x n to Q (m x k) and R (k x n), where k is min(m, n) or m. */
XLA_FFI_DECLARE_HANDLER_SYMBOL(qr_cpu_custom_call_f16);
XLA_FFI_DECLARE_HANDLER_SYMBOL(qr_cpu_custom_call_bf16);
XLA_FFI_DECLARE_HANDLER_SYMBOL(qr_cpu_custom_call_f32);
XLA_FFI_DECLARE_HANDLER_SYMBOL(qr_cpu_custom_call_f64);

/* n x n to P (of u8), L and U, each n x n. */
XLA_FFI_DECLARE_HANDLER_SYMBOL(lu_cpu_custom_call_f16);
XLA_FFI_DECLARE_HANDLER_SYMBOL(lu_cpu_custom_call_bf16);
XLA_FFI_DECLARE_HANDLER_SYMBOL(lu_cpu_custom_call_f32);
XLA_FFI_DECLARE_HANDLER_SYMBOL(lu_cpu_custom_call_f64);

/* A symmetric n x n to its eigenvalues (n) and eigenvectors (n x n). */
XLA_FFI_DECLARE_HANDLER_SYMBOL(eigh_cpu_custom_call_f32);
XLA_FFI_DECLARE_HANDLER_SYMBOL(eigh_cpu_custom_call_f64);

#endif
