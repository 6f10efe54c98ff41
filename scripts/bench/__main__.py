"""Usage: python -m scripts.bench [PART…]. Prints Markdown; needs JSRDA_TEST_DATA."""

import os
import platform
import sys
from importlib import import_module

from threadpoolctl import threadpool_info

COMPARISONS = ("extraction", "encoding", "sources", "methods", "interfaces", "events")
IN_SCALE = ("ixmas", "wvu", "recording")  # the other parts each have a module
FULL_SIZE = (*IN_SCALE, "footage", "growth", "learning")


def main(parts: list[str]) -> None:
    parts = [name for part in parts or COMPARISONS for name in (FULL_SIZE if part == "scale" else [part])]
    if unknown := set(parts) - {*COMPARISONS, *FULL_SIZE}:
        sys.exit(f"{min(unknown)}: choose from {', '.join([*COMPARISONS, *FULL_SIZE])} or scale")
    if compared := [part for part in parts if part in COMPARISONS]:
        if "JSRDA_TEST_DATA" not in os.environ:
            sys.exit("Set JSRDA_TEST_DATA to the folder with ixmas-subset/, idt/ and timing/: see docs/performance.md")
        compare(compared)
    for part in (part for part in parts if part in FULL_SIZE):
        getattr(import_module(f"scripts.bench.{'scale' if part in IN_SCALE else part}"), part)()


def compare(parts: list[str]) -> None:
    modules = [import_module(f"scripts.bench.{part}") for part in parts]
    kernels = {str(pool.get("architecture")) for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(f"{platform.machine()}, {os.cpu_count()} cores, BLAS kernels for {', '.join(sorted(kernels))}\n")
    print("| Work | Peer | Ours, s | Peer, s | Gain | Ours, MB | Peer, MB | Note |\n" + "|---" * 8 + "|")
    for module in modules:
        for row in module.run():
            ours, peer = row.ours, row.peer
            times = f"{ours.seconds:.3g} | {peer.seconds:.3g} | {peer.seconds / ours.seconds:.3g}×"
            memory = f"{ours.peak_megabytes:.0f} | {peer.peak_megabytes:.0f}"
            print(f"| {row.work} | {row.peer_name} | {times} | {memory} | {row.note} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
