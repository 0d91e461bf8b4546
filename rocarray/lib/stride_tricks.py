"""Views with strides of the caller's choosing."""

from rocarray._core.publishing import publish as _publish
from rocarray._routines.manipulation.strides import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]


_publish(globals())
