"""How a way or a land class is travelled, which settles what slope does to its speed."""

from yomp._runtime.errors import InputError

WALK, CYCLE, DRIVE = range(3)
_NAMES = {"walk": WALK, "walking": WALK, "cycle": CYCLE, "bicycling": CYCLE, "drive": DRIVE, "motorized": DRIVE}
_NAMES |= {"cycling": CYCLE, "driving": DRIVE, "motorised": DRIVE}


def as_mode(text: str) -> int:
    if (name := text.strip().casefold()) not in _NAMES:
        raise InputError(f"There is no mode {text!r}. Use walk, cycle or drive (or WALKING, BICYCLING or MOTORIZED).")
    return _NAMES[name]
