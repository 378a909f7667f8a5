"""One HTML file that holds all it needs. Users' text reaches its scripts only as JSON, and then as text nodes."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

_SCRIPTS = "dom text cells mgrs position readings ground answer labels charts tables summary pointing layout main"
_MOUNT = 'yomp.view = yomp.mount(document.getElementById("yomp"), yomp.data);'


def assets() -> tuple[str, str]:
    """The CSS and the JavaScript, each with Leaflet's first."""
    from xstatic.pkg import leaflet

    style, script = (Path(leaflet.BASE_DIR, f"leaflet.{kind}").read_text("utf-8") for kind in ("css", "js"))
    script = re.sub(r"//# sourceMappingURL=.*", "", script)
    own = "\n".join(_static(f"{name}.js") for name in _SCRIPTS.split())
    notice = f"/*\n{_static('leaflet-licence.txt')}*/"
    return style + _static("page.css"), f'{notice}\n{script}\n(() => {{\n"use strict";\n{own}}})();'


def document(
    data: dict[str, Any], *, style: str = "", scripts: Sequence[str] = (), controls: str = "", connect: str = "'none'"
) -> str:
    """The page for some `page_data`, mounted as `yomp.view` before any of `scripts` runs.

    `controls` is trusted HTML that goes above the summary. `connect` is where the page may send requests.
    """
    own_style, own_script = assets()
    programs = [own_script, _MOUNT, *scripts]
    hashes = (base64.b64encode(hashlib.sha256(program.encode()).digest()).decode() for program in programs)
    return Template(_static("page.html")).substitute(
        title=html.escape(data["answer"]["title"] if data.get("answer") else "yomp"),
        hashes=" ".join(f"'sha256-{each}'" for each in hashes),
        connect=connect,
        style=own_style + style,
        controls=controls,
        data=json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
        scripts="\n".join(f"<script>{program}</script>" for program in programs),
    )


def _static(name: str) -> str:
    return resources.files(__package__).joinpath("static", name).read_text("utf-8")
