"""Checkpoints: what goes in comes out, PyTorch reads and writes them too, and a failure loses nothing."""

import errno
import gzip
import json
import math
import os
from pathlib import Path

import numpy
import pytest
import safetensors.numpy
from support import ALL_DTYPES, cpu_and_one_gpu
from support.networks import assert_same_state, normal
from support.peers import need

import rocarray
from rocarray import nn

STORED = Path(__file__).with_name("format-1.safetensors")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "état d'un modèle.safetensors"


def spelled_out(value):
    if isinstance(value, rocarray.ndarray):
        return str(value.dtype), value.shape, value.tobytes()
    if isinstance(value, dict):
        return {key: spelled_out(item) for key, item in value.items()}
    return type(value)(map(spelled_out, value)) if isinstance(value, list | tuple) else repr(value)


def network(nn):
    return nn.Sequential(nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.MultiheadAttention(4, 2, kdim=3), nn.Embedding(3, 2))


@cpu_and_one_gpu
def test_arrays_of_each_type_and_layout_come_back_to_the_device(device, path):
    dtypes = [*(each for each in ALL_DTYPES if numpy.dtype(each) != "complex128"), rocarray.bfloat16]
    state = {numpy.dtype(each).name: rocarray.array(numpy.arange(6).reshape(2, 3).astype(each)).T for each in dtypes}
    x = rocarray.array(normal(4, 5))
    state |= {"strided": x[::-1, ::2], "same": x, "empty": x[:0], "0-d": x[1, 1]}
    nn.save(state, path)
    loaded = nn.load(path)
    assert spelled_out(loaded) == spelled_out(state) and {each.device for each in loaded.values()} == {device}
    assert nn.load(path, device="cpu")["same"].device.kind == "cpu"


def random_tree(rng, depth):
    leaves = [None, True, 2**70, 0.1, math.inf, 'a "ß"\n', rocarray.array(rng.random(2)), {"array": "x"}]
    if depth == 0:
        return leaves[rng.integers(len(leaves))]
    items = [random_tree(rng, rng.integers(depth)) for _ in range(rng.integers(5))]
    return [items, tuple(items), dict(zip([3, "list", "", "é"], items, strict=False))][rng.integers(3)]


@pytest.mark.parametrize("seed", range(10))
def test_any_nesting_comes_back(path, seed):
    rng = numpy.random.default_rng(seed)
    state = {"a": random_tree(rng, 4), 7: random_tree(rng, 4)}
    nn.save(state, path)
    assert spelled_out(nn.load(path)) == spelled_out(state)


def test_a_file_of_the_first_format_opens():
    assert spelled_out(nn.load(STORED)) == spelled_out(
        {
            "model": {"0.weight": rocarray.array([[1.5, -2]], "float32"), "0.count": rocarray.array(3)},
            "optimizer": {
                "state": {0: {"step": 3, "exp_avg": rocarray.array([[0.25, 4]], rocarray.bfloat16)}},
                "param_groups": [{"lr": 0.001, "betas": (0.9, 0.999), "amsgrad": False, "params": [0]}],
            },
            "note": "naïve",
            "best": None,
        }
    )


def test_torch_reads_ours_and_we_read_torchs(path):
    torch, files = need("torch"), need("safetensors.torch")
    ours, theirs = network(nn), network(torch.nn)
    nn.save(ours.state_dict(), path)
    theirs.load_state_dict(files.load_file(path))
    assert_same_state(ours, theirs, 0)
    theirs = network(torch.nn).bfloat16()
    files.save_file(theirs.state_dict(), path)
    ours.load_state_dict(nn.load(path))
    assert_same_state(ours, theirs.float(), 0)


def test_a_type_that_we_lack_is_named(path):
    need("safetensors.torch").save_file({"w": need("torch").zeros(2, dtype=need("torch").float8_e4m3fn)}, path)
    with pytest.raises(TypeError, match=r"'w' in .* has the dtype F8_E4M3"):
        nn.load(path)


def test_a_file_cut_anywhere_is_named(path):
    whole = STORED.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=f"modèle.safetensors. is truncated or damaged, at {length} bytes"):
            nn.load(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04" + bytes(99), "zip archive, as torch.save"),
        (gzip.compress(STORED.read_bytes(), mtime=0), "gzip archive"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"<!DOCTYPE html><title>404</title>", "is not a safetensors file"),
        (b"\xef\xbb\xbf" + STORED.read_bytes(), "is not a safetensors file"),
        (STORED.read_bytes() + b"\r\n", "truncated or damaged"),
    ],
    ids=["zip", "gzip", "pointer", "web page", "byte order mark", "line end"],
)
def test_another_kind_of_file_is_named(path, content, message):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        nn.load(path)


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (json.dumps({"version": 2}), "has format 2, but this rocarray reads 1"),
        (json.dumps({"version": 1, "state": {"dict": [["a", {"array": "gone"}]]}}), "is damaged.*gone"),
        ("{", "is damaged"),
    ],
)
def test_a_description_that_cannot_be_followed_is_refused(path, description, message):
    safetensors.numpy.save_file({}, path, {"rocarray": description})
    with pytest.raises(ValueError, match=message):
        nn.load(path)


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nothing"):
        nn.load(tmp_path / "nothing")
    with pytest.raises(FileNotFoundError, match="nowhere/model'"):
        nn.save({}, tmp_path / "nowhere" / "model")


def test_a_folder_or_a_pipe_is_not_replaced(path):
    os.mkfifo(path)
    for target in (path, path.parent):
        with pytest.raises(OSError, match="Not a regular file"):
            nn.save({}, target)
    assert path.is_fifo()


@pytest.mark.parametrize(
    ("state", "error", "message"),
    [
        ({"a.b": normal(1), "a": {"b": normal(1)}}, ValueError, "stored as 'a.b', and that name is taken"),
        ({"model": nn.ReLU()}, TypeError, r"'model' is a ReLU.*state_dict\(\)"),
        ({"a": {(1, 2): 3}}, TypeError, r"'a' has \(1, 2\)"),
        ({"z": numpy.zeros(1, complex)}, TypeError, "'z' has the dtype complex128"),
        (nn.ReLU(), TypeError, "takes a dictionary"),
    ],
)
def test_what_cannot_be_stored_is_named_and_no_file_is_made(path, state, error, message):
    with pytest.raises(error, match=message):
        nn.save(state, path)
    assert list(path.parent.iterdir()) == []


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_write_that_fails_halfway_leaves_the_earlier_file_and_nothing_else(path, monkeypatch, failure):
    def fail(arrays, draft, metadata):
        Path(draft).write_bytes(b"half")
        raise failure

    nn.save({"epoch": 1}, path)
    monkeypatch.setattr(safetensors.numpy, "save_file", fail)
    with pytest.raises(type(failure)):
        nn.save({"epoch": 2}, path)
    assert nn.load(path) == {"epoch": 1} and list(path.parent.iterdir()) == [path]


def test_saving_treats_permissions_and_links_as_an_ordinary_write_does(path):
    ordinary, link = path.with_name("ordinary"), path.with_name("link")
    ordinary.touch()
    nn.save({}, path)
    assert path.stat().st_mode == ordinary.stat().st_mode
    path.chmod(0o640)
    link.symlink_to(path)
    nn.save({"epoch": 2}, link)
    assert link.is_symlink() and nn.load(path) == {"epoch": 2} and path.stat().st_mode & 0o777 == 0o640
