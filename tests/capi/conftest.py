"""Builds extensions as their authors would: with the public header, and without linking to rocarray."""

import importlib.util
import subprocess
import sysconfig

import pytest

import rocarray


@pytest.fixture(scope="session")
def build_extension(tmp_path_factory):
    def build(source, *flags, compiler="cc", include=None):
        library = tmp_path_factory.mktemp("extension") / f"{source.stem}.so"
        folders = [f"-I{include or rocarray.get_include()}", "-isystem", sysconfig.get_path("include")]
        subprocess.run([compiler, "-shared", "-fPIC", *folders, source, *flags, "-o", library], check=True)
        spec = importlib.util.spec_from_file_location(source.stem, library)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return build
