"""What a backend does: it moves and reduces dense arrays."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.stream import Stream
from rocarray.distributed._monitor import Monitor

Action = Literal["all_reduce", "reduce", "reduce_scatter", "broadcast", "all_gather", "send", "receive"]
COLLECTIVE_TAG = -1  # for the transfers that make up a collective


class Step(NamedTuple):
    """One call of the library. The arrays are contiguous, and are either the same object or do not overlap."""

    action: Action
    source: ndarray | None
    target: ndarray | None
    peer: int = 0  # or the root
    op: str = ""
    tag: int = COLLECTIVE_TAG


class Progress(Protocol):
    """Launched steps."""

    sender: int  # of a message from ANY_RANK, once they are done

    def done(self) -> bool:
        """Whether they have finished. Any thread may ask."""

    def hold_stream(self) -> None:
        """Make the current stream wait for them, if they are on another."""


class Transport(Protocol):
    name: str
    device: Device
    side_stream: Stream | None  # for calls with `async_op`. None where the host has to wait for the steps.
    dtypes: frozenset[str]  # those that it can reduce
    operations: frozenset[str]

    def launch(self, name: str, steps: Sequence[Step], stream: Stream) -> Progress: ...

    def check(self) -> None:
        """Raise an error that the library has met by itself."""

    def abort(self, monitor: Monitor) -> None:
        """Release whoever waits, without blocking."""

    def close(self) -> None: ...
