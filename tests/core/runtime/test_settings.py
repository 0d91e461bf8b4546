"""The settings: calls, ROCARRAY_* variables and the file."""

import codecs
import re
from pathlib import Path

import pytest
import standin
from support import run_script
from support.processes import REPOSITORY

from rocarray._core import preferences
from rocarray._core.preferences import file, values
from rocarray._core.runtime import settings

VERSION_1 = Path(__file__).with_name("settings-1.toml")


@pytest.mark.parametrize(("text", "value"), [("1", True), (" On ", True), ("0", False), ("no", False), ("", False)])
def test_a_switch_takes_the_usual_spellings(monkeypatch, text, value):
    monkeypatch.setenv("ROCARRAY_STRICT_TRANSFERS", text)
    assert settings.strict_transfers() is value


@pytest.mark.parametrize("variable", ["ROCARRAY_FUSION", "ROCARRAY_STRICT_TRANSFERS", "ROCARRAY_DEVICE"])
def test_a_bad_value_is_named_with_its_variable(variable):
    result = run_script("import rocarray; rocarray.empty(1)", env={variable: "maybe"}, check=False)
    message = result.stderr.splitlines()[-1]
    assert message.startswith(f"ValueError: {variable}") and "'maybe'" in message


def test_a_default_device_that_is_not_there_is_named_with_its_variable():
    result = run_script("import rocarray; rocarray.empty(1)", device="cpu:3", check=False)
    assert "DeviceError: ROCARRAY_DEVICE: device 'cpu:3' is not available" in result.stderr


@pytest.mark.parametrize(("name", "expected"), [(None, "rocm:0"), ("rocm:1", "rocm:1"), ("cpu", "cpu")])
def test_the_default_device_is_the_first_gpu_unless_one_is_named(name, expected):
    script = "import rocarray; print(rocarray.empty(1).device)"
    assert run_script(script, env=standin.environment(ROCARRAY_DEVICE=name)).stdout.strip() == expected


@pytest.mark.parametrize(("text", "expected"), [(None, "True"), ("0", "False")])
def test_fusion_is_on_unless_it_is_turned_off(text, expected):
    script = "import rocarray; print(rocarray.rocm.is_fusion_enabled())"
    assert run_script(script, env={"ROCARRAY_FUSION": text}).stdout.strip() == expected


def test_the_cache_folder_follows_the_variables_in_order(monkeypatch):
    monkeypatch.setenv("HOME", "/home/a user")
    monkeypatch.setenv("XDG_CACHE_HOME", "/scratch")
    monkeypatch.setenv("ROCARRAY_CACHE_DIR", "~/my $kernels")
    assert settings.cache_folder() == "/home/a user/my $kernels"
    monkeypatch.setenv("ROCARRAY_CACHE_DIR", "")
    assert settings.cache_folder() == "/scratch/rocarray"
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    assert settings.cache_folder() == "/home/a user/.cache/rocarray"


def test_the_first_version_of_the_file_takes_effect():
    script = """
        import numpy, pytest, rocarray
        from rocarray import rocm
        from rocarray._core import preferences
        from rocarray._core.runtime import settings
        assert rocarray.empty(1).device == "cpu" and not rocm.is_fusion_enabled() and settings.strict_transfers()
        assert rocm.memory_stats()["limit_bytes"] == 3 << 29 and rocm.get_device_properties().multi_processor_count == 3
        assert (preferences.get("garbage_collection_threshold"), preferences.get("max_split_size_mb")) == (0.75, 128)
        print(settings.cache_folder())
    """
    env = {"ROCARRAY_CONFIG": VERSION_1, **{preferences.variable(name): None for name in preferences.SETTINGS}}
    assert run_script(script, env=env).stdout.strip() == str(VERSION_1.with_name("kernels é"))


def test_a_call_beats_a_variable_which_beats_the_file(tmp_path):
    (tmp_path / "rocarray").mkdir()
    (tmp_path / "rocarray/config.toml").write_text("memory_limit = '1 GiB'\nfusion = false")
    script = """
        from rocarray import rocm
        def show(): print(rocm.memory_stats()["limit_bytes"] >> 30)
        show()
        rocm.set_allocator_settings(memory_limit=3 << 30), show()
        rocm.set_allocator_settings(memory_limit=None), show()
        print(rocm.is_fusion_enabled())
    """
    env = {"XDG_CONFIG_HOME": tmp_path, "ROCARRAY_CONFIG": None, "ROCARRAY_MEMORY_LIMIT": "2GiB"}
    assert run_script(script, env=env).stdout.split() == ["2", "3", "2", "False"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_byte_order_marks_and_line_endings_read_the_same(tmp_path, encoding, ending):
    plain, varied = tmp_path / "plain.toml", tmp_path / "varied.toml"
    plain.write_bytes(VERSION_1.read_bytes())
    varied.write_bytes(VERSION_1.read_text("utf-8").replace("\n", ending).encode(encoding))
    assert file.read(str(varied), preferences.SETTINGS) == file.read(str(plain), preferences.SETTINGS) != {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"fusoin = true", "no setting 'fusoin'"),
        (b"[rocarray]\nfusion = true", "no setting 'rocarray'"),
        (b"fusion = ", "line 1|end of document"),
        (codecs.BOM_UTF8 + b"device = '\xff'", "can't decode"),
        (b"#" * (2 << 20), "larger than"),
        (b"fusion = " + b"[" * 5000, "recursion"),
        (None, "No such file"),
    ],
    ids=["key", "table", "syntax", "encoding", "size", "depth", "missing"],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, cause):
    path = tmp_path / "my settings.toml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ValueError, match=f"{re.escape(str(path))}.*({cause})"):
        file.read(str(path), preferences.SETTINGS)


def test_a_bad_value_in_the_file_is_named_at_import(tmp_path):
    (path := tmp_path / "settings.toml").write_text("num_threads = 'many'")
    result = run_script("import rocarray", env={"ROCARRAY_CONFIG": path}, check=False)
    assert f"ValueError: {path}: num_threads='many' is not a valid setting" in result.stderr


@pytest.mark.parametrize(
    ("given", "nbytes"),
    [
        ("80 %", 800),
        ("80%", 800),
        ("0.5%", 5),
        ("6 GiB", 6 << 30),
        ("6g", 6 << 30),
        ("1.5 kB", 1500),
        ("1_000_000", 10**6),
        (7, 7),
        (2e9, 2e9),
    ],
)
def test_an_amount_is_bytes_a_size_or_a_share(given, nbytes):
    assert values.amount(given).of(1000) == nbytes


@pytest.mark.parametrize(
    "given", ["0", "-1", "101%", "0%", "6 GiBs", "1.2.3", "", 0.8, True, float("inf"), "1e999", [1]]
)
def test_other_amounts_are_refused(given):
    with pytest.raises(ValueError, match="number of bytes"):
        values.amount(given)


def test_the_manual_has_a_row_for_each_setting():
    assert set(re.findall(r"(?m)^\| `(\w+)` \|", (REPOSITORY / "docs/settings.md").read_text())) == set(
        preferences.SETTINGS
    )
