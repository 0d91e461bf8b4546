"""What `Stream.end_capture` gives."""

import contextlib
from typing import Any

from rocarray._core.publishing import Transient
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime import graph as runtime
from rocarray.cuda_compat._names import Lacking

__all__ = ["Graph"]


class Graph(Transient):
    """Captured work, which keeps the arrays that it uses alive."""

    debug_dot_str = Lacking()

    def __init__(self, captured: runtime.Graph) -> None:
        if not isinstance(captured, runtime.Graph):
            raise TypeError("a Graph comes from stream.begin_capture() and stream.end_capture()")
        self._captured = captured

    def launch(self, stream: Any = None) -> None:
        """Run the work on a stream, by default the current one."""
        with contextlib.nullcontext() if stream is None else stream._as_current():
            self._captured.replay()

    def upload(self, stream: Any = None) -> None:
        """Prepare for `launch`, which needs nothing more."""


_publish(globals())
