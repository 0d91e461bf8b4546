"""What users stored opens in every later release. The other formats have their fixtures beside their own tests."""

import copy
import pickle
import re
from pathlib import Path

import numpy
import pytest
from release import surface
from support import run_script

import rocarray
from rocarray import amp, nn, optim, parallel
from rocarray.cuda_compat import cuda
from rocarray.scipy import sparse
from rocarray.scipy.sparse import linalg

STORED = Path(__file__).with_name("objects_v1.pickle")  # `samples()` under format 1. Never write it again.
REPOSITORY = Path(__file__).parents[2]


def train(model, optimizer, schedule):
    optimizer.zero_grad()
    model(rocarray.array([[1, 2], [4, 3]], "f")).sum().backward()
    optimizer.step()
    schedule.step()


def samples():
    """One object of each kind that is stored as its attributes, as a call of a public name, or as a name."""
    model = nn.Sequential(nn.Linear(2, 1), nn.Identity())
    model.load_state_dict({"0.weight": numpy.array([[1.0, -2.0]]), "0.bias": numpy.array([0.5])})
    model.register_buffer("scratch", rocarray.zeros(1), persistent=False)
    optimizer = optim.SGD(model.parameters(), lr=0.5, momentum=0.5)
    schedule = optim.lr_scheduler.StepLR(optimizer, 1, gamma=0.5)
    train(model, optimizer, schedule)
    matrix = rocarray.array([[2.0, 1.0], [0.0, 3.0]])
    known = linalg.aslinearoperator(matrix)
    given = linalg.LinearOperator((2, 2), rocarray.negative, rocarray.negative, dtype=float)
    return {
        "training": (model, optimizer, schedule),
        "scaler": amp.GradScaler(init_scale=8),
        "contexts": (nn.no_grad(), nn.enable_grad(), amp.autocast("cpu", "float16")),
        "names": (rocarray.Device.cpu(), rocarray.add, rocarray.sum, rocarray.median, nn.functional.relu, rocarray.r_),
        "polynomials": (rocarray.poly1d([1, 2]), rocarray.polynomial.Chebyshev([1, 2], [0, 2])),
        "vectorized": rocarray.vectorize(abs, otypes=[float]),
        "operator": (2 * known @ given + known**2).T.H,
        "results": (rocarray.linalg.slogdet(matrix), rocarray.unique_counts([3, 3, 4])),
    }


@pytest.mark.parametrize("source", ["format 1", "now"])
def test_stored_objects_work(source):
    stored = pickle.loads(STORED.read_bytes() if source == "format 1" else pickle.dumps(samples()))
    model, optimizer, schedule = stored["training"]
    train(model, optimizer, schedule)  # the gradient is 5 at both steps: 1 - 0.5 * 5 - 0.25 * (2.5 + 5)
    assert {key: value.tolist() for key, value in model.state_dict().items()} == {
        "0.weight": [[-3.375, -6.375]],
        "0.bias": [-1.25],
    }
    assert schedule.get_last_lr() == [0.125] and stored["scaler"].get_scale() == 8
    off, on, narrow = stored["contexts"]
    with off:
        assert not nn.is_grad_enabled()
        with on, narrow:
            assert nn.is_grad_enabled() and model(rocarray.ones(2, "f")).dtype == "float16"
    assert stored["names"] == samples()["names"]
    assert [float(each(3)) for each in stored["polynomials"]] == [5, 5]
    assert repr(stored["vectorized"](rocarray.array([-2])).tolist()) == "[2.0]"
    assert (stored["operator"] @ rocarray.ones(2)).tolist() == [3, 3]
    determinant, unique = stored["results"]
    assert float(determinant.logabsdet) == pytest.approx(numpy.log(6)) and unique.counts.tolist() == [2, 1]


def test_no_pickle_holds_a_private_module():
    matrix, model = rocarray.eye(2), nn.Sequential(nn.BatchNorm1d(2), nn.MultiheadAttention(2, 1), nn.Conv1d(1, 1, 1))
    with rocarray.rocm.profiler.profile() as profile, rocarray.rocm.memory_profiler(show=False) as memory:
        kept = (matrix + 1).get(), matrix * 2
    others = [
        [getattr(rocarray.linalg, name)(matrix) for name in ("eig", "eigh", "qr", "svd")],
        (rocarray.unique_all(matrix), rocarray.unique_inverse(matrix), sparse.eye_array(2)),
        (model, model.load_state_dict(model.state_dict()), optim.AdamW(model.parameters()), rocarray.relu),
        (rocarray.ndarray.sum, rocarray.Device.cpu, nn.Module.eval, matrix.sum, rocarray.add.reduce),
        (parallel.DataParallel(nn.ReLU()), rocarray.randn, rocarray.random.rand, rocarray.random.default_rng(0)),
        (rocarray.rocm.get_device_properties(), rocarray.rocm.profiler.benchmark(int), profile.kernels, memory.lines),
    ]
    modules = {module for module, _ in surface.globals_in([samples(), others, kept])}
    assert profile.kernels and memory.lines
    assert [module for module in modules if module.startswith("rocarray") and "._" in module] == []


def test_a_result_opens_before_its_function_has_loaded():
    script = "import pickle, sys; print(pickle.loads(bytes.fromhex(sys.argv[1])).counts.tolist())"
    assert run_script(script, pickle.dumps(rocarray.unique_counts([3, 3, 4])).hex()).stdout == "[2, 1]\n"


def test_a_later_format_is_refused_by_name():
    rebuild, (version, kind), _ = nn.ReLU().__reduce__()
    with pytest.raises(pickle.UnpicklingError, match=r"ReLU was pickled in format 2.*upgrade rocarray"):
        rebuild(version + 1, kind)


def test_opening_a_pickle_does_not_switch_gradients_off():
    with nn.enable_grad():
        switch = nn.set_grad_enabled(False)
    opened = pickle.loads(pickle.dumps(switch))
    assert nn.is_grad_enabled()
    with opened:
        assert not nn.is_grad_enabled()


def test_a_scaler_is_not_stored_in_the_middle_of_a_step():
    scaler = amp.GradScaler()
    scaler.unscale_(optim.SGD(nn.Linear(1, 1).parameters()))
    with pytest.raises(RuntimeError, match=r"call update\(\) first"):
        pickle.dumps(scaler)
    scaler.update()
    assert copy.deepcopy(scaler).state_dict() == scaler.state_dict()


def test_what_belongs_to_the_process_refuses_to_be_stored():
    a, rocm = rocarray.ones(2), rocarray.rocm
    with rocm.profiler.profile() as profile, rocm.memory_profiler(show=False) as memory:
        pass
    handles = [rocm.Stream(), rocm.Event(), rocm.Graph(), rocm.rocblas.create_handle(), a.data, a.flags]
    handles += [cuda.Stream.null, cuda.MemoryPool(), cuda.PinnedMemoryPool(), cuda.UnownedMemory(a.data.ptr, 16, a)]
    for each in [*handles, profile, memory, a.flat, rocarray.broadcast(a), rocarray.ndenumerate(a)]:
        with pytest.raises(TypeError, match="cannot pickle"):
            pickle.dumps(each)


def test_the_manual_lists_every_fixture_of_a_format():
    listed = re.findall(r"`(tests/[\w/.-]+)`", (REPOSITORY / "docs/compatibility.md").read_text(encoding="utf-8"))
    patterns = ("*.pickle", "*.safetensors", "settings-*.toml")
    fixtures = {str(path.relative_to(REPOSITORY)) for each in patterns for path in REPOSITORY.glob(f"tests/**/{each}")}
    assert fixtures and fixtures <= set(listed) and all((REPOSITORY / path).exists() for path in listed)
