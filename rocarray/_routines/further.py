"""The routines that `import rocarray` leaves until one of them is asked for, so that the import stays fast."""

# ruff: noqa: F403

from rocarray._core.user_kernels.python.decorator import *
from rocarray._core.user_kernels.raw import *
from rocarray._core.user_kernels.templates.kernels import *
from rocarray._routines import complex_domain as _complex_domain  # noqa: F401 - NumPy hands calls to these two
from rocarray._routines import strides as _strides  # noqa: F401
from rocarray._routines.bits import *
from rocarray._routines.calculus import *
from rocarray._routines.configuration import *
from rocarray._routines.convolution import *
from rocarray._routines.editing import *
from rocarray._routines.einsum import *
from rocarray._routines.files import *
from rocarray._routines.fitting import *
from rocarray._routines.flat import *
from rocarray._routines.formatting import *
from rocarray._routines.functional import *
from rocarray._routines.histograms import *
from rocarray._routines.index_tricks import *
from rocarray._routines.inspection import *
from rocarray._routines.interpolation import *
from rocarray._routines.nan_reductions import *
from rocarray._routines.padding import *
from rocarray._routines.poly1d import *
from rocarray._routines.polynomials import *
from rocarray._routines.quantiles import *
from rocarray._routines.rearranging import *
from rocarray._routines.scans import *
from rocarray._routines.selection import *
from rocarray._routines.sets import *
from rocarray._routines.slice_notation import *
from rocarray._routines.sorting import *
from rocarray._routines.splitting import *
from rocarray._routines.statistics import *
from rocarray._routines.tensor_products import *
from rocarray._routines.tiling import *
from rocarray._routines.ufunc_at import *
from rocarray._routines.windows import *
