"""The names that load after those of `further`, and only when needed: they take longer than all of those."""

# ruff: noqa: F403

from rocarray._core.user_kernels.python.decorator import *
from rocarray._core.user_kernels.raw import *
from rocarray._core.user_kernels.templates.kernels import *
from rocarray._routines.configuration import *
from rocarray._routines.functional import *
