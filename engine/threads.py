"""Runs blocks on this machine's cores."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

import cv2
import psutil
import torch

from .blocks import BLOCK, BlockResult, Work
from .devices import MAX_BATCH
from .feedback import Feedback
from .grid import ANCHOR, Window

Item = TypeVar("Item")
# Starts a block, and how many may be under way or waiting to be collected.
Runner = tuple[Callable[[Window], Future[BlockResult]], int]

# Larger blocks waste less on halos. This many bytes, counting one number a pixel over all the blocks under way,
# come to about 1 GB of feature maps.
PIXEL_BYTES = 20_000_000
# However few the cores, no block gets more than this share: very large arrays fragment the heap.
MIN_SHARES = 4
POLL_SECONDS = 0.1


def usable_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, psutil.cpu_count(logical=False) or allowed or 1)


def block_side(work: Work) -> int:
    predictor = work.predictor
    if predictor.device.type != "cpu":
        return min(BLOCK, predictor.network.block)
    shares = max(min(usable_cores(), predictor.network.blocks_at_once), MIN_SHARES)
    with_halo = math.sqrt(PIXEL_BYTES / predictor.dtype.itemsize / shares)
    return min(max(int(with_halo - 2 * work.task.halo) // ANCHOR * ANCHOR, BLOCK // 2), predictor.network.block)


@contextmanager
def on_threads(work: Work, blocks: int) -> Iterator[Runner]:
    """A block to a core is faster than all cores on one block: no core waits while another reads or traces."""
    cores = usable_cores()
    on_cpu = work.predictor.device.type == "cpu"
    per_block = -(-cores // max(min(blocks, work.predictor.network.blocks_at_once), 1)) if on_cpu else 1
    workers = -(-cores // per_block) if on_cpu else cores + MAX_BATCH
    before = torch.get_num_threads(), cv2.getNumThreads()
    cv2.setNumThreads(1)
    pool = ThreadPoolExecutor(workers, "block", torch.set_num_threads, (per_block,))
    stop = Feedback()
    try:
        yield (lambda block: pool.submit(work.run, block, stop.check)), 4 * workers
    finally:
        # A network that is running cannot be interrupted, and nobody needs to wait for it.
        stop.cancelled.set()
        pool.shutdown(wait=False, cancel_futures=True)
        torch.set_num_threads(before[0])
        cv2.setNumThreads(before[1])


def in_order(futures: Iterable[Future[Item]], ahead: int, feedback: Feedback) -> Iterator[Item]:
    """Their results, with no more than `ahead` of them started and not yet taken."""
    upcoming = iter(futures)
    started = deque(islice(upcoming, ahead))
    while started:
        feedback.check()
        if wait([started[0]], POLL_SECONDS).done:
            started.extend(islice(upcoming, 1))
            yield started.popleft().result()


def in_background(call: Callable[[], Item], feedback: Feedback) -> Item:
    """Waits for a call that cannot be interrupted, in a way that can."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(call)
    pool.shutdown(wait=False)
    return next(in_order([future], 1, feedback))
