"""A hash of a whole data set. Stored journals and caches hold it, so it must never change."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse


def fingerprint(*parts: Any) -> str:
    """Return a hash of texts, numbers, arrays and nested lists, the same on every platform.

    Only values count, not containers or number types. Numbers are rounded to single precision,
    so that the last bits of a computed matrix, which vary between machines, seldom matter.
    """
    digest = hashlib.sha256()
    for piece in _pieces(parts):
        digest.update(b"%d:%s" % (len(piece), piece))
    return digest.hexdigest()[:32]


def _pieces(part: Any) -> Iterator[bytes]:
    if isinstance(part, str):
        yield b"s" + part.encode(errors="surrogatepass")
    elif isinstance(part, bytes):
        yield b"b" + part
    elif sparse.issparse(part):
        matrix = sparse.csr_array(part, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        yield b"sparse %d %d" % matrix.shape
        yield from (array.astype("<i8").tobytes() for array in (matrix.indptr, matrix.indices))
        yield from _pieces(matrix.data)
    elif isinstance(part, dict):
        yield from _pieces(sorted(part.items()))
    elif isinstance(part, list | tuple | range):
        if all(isinstance(item, int | float | np.number | np.bool_) for item in part):
            yield from _pieces(np.array(part, dtype=float))
        else:
            yield b"list %d" % len(part)
            for item in part:
                yield from _pieces(item)
    elif (array := np.asarray(part)).dtype.kind in "biuf":
        yield b"numbers " + " ".join(map(str, array.shape)).encode()
        numbers = array.astype(float)
        with np.errstate(over="ignore"):
            # Whole numbers, such as identifiers, stay exact; adding 0 turns -0 into 0.
            single = np.round(numbers, 9).astype(np.float32)
            rounded = np.where(numbers == np.round(numbers), numbers, single) + 0.0
        yield np.where(np.isnan(rounded), np.nan, rounded).astype("<f8").tobytes()
    elif array.ndim:
        yield from _pieces(array.tolist())
    else:
        yield b"o" + str(part).encode(errors="surrogatepass")
