"""Where a network runs, in which precision, and on how many threads."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch
from llvmlite.binding import get_host_cpu_features


def best_device() -> str:
    """A worker never takes the GPU: each would put its own copy there, and CUDA does not survive a fork."""
    if multiprocessing.parent_process() is not None:
        return "cpu"
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def best_precision(device: str) -> torch.dtype:
    """Emulated bfloat16 is several times slower than float32, and a GPU outruns the decoders as it is."""
    return torch.bfloat16 if device == "cpu" and _has_bfloat16() else torch.float32


def _has_bfloat16() -> bool:
    try:
        return torch.backends.mkldnn.is_available() and bool(get_host_cpu_features().get("avx512bf16"))
    except RuntimeError:  # LLVM cannot tell on some systems
        return False


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then round alike for any --jobs, and a forked worker never waits for threads that only its parent has."""
    with ThreadPoolExecutor(1) as elsewhere:  # in this thread, a job's limit on OpenMP hides the user's setting
        threads = elsewhere.submit(torch.get_num_threads).result()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
