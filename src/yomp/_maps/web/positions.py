"""What the page needs to turn a place on the map into coordinates, with no projection library."""

from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from yomp._maps.view import View
from yomp._runtime.arrays import Floats

_DEGREES = (3, 6, 12, 20)
_CLOSE = 2e-9  # radians, about a centimetre


def positions_data(view: View) -> dict[str, Any]:
    georef = view.graph.georef
    return {
        "transform": list(georef.terms) if georef.placed and not georef.is_geographic else None,
        "sphere": _sphere(view) if georef.has_ellipsoid else None,
        "isOnEarth": georef.is_on_earth,
    }


def _sphere(view: View) -> dict[str, Any] | None:
    """Chebyshev series for a place's unit vector, which is smooth even at a pole or the antimeridian.

    `error` is the worst in degrees, at points that were not fitted. It is large only if the projection has a cut.
    """
    fit = None
    for degree in _DEGREES:
        nodes, vectors = _vectors(view, chebyshev.chebpts2(2 * degree))
        checks, expected = _vectors(view, np.linspace(-1, 1, 37))
        if not (len(nodes) and len(checks)):
            break
        terms = np.linalg.lstsq(_basis(nodes, degree), vectors)[0]
        error = np.linalg.norm(_basis(checks, degree) @ terms - expected, axis=1).max()
        if fit is None or np.degrees(error) < fit["error"]:
            fit = {"degree": degree, "terms": terms.tolist(), "error": float(np.degrees(error))}
        if error < _CLOSE:
            break
    return fit


def _basis(points: Floats, degree: int) -> Any:
    return chebyshev.chebvander2d(points[:, 0], points[:, 1], [degree, degree])


def _vectors(view: View, ticks: Floats) -> tuple[Floats, Floats]:
    """A lattice from -1 to 1 over the view, less its points that have no longitude, and their unit vectors."""
    nodes = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    with np.errstate(invalid="ignore"):
        cells = (nodes + 1) / 2 * view.window.shape + view.window.corner - 0.5
        lons, lats = np.radians(view.graph.georef.lonlats(cells)).T
        vectors = np.column_stack([np.cos(lats) * np.cos(lons), np.cos(lats) * np.sin(lons), np.sin(lats)])
    is_known = np.isfinite(vectors).all(axis=1)
    return nodes[is_known], vectors[is_known]
