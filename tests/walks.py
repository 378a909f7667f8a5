"""Made-up GPS tracks of a walker whose pace is known."""

import datetime

import numpy as np
import pyproj
from samples import hills
from scipy.signal import lfilter

import yomp

CELL, WEST, NORTH, CRS = 30.0, 500_000.0, 5_000_000.0, "EPSG:32632"
START = datetime.datetime(2027, 6, 21, 7, tzinfo=datetime.UTC)


def grid(values):
    return yomp.Grid(values, transform=(CELL, 0, WEST, 0, -CELL, NORTH), crs=CRS)


def ground(**rules):
    return yomp.Terrain(elevation=grid(hills(200, 200) * 0.6), **rules)


def xys(points):
    return np.add((WEST, NORTH), (np.array(points, float)[:, ::-1] + 0.5) * (CELL, -CELL))


def winding(seed):
    """About 8 km, as (row, col)."""
    turn, phase = np.linspace(0, 5, 400), np.random.default_rng(seed).uniform(0, 6)
    radius = 50 + 8 * np.sin(5 * turn + phase)
    return 100 + radius[:, None] * np.c_[np.sin(turn + phase), np.cos(turn + phase)]


def record(route, seed=0, every=5.0, noise=0.0, memory=0.0, stops=()):
    """Fixes along a route at its own times: x, y and seconds. Each of `stops` is a share of the way and a duration."""
    rng, spent, points = np.random.default_rng(seed), route._line.spent.copy(), xys(route._line.vertices)
    for share, seconds in stops:
        at = int(share * len(spent))
        spent, points = np.r_[spent[: at + 1], spent[at:] + seconds], np.r_[points[: at + 1], points[at:]]
    times = np.r_[np.arange(0, spent[-1], every), spent[-1]]
    kept = np.exp(-every / memory) if memory else 0
    errors = lfilter([np.sqrt(1 - kept**2)], [1, -kept], rng.normal(0, noise, (2, len(times))))
    return np.c_[(np.array([np.interp(times, spent, axis) for axis in points.T]) + errors).T, times]


def lonlats(fixes):
    return np.transpose(pyproj.Transformer.from_crs(CRS, 4326, always_xy=True).transform(*fixes[:, :2].T))


def moment(seconds):
    return START + datetime.timedelta(seconds=round(seconds))


def save_gpx(path, *segments):
    text = '<gpx version="1.1" creator="watch" xmlns="http://www.topografix.com/GPX/1/1"><trk>'
    for fixes in segments:
        times = ["" if np.isnan(each) else f"<time>{moment(each).isoformat()}</time>" for each in fixes[:, 2]]
        points = (f'<trkpt lat="{y:.7f}" lon="{x:.7f}">{t}</trkpt>' for (x, y), t in zip(lonlats(fixes), times))  # noqa: B905
        text += f"<trkseg>{''.join(points)}</trkseg>"
    path.write_text(f"{text}</trk></gpx>")
    return path
