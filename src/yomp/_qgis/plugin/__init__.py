"""yomp in the Processing Toolbox. Enums are named with their scope, which Qt 6 needs and Qt 5 allows."""

from typing import Any


def classFactory(_interface: Any) -> Any:
    from .provider import Plugin

    return Plugin()
