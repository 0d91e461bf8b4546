"""torchrun's store holds MASTER_PORT, so rank 0 listens on a free port and leaves its number in that store."""

import itertools
import os
import subprocess
import sys

from rocarray.distributed._errors import DistError

IMPORT_SECONDS = 60  # for PyTorch to load, which is slow on a shared file system

# PyTorch may bring a second ROCm, which must stay out of this process.
_CLIENT = """
import datetime, sys, torch.distributed
host, port, seconds, key, value = sys.argv[1:]
store = torch.distributed.TCPStore(host, int(port), timeout=datetime.timedelta(seconds=float(seconds)))
if value:
    store.set(key, value)
print(int(store.get(key)))
"""
_groups = itertools.count()


def share_port(host: str, store_port: int, port: int | None, seconds: float) -> int:
    """Return rank 0's port. That rank gives it, and the others give None."""
    key = f"rocarray/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}/{next(_groups)}"
    command = [sys.executable, "-P", "-c", _CLIENT, host, str(store_port), str(seconds), key, str(port or "")]
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=seconds + IMPORT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise DistError(f"torchrun's store at {host} port {store_port} did not answer") from None
    if result.returncode != 0:
        reason = result.stderr.strip().rpartition("\n")[2]
        what = "rank 0 cannot leave its port in" if port else f"rank 0 did not arrive within {seconds:g} s at"
        raise DistError(f"{what} torchrun's store, at {host} port {store_port}: {reason}")
    return int(result.stdout.split()[-1])
