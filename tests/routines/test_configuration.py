"""`show_config` and `get_include`."""

import json
from pathlib import Path

import numpy
import pytest

import rocarray


def test_show_config_names_the_versions_and_the_current_device(device, capsys):
    report = rocarray.show_config(mode="dicts")
    assert report["versions"]["rocarray"] == rocarray.__version__ and report["versions"]["numpy"] == numpy.__version__
    assert report["current device"] == str(device)
    assert report[device.kind]["devices"][device.index]["name"] == rocarray.rocm.get_device_properties().name
    assert all(report[kind].get("devices") or report[kind]["problem"] for kind in ("rocm", "cuda"))
    assert rocarray.show_config() is None
    assert json.loads(capsys.readouterr().out) == report


def test_show_config_refuses_another_mode():
    with pytest.raises(AttributeError, match="'stdout' or 'dicts'"):
        rocarray.show_config("yaml")


def test_get_include_has_our_header():
    assert Path(rocarray.get_include(), "rocarray.h").is_file()
