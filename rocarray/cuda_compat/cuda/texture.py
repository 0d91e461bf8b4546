"""Textures and surfaces. They are ordinary memory, which the kernel's `tex2D` and its kin address and interpolate."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy

import rocarray
from rocarray._core.publishing import Transient, Versioned
from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes
from rocarray.cuda_compat.cuda import runtime
from rocarray.cuda_compat.cuda.stream import on_stream

__all__ = [
    "CUDAarray",
    "ChannelFormatDescriptor",
    "ResourceDescriptor",
    "SurfaceObject",
    "TextureDescriptor",
    "TextureObject",
]

# `Texture` in the dialect's texture.h.
_RECORD = numpy.dtype(
    [
        ("data", "u8"),
        ("strides", "i8", 3),
        ("extents", "i4", 3),
        ("outside", "i4", 3),
        ("format", "i4", 3),
        ("settings", "i4", 3),
        ("border", "f4", 4),
    ]
)
_LONGEST = 2**30


class ChannelFormatDescriptor(Versioned):
    """The bits in each of an element's four channels, and their kind: a `runtime.cudaChannelFormatKind`."""

    def __init__(self, x: int, y: int, z: int, w: int, f: int) -> None:
        self._bits, self._kind = (x, y, z, w), f

    def get_channel_format(self) -> dict[str, int]:
        """Return the arguments, by name."""
        return dict(zip("xyzwf", (*self._bits, self._kind), strict=True))

    def _element(self) -> tuple[numpy.dtype, int]:
        """Return the type of a channel, and how many there are."""
        bits, count = self._bits[0], sum(map(bool, self._bits))
        widths = {0: (8, 16, 32), 1: (8, 16, 32), 2: (16, 32)}.get(self._kind, ())
        if bits not in widths or count == 3 or self._bits != (bits,) * count + (0,) * (4 - count):
            raise ValueError(
                f"an element has 1, 2 or 4 equal channels, integers of 8 to 32 bits or floats of 16 or 32, "
                f"not {self.get_channel_format()}"
            )
        return numpy.dtype(f"{'iuf'[self._kind]}{bits // 8}"), count


class CUDAarray(Transient):
    """Storage for a texture or a surface. A `height` or `depth` of 0 is an axis that it lacks."""

    def __init__(
        self, desc: ChannelFormatDescriptor, width: int, height: int = 0, depth: int = 0, flags: int = 0
    ) -> None:
        if width <= 0 or min(height, depth) < 0 or (depth and not height):
            raise ValueError(f"CUDAarray: {width, height, depth} are not the extents of one, two or three axes")
        if flags & ~runtime.cudaArraySurfaceLoadStore:
            raise ValueError("CUDAarray: there are no layered arrays, cube maps or gathers; use a third axis")
        self.desc, self.width, self.height, self.depth, self.flags = desc, width, height, depth, flags
        self.ndim = 1 + bool(height) + bool(depth)
        dtype, channels = desc._element()
        self._elements = rocarray.empty((depth, height, width * channels)[-self.ndim :], dtype)

    @property
    def ptr(self) -> int:
        """The address of the elements, which are in C order."""
        return self._elements.data.ptr

    def _check(self, name: str, other: Any) -> None:
        if not isinstance(other, numpy.ndarray | rocarray.ndarray):
            raise TypeError(f"{name} takes an array, not {type(other).__name__}")
        if (other.shape, other.dtype) != (self._elements.shape, self._elements.dtype):
            raise ValueError(
                f"{name}: the array must have shape {self._elements.shape}, with the channels along the last axis, "
                f"and dtype {self._elements.dtype}, not {other.shape} and {other.dtype}"
            )

    def copy_from(self, in_arr: Any, stream: Any = None) -> None:
        """Copy the elements in from an array, ours or NumPy's."""
        self._check("copy_from", in_arr)
        with on_stream(stream):
            self._elements[...] = rocarray.asarray(in_arr, device=self._elements.device)

    def copy_to(self, out_arr: Any, stream: Any = None) -> None:
        """Copy the elements out to an array, ours or NumPy's."""
        self._check("copy_to", out_arr)
        with on_stream(stream):
            if isinstance(out_arr, numpy.ndarray):
                self._elements.get(out=out_arr)
            else:
                out_arr[...] = self._elements.to(out_arr.device)


class ResourceDescriptor(Transient):
    """What a texture reads: a CUDAarray, or an array's own memory as one row (`sizeInBytes`) or as pitched rows."""

    def __init__(
        self,
        restype: int,
        cuArr: CUDAarray | None = None,
        arr: rocarray.ndarray | None = None,
        chDesc: ChannelFormatDescriptor | None = None,
        sizeInBytes: int = 0,
        width: int = 0,
        height: int = 0,
        pitchInBytes: int = 0,
    ) -> None:
        self.cuArr, self.arr, self.chDesc, self._type = cuArr, arr, chDesc, restype
        if restype == runtime.cudaResourceTypeArray and cuArr is not None:
            self._memory, self._format = cuArr._elements, cuArr.desc
        elif restype in (runtime.cudaResourceTypeLinear, runtime.cudaResourceTypePitch2D) and chDesc is not None:
            if not isinstance(arr, rocarray.ndarray):
                raise TypeError(f"ResourceDescriptor: arr must be an array on the device, not {type(arr).__name__}")
            self._memory, self._format = arr, chDesc
        else:
            raise ValueError(
                "ResourceDescriptor takes cuArr for an array, or arr and chDesc for linear or pitched memory"
            )
        dtype, channels = self._format._element()
        size = dtype.itemsize * channels
        if cuArr is not None and restype == runtime.cudaResourceTypeArray:
            width, height, depth, pitch = cuArr.width, cuArr.height or 1, cuArr.depth or 1, cuArr.width * size
        elif restype == runtime.cudaResourceTypeLinear:
            width, height, depth, pitch = sizeInBytes // size, 1, 1, sizeInBytes // size * size
        else:
            depth, pitch = 1, pitchInBytes
        self._extents, self._strides = (width, height, depth), (size, pitch, pitch * height)
        if not all(0 < operator.index(extent) <= _LONGEST for extent in self._extents) or pitch < width * size:
            raise ValueError(f"ResourceDescriptor: {width} by {height} elements in rows of {pitch} bytes is no texture")
        if math.gcd(self._memory.data.ptr, pitch) % dtype.itemsize:
            raise ValueError(f"ResourceDescriptor: each row must begin at a multiple of {dtype.itemsize} bytes")
        self._memory.data + (pitch * (height * depth - 1) + width * size)  # which raises past the allocation's end

    def get_resource_desc(self) -> dict[str, Any]:
        """Return the type of resource, and its layout."""
        width, height, _ = self._extents
        if self._type == runtime.cudaResourceTypeArray:
            return {"resType": self._type, "array": {"array": self._memory.data.ptr}}
        common = {"devPtr": self._memory.data.ptr, "desc": self._format.get_channel_format()}
        if self._type == runtime.cudaResourceTypeLinear:
            return {"resType": self._type, "linear": {**common, "sizeInBytes": self._strides[1]}}
        layout = {"width": width, "height": height, "pitchInBytes": self._strides[1]}
        return {"resType": self._type, "pitch2D": {**common, **layout}}


class TextureDescriptor(Versioned):
    """How a texture is read: what lies outside it along each axis, whether it interpolates, and what is scaled to 1."""

    def __init__(
        self,
        addressModes: Sequence[int] | None = None,
        filterMode: int = 0,
        readMode: int = 0,
        sRGB: int | None = None,
        borderColors: Sequence[float] | None = None,
        normalizedCoords: int | None = None,
        maxAnisotropy: int | None = None,
    ) -> None:
        modes, colours = list(addressModes or ()), list((0, 0, 0, 0) if borderColors is None else borderColors)
        if len(modes) > 3 or not set(modes) <= {0, 1, 2, 3} or not {filterMode, readMode} <= {0, 1}:
            raise ValueError("TextureDescriptor: the modes must be runtime's constants, at most three for addresses")
        if len(colours) != 4:
            raise ValueError(f"TextureDescriptor: borderColors has four numbers, not {len(colours)}")
        if sRGB:
            raise ValueError("TextureDescriptor: sRGB is not converted; convert the array before it becomes a texture")
        self._settings = {
            "addressMode": tuple(modes + [0] * (3 - len(modes))),
            "filterMode": filterMode,
            "readMode": readMode,
            "sRGB": 0,
            "borderColor": tuple(colours),
            "normalizedCoords": int(bool(normalizedCoords)),
            "maxAnisotropy": maxAnisotropy or 0,
        }

    def get_texture_desc(self) -> dict[str, Any]:
        """Return the settings, by CUDA's names."""
        return dict(self._settings)


class _Object(Transient):
    def __init__(self, resource: ResourceDescriptor, reading: TextureDescriptor) -> None:
        self.ResDesc, settings = resource, reading.get_texture_desc()
        dtype, channels = resource._format._element()
        if dtype.kind != "f" and settings["filterMode"] and not settings["readMode"]:
            raise ValueError("a texture of integers can interpolate only with cudaReadModeNormalizedFloat")
        fields = (
            resource._memory.data.ptr,
            resource._strides,
            resource._extents,
            settings["addressMode"],
            (channels, dtype.itemsize, resource._format._kind),
            (settings["filterMode"], settings["readMode"], settings["normalizedCoords"]),
            settings["borderColor"],
        )
        self._record = rocarray.asarray(numpy.array([fields], _RECORD).view("u1"), device=resource._memory.device)

    @property
    def ptr(self) -> int:
        """The value that a kernel takes. Asking for it puts the current stream after earlier work on the elements."""
        if self._record.device is not rocarray.Device(None):
            raise ValueError(
                f"this texture is on {self._record.device}, and the current device is {rocarray.Device(None)}"
            )
        int(self.ResDesc._memory.data)
        return self._record.data.ptr


class TextureObject(_Object):
    """A kernel's argument of type `cudaTextureObject_t`."""

    def __init__(self, ResDesc: ResourceDescriptor, TexDesc: TextureDescriptor) -> None:
        super().__init__(ResDesc, TexDesc)
        self.TexDesc = TexDesc


class SurfaceObject(_Object):
    """A kernel's argument of type `cudaSurfaceObject_t`."""

    def __init__(self, ResDesc: ResourceDescriptor) -> None:
        if ResDesc._type != runtime.cudaResourceTypeArray:
            raise ValueError("SurfaceObject needs a ResourceDescriptor of a CUDAarray")
        super().__init__(ResDesc, TextureDescriptor())


__getattr__ = missing_attributes(__name__)


_publish(globals())
