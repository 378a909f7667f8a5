"""Make outputs appear whole or not at all: each is written beside its place, then renamed into it."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from yomp._runtime.errors import InputError

_PREFIX = ".yomp-partial-"
_ZARR_MARKS = (".zgroup", ".zarray", "zarr.json")


def check_target(path: Path, inputs: Iterable[Path], *, overwrite: bool) -> None:
    try:
        if not path.parent.is_dir():
            raise InputError(f"The folder of {path} does not exist. Create it first.")
        if path.exists():
            for source in inputs:
                if source.exists() and any(map(path.samefile, (source, *source.resolve().parents))):
                    raise InputError(f"{path} is an input, and an output never replaces one. Choose another name.")
            is_store = path.suffix.lower() == ".zarr" and any((path / mark).exists() for mark in _ZARR_MARKS)
            if not path.is_file() and not is_store:
                raise InputError(f"{path} exists and is not a file that yomp can replace. Choose another name.")
            if not overwrite:
                raise InputError(f"{path} exists. Add --overwrite to replace it, or choose another name.")
        Path(tempfile.mkdtemp(prefix=_PREFIX, dir=path.resolve().parent)).rmdir()
    except OSError as error:
        raise unwritable(path, error) from None


@contextlib.contextmanager
def staged(targets: Sequence[Path]) -> Iterator[list[Path]]:
    """Paths to write to. They take the targets' places only if the block ends without an error."""
    folders: list[Path] = []
    try:
        folders.extend(Path(tempfile.mkdtemp(prefix=_PREFIX, dir=target.resolve().parent)) for target in targets)
        drafts = [folder / target.name for folder, target in zip(folders, targets, strict=True)]
        yield drafts
        for draft in drafts:
            if draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())  # a full disk may only show here
        for draft, target in zip(drafts, targets, strict=True):
            _replace(draft, target.resolve())
    except OSError as error:
        raise unwritable(", ".join(map(str, targets)), error) from None
    finally:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)


def _replace(draft: Path, target: Path) -> None:
    if not target.is_dir():
        draft.replace(target)
        # GIS programs keep statistics and overviews beside a raster, and would show the old ones.
        for sidecar in (".aux.xml", ".ovr"):
            target.with_name(target.name + sidecar).unlink(missing_ok=True)
        return
    old = target.rename(draft.with_name("replaced"))
    try:
        draft.rename(target)
    except BaseException:
        old.rename(target)
        raise


def unwritable(path: object, error: OSError) -> InputError:
    return InputError(f"{path} could not be written: {error.strerror or error}. Free some space, or write elsewhere.")
