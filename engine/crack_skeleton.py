"""Thins a crack mask to centre lines that have no spurs, run straight through junctions and cross small gaps.

Every decision rests on pixels a few dozen away at most, so neighbouring blocks agree where their halos overlap.
A path is an array of neighbouring (x, y) pixels.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from .crack_chains import HEADING_REACH, angle_between, chains, cheapest_pairs, from_end, headings
from .crack_thinning import thinned

# In pixels. Spurs and crossings are longer still where the crack is wide.
LONGEST_SPUR = 6
LONGEST_CROSSING = 5
WIDEST_GAP = 16
# The sharpest turn through a junction, and onto or off the bridge over a gap.
JUNCTION_TURN = np.radians(60)
GAP_TURN = np.radians(40)

Pixel = tuple[int, int]


def centre_lines(mask: np.ndarray, radii: np.ndarray) -> list[np.ndarray]:
    """`radii` holds each mask pixel's distance from the background."""
    paths = _branches({(x, y) for x, y in thinned(mask).tolist()})
    for _ in range(2):
        paths = _without_spurs(paths, radii)
    paths, junctions = _merged_crossings(paths, radii)
    return _strung(paths, _continuations(paths, junctions)) if paths else []


def _neighbours(pixels: set[Pixel]) -> dict[Pixel, list[Pixel]]:
    """A diagonal step counts only where no corner joins the same two pixels."""
    graph: dict[Pixel, list[Pixel]] = defaultdict(list)
    for x, y in sorted(pixels):
        if right := (x + 1, y) in pixels:
            graph[x, y].append((x + 1, y))
            graph[x + 1, y].append((x, y))
        if below := (x, y + 1) in pixels:
            graph[x, y].append((x, y + 1))
            graph[x, y + 1].append((x, y))
        for other, cornered in (((x + 1, y + 1), below), ((x + 1, y - 1), (x, y - 1) in pixels)):
            if not right and not cornered and other in pixels:
                graph[x, y].append(other)
                graph[other].append((x, y))
    return graph


def _branches(pixels: set[Pixel]) -> list[np.ndarray]:
    """The paths between tips and junctions, and then any rings."""
    graph = _neighbours(pixels)
    nodes = {pixel for pixel, others in graph.items() if len(others) != 2}
    paths = []
    for start in [*sorted(nodes), *graph]:
        while graph[start]:
            path = [start]
            while graph[path[-1]] and (len(path) == 1 or path[-1] not in nodes):
                following = graph[path[-1]].pop()
                graph[following].remove(path[-1])
                path.append(following)
            paths.append(np.array(path))
    return paths


def _tips(paths: list[np.ndarray]) -> list[Pixel]:
    return [(x, y) for path in paths for x, y in (path[0].tolist(), path[-1].tolist())]


def _meetings(places: list[Pixel]) -> dict[Pixel, list[int]]:
    ends = defaultdict(list)
    for end, place in enumerate(places):
        ends[place].append(end)
    return ends


def _without_spurs(paths: list[np.ndarray], radii: np.ndarray) -> list[np.ndarray]:
    """Of a fork at a crack's tip, the longer prong stays."""
    tips = _tips(paths)
    meetings = _meetings(tips)
    spurs: set[int] = set()
    for (x, y), ends in meetings.items():
        limit = LONGEST_SPUR + 2 * radii[y, x]
        loose = [end // 2 for end in ends if len(meetings[tips[end ^ 1]]) == 1 and len(paths[end // 2]) < limit]
        spurs.update(sorted(loose, key=lambda index: len(paths[index]))[: max(len(ends) - 2, 0)])
    paths = [path for index, path in enumerate(paths) if index not in spurs]
    pairs = [ends for ends in _meetings(_tips(paths)).values() if len(ends) == 2]
    return _strung(paths, {end: other for pair in pairs for end, other in (pair, pair[::-1])})


def _merged_crossings(paths: list[np.ndarray], radii: np.ndarray) -> tuple[list[np.ndarray], list[Pixel]]:
    """Thinning turns a crossing into two forks and a short link. Gives the other paths, and where each end lies."""
    tips = _tips(paths)
    meetings = _meetings(tips)
    merged: dict[Pixel, Pixel] = {}
    links = set()
    for index in sorted(range(len(paths)), key=lambda index: len(paths[index])):
        one, other = tips[2 * index : 2 * index + 2]
        forks = all(len(meetings[tip]) > 2 and tip not in merged for tip in (one, other))
        if forks and len(paths[index]) < LONGEST_CROSSING + 3.5 * radii[one[1], one[0]]:
            merged[one] = merged[other] = one
            links.add(index)
    kept = [path for index, path in enumerate(paths) if index not in links]
    return kept, [merged.get(tip, tip) for tip in _tips(kept)]


def _continuations(paths: list[np.ndarray], junctions: list[Pixel]) -> dict[int, int]:
    """Pairs the ends that continue each other best: first at junctions, then across gaps."""
    tips, places = np.array(_tips(paths)), np.array(junctions)
    heading = headings(paths)
    pairs = KDTree(places).query_pairs(WIDEST_GAP, output_type="ndarray")
    pairs = pairs[np.lexsort(pairs.T)]
    one, other = pairs[pairs[:, 0] // 2 != pairs[:, 1] // 2].T
    turn = angle_between(heading[one], -heading[other])
    touching = (places[one] == places[other]).all(1)
    # Measured from a little way back, so that tips a pixel or two apart need not point exactly at each other.
    bridge = tips[other] - tips[one] + (heading[one] - heading[other]) / HEADING_REACH * 2
    swerve = np.maximum(angle_between(heading[one], bridge), angle_between(-heading[other], bridge))
    gap = np.linalg.norm(tips[one] - tips[other], axis=1)
    lengths = np.repeat([len(path) for path in paths], 2)
    # Short cracks in echelon are separate cracks.
    bridged = (swerve < GAP_TURN) & (gap <= 4 + np.minimum(lengths[one], lengths[other]) / 4)
    allowed = (turn < JUNCTION_TURN) & (touching | bridged)
    costs = np.where(touching, turn, JUNCTION_TURN + swerve + gap / WIDEST_GAP)
    return cheapest_pairs(np.c_[one, other][allowed], costs[allowed])


def _strung(paths: list[np.ndarray], partners: dict[int, int]) -> list[np.ndarray]:
    lines = []
    for chain in chains(len(paths), partners):
        parts = [from_end(paths, end) for end in chain]
        rest = [part for before, after in pairwise(parts) for part in (_bridge(before[-1], after[0]), after[1:])]
        lines.append(np.concatenate([parts[0], *rest]))
    return lines


def _bridge(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The pixels after `start`, up to and including `end`. They are the same from either side."""
    steps = np.abs(end - start).max()
    counts = np.arange(1, steps + 1)[:, None]
    return (2 * (start * (steps - counts) + end * counts) + steps) // (2 * max(steps, 1))
