"""Philox, the stream that a seed gives, its state, and how draws are recorded."""

import copy
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import cpu_and_one_gpu, cpu_only, one_gpu
from support.fusion import fused, fused_launches, unfused

import rocarray as xp
from rocarray._core.codegen.definitions import Loop
from rocarray._core.window.operation import operation
from rocarray.random import Generator, Philox, RandomState, SeedSequence, default_rng
from rocarray.random._record import record_draw

# Counter, key and result, from the known-answer vectors of the authors' library, Random123.
KNOWN_ANSWERS = [
    ((0, 0, 0, 0), (0, 0), (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)),
    ((0xFFFFFFFF,) * 4, (0xFFFFFFFF,) * 2, (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)),
    (
        (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344),
        (0xA4093822, 0x299F31D0),
        (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1),
    ),
]


def philox(position, key, taken=0):
    """A model in Python's integers: both halves of a block."""
    words, keys = [position % 2**32, position % 2**64 >> 32, taken % 2**32, taken >> 32], [key % 2**32, key >> 32]
    for _ in range(10):
        p, q = 0xD2511F53 * words[0], 0xCD9E8D57 * words[2]
        words = [q >> 32 ^ words[1] ^ keys[0], q % 2**32, p >> 32 ^ words[3] ^ keys[1], p % 2**32]
        keys = [(keys[0] + 0x9E3779B9) % 2**32, (keys[1] + 0xBB67AE85) % 2**32]
    return words[0] | words[1] << 32, words[2] | words[3] << 32


def blocks(seed, count):
    key, counter = map(int, SeedSequence(seed).generate_state(2, numpy.uint64))
    return numpy.array([philox(counter + i, key) for i in range(count)], numpy.uint64).T


def joined(words):
    return [low | high << 32 for low, high in zip(words[::2], words[1::2], strict=True)]


def test_philox_gives_its_published_answers(device):
    body = "d ? draw::Stream{a, b, c}.next().second() : draw::Stream{a, b, c}.next().first()"
    half = operation(Loop("block", "LLL?", "L", body))
    for counter, key, answer in KNOWN_ANSWERS:
        (position, taken), out = joined(counter), xp.empty(2, "u8")
        record_draw(half, (*joined(key), position, taken, xp.asarray([False, True])), out, False)
        assert out.tolist() == joined(answer) == list(philox(position, *joined(key), taken))


def test_a_seed_fixes_the_bits_of_uniforms_and_integers(device):
    first, _ = blocks(7, 300)
    assert_array_equal(Philox(7).random_raw(300).get(), first)
    assert_array_equal(default_rng(7).random(300).get(), (first >> 11) * 2.0**-53)
    assert_array_equal(default_rng(7).random(300, "f4").get(), (first >> 40) * 2.0**-24)
    assert_array_equal(default_rng(7).uniform(-1, 2, 300).get(), -1 + 3 * ((first >> 11) * 2.0**-53))
    assert default_rng(7).integers(-5, 1000, 300).tolist() == [-5 + (int(x) * 1005 >> 64) for x in first]
    assert default_rng(7).bytes(21) == first.astype("<u8").tobytes()[:21]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_normals_and_exponentials_are_accurate_transformations_of_the_bits(device, dtype):
    first, second = blocks(1, 2000)
    u, v = (((half >> 11) | 1) * 2.0**-53 for half in (first, second))
    angle = v * numpy.pi / 4
    turn = numpy.where(second & 1, -1, 1) * numpy.where(second & 2, numpy.sin(angle), numpy.cos(angle))
    # float32 rounds u before its logarithm, which is an absolute error in that logarithm.
    eps = numpy.finfo(dtype).eps
    limits = {"rtol": 8 * eps, "atol": eps if dtype == "f4" else 0}
    assert_allclose(default_rng(1).standard_exponential(2000, dtype).get(), -numpy.log(u), **limits)
    normals = default_rng(1).standard_normal(2000, dtype).get().astype(float)
    assert_allclose(normals * abs(normals) / 2, -numpy.log(u) * turn * abs(turn), **limits)


def test_normals_and_exponentials_have_the_same_bits_on_every_device(gpu):
    def draws():
        rng = default_rng(2)
        return [f(5000, t).get() for f in (rng.standard_normal, rng.standard_exponential) for t in ("f4", "f8")]

    with xp.rocm.device("cpu"):
        expected = draws()
    assert [x.tobytes() for x in draws()] == [x.tobytes() for x in expected]


@cpu_and_one_gpu
def test_the_stream_does_not_depend_on_how_it_is_cut_up(device):
    whole, rng = default_rng(3).random(130).get(), default_rng(3)
    pieces = [rng.random(), rng.random(0), rng.random((3, 1, 23)), rng.random(out=xp.empty((6, 10), order="F"))]
    assert_array_equal(numpy.concatenate([piece.get().ravel() for piece in pieces]), whole)


@pytest.mark.parametrize("start", [2**31 - 3, 2**32 - 3, 2**63 - 3, 2**64 - 3])
def test_the_counter_carries(device, start):
    assert Philox(key=5, counter=start).random_raw(300).tolist() == [philox(start + i, 5)[0] for i in range(300)]


def test_fused_and_unfused_draws_have_the_same_bits(device):
    def program():
        rng = default_rng(4)
        x = rng.standard_normal(1001, "f4") * rng.random(1001) + rng.gamma(0.7, 2, 1001)
        x = x + rng.poisson(40, 1001) - rng.integers(9, size=1001)
        x[3:-5] = rng.zipf(2 + abs(x[3:-5]))
        return x.get().tobytes(), rng.standard_normal((7, 300)).sum(1).get().tobytes()

    with unfused():
        expected = program()
    with fused():
        assert program() == expected


@cpu_and_one_gpu
def test_draws_share_a_kernel_with_their_readers_and_a_new_seed_needs_no_new_one(device, monkeypatch):
    def inside(seed):
        rng = default_rng(seed)
        return 2 * rng.random(4000) ** 2 + rng.random(4000)

    _, kernels = fused_launches(lambda: inside(0))
    assert len(kernels) == 1
    for generator in ("host", "gpu"):
        monkeypatch.setattr(f"rocarray._core.codegen.{generator}.generate", lambda *_: pytest.fail("a new kernel"))
    with fused():
        results = [inside(seed).get() for seed in (1, 2**100, [3, 4])]
    assert len({result.tobytes() for result in results}) == 3


@cpu_only
def test_threads_that_share_a_generator_get_different_parts_of_its_stream(device):
    rng = default_rng(5)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda _: rng.random(50).get(), range(400)))
    assert_array_equal(numpy.sort(numpy.concatenate(parts)), numpy.sort(default_rng(5).random(20_000).get()))


@cpu_and_one_gpu
def test_a_draw_in_a_graph_capture_is_refused_and_takes_nothing_from_the_stream(device):
    rng, scale = default_rng(6), xp.ones(3)
    before = rng.bit_generator.state
    for call in (rng.random, lambda: rng.normal(0, scale), lambda: rng.choice(5), lambda: rng.integers(3)):
        with pytest.raises(RuntimeError, match="every replay would repeat"), xp.rocm.Graph().capture():
            call()
    assert rng.bit_generator.state == before


@one_gpu
def test_a_draw_follows_its_parameters_and_refuses_two_devices(device):
    on_cpu = xp.ones(3, device="cpu")
    assert default_rng(0).normal(on_cpu, [1, 2, 3]).device == on_cpu.device
    assert default_rng(0).normal(0, [1, 2, 3]).device == device
    with pytest.raises(ValueError, match="different devices"):
        default_rng(0).normal(on_cpu, xp.ones(3))


def test_state_can_be_restored_copied_and_pickled():
    for rng in (default_rng(8), RandomState(8)):
        rng.random(5)
        clones = [copy.deepcopy(rng), *(pickle.loads(pickle.dumps(rng, protocol)) for protocol in (2, 5))]
        bits = default_rng(rng).bit_generator
        state, expected = bits.state, rng.random(4).tolist()
        bits.state = state
        assert [each.random(4).tolist() for each in (rng, *clones)] == [expected] * 4


def test_a_pickle_of_version_1_loads():
    rng, legacy = pickle.loads(Path(__file__).with_name("generators_v1.pickle").read_bytes())
    first, _ = blocks(2024, 5)
    assert rng.bit_generator.random_raw(2).tolist() == first[3:].tolist()
    assert rng.spawn(1)[0].bit_generator.state == Philox(SeedSequence(2024).spawn(3)[2]).state
    assert legacy.get_state() == Philox(9).state


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 1"),
        ({"bit_generator": "Philox"}, "Philox4x32"),
        ({"state": {"key": 1}}, "counter"),
        ({"state": {"key": 1, "counter": -1}}, "counter"),
        ({"state": {"key": 2**64, "counter": 0}}, "key"),
    ],
)
def test_a_bad_state_is_refused_whole(change, message):
    bits = Philox(1)
    with pytest.raises(ValueError, match=message):
        bits.state = {**bits.state, **change}
    assert bits.state == Philox(1).state


def test_spawned_and_jumped_generators_have_other_keys():
    rng = default_rng(1)
    bits = rng.bit_generator
    family = [bits, *(child.bit_generator for child in rng.spawn(3)), *bits.spawn(2), bits.jumped(), bits.jumped(2)]
    assert len({each.state["state"]["key"] for each in family}) == 8
    assert bits.jumped().jumped(2).state == bits.jumped(3).state
    assert Philox(key=2**96 + 5).state == Philox(key=[5, 2**32]).state != Philox(key=5).state
    with pytest.raises(TypeError, match="cannot spawn"):
        Philox(key=1).spawn(1)


def test_advancing_is_as_drawing():
    drawn, skipped = Philox(1), Philox(1)
    drawn.random_raw((3, 4))
    assert skipped.random_raw((3, 4), output=False) is None
    assert drawn.state == skipped.state == Philox(1).advance(12).state
    assert drawn.advance(-12).state == Philox(1).state


def test_seeds():
    same = (3, [3], numpy.uint8(3), SeedSequence(3), xp.asarray(3), xp.asarray([3]), Philox(3), RandomState(3))
    assert [default_rng(seed).bit_generator.state for seed in same] == [Philox(3).state] * len(same)
    assert default_rng().bit_generator.state != default_rng().bit_generator.state
    assert default_rng(rng := default_rng(0)) is rng
    for seed, error in [(-1, ValueError), (1.5, TypeError), (numpy.random.default_rng(0), TypeError)]:
        with pytest.raises(error):
            default_rng(seed)
    with pytest.raises(TypeError, match="Philox"):
        Generator(numpy.random.PCG64(0))
    with pytest.raises(ValueError, match="both"):
        Philox(1, key=1)


def test_the_legacy_functions_share_one_state():
    xp.random.seed(11)
    state, rng = xp.random.get_state(), default_rng(11)
    assert xp.random.rand(2, 3).tolist() == rng.random((2, 3)).tolist()
    assert xp.random.randn(4).tolist() == rng.standard_normal(4).tolist()
    assert xp.random.randint(3, 9, 5).tolist() == rng.integers(3, 9, 5).tolist()
    with pytest.warns(DeprecationWarning, match="randint"):
        assert xp.random.random_integers(4, size=50).tolist() == rng.integers(1, 5, 50).tolist()
    xp.random.set_state(state)
    assert xp.random.ranf() == default_rng(11).random()
    assert RandomState(1).tomaxint(9).tolist() == (blocks(1, 9)[0] >> 1).tolist()
    with pytest.raises(ValueError, match="MT19937"):
        xp.random.set_state(numpy.random.RandomState(0).get_state())


def test_the_legacy_functions_can_be_given_another_source():
    before, bits = xp.random.get_bit_generator(), Philox(12)
    xp.random.set_bit_generator(bits)
    try:
        assert xp.random.rand(3).tolist() == default_rng(12).random(3).tolist()
        assert xp.random.get_bit_generator() is bits and bits.state == Philox(12).advance(3).state
    finally:
        xp.random.set_bit_generator(before)


def test_every_name_of_numpy_is_there_with_its_signature():
    assert set(numpy.random.__all__) - set(xp.random.__all__) == {"MT19937", "PCG64", "PCG64DXSM", "SFC64"}
    for kind in ("Generator", "RandomState"):
        for name in (name for name in dir(getattr(numpy.random, kind)) if not name.startswith("_")):
            ours, theirs = (getattr(getattr(module.random, kind), name) for module in (xp, numpy))
            assert ours.__doc__
            try:
                expected = inspect.signature(theirs)
            except (TypeError, ValueError):  # a property, or a NumPy that publishes no signatures
                continue
            found = inspect.signature(ours)
            assert [(p.name, p.default) for p in found.parameters.values()][1:] == [
                (p.name, p.default) for p in expected.parameters.values()
            ][1:], name
