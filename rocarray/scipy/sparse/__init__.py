"""Sparse arrays and matrices in the CSR, CSC and COO formats, as in `scipy.sparse`."""

import typing as _typing

from rocarray._core.publishing import publish as _publish
from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.sparse._arguments import SparseEfficiencyWarning, SparseWarning
from rocarray.scipy.sparse._base import _unpickle, issparse, sparray  # noqa: F401  (pickles name it here)
from rocarray.scipy.sparse._building import (
    block_array,
    block_diag,
    bmat,
    diags,
    diags_array,
    eye,
    eye_array,
    find,
    hstack,
    identity,
    kron,
    kronsum,
    spdiags,
    tril,
    triu,
    vstack,
)
from rocarray.scipy.sparse._formats import (
    coo_array,
    coo_matrix,
    csc_array,
    csc_matrix,
    csr_array,
    csr_matrix,
    isspmatrix,
    isspmatrix_coo,
    isspmatrix_csc,
    isspmatrix_csr,
    spmatrix,
)
from rocarray.scipy.sparse._sampling import rand, random, random_array

__all__ = [
    "SparseEfficiencyWarning", "SparseWarning", "block_array", "block_diag", "bmat", "coo_array", "coo_matrix",
    "csc_array", "csc_matrix", "csr_array", "csr_matrix", "diags", "diags_array", "eye", "eye_array", "find", "hstack",
    "identity", "issparse", "isspmatrix", "isspmatrix_coo", "isspmatrix_csc", "isspmatrix_csr", "kron", "kronsum",
    "rand", "random", "random_array", "sparray", "spdiags", "spmatrix", "tril", "triu", "vstack",
]  # fmt: skip

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__, ["linalg"])


_publish(globals())
