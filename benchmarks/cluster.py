"""A surface on two workers, file to file: `python benchmarks/cluster.py`. It needs about 10 GB of disk."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import rasterio
import rasters
from measuring import compare, run
from processes import YOMP, geotiff_profile
from rasterio.windows import Window
from report import table

CLUSTER = ("--cluster", "local", "--workers", "2", "--memory", "1.5GB")


def write_friction(path: Path, side: int) -> None:
    """The roads raster, mirrored over and over so that its roads join up."""
    tile = rasters.roads(2048)
    with rasterio.open(path, "w", tiled=True, compress="deflate", **geotiff_profile(side, side)) as dataset:
        for top in range(0, side, 2048):
            for left in range(0, side, 2048):
                part = tile[:: (-1) ** (top // 2048), :: (-1) ** (left // 2048)][: side - top, : side - left]
                dataset.write(part, 1, window=Window(left, top, *part.shape[::-1]))


def command(folder: Path, side: int, output: str) -> tuple[object, ...]:
    source = f"{side // 2},{side // 2}"
    return (
        *YOMP,
        "surface",
        "--friction",
        folder / f"{side}.tif",
        "--cells",
        "--from",
        source,
        "-o",
        folder / output,
        "--overwrite",
    )


def largest_process(arguments: tuple[object, ...]) -> int:
    """Run a command, and give the highest resident memory that it or any process under it was seen to have."""
    process, peak = psutil.Popen([str(part) for part in arguments], stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error, OSError, IndexError):
            for member in (process, *process.children(recursive=True)):
                # Linux keeps the high-water mark, which no sampling can miss.
                status = Path(f"/proc/{member.pid}/status")
                mark = int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 if status.exists() else 0
                peak = max(peak, mark, member.memory_info().rss)
        time.sleep(0.2)
    assert process.returncode == 0
    return peak


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_friction(folder / "8192.tif", 8192)
        in_memory = {"yomp in memory": lambda: run(*command(folder, 8192, "whole.tif"))}
        print(
            table(
                compare(
                    "Cluster, 8192 x 8192", lambda: run(*command(folder, 8192, "blocks.tif"), *CLUSTER), in_memory, 3
                )
            )
        )
        with rasterio.open(folder / "whole.tif") as whole, rasterio.open(folder / "blocks.tif") as blocks:
            assert np.array_equal(whole.read(1), blocks.read(1))

        write_friction(folder / "20000.tif", 20_000)
        began = time.perf_counter()
        peak = largest_process((*command(folder, 20_000, "blocks.tif"), *CLUSTER))
        took = time.perf_counter() - began
        print(f"\n20,000 x 20,000 on two workers: {took:.0f} s; largest process {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
