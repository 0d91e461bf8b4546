"""Compiled kernels in memory and on disk."""

import errno
import hashlib
import os
import subprocess
import sys
import uuid

import pytest

from rocarray import Device, rocm
from rocarray._core.drivers.target import Target
from rocarray._core.runtime import disk_cache
from rocarray._core.runtime.disk_cache import DiskCache
from rocarray._core.runtime.kernel_cache import cache_key, load_module
from rocarray._core.runtime.module import toolchain


def key(number):
    return hashlib.sha256(str(number).encode()).digest()


def new_source():
    return f'extern "C" void nothing(const void*, long) {{}}  // {uuid.uuid4()}'


@pytest.fixture
def cache(tmp_path):
    return DiskCache(str(tmp_path / "a 'folder'; $HOME"))


def entry(cache, number):
    return os.path.join(cache.folder, key(number).hex() + ".kernel")


def test_the_key_depends_on_source_compiler_and_the_whole_target():
    target = Target("hip", "gfx90a:sramecc+:xnack-", 64)
    keys = [
        cache_key("source", "7.2", target),
        cache_key("source ", "7.2", target),
        cache_key("source", "6.3", target),
        cache_key("source", "7.2", target._replace(architecture="gfx90a:sramecc+:xnack+")),
        cache_key("source", "7.2", target._replace(wave_size=32)),
        cache_key("source", "7.2", target._replace(dialect="cuda")),
    ]
    assert len(set(keys)) == len(keys)


def test_a_module_is_compiled_once_and_only_when_allowed(cache, monkeypatch):
    monkeypatch.setenv("ROCARRAY_CACHE_DIR", cache.folder)
    source = new_source()
    assert load_module(Device.cpu(), source, compile=False) is None
    with rocm.profiler.profile() as profile:
        module = load_module(Device.cpu(), source)
        assert load_module(Device.cpu(), source) is module
    assert sum(row.calls for row in profile.compiles) == 1
    assert load_module(Device.cpu(), source, compile=False) is module and module.function("nothing") != 0


def test_an_intact_entry_that_does_not_load_is_replaced(cache, monkeypatch):
    monkeypatch.setenv("ROCARRAY_CACHE_DIR", cache.folder)
    compiler, target = toolchain(Device.cpu())
    source = new_source()
    digest = cache_key(source, compiler.identity, target)
    cache.write(digest, b"not machine code")
    assert load_module(Device.cpu(), source).function("nothing") != 0
    assert cache.read(digest).startswith(b"\x7fELF")


def test_any_damage_makes_an_entry_a_miss(cache):
    cache.write(key(0), b"code")
    with open(entry(cache, 0), "rb") as file:
        intact = file.read()
    assert cache.read(key(0)) == b"code"
    flipped = [intact[:at] + bytes([intact[at] ^ 1]) + intact[at + 1 :] for at in range(len(intact))]
    for damaged in [*flipped, *(intact[:length] for length in range(len(intact))), intact + b"\0"]:
        with open(entry(cache, 0), "wb") as file:
            file.write(damaged)
        assert cache.read(key(0)) is None


def test_an_entry_is_good_only_under_its_own_key(cache):
    cache.write(key(0), b"code")
    os.rename(entry(cache, 0), entry(cache, 1))
    assert cache.read(key(1)) is None


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_an_entry_that_is_no_file_is_a_miss(cache, make):
    os.mkdir(cache.folder, 0o700)
    make(entry(cache, 0))
    assert cache.read(key(0)) is None


@pytest.mark.parametrize("mode", [0o770, 0o707, 0o1777])
def test_a_folder_that_others_can_write_is_not_used(cache, mode):
    cache.write(key(0), b"code")
    os.chmod(cache.folder, mode)
    assert cache.read(key(0)) is None
    with pytest.warns(RuntimeWarning, match="another user can write"):
        cache.write(key(1), b"code")
    assert not os.path.exists(entry(cache, 1))


def test_an_entry_that_others_can_write_is_not_used(cache):
    cache.write(key(0), b"code")
    os.chmod(entry(cache, 0), 0o666)
    assert cache.read(key(0)) is None


def test_a_folder_of_another_user_is_not_used(cache, monkeypatch):
    cache.write(key(0), b"code")
    if os.geteuid() == 0:
        os.chown(cache.folder, 12345, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert cache.read(key(0)) is None


def test_a_permissive_umask_does_not_spoil_the_cache(cache):
    previous = os.umask(0)
    try:
        cache.write(key(0), b"code")
    finally:
        os.umask(previous)
    assert cache.read(key(0)) == b"code"


def test_a_folder_that_cannot_be_made_warns_once_and_work_goes_on(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ROCARRAY_CACHE_DIR", str(tmp_path / "file" / "cache"))
    with pytest.warns(RuntimeWarning, match="Not a directory") as caught:
        assert all(load_module(Device.cpu(), new_source()).function("nothing") for _ in range(2))
    assert len(caught) == 1


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failed_write_keeps_the_old_entry_and_leaves_nothing_behind(cache, monkeypatch, code):
    def fail(*arguments, **keywords):
        raise OSError(code, os.strerror(code))

    cache.write(key(0), b"old")
    monkeypatch.setattr(os, "replace", fail)
    with pytest.warns(RuntimeWarning, match=os.strerror(code)):
        cache.write(key(0), b"new")
    assert cache.read(key(0)) == b"old" and len(os.listdir(cache.folder)) == 1


def test_the_size_is_bounded_and_other_files_are_left_alone(tmp_path):
    cache = DiskCache(str(tmp_path), limit=100_000)
    os.chmod(tmp_path, 0o700)
    for name in ("thesis.txt", "abandoned.kernel-partial"):
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (0, 0))
    for number in range(1000):
        cache.write(key(number), bytes(1000))
        assert number % 50 or len(os.listdir(tmp_path)) * disk_cache.BLOCK_SIZE < 1.5 * cache.limit
    assert cache.read(key(0)) is None and cache.read(key(999)) is not None
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".kernel"] == ["thesis.txt"]


def test_entries_in_use_outlive_newer_ones(tmp_path):
    cache = DiskCache(str(tmp_path / "cache"), limit=10_000)
    for number in range(2):
        cache.write(key(number), bytes(1000))
        os.utime(entry(cache, number), (number, number))
    assert cache.read(key(0)) is not None
    cache.write(key(2), bytes(1000))
    assert [cache.read(key(number)) is not None for number in range(3)] == [True, False, True]


def test_readers_never_see_half_of_another_process_s_write(cache):
    script = """if True:
        import runpy, sys
        cache = runpy.run_path(sys.argv[1])["DiskCache"](sys.argv[2])
        for _ in range(100):
            cache.write(bytes(32), sys.argv[3].encode() * 100_000)
            assert len(set(cache.read(bytes(32)))) == 1
    """
    command = [sys.executable, "-W", "error", "-c", script, disk_cache.__file__, cache.folder]
    writers = [subprocess.Popen([*command, letter]) for letter in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len(os.listdir(cache.folder)) == 1
