"""What ranks tell each other beside their arrays: records of one fixed size, which hold only numbers and text."""

import enum
import struct
from typing import NamedTuple, Protocol

MAGIC = b"rocarr01"
TEXT_BYTES = 997
_RECORD = struct.Struct(f"!8sBiiqH{TEXT_BYTES}s")
SIZE = _RECORD.size


class Kind(enum.IntEnum):
    HELLO = 1  # `number` is the world's size, and the text is the job's name
    WELCOME = 2  # the text is the communicator's id
    FAILED = 3
    TRANSFERS = 4  # before it leaves: `rank` has begun `number` transfers with `peer`
    LEFT = 5  # after `number` collectives
    OVERDUE = 6  # the collective `number`, or with NO_NUMBER a transfer, has timed out on `rank`
    STATE = 7  # the answer: how many collectives `rank` has begun, and what its call was


NO_NUMBER = -1
ANY_RANK = -1


class Message(NamedTuple):
    kind: Kind
    rank: int
    number: int = NO_NUMBER
    data: bytes = b""
    peer: int = 0

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")

    def pack(self) -> bytes:
        data = self.data[:TEXT_BYTES]
        return _RECORD.pack(MAGIC, self.kind, self.rank, self.peer, self.number, len(data), data)


def unpack(record: bytes) -> Message | None:
    """Return the message, or None for bytes that are not one."""
    magic, kind, rank, peer, number, length, data = _RECORD.unpack(record)
    if magic != MAGIC or kind not in list(Kind):
        return None
    return Message(Kind(kind), rank, number, data[:length], peer)


class Links(Protocol):
    """A star of channels: rank 0 has one to every other rank."""

    def send(self, rank: int, message: Message) -> None:
        """Send without waiting for the rank. What cannot be delivered is dropped."""

    def receive(self, seconds: float) -> list[tuple[int, Message | None]]:
        """Wait at most so long, and return what has come, by sender. None says that a channel has closed."""

    def close(self) -> None: ...
