"""The ROCARRAY_* variables."""

import pytest
import standin
from support import run_script

from rocarray._core.runtime import settings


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
