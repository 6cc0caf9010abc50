"""Takes any task over the imagery, block by block, and closes the seams between blocks."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import shapely

from ..errors import AftermapError
from .blocks import BlockResult, Work, plan_blocks, timing
from .devices import choose_device, load_predictor
from .feedback import Feedback
from .grid import Window
from .imagery import Imagery
from .journal import Journal
from .memory import spare_imports
from .tasks import Objects, Task
from .threads import Runner, block_side, in_order, on_threads
from .vectors import read_area

# How far beyond an extent or mask the imagery is looked at, in grid pixels.
CONTEXT = 288


@dataclass(frozen=True)
class Options:
    model: str | None = None
    device: str = "auto"
    float32: bool = False
    confidence: float | None = None
    # In the imagery's CRS.
    extent: Sequence[float] | None = None
    mask: str | None = None
    scheduler: str | None = None
    # The side of a block, and how far the blocks are shifted, in grid pixels. Neither should change a result.
    block: int | None = None
    offset: int = 0


class Sweep:
    """Making one loads the model, and refuses imagery or an area that it cannot be run on."""

    def __init__(self, imagery: Imagery, task_name: str, options: Options, feedback: Feedback) -> None:
        self.imagery, self.options, self.feedback = imagery, options, feedback
        spare_imports()
        device = choose_device("cpu" if options.scheduler else options.device, feedback)
        self.predictor = load_predictor(options.model, task_name, device, options.float32)
        self.card = self.predictor.card
        self.grid = imagery.grid_for(self.card)
        # In grid pixels: what the user limited the run to, if anything.
        self.area = self._area()
        self.assessed_pixels = 0
        # Summed over the threads.
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._journal: Journal | None = None

    def run(
        self,
        task: Task[Any],
        near: shapely.Geometry | None = None,
        with_assessed: bool = False,
        with_raster: bool = False,
    ) -> Generator[tuple[Objects, BlockResult], None, None]:
        """Finished objects in grid pixels, with their block. Those joined over seams come with an empty one.

        With `near`, a shape in grid pixels, only blocks that it touches are run.
        """
        reach = self.area and self.area.buffer(CONTEXT, join_style="mitre")
        work = Work(self.imagery, self.grid, self.predictor, task, self.area, reach, with_assessed, with_raster)
        blocks = self._blocks(work, near)
        pieces: list[Any] = []
        for index, result in enumerate(self._results(work, blocks, near)):
            self.assessed_pixels += result.assessed_pixels
            for stage, seconds in result.seconds.items():
                self.seconds[stage] += seconds
            pieces += result.pieces
            yield result.objects, result
            last = index == len(blocks) - 1
            if last or blocks[index + 1].y > blocks[index].y:
                with self.timing("objects"):
                    objects, pieces = task.join(pieces, float("inf") if last else blocks[index].bounds[3])
                yield objects, BlockResult()
            self.feedback.progress(0.99 * (index + 1) / len(blocks))

    def timing(self, stage: str) -> AbstractContextManager[None]:
        return timing(self.seconds, stage)

    def forget(self) -> None:
        """Call this once the result is safe. Until then, the same run would resume from its finished blocks."""
        if self._journal:
            self._journal.discard()

    def _area(self) -> shapely.Geometry | None:
        limits = {}
        if self.options.extent:
            limits["extent"] = shapely.box(*self.options.extent)
        if self.options.mask:
            limits["mask"] = read_area(self.options.mask, self.imagery)
        if not limits:
            return None
        area = shapely.intersection_all([*limits.values()])
        if not area.intersection(self.imagery.outline).area:
            raise AftermapError(f"The {' within the '.join(limits)} does not overlap {self.imagery.name}.")
        return self.grid.to_pixels(area)

    def _blocks(self, work: Work, near: shapely.Geometry | None) -> list[Window]:
        wanted = self.grid.to_pixels(self.imagery.footprint)
        wanted = wanted.intersection(work.reach) if work.reach else wanted
        blocks = plan_blocks(wanted, self.options.block or block_side(work), self.options.offset)
        if near is None:
            return blocks
        parts = shapely.STRtree(shapely.get_parts(near))
        return [block for block in blocks if len(parts.query(block.box))]

    def _results(self, work: Work, blocks: list[Window], near: shapely.Geometry | None) -> Iterator[BlockResult]:
        journal = self._journal = Journal(work, self.options.confidence, near and near.wkb)
        if finished := sum(map(journal.holds, blocks)):
            self.feedback.info(f"Resuming an interrupted run: {finished} of {len(blocks)} blocks are already done.")
        with self._runner(work, len(blocks) - finished) as (submit, ahead):

            def start(block: Window) -> Future[BlockResult]:
                if (result := journal.load(block)) is None:
                    return submit(block)
                future: Future[BlockResult] = Future()
                future.set_result(result)
                return future

            for block, result in zip(blocks, in_order(map(start, blocks), ahead, self.feedback), strict=True):
                if result.seconds:
                    journal.save(block, result)
                yield result

    def _runner(self, work: Work, blocks: int) -> AbstractContextManager[Runner]:
        at = f"Model {self.card.label}, at {self.grid.pixel_m * 100:.3g} cm a pixel."
        if not self.options.scheduler:
            self.feedback.info(f"{at} Device: {self.predictor.description}.")
            return on_threads(work, blocks)
        from .cluster import on_cluster

        self.feedback.info(at)
        return on_cluster(work, self.options.scheduler, self.options.device, self.feedback)
