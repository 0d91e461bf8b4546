"""Install a conda-forge package into a folder, where there is no micromamba: conda_install.py FOLDER PACKAGE"""

import asyncio
import sys

import rattler


async def install(folder: str, package: str) -> None:
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
