"""Real hipRTC and NVRTC compile the kernels of ndimage, signal and cdist, on AMD without scratch memory."""

import pytest
from support.gpu_code import assert_no_scratch, assert_nvrtc_compiles
from support.tiers import tiers

from rocarray.scipy.ndimage import _components, _labels, _lines, _networks, _regions, _splines, _windows
from rocarray.scipy.spatial import _pairs


def folds(filter, item, result, run):
    return _windows.window_source("image_folds.h", filter, item, result, 2, run)


def ranks(value, wires, result=None):
    extra = f"using Value = {value};\n" + (_networks.network_source(wires) if wires else "")
    types = f"u{value[1:]}", result or value
    return _windows.window_source("image_ranks.h", "ranked", *types, 2, 1 if wires else 4, extra)


def variant(item, order, axes, index="i32", fills=False):
    return _splines.Variant(item, "f32" if item == "f32" else "f64", item, index, order, axes, fills)


def resampling(variant, mapping, shared=False):
    return _splines.resample_source(variant, mapping, "f64", variant.axes if mapping == "Affine" else 1, shared)


COMMON = (
    _lines.source(_lines.WEIGHTED, "f32", "f32", "f32", "tiled"),
    _windows.pad_source("f32", "f32", True, 2, 8),
    folds("weighted<1>", "f32", "f32", 8),
    ranks("f32", 25),
    resampling(variant("f32", 3, 1), "Scaled", shared=True),
    _splines.rescale_source(variant("f32", 1, 2), 8),
    resampling(variant("u8", 1, 2), "Affine"),
    _components.source("u32", 2, 8),
)
OTHERS = (
    _lines.source(_lines.WEIGHTED, "u8", "f64", "u8", "tiled"),
    _lines.source(_lines.GREATEST, "i16", "f32", "bool", "tiled"),
    _lines.source(_lines.MEAN, "f64", "f64", "f64", "direct"),
    _windows.pad_source("u8", "c128", False, 4, 8),
    folds("weighted<0>", "c128", "c128", 4),
    folds("extreme<Least>", "u8", "bool", 8),
    folds("raised<Greatest>", "i16", "i16", 4),
    ranks("f32", 125),
    ranks("u8", 125),
    ranks("i64", 49, "u8"),
    ranks("f64", 49),
    ranks("u8", None),
    resampling(variant("f32", 3, 3), "Listed"),
    resampling(variant("f64", 5, 2, "i64", fills=True), "Affine", shared=True),
    _splines.rescale_source(variant("i64", 3, 3, "i64"), 8),
    resampling(variant("f64", 1, 4, fills=True), "Listed"),
    _components.source("u64", 3, 8),
    _labels.boxes_source("i32", 2),
    _regions.extremes_source("f32"),
    _pairs.source("Euclidean", False, 4),
    _pairs.source("Minkowski", True, 4),
)
GROUPS = {"common": COMMON, "others": OTHERS}
CASES = [("7", "gfx942", "common"), ("6.3", "gfx1100", "common"), ("7", "gfx1100", "others")]


@pytest.mark.parametrize(("version", "architecture", "group"), tiers(CASES))
def test_hiprtc_compiles_them_without_scratch(version, architecture, group):
    assert_no_scratch(version, architecture, [(text, None) for text in GROUPS[group]])


@pytest.mark.exhaustive
def test_nvrtc_compiles_them():
    assert_nvrtc_compiles([(text, None) for text in COMMON])
