"""Runs the extension's custom calls inside real XLA, and compares them with NumPy and SciPy.

Usage, with jaxlib's Python: custom_call_checks.py LENDER LIBRARY
Prints a JSON object: for each handler, a map from each case to "ok" or to what went wrong.

LENDER is a handler that records XLA's API pointer. LIBRARY then registers its own handlers
through that pointer as it loads, just as it does in EXLA.
"""

import ctypes
import json
import sys
import traceback

import jax
import ml_dtypes
import numpy as np
import scipy.linalg

TYPES = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}


def call(name, operand, *results):
    """Run a handler; each result is a (shape, type). Returns float64 arrays."""
    shapes = [jax.ShapeDtypeStruct(*result) for result in results]
    # XLA drops a pure call whose results are empty, and these must reach the handler.
    outputs = jax.ffi.ffi_call(name, shapes, has_side_effect=True)(operand)
    return [np.asarray(output).astype(np.float64) for output in outputs]


def random(shape, dtype):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(dtype)


def close(actual, expected, dtype, scale=1.0):
    """Rounding to 16 bits happens once; wider types gather error as they compute."""
    roundings = 4 if np.dtype(dtype).itemsize == 2 else 400
    tolerance = roundings * float(ml_dtypes.finfo(dtype).eps) * scale
    assert actual.shape == expected.shape, (actual.shape, expected.shape)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)


def largest(a):
    return np.abs(a).max(initial=0)


def orthonormal(q, dtype):
    gram = q.mT @ q
    close(gram, np.broadcast_to(np.eye(q.shape[-1]), gram.shape), dtype)


def check_qr(name, a, mode, unique=True):
    *batch, m, n = a.shape
    k = m if mode == "complete" else min(m, n)
    q, r = call(name, a, ((*batch, m, k), a.dtype), ((*batch, k, n), a.dtype))
    exact = a.astype(np.float64)
    orthonormal(q, a.dtype)
    assert not np.tril(r, -1).any(), "R is not zero below its diagonal"
    close(q @ r, exact, a.dtype, largest(r))
    if unique:
        expected_q, expected_r = np.linalg.qr(exact, mode)
        close(q, expected_q, a.dtype)
        close(r, expected_r, a.dtype, largest(expected_r))


def check_lu(name, a, unique=True):
    p, lower, upper = call(name, a, (a.shape, np.uint8), (a.shape, a.dtype), (a.shape, a.dtype))
    exact = a.astype(np.float64)
    assert (p.sum(-1) == 1).all() and (p.sum(-2) == 1).all(), "P is not a permutation"
    assert not np.triu(lower, 1).any() and not np.tril(upper, -1).any(), "not triangular"
    assert (np.diagonal(lower, axis1=-2, axis2=-1) == 1).all(), "L's diagonal is not all ones"
    assert largest(lower) <= 1, "a pivot was not the largest of its column"
    close(p @ lower @ upper, exact, a.dtype, largest(upper))
    if unique and a.size:
        expected = scipy.linalg.lu(exact)
        np.testing.assert_array_equal(p, expected[0])
        close(lower, expected[1], a.dtype)
        close(upper, expected[2], a.dtype, largest(upper))


def check_eigh(name, a):
    values, vectors = call(name, a, (a.shape[:-1], a.dtype), (a.shape, a.dtype))
    exact = a.astype(np.float64)
    expected = np.linalg.eigvalsh(exact)
    order = np.argsort(-np.abs(expected), kind="stable")
    close(values, np.take_along_axis(expected, order, -1), a.dtype, largest(expected))
    orthonormal(vectors, a.dtype)
    close(exact @ vectors, vectors * values[..., None, :], a.dtype, largest(expected))


def check_nan_spreads(name, a, *results):
    assert np.isnan(call(name, a, *results)[-1]).any(), "the NaN was lost"


def check_refused(words, name, a, *results):
    try:
        call(name, a, *results)
    except (jax.errors.JaxRuntimeError, ValueError) as error:
        assert words in str(error), str(error)
    else:
        raise AssertionError("it reported success")


def degenerate_squares(dtype):
    return {
        "singular": np.array([[1, 2, 3], [2, 4, 6], [3, 6, 9]], dtype),
        "zero": np.zeros((3, 3), dtype),
        "zero column": np.array([[0, 0, 0], [0, 1, 2], [0, 2, 1]], dtype),
    }


def extremes(a):
    """Scales at which the squares of the entries would overflow or vanish."""
    limit = ml_dtypes.finfo(a.dtype).maxexp * 3 // 4 - 4
    for label, exponent in (("huge", limit), ("tiny", -limit)):
        yield label, np.ldexp(a.astype(np.float64), exponent).astype(a.dtype)


SQUARES = [(1, 1), (5, 5), (2, 3, 4, 4), (70, 70), (0, 0), (0, 3, 3), (2, 0, 0)]


def qr_cases(name, dtype):
    shapes = [(7, 3), (3, 7), (2, 3, 6, 4), (2, 4, 6), (130, 60), (3, 0), (0, 3), *SQUARES]
    for shape in shapes:
        for mode in ("reduced", "complete") if shape[-2] > shape[-1] else ("reduced",):
            yield f"{shape} {mode}", (check_qr, name, random(shape, dtype), mode)
    for label, a in degenerate_squares(dtype).items():
        yield label, (check_qr, name, a, "reduced", False)
    for label, a in extremes(random((5, 5), dtype)):
        yield label, (check_qr, name, a, "reduced")

    square = ((2, 2), dtype)
    yield "NaN", (check_nan_spreads, name, np.full((2, 2), np.nan, dtype), square, square)
    yield "vector", (check_refused, "qr: the operand", name, random((2,), dtype), square, square)
    for shape in ((3, 3), (3, 2, 2)):
        a = random(shape, dtype)
        yield f"results unlike {shape}", (check_refused, "qr: for each", name, a, square, square)


def lu_cases(name, dtype):
    for shape in SQUARES:
        yield str(shape), (check_lu, name, random(shape, dtype))
    yield "P is not its own inverse", (check_lu, name, np.roll(np.eye(3, dtype=dtype), 1, 0))
    for label, a in degenerate_squares(dtype).items():
        yield label, (check_lu, name, a, False)
    yield "large and singular", (check_lu, name, np.ones((70, 70), dtype), False)
    for label, a in extremes(random((5, 5), dtype)):
        yield label, (check_lu, name, a)

    results = [((2, 2), np.uint8), ((2, 2), dtype), ((2, 2), dtype)]
    yield "NaN", (check_nan_spreads, name, np.full((2, 2), np.nan, dtype), *results)
    for shape in ((2,), (3, 2), (2, 3)):
        yield str(shape), (check_refused, "lu: the operand", name, random(shape, dtype), *results)
    a = random((3, 3), dtype)
    yield "results too small", (check_refused, "lu: the results", name, a, *results)


def eigh_cases(name, dtype):
    def symmetric(shape):
        a = random(shape, dtype)
        return a + a.mT

    for shape in SQUARES:
        yield str(shape), (check_eigh, name, symmetric(shape))
    yield "order", (check_eigh, name, np.diag(np.array([1, -5, 3, -3, 0], dtype)))
    for label, a in (*degenerate_squares(dtype).items(), *extremes(symmetric((5, 5)))):
        yield label, (check_eigh, name, a)

    results = [((2, 2), dtype), ((2, 2, 2), dtype)]
    for bad in (np.nan, np.inf):
        a = np.array([np.eye(2), [[1, bad], [bad, 1]]], dtype)
        yield str(bad), (check_refused, "eigh: matrix 1 is not finite", name, a, *results)
    for shape in ((2,), (3, 2), (2, 3)):
        yield str(shape), (check_refused, "eigh: the operand", name, random(shape, dtype), *results)
    a = symmetric((2, 3, 3))
    yield "results too small", (check_refused, "eigh: for each", name, a, *results)


def outcome(check, *args):
    try:
        check(*args)
    except Exception:
        return traceback.format_exc(limit=-2)
    return "ok"


def main(lender_path, library_path):
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    jax.devices("cpu")
    lender = ctypes.CDLL(lender_path, ctypes.RTLD_GLOBAL)
    jax.ffi.register_ffi_target("lend", jax.ffi.pycapsule(lender.lend), platform="cpu")
    jax.ffi.ffi_call("lend", [], has_side_effect=True)()
    ctypes.CDLL(library_path)

    report = {}
    for operation, cases in (("qr", qr_cases), ("lu", lu_cases), ("eigh", eigh_cases)):
        for suffix in ("f32", "f64") if operation == "eigh" else TYPES:
            name = f"{operation}_cpu_custom_call_{suffix}"
            report[name] = {label: outcome(*case) for label, case in cases(name, TYPES[suffix])}
    json.dump(report, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
