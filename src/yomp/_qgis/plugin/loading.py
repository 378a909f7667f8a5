"""Have Processing add each layer of an output to the project, styled."""

from __future__ import annotations

from typing import Any

from osgeo import ogr
from qgis.core import QgsProcessingContext, QgsRasterLayer, QgsVectorLayer

from .styles import style_raster, style_vector

_STACK = ("raster", "areas", "ways", "stretches", "points")  # from the bottom


def layers_in(path: str) -> dict[str, str]:
    """The address of each layer in a GeoPackage."""
    package = ogr.Open(path)
    return {layer.GetName(): f"{path}|layername={layer.GetName()}" for layer in package or ()}


def load_styled(path: str, title: str, layers: dict[str, str], context: Any) -> None:
    """Does nothing unless the output is to be opened. With no `layers`, it is a raster."""
    pending = context.layersToLoadOnCompletion()
    if path not in pending:
        return
    asked = pending.pop(path)
    for part, address in (layers or {"raster": path}).items():
        # Before 3.32 layers are stacked in the order of their ids, which start with their first names.
        height = _STACK.index(part) if part in _STACK else len(_STACK)
        layer = (QgsVectorLayer if layers else QgsRasterLayer)(address, f"yomp{height}")
        (style_vector if layers else style_raster)(layer)
        name = f"{asked.name or title}: {part}" if len(layers) > 1 else asked.name or title
        details = QgsProcessingContext.LayerDetails(name, asked.project, asked.outputName)
        details.forceName, details.layerSortKey = True, height
        pending[layer.id()] = details
        context.temporaryLayerStore().addMapLayer(layer)
    context.setLayersToLoadOnCompletion(pending)
