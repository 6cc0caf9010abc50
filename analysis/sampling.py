"""Totals corrected by a random sample, stratified by the model's own grade.

Objects that were reviewed before the sample began are known exactly. The others are its frame. A frame object stays
in the frame when it is later reviewed by choice, since the chosen ones are no fair sample of the rest.
"""

from __future__ import annotations

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..schema import DRAWN, LATER, PENDING, REJECTED

Z_95 = 1.959964


class State(NamedTuple):
    """All that the totals need to know of an object. Ruptures have one class."""

    predicted: str
    damage: str
    review: str
    sample: str

    @property
    def in_frame(self) -> bool:
        return bool(self.predicted) and (self.review == PENDING or self.sample in (DRAWN, LATER))

    @property
    def drawn(self) -> bool:
        return self.sample == DRAWN and self.review != PENDING

    def is_a(self, name: str) -> bool:
        return self.damage == name and self.review != REJECTED


class Estimate(NamedTuple):
    total: float
    low: float
    high: float


def draw_order(frame: Mapping[int, tuple[str, str]]) -> list[int]:
    """The ids of a frame of (stratum, uid) in random order, the same every time so that no draw can be dodged.

    Strata are interleaved in proportion to the square root of their size, which serves rare and common grades alike.
    """
    strata = defaultdict(list)
    for fid, (stratum, uid) in frame.items():
        strata[stratum].append((hashlib.blake2b(f"{uid or fid}".encode(), digest_size=8).digest(), fid))
    turns = [
        (rank / math.sqrt(len(members)), fid)
        for members in strata.values()
        for rank, (_, fid) in enumerate(sorted(members))
    ]
    return [fid for _, fid in sorted(turns)]


def sample_size(states: Mapping[State, int]) -> int:
    return sum(count for state, count in states.items() if state.drawn)


def estimates(states: Mapping[State, int], classes: Sequence[str]) -> dict[str, Estimate]:
    """Each class's total with a 95% interval, from the number of objects in each state."""
    return {name: _estimate({state: count for state, count in states.items() if count}, name) for name in classes}


def _estimate(states: Mapping[State, int], name: str) -> Estimate:
    sizes, drawn, hits = Counter[str](), Counter[str](), Counter[str]()
    total = certain = unseen = 0.0
    for state, count in states.items():
        if state.in_frame:
            sizes[state.predicted] += count
            drawn[state.predicted] += count * state.drawn
            hits[state.predicted] += count * (state.drawn and state.is_a(name))
        else:
            total += count * state.is_a(name)
        if state.in_frame and state.review == PENDING:
            unseen += count
        else:
            certain += count * state.is_a(name)
    below = above = 0.0
    for stratum, size in sizes.items():
        share, low, high = _share(hits[stratum], drawn[stratum], size, guess=float(stratum == name))
        total += size * share
        # The strata's distances to their own limits add like standard errors.
        below, above = math.hypot(below, size * (share - low)), math.hypot(above, size * (high - share))
    return Estimate(*(min(max(value, certain), certain + unseen) for value in (total, total - below, total + above)))


def _share(hits: int, drawn: int, size: int, guess: float) -> tuple[float, float, float]:
    """Wilson's interval for a finite stratum. Unlike the usual one, it has a width when no error was found."""
    if not drawn:
        return guess, 0.0, 1.0
    share, spread = hits / drawn, Z_95**2 * (1 - drawn / size) / drawn
    centre = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return share, centre - margin, centre + margin
