"""One of the user's columns as numbers, and what the summary says of it."""

from dataclasses import dataclass

import numpy as np

from alviz._checks import Floats
from alviz.datasets._phrases import count, listed


@dataclass(frozen=True, eq=False)
class Feature:
    """A user's column as numbers, NaN in its gaps; for categories, positions in levels."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()
    decimal: str = "."  # the sign with which its numbers were written
    has_leading_zeros: bool = False  # as the postcode 08986 has

    @property
    def is_tick_box(self) -> bool:
        """Tell whether it holds one number and gaps, so that filling them would erase it."""
        known = self.values[~np.isnan(self.values)]
        return not self.levels and 0 < known.size < self.values.size and known.min() == known.max()

    @property
    def encoded_names(self) -> list[str]:
        """Name the columns that this becomes; two categories need only one."""
        levels = self.levels[1:] if len(self.levels) == 2 else self.levels
        return [f"{self.name}={level}" for level in levels] or [self.name]


def describe(features: list[Feature], *, scale: bool) -> list[str]:
    """Say what encoding does to each feature."""
    lines = []
    if numeric := [
        feature.name for feature in features if not (feature.levels or feature.is_tick_box)
    ]:
        treatment = "standardised" if scale else "as given"
        lines.append(f"Numbers, {treatment}: {listed(numeric, quote=False)}.")
    if padded := [feature.name for feature in features if feature.has_leading_zeros]:
        lines.append(
            f"Leading zeros suggest codes rather than numbers in {listed(padded)}. Name a column "
            "of codes with categorical=[...], and one that names the rows with index=."
        )
    if levels := [
        f"{f.name} ({len(f.levels) or 2})" for f in features if f.levels or f.is_tick_box
    ]:
        lines.append(f"Categories, as columns of 0 and 1: {listed(levels, quote=False)}.")
    gaps = {f.name: int(np.isnan(f.values).sum()) for f in features if not f.is_tick_box}
    if total := sum(gaps.values()):
        places = listed((f"{name} ({n:,})" for name, n in gaps.items() if n), quote=False)
        lines.append(f"Filled {count(total, 'gap')} with the median or commonest value: {places}.")
    return lines
