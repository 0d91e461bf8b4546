"""The error from a kernel that does not compile."""

from rocarray._core.drivers.errors import CompileError as CompileException
from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes

__all__ = ["CompileException"]

__getattr__ = missing_attributes(__name__)


_publish(globals())
