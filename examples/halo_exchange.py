"""Heat spreads over a plate that is cut into strips, one for each rank. Neighbours trade their edge rows at each step.

    python examples/halo_exchange.py                          # one rank
    mpiexec -n 4 python examples/halo_exchange.py             # on GPUs, also set MASTER_ADDR and MASTER_PORT
    torchrun --nproc-per-node 8 examples/halo_exchange.py
"""

import argparse

import rocarray as np
import rocarray.distributed as dist


def exchange_halos(u: np.ndarray, rank: int, ranks: int) -> None:
    """Fill the first and last rows with the neighbours' edges. At the plate's ends they stay cold."""
    transfers = []
    for neighbour, edge, halo in [(rank - 1, u[1], u[0]), (rank + 1, u[-2], u[-1])]:
        if 0 <= neighbour < ranks:
            transfers += [dist.P2POp(dist.isend, edge, neighbour), dist.P2POp(dist.irecv, halo, neighbour)]
    for work in dist.batch_isend_irecv(transfers):
        work.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description="Solve the heat equation on several ranks.")
    parser.add_argument("--size", type=int, default=1024, help="cells along each side")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--output", help="a .npy file for the whole plate")
    options = parser.parse_args()

    dist.init_process_group()
    rank, ranks, size = dist.get_rank(), dist.get_world_size(), options.size
    if size < ranks:
        parser.error(f"--size must be at least the number of ranks, {ranks}")
    bounds = [size * each // ranks for each in range(ranks + 1)]
    x = np.linspace(-1, 1, size)
    y = x[bounds[rank] : bounds[rank + 1], None]
    u = np.pad(np.exp(-20 * (x**2 + (y - 0.3) ** 2)), 1)

    for _ in range(options.steps):
        exchange_halos(u, rank, ranks)
        u[1:-1, 1:-1] += 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])

    strip = u[1:-1, 1:-1]
    heat = strip.sum()
    dist.all_reduce(heat)
    if rank == 0:
        print(f"{ranks} ranks over {dist.get_backend()}: the total heat is {float(heat):.6f}")
    if options.output:
        plate = np.empty((size if rank == 0 else 0, size))
        dist.gather(strip, np.split(plate, bounds[1:-1]) if rank == 0 else None)
        if rank == 0:
            np.save(options.output, plate)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
