"""Throughput of independent calls on a tiny array."""

from types import ModuleType

from workloads.common import GROUPS, Operation, Run, uniform


def call(name: str, op: Operation) -> None:
    def build(xp: ModuleType, scale: float) -> Run:
        a, b = uniform(xp, (16, 16)), uniform(xp, (16, 16), seed=1)
        return lambda: op(xp, a, b)

    GROUPS["calls"][name] = build


call("add", lambda xp, a, b: a + b)
call("times_scalar", lambda xp, a, b: a * 2.0)
call("add_into_out", lambda xp, a, b: xp.add(a, 1.0, out=b))
call("exp", lambda xp, a, b: xp.exp(a))
call("sum", lambda xp, a, b: a.sum())
call("mean_axis", lambda xp, a, b: a.mean(axis=0))
call("slice", lambda xp, a, b: a[1:-1, ::2])
call("assign_slice", lambda xp, a, b: (b.__setitem__(slice(1, -1), a[2:]), b)[1])
call("zeros", lambda xp, a, b: xp.zeros((16, 16)))
call("concatenate", lambda xp, a, b: xp.concatenate([a, b]))
call("matmul", lambda xp, a, b: a @ b)
call("read_back", lambda xp, a, b: float(a[3, 4]))
