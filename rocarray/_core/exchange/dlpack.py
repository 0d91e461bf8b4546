"""DLPack's Python protocol, as producer and as consumer."""

import operator
from typing import Any

from rocarray._core.drivers.errors import DeviceError
from rocarray._core.dtypes import device_dtype
from rocarray._core.exchange import capsules
from rocarray._core.exchange.description import Description, as_array
from rocarray._core.exchange.memory import export_array, importing_stream
from rocarray._core.runtime.device import Device
from rocarray._core.strided import Strided

_DEVICE_TYPES = {"cpu": 1, "cuda": 2, "rocm": 10}
_HOST = (1, 0)
# Pinned memory (3 and 11) is the host's, and managed memory (13) its GPU's.
_DEVICE_KINDS = {1: "cpu", 2: "cuda", 3: "cpu", 10: "rocm", 11: "cpu", 13: "cuda"}
_ELEMENTS = {  # by type code, bits and lanes
    **{(0, bits, 1): f"int{bits}" for bits in (8, 16, 32, 64)},
    **{(1, bits, 1): f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{(2, bits, 1): f"float{bits}" for bits in (16, 32, 64)},
    (4, 16, 1): "bfloat16",
    **{(5, bits, 1): f"complex{bits}" for bits in (64, 128)},
    (6, 8, 1): "bool",
}
_ELEMENTS_BY_NAME = {name: element for element, name in _ELEMENTS.items()}
# What the argument `stream` calls the default stream, and the numbers that it may not hold.
_DEFAULT_STREAM = {"cuda": 1, "rocm": 0}
_FORBIDDEN_STREAMS = {"cuda": (0,), "rocm": (1, 2)}


def device_pair(device: Device) -> tuple[int, int]:
    """Return DLPack's type and number for a device."""
    return _DEVICE_TYPES[device.kind], device.index


def _device_of(pair: Any) -> Device:
    code, index = map(int, pair)
    if code not in _DEVICE_KINDS:
        raise BufferError(f"DLPack's device type {code} is none of rocarray's: the CPU, a ROCm GPU or a CUDA GPU")
    try:
        kind = _DEVICE_KINDS[code]
        return Device.cpu() if kind == "cpu" else Device.rocm(index) if kind == "rocm" else Device.cuda(index)
    except (DeviceError, ValueError) as error:
        raise BufferError(f"DLPack's device {(code, index)} cannot be used: {error}") from None


def is_on_gpu(value: Any) -> bool:
    """Return whether an object is a producer whose memory is on a kind of GPU that we drive."""
    if not hasattr(type(value), "__dlpack_device__"):
        return False
    return _DEVICE_KINDS.get(int(value.__dlpack_device__()[0]), "cpu") != "cpu"


def _copy_rule(copy: Any) -> bool | None:
    if isinstance(copy, str):
        raise ValueError("strings are not allowed for 'copy' keyword. Use True/False/None instead.")
    return None if copy is None else bool(copy)


def _consumer_handle(stream: Any, device: Device) -> int | None:
    """The handle of the stream that has to wait for the array, or None."""
    if stream is None:
        return 0
    if device.kind == "cpu":
        raise ValueError(f"__dlpack__: stream must be None for an array on the CPU, not {stream!r}")
    if not hasattr(stream, "__index__"):
        raise TypeError(f"__dlpack__: stream must be a stream's handle as an integer, not {type(stream).__name__}")
    number, default = operator.index(stream), _DEFAULT_STREAM[device.kind]
    if number < -1 or number in _FORBIDDEN_STREAMS[device.kind]:
        raise ValueError(f"__dlpack__: {number} names no stream on {device}, where the default stream is {default}")
    return None if number == -1 else 0 if number == default else number


def _pair(name: str, value: Any) -> tuple[int, int]:
    if not isinstance(value, tuple) or len(value) != 2:
        raise TypeError(f"__dlpack__: {name} must be None or a tuple of two integers, not {value!r}")
    return int(value[0]), int(value[1])


def produce(array: Strided, is_scalar: bool, stream: Any, max_version: Any, dl_device: Any, copy: Any) -> object:
    """Do what `__dlpack__` does."""
    versioned = max_version is not None and _pair("max_version", max_version)[0] >= capsules.VERSION[0]
    device, copy = array.device, _copy_rule(copy)
    if dl_device is not None:
        device = _device_of(_pair("dl_device", dl_device))
        if device_pair(device)[0] != _pair("dl_device", dl_device)[0]:
            raise BufferError(f"__dlpack__: rocarray has no pinned or managed arrays, which {dl_device} asks for")
    handle = _consumer_handle(stream, device)

    obstacle = None
    if device is not array.device:
        obstacle = f"the array is on {array.device}, not on {device}"
    elif any(extent > 1 and step % array.itemsize for extent, step in zip(array.shape, array.strides, strict=True)):
        obstacle = f"DLPack counts strides in whole elements, and these are {array.strides} bytes"
    if obstacle and copy is False:
        raise BufferError(f"__dlpack__: copy=False, but {obstacle}")
    copied = bool(copy or obstacle) or (is_scalar and copy is None)  # not every consumer heeds the read-only flag
    if copied:
        array = _copy_to(array[...], device)
    elif not array.flags.writeable and not versioned:
        raise BufferError("__dlpack__: only DLPack 1.0 can mark an array read-only. Pass max_version, or copy=True.")

    flags = capsules.IS_COPIED * copied | capsules.READ_ONLY * (not array.flags.writeable)
    element = _ELEMENTS_BY_NAME[array.dtype.name]
    strides = tuple(step // array.itemsize for step in array.strides)
    address, owner = export_array(array, handle)
    tensor = capsules.Tensor(address, device_pair(device), element, array.shape, strides, flags, owner)
    return capsules.pack(tensor, versioned)


def _copy_to(array: Strided, device: Device) -> Strided:
    return array.clone() if array.device is device else array.to(device)


def _request(producer: Any, target: Device | None, copy: bool | None) -> object:
    """Ask for a capsule. Any copy is left to us, since producers differ in which they can make, and on what stream."""
    try:
        source = _device_of(producer.__dlpack_device__())
    except BufferError:
        if target is None or copy is False:
            raise
        return producer.__dlpack__(max_version=capsules.VERSION, dl_device=_HOST)
    if copy is False and target is not None and target is not source:
        raise BufferError(f"from_dlpack: copy=False, but the array is on {source}, not on {target}")
    handle = importing_stream(source)
    stream = {} if source.kind == "cpu" else {"stream": handle or _DEFAULT_STREAM[source.kind]}
    try:
        return producer.__dlpack__(**stream, max_version=capsules.VERSION, **({"copy": copy} if copy is False else {}))
    except TypeError:  # a producer from before DLPack 1.0
        return producer.__dlpack__(**stream)


def _in_bytes(stride: int, itemsize: int) -> int:
    """Multiply as addresses do, modulo 2**64: a producer may have divided a negative stride as an unsigned number."""
    return (stride * itemsize + 2**63) % 2**64 - 2**63


def consume(producer: Any, target: Device | None, copy: Any) -> Strided:
    """Do what `from_dlpack` does with another library's array."""
    for method in ("__dlpack__", "__dlpack_device__"):
        if not hasattr(producer, method):
            raise AttributeError(f"from_dlpack: {type(producer).__name__!r} has no {method}. Try asarray.")
    copy = _copy_rule(copy)
    return consume_capsule(_request(producer, target, copy), target, copy)


def consume_capsule(capsule: object, target: Device | None = None, copy: bool | None = None) -> Strided:
    """Return an array on the memory that a capsule describes, which must be safe to use on the current stream."""
    tensor = capsules.unpack(capsule)
    if tensor.element not in _ELEMENTS:
        code, bits, lanes = tensor.element
        raise BufferError(f"from_dlpack: rocarray has no dtype for type code {code} with {bits} bits in {lanes} lanes")
    dtype, source = device_dtype(_ELEMENTS[tensor.element]), _device_of(tensor.device)
    strides = None if tensor.strides is None else tuple(_in_bytes(step, dtype.itemsize) for step in tensor.strides)
    read_only = bool(tensor.flags & capsules.READ_ONLY)
    described = Description(source, tensor.address, dtype, tensor.shape, strides, read_only, tensor.owner)
    if target is None or target is source:
        return as_array(described, copy)
    return as_array(described, None).to(target)
