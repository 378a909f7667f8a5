"""Which of a track's fixes to leave out: those that are nowhere, repeated, or far astray for a while."""

import numpy as np

from yomp._grid.georeference import WGS84, Georeference
from yomp._questions.tracks.jitter import running_median
from yomp._runtime.arrays import Flags, Floats
from yomp._runtime.errors import warn

_LEAST_JUMP, _JUMP_FACTOR, _JUMP_SPEED = 100.0, 8, 5.0  # metres; and so many times the speed round about, plus m/s
_WILD_SPEED, _WILD_METRES = 70.0, 5000.0  # no traveller goes so fast, or so far in one step of a track with no times
_LONGEST_ASTRAY, _MOST_JUMPS = 1800.0, 50  # seconds, unless its jumps are wild; and jumps within one run


def sound_fixes(name: str, placed: list[Floats], times: list[Floats], scale: Floats) -> list[Flags]:
    """For the segments of a recording, placed in rows and columns."""
    points, clock = np.concatenate(placed), np.concatenate(times)
    ends = np.cumsum([len(each) for each in times])
    is_repeat, is_astray = np.zeros((2, len(clock)), bool)
    timed = np.flatnonzero(np.isfinite(clock))
    is_repeat[timed] = True
    is_repeat[timed[np.unique(np.c_[points, clock][timed], axis=0, return_index=True)[1]]] = False
    seen: set[bytes] = set()
    for own, end in zip(placed, ends, strict=True):
        is_repeat[end - len(own) : end] |= own.tobytes() in seen and np.isnan(clock[end - len(own) : end])
        seen.add(own.tobytes())
    for part in np.split(np.arange(len(clock)), ends[:-1]):
        part = part[~is_repeat[part]]
        is_astray[part] = _astray(points[part] * scale, clock[part])
    for is_dropped, what, code in (
        (is_repeat, "that repeat earlier ones", "fixes-repeated"),
        (is_astray, "that lie far off the rest", "fixes-astray"),
    ):
        if is_dropped.sum() > max(4, len(clock) * 0.02 * (is_dropped is is_repeat)):  # a few are usual
            warn(f"In {name}, {is_dropped.sum():,} points {what} are left out.", code=code)
    return np.split(~(is_repeat | is_astray), ends[:-1])


def is_nowhere(georef: Georeference, points: Floats) -> Flags:
    """A receiver with no fix writes 0,0, or a latitude that cannot be."""
    with np.errstate(invalid="ignore"):
        is_lost = ~np.isfinite(points.sum(axis=1))
        if georef.is_geographic:
            is_lost |= np.abs(georef.centres(points)[:, 1]) > 90
        if georef.is_on_earth and not georef.window.holds(null := georef.positions(np.zeros((1, 2)), WGS84))[0]:
            is_lost |= (np.abs(points + 0.5 - null) < 1).all(axis=1)
    return is_lost


def _astray(places: Floats, clock: Floats) -> Flags:
    """Runs that the track jumps to and back from, and those at its ends that it could not have come from or gone to."""
    is_astray, steps = np.zeros(len(places), bool), np.diff(places, axis=0)
    if len(steps) < 4:
        return is_astray
    is_timed, metres = np.isfinite(clock).all(), np.hypot(*steps.T)
    speeds = metres / (np.abs(np.diff(clock)).clip(min=1) if is_timed else 1)
    is_wild = speeds > _WILD_SPEED if is_timed else metres > _WILD_METRES
    is_sudden = speeds > _JUMP_FACTOR * running_median(speeds, 3) + _JUMP_SPEED
    jumps = np.flatnonzero(
        (metres > _LEAST_JUMP) & (is_sudden | (is_wild & (np.median(is_wild) == 0))) & (is_timed | is_wild)
    ).tolist()
    unmatched = []
    while jumps:
        out, later = jumps.pop(0), jumps[:_MOST_JUMPS]
        is_back = np.hypot(*(steps[out] + steps[later].cumsum(axis=0)).T) < metres[out] / 2
        back = later[is_back.argmax()] if is_back.any() else None
        if back is not None and (is_wild[out] or clock[back] - clock[out] < _LONGEST_ASTRAY):
            is_astray[out + 1 : back + 1], jumps = True, jumps[is_back.argmax() + 1 :]
        elif is_wild[out]:
            unmatched.append(out)
    for jump in unmatched:
        if min(jump + 1, len(steps) - jump) < len(places) / 4:
            is_astray[np.s_[: jump + 1] if jump < len(steps) / 2 else np.s_[jump + 1 :]] = True
    # Where most would go, it is the two ends that are astray.
    return is_astray if is_astray.mean() < 0.5 else ~is_astray if is_wild.any() else np.zeros(len(places), bool)
