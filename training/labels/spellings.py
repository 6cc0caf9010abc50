"""Turns the values that people type for a grade into classes."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from ...errors import AftermapError
from ...schema import GRADES, probability_field
from ..surveys import UNGRADED
from .statements import BACKGROUND, UNKNOWN

SYNONYMS = {
    "intact": ("basically intact", "undamaged", "no damage", "基本完好", "完好"),
    "slight": ("slight damage", "slightly damaged", "轻微破坏", "轻微", "輕微破壞"),
    "severe": ("severe damage", "severely damaged", "严重破坏", "严重", "嚴重破壞"),
    "collapsed": ("collapse", "倒塌"),
}
# What a mapping may name besides a class.
SPECIAL_KINDS = {"ungraded": UNGRADED, "ignore": UNKNOWN, "background": BACKGROUND}
ANY_OTHER = "*"
MAX_CLASSES = 64
VALUES_NAMED = 8


def plain(value: object) -> str:
    """One spelling for any letter case, spacing and character width, and for 2, 2.0 and "02". Missing is empty."""
    text = unicodedata.normalize("NFKC", "" if value is None else str(value))
    text = "".join(letter for letter in text if letter.isprintable() or letter.isspace())
    try:
        number = float(text)
    except ValueError:
        return " ".join(re.sub(r"[-_]", " ", text).casefold().split())
    return "" if math.isnan(number) else f"{number:.15g}"


def split_list(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,;\n，；、]", text) if item.strip()]


def check_classes(classes: Sequence[str]) -> None:
    if not 1 <= len(classes) <= MAX_CLASSES:
        raise AftermapError(f"A model has 1 to {MAX_CLASSES} classes, not {len(classes)}.")
    if reserved := [name for name in classes if plain(name) in SPECIAL_KINDS]:
        raise AftermapError(f"A class cannot be called {reserved[0]!r}: the word has a meaning in a mapping.")
    fields = [plain(probability_field(name)) for name in classes]
    if alike := [name for name, field in zip(classes, fields, strict=True) if fields.count(field) > 1]:
        raise AftermapError(f"The classes {named(alike)} must differ in their first eight letters, which name a field.")


def named(values: Iterable[object]) -> str:
    """The first few values, for a message."""
    texts = [repr(str(value)[:40]) for value in values]
    more = f" and {len(texts) - VALUES_NAMED} more" if len(texts) > VALUES_NAMED else ""
    return ", ".join(texts[:VALUES_NAMED]) + more


class Spellings:
    """The classes, and every value that stands for one. `mapping` reads like "1=intact, 2=slight, tree=background"."""

    def __init__(self, classes: Sequence[str] = GRADES, mapping: str = "") -> None:
        check_classes(classes)
        self.classes = tuple(classes)
        own = {plain(name): index for index, name in enumerate(classes)}
        synonyms = {word: own[grade] for grade in SYNONYMS if grade in own for word in SYNONYMS[grade]}
        self.mapped = _parse(mapping, {**synonyms, **own, **SPECIAL_KINDS}, classes)
        self.known = {"": UNGRADED, **synonyms, **own, **self.mapped}

    def recognises(self, values: Iterable[object]) -> bool:
        """Whether these values are grades, by their words or by the mapping."""
        spelt = {plain(value) for value in set(values)} - {""}
        return bool(spelt) and spelt <= self.known.keys()

    def kinds(self, values: Sequence[object], where: str) -> np.ndarray:
        other = self.mapped.get(ANY_OTHER)
        kinds = {value: self.known.get(plain(value), other) for value in dict.fromkeys(values)}
        if unknown := [value for value, kind in kinds.items() if kind is None]:
            raise AftermapError(
                f"{where} has values that are none of {', '.join(self.classes)}: {named(unknown)}. Correct them, "
                f'state what they mean in a mapping (--grades "{plain(unknown[0])[:40]}={self.classes[0]}, ..."), '
                "or give your own list of classes (--classes)."
            )
        return np.array([kinds[value] for value in values], int)


def _parse(mapping: str, targets: dict[str, int], classes: Sequence[str]) -> dict[str, int]:
    parsed: dict[str, int] = {}
    for entry in split_list(mapping):
        value, *rest = re.split(r"[=:＝：](?=[^=:＝：]*$)", entry)
        if not rest:
            raise AftermapError(
                f"The mapping's entry {entry!r} is not of the form value=class, such as 1={classes[0]}."
            )
        kind = targets.get(plain(rest[0]))
        if kind is None:
            raise AftermapError(f"The mapping's entry {entry!r} names none of {', '.join([*classes, *SPECIAL_KINDS])}.")
        if parsed.setdefault(plain(value), kind) != kind:
            raise AftermapError(f"The mapping gives {value.strip()!r} two meanings.")
    return parsed
