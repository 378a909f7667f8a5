"""`follow` and `fit`. They take files as well as lines, so they stand above both the readers and the questions."""

import os
from collections.abc import Iterable
from typing import Any

from yomp._grid.arguments import Shapes
from yomp._grid.places import Place
from yomp._grid.point_style import PointStyle
from yomp._io.tracks import points_as_track, read_track
from yomp._questions.result import keeps_warnings
from yomp._questions.route_result import Route
from yomp._questions.tracks.fit import fit_pace
from yomp._questions.tracks.fit_result import Fit
from yomp._questions.tracks.follow import follow_track
from yomp._questions.tracks.follow_result import FollowedRoute
from yomp._questions.tracks.recording import Recording, as_recording
from yomp._runtime.errors import InputError
from yomp._terrain.graph import Graph
from yomp._terrain.terrain import Terrain, graph_of

Followed = str | os.PathLike[str] | Route | Shapes | Iterable[Place] | Recording


@keeps_warnings
def follow(terrain: Terrain, track: Followed) -> FollowedRoute:
    """The `Route` along a given line: a file, a Shapely line, a GeoDataFrame or a list of places.

    For a timed track it also has `elapsed`, `moving` and `planned`, in seconds. `gaps` lists the stretches that are
    off the raster, on a barrier or not recorded, each of which is warned of.
    """
    graph = graph_of(terrain)
    return follow_track(graph, _recording(track, graph))


@keeps_warnings
def fit(terrain: Terrain, tracks: Followed | Iterable[Followed], *, moving: bool = False) -> Fit:
    """A walker's pace from files of timed tracks, to give as `model`. Stops are included, unless `moving`."""
    graph = graph_of(terrain)
    is_one = isinstance(tracks, str | os.PathLike) or hasattr(tracks, "columns")
    if not (listed := [*tracks] if isinstance(tracks, Iterable) and not is_one else [tracks]):
        raise InputError("There are no tracks. Give one or more files, as they were recorded.")
    return fit_pace(graph, [_recording(track, graph) for track in listed], bool(moving))


def _recording(track: Any, graph: Graph) -> Recording:
    if isinstance(track, str | os.PathLike):
        return read_track(track, PointStyle(graph.georef))
    if hasattr(track, "geometry") and hasattr(track, "columns"):
        points = points_as_track("the track", track.geometry.array, track, track.crs)
        if points and points.is_gps:
            return points
    return as_recording(track, graph.georef)
