"""What only NVIDIA's driver needs for users' kernels, on a stub of it."""

import subprocess
from pathlib import Path

from support import run_script

from rocarray._core.drivers import symbols


def test_parameters_come_from_the_driver_and_large_shared_memory_is_asked_for_once(tmp_path):
    stub = "".join(Path(__file__).with_name(name).read_text() for name in ("cuda_stub.c", "cuda_kernel_stub.c"))
    bound = [*symbols.CUDA_GPU.values(), *symbols.CUDA.values(), *symbols.CUDA_FUNCTIONS.values()]
    bound += symbols.CUDA_PEERS.values()
    stub += "".join(f"int {name}() {{ return 801; }}\n" for name in bound if f"{name}(" not in stub)
    command = ["c++", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=stub, text=True, check=True)
    (tmp_path / "k.ptx").write_text(".version 8.0\n.target sm_90\n")
    script = """
        import sys, numpy, pytest, rocarray
        kernel = rocarray.RawModule(path=sys.argv[1]).get_function("k")
        for shared in (48152, 231448, 60000):
            kernel((1, 2, 3), (4, 5), (numpy.float32(0.5), 1 << 40, -7), shared_mem=shared)
        with pytest.raises(ValueError, match="from 0 to 231448"):
            kernel(1, 1, (0, 0, 0), shared_mem=231449)
        with pytest.raises(ValueError, match="from 1 to 512"):
            kernel(1, 513, (0, 0, 0))
    """
    output = run_script(script, tmp_path / "k.ptx", device="cuda", env={"LD_LIBRARY_PATH": tmp_path}).stdout
    launch = f"launch 1 2 3, 4 5 1, {{}}: 0.5 {1 << 40} -7"
    assert output.splitlines() == [launch.format(48152), "set 8 231448", launch.format(231448), launch.format(60000)]
