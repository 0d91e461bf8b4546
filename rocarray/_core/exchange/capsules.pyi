from typing import NamedTuple

VERSION: tuple[int, int]
READ_ONLY: int
IS_COPIED: int

class Tensor(NamedTuple):
    address: int
    device: tuple[int, int]
    element: tuple[int, int, int]
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    flags: int
    owner: object

def pack(described: Tensor, versioned: bool) -> object: ...
def unpack(capsule: object) -> Tensor: ...
