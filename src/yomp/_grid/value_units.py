"""What a raster's tags say of the unit of its values."""

import math
from typing import Any, NamedTuple

from yomp._text.units import metres_per, stated_unit


class ValueUnit(NamedTuple):
    """A file does not say whether it holds heights, so a problem with the unit waits until it is used as such."""

    metres: float | None = None  # in one unit, if that is a length
    other: str | None = None  # a tag that is no known length
    problem: str | None = None  # why the values cannot be taken for heights


def value_unit(tag: object, crs: Any) -> ValueUnit:
    text, (crs_text, crs_metres) = stated_unit(tag), vertical_unit(crs)
    if text is None or text == crs_text:
        return ValueUnit(crs_metres)
    if (metres := metres_per(text)) is None:
        return ValueUnit(None, text, f"are tagged {text!r}, which is no known unit of height")
    if crs_metres and not math.isclose(metres, crs_metres, rel_tol=1e-4):  # any foot agrees with any other
        return ValueUnit(metres, None, f"are tagged {text!r}, but its CRS counts heights in {crs_text!r}")
    return ValueUnit(metres)


def vertical_unit(crs: Any) -> tuple[str | None, float | None]:
    """The name and length of the unit of a compound CRS's heights."""
    if crs is None or not crs.is_compound or (axis := crs.axis_info[-1]).direction not in ("up", "down"):
        return None, None
    return axis.unit_name, metres_per(axis.unit_name) or axis.unit_conversion_factor
