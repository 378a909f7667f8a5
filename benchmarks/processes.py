"""Whole commands, from file to file, beside GRASS."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasters
from measuring import Row, compare, run
from numpy.testing import assert_allclose

YOMP = (sys.executable, "-m", "yomp")
SIDE, CELL, WEST, NORTH = 2048, 30, 400_000, 5_000_000


def geotiff_profile(rows: int, cols: int) -> dict[str, Any]:
    transform = rasterio.Affine(CELL, 0, WEST, 0, -CELL, NORTH)
    return {"height": rows, "width": cols, "count": 1, "dtype": "float32", "crs": "EPSG:32632", "transform": transform}


def grass() -> Iterator[Row]:
    """GRASS is given its location ready made, links the input instead of importing it, and has 4 GB."""
    start = f"start_coordinates={WEST + CELL * (SIDE // 2 + 0.5)},{NORTH - CELL * (SIDE // 2 + 0.5)}"
    cases = (
        ("r.walk", rasters.hills, ("--elevation", "in.tif", "--model", "grass"), "elevation=input friction=zero", 1),
        ("r.cost", rasters.smooth, ("--friction", "in.tif"), "input=input", CELL),
    )
    version = f"GRASS {run('grass', '--config', 'version').strip()}" if shutil.which("grass") else None
    for module, make, layers, inputs, scale in cases:
        with tempfile.TemporaryDirectory() as folder:
            with rasterio.open(Path(folder, "in.tif"), "w", **geotiff_profile(SIDE, SIDE)) as dataset:
                dataset.write(make(SIDE), 1)
            script = (
                "r.external in.tif output=input && g.region raster=input && "
                f"{module} {inputs} output=costs {start} memory=4000 && r.out.gdal -c costs output=grass.tif"
            )

            def in_grass(script: str = script, folder: str = folder) -> None:
                run("grass", "place/PERMANENT", "--exec", "sh", "-c", f"export GRASS_OVERWRITE=1; {script}", cwd=folder)

            def in_yomp(layers: tuple[str, ...] = layers, folder: str = folder) -> None:
                centre = f"{SIDE // 2},{SIDE // 2}"
                run(*YOMP, "surface", *layers, "--cells", "--from", centre, "-o", "yomp.tif", "--overwrite", cwd=folder)

            if version:
                run("grass", "-c", "in.tif", "-e", "place", cwd=folder)
                in_grass("r.mapcalc 'zero = 0'")
                in_grass()
                in_yomp()
                assert_allclose(_band(folder, "yomp.tif"), _band(folder, "grass.tif") * scale, rtol=1e-5)
            yield from compare(
                f"File to file, as {module}",
                in_yomp,
                {f"{version or 'GRASS'} {module}": in_grass if version else None},
                3,
            )


def _band(folder: str, name: str) -> Any:
    with rasterio.open(Path(folder, name)) as dataset:
        return dataset.read(1)


def start_up() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(grid := Path(folder, "grid.npy"), np.ones((50, 50)))
        (sample := Path(folder, "4485.in")).write_text("3\n5 5 4\n3 9 1\n3 2 7\n0\n")
        commands = {
            "yomp judge on a sample": ("judge", "4485", sample),
            "A tiny route": ("route", "--friction", grid, "--from", "0,0", "--to", "9,9"),
        }
        for work, command in commands.items():
            bare = {"python -c 'import numpy'": lambda: run(sys.executable, "-c", "import numpy")}
            yield from compare(f"{work}, whole process", lambda command=command: run(*YOMP, *command), bare, 21)


def first_run() -> Iterator[Row]:
    """Matplotlib's list of fonts starts empty too."""

    def demo(is_first: bool) -> None:
        with tempfile.TemporaryDirectory() as folder:
            empty = dict.fromkeys(("YOMP_CACHE_DIR", "MPLCONFIGDIR"), folder) if is_first else {}
            run(*YOMP, "demo", cwd=folder, env=os.environ | empty)

    demo(False)
    yield from compare("yomp demo on an empty cache", lambda: demo(True), {"yomp demo again": lambda: demo(False)}, 3)
