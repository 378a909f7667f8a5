"""From OpenStreetMap's tags to speed, mode and access. docs/ways-inputs.md shows this table."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._runtime.arrays import Flags
from yomp._runtime.errors import InputError
from yomp._ways.features import Features, Texts, as_text
from yomp._ways.modes import WALK
from yomp._ways.passage import TRAVEL_MODES, Passage

_WALKED, _CLOSED = math.nan, 0.0
# km/h on the level by (foot, bike, car)
HIGHWAYS = {
    "motorway": (_CLOSED, _CLOSED, 100),
    "trunk": (_WALKED, 18, 80),
    "primary": (_WALKED, 18, 65),
    "secondary": (_WALKED, 18, 55),
    "tertiary": (_WALKED, 18, 45),
    "motorway_link": (_CLOSED, _CLOSED, 50),
    "trunk_link": (_WALKED, 18, 40),
    "primary_link": (_WALKED, 18, 40),
    "secondary_link": (_WALKED, 18, 40),
    "tertiary_link": (_WALKED, 18, 40),
    "unclassified": (_WALKED, 16, 30),
    "road": (_WALKED, 16, 30),
    "residential": (_WALKED, 16, 30),
    "service": (_WALKED, 14, 15),
    "living_street": (_WALKED, 12, 10),
    "track": (_WALKED, 12, 15),
    "cycleway": (_WALKED, 18, _CLOSED),
    "path": (_WALKED, 10, _CLOSED),
    "bridleway": (_WALKED, _WALKED, _CLOSED),
    "footway": (_WALKED, _WALKED, _CLOSED),
    "pedestrian": (_WALKED, _WALKED, _CLOSED),
    "corridor": (_WALKED, _WALKED, _CLOSED),
    "platform": (_WALKED, _WALKED, _CLOSED),
    "steps": (_WALKED, _WALKED, _CLOSED),
}
_BY_PERMISSION = {"foot": _WALKED, "bike": 10, "car": 10}  # where a tag opens what the table does not
_ACCESS_KEYS = {  # each overrides those before it
    "foot": ("access", "foot"),
    "bike": ("access", "vehicle", "bicycle"),
    "car": ("access", "vehicle", "motor_vehicle", "motorcar"),
}
_PERMITTED = {"yes", "designated", "permissive", "official", "destination"}
_FORBIDDEN = {"no", "private", "military", "emergency", "agricultural", "forestry", "delivery", "use_sidepath"}
_AT_GROUND_LEVEL = {"", "no", "false", "0", "boardwalk", "low_water_crossing", "building_passage", "culvert"}
_ONEWAY = {"yes": 1, "true": 1, "1": 1, "-1": -1, "reverse": -1}
_SAC_SCALE = (
    *("strolling", "hiking", "mountain_hiking", "demanding_mountain_hiking"),
    *("alpine_hiking", "demanding_alpine_hiking", "difficult_alpine_hiking"),
)
_GRADES = {name: grade for grade, word in enumerate(_SAC_SCALE) for name in (word, str(grade), f"t{grade}")}
_LIMIT = re.compile(r"(\d+(?:\.\d+)?) ?(mph|km/h)?")
TAGS = {
    *("highway", "name", "ref", "bridge", "tunnel", "sac_scale", "maxspeed", "motorroad", "junction", "cycleway"),
    *("oneway", "oneway:foot", "oneway:bicycle", "access", "foot", "vehicle", "bicycle", "motor_vehicle", "motorcar"),
}


def passage_by_tags(features: Features, travel: str, is_admitted: Flags) -> Passage:
    """The `is_admitted` are ways whatever their kind of highway, unless a tag forbids them."""
    passage, column = Passage.plain(len(features), travel), list(TRAVEL_MODES).index(travel)
    kinds = passage.classes = features.converted("highway", _kind, object)
    own_keys = _ACCESS_KEYS[travel][-2 if travel == "car" else -1 :]
    is_invited = np.any([features.are(key, _PERMITTED) for key in own_keys], axis=0)
    speeds = features.converted("highway", lambda kind: HIGHWAYS.get(_kind(kind), (_CLOSED,) * 3)[column], float)
    speeds[is_invited & features.are("highway", HIGHWAYS.keys() - {"steps"}) & ~(speeds > 0)] = _BY_PERMISSION[travel]
    passage.skip((kinds == "") & ~is_admitted, "no highway tag")
    passage.skip((speeds == _CLOSED) & ~is_admitted, "highway=" + kinds)
    bans = _bans(features, travel)
    passage.skip(bans != "", bans)
    if travel != "car":
        passage.skip(features.are("motorroad", {"yes"}) & ~is_invited, "motorroad=yes")
    if travel == "bike":
        is_rough = (grades_of(features) > 1) & ~is_invited
        speeds[is_rough | features.are("bicycle", {"dismount"})] = _WALKED
        passage.skip(np.isnan(speeds) & features.are("foot", _FORBIDDEN), "foot=" + features.words("foot"))
    if travel == "car":
        speeds = np.minimum(speeds, features.converted("maxspeed", _speed_limit, float))
    passage.modes[np.isnan(speeds)] = WALK
    passage.speeds = np.where(speeds > 0, speeds, np.nan)
    passage.is_bridge = ~(features.are("bridge", _AT_GROUND_LEVEL) & features.are("tunnel", _AT_GROUND_LEVEL))
    passage.directions = _directions(features, travel)
    return passage


def _kind(text: str) -> str:
    return text.casefold().partition(";")[0].strip()


def as_grade(given: Any) -> int:
    if (word := as_text(given).casefold().replace(" ", "_")) not in _GRADES:
        raise InputError(
            f"max_grade is a grade of the SAC hiking scale, not {given!r}. Give 1 to 6, T1 to T6, or a value of "
            "sac_scale such as mountain_hiking. For steepness, use max_slope."
        )
    return _GRADES[word]


def skip_harder(passage: Passage, features: Features, max_grade: int) -> None:
    passage.skip(grades_of(features) > max_grade, "sac_scale=" + features.words("sac_scale"))


def grades_of(features: Features) -> NDArray[np.int8]:
    return features.converted("sac_scale", _hardest, np.int8)


def _hardest(text: str) -> int:
    """A grade that is not understood may be any."""
    words = re.findall(r"\w+", text.casefold())
    return max((_GRADES.get(word, len(_SAC_SCALE) - 1) for word in words), default=-1)


def _bans(features: Features, travel: str) -> Texts:
    """The tag that forbids each way, or ""."""
    bans = np.full(len(features), "", object)
    for key in _ACCESS_KEYS[travel]:
        is_set = ~features.are(key, {"", "unknown"})
        is_banned = features.converted(key, _forbids, bool)
        bans[is_set] = ""
        bans[is_banned] = f"{key}=" + features.words(key)[is_banned]
    return bans


def _forbids(text: str) -> bool:
    return all(word.strip() in _FORBIDDEN for word in text.casefold().split(";"))


def _speed_limit(text: str) -> float:
    found = _LIMIT.fullmatch(text)
    return (float(found[1]) * (1.609344 if found[2] == "mph" else 1) if found else 0) or math.inf


def _directions(features: Features, travel: str) -> NDArray[np.int8]:
    directions = np.zeros(len(features), np.int8)

    def obey(key: str) -> None:
        is_set = ~features.are(key, {""})
        directions[is_set] = features.converted(key, lambda text: _ONEWAY.get(text.casefold(), 0), np.int8)[is_set]

    if travel == "foot":
        obey("oneway:foot")
        return directions
    directions[features.are("junction", {"roundabout", "circular"}) | features.are("highway", {"motorway"})] = 1
    obey("oneway")
    if travel == "bike":
        directions[features.are("cycleway", {"opposite", "opposite_lane", "opposite_track"})] = 0
        obey("oneway:bicycle")
    return directions
