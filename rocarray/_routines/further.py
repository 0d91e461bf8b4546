"""The routines that `import rocarray` leaves until one of them is asked for, so that the import stays fast."""

# ruff: noqa: F403

from rocarray._routines.arithmetic import complex_domain as _complex_domain  # noqa: F401 - NumPy hands calls to these two
from rocarray._routines.arithmetic.bits import *
from rocarray._routines.arithmetic.calculus import *
from rocarray._routines.arithmetic.interpolation import *
from rocarray._routines.creation.slice_notation import *
from rocarray._routines.creation.windows import *
from rocarray._routines.files import *
from rocarray._routines.formatting import *
from rocarray._routines.indexing.choosing import *
from rocarray._routines.indexing.flat import *
from rocarray._routines.indexing.index_tricks import *
from rocarray._routines.indexing.masks import *
from rocarray._routines.indexing.taking import *
from rocarray._routines.indexing.ufunc_at import *
from rocarray._routines.inspection import *
from rocarray._routines.manipulation import strides as _strides  # noqa: F401
from rocarray._routines.manipulation.editing import *
from rocarray._routines.manipulation.padding import *
from rocarray._routines.manipulation.rearranging import *
from rocarray._routines.manipulation.splitting import *
from rocarray._routines.manipulation.tiling import *
from rocarray._routines.polynomials.coefficients import *
from rocarray._routines.polynomials.fitting import *
from rocarray._routines.polynomials.poly1d import *
from rocarray._routines.products.convolution import *
from rocarray._routines.products.einsum import *
from rocarray._routines.products.tensor import *
from rocarray._routines.sets import *
from rocarray._routines.sets import RESULTS as _RESULTS  # noqa: F401
from rocarray._routines.sorting import *
from rocarray._routines.statistics.averages import *
from rocarray._routines.statistics.histograms import *
from rocarray._routines.statistics.nan_reductions import *
from rocarray._routines.statistics.quantiles import *
from rocarray._routines.statistics.scans import *
