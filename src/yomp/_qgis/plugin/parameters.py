"""From the fields and outputs of a form to Processing's parameters."""

from __future__ import annotations

from typing import Any

from qgis import core

_SOURCE = core.QgsProcessing.SourceType
_SOURCES = {
    "raster": _SOURCE.TypeRaster,
    "vector": _SOURCE.TypeVectorAnyGeometry,
    "points": _SOURCE.TypeVectorPoint,
    "places": _SOURCE.TypeVector,
    "table": _SOURCE.TypeVector,
    "file": _SOURCE.TypeFile,
}
_PLAIN = {
    "text": core.QgsProcessingParameterString,
    "boolean": core.QgsProcessingParameterBoolean,
    "point": core.QgsProcessingParameterPoint,
    "crs": core.QgsProcessingParameterCrs,
    "raster": core.QgsProcessingParameterRasterLayer,
    "file": core.QgsProcessingParameterFile,
}


def input_parameter(field: dict[str, Any]) -> Any:
    parameter = _of_kind(
        field, field["name"], field["label"], defaultValue=field["default"], optional=field["optional"]
    )
    parameter.setHelp(field["help"])
    if field["advanced"]:
        parameter.setFlags(parameter.flags() | core.QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return parameter


def _of_kind(field: dict[str, Any], *names: str, **more: Any) -> Any:
    kind = field["kind"]
    if field["many"]:
        return core.QgsProcessingParameterMultipleLayers(*names, _SOURCES[kind], **more)
    if kind == "choice":
        return core.QgsProcessingParameterEnum(*names, field["choices"], usesStaticStrings=True, **more)
    if kind == "folder":
        return core.QgsProcessingParameterFile(*names, core.QgsProcessingParameterFile.Behavior.Folder, **more)
    if kind in ("integer", "number"):
        types = core.QgsProcessingParameterNumber.Type
        more.update({} if field["least"] is None else {"minValue": field["least"]})
        return core.QgsProcessingParameterNumber(*names, types.Integer if kind == "integer" else types.Double, **more)
    if kind in _PLAIN:
        return _PLAIN[kind](*names, **more)
    return core.QgsProcessingParameterFeatureSource(*names, [_SOURCES[kind]], **more)


def output_parameter(output: dict[str, Any]) -> Any:
    names, more = (output["name"], output["label"]), {"optional": True, "createByDefault": output["wanted"]}
    if output["kind"] == "vector":
        return core.QgsProcessingParameterVectorDestination(*names, **more)
    if output["kind"] == "raster":
        return core.QgsProcessingParameterRasterDestination(*names, **more)
    formats = ";;".join(f"{suffix[1:].upper()} files (*{suffix})" for suffix in output["suffixes"])
    return core.QgsProcessingParameterFileDestination(*names, formats, **more)
