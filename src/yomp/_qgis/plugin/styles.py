"""Styles, chosen by what a layer says that it holds: the name of a raster's band, or the fields of a vector layer."""

from __future__ import annotations

from typing import Any

from osgeo import gdal
from qgis import core
from qgis.PyQt.QtGui import QColor

_RED, _BLUE, _ORANGE, _INK, _GREY = "#c81e3c", "#1f4fb4", "#f08a00", "#1c2128", "#7b848f"  # as on yomp's own maps
_COSTS = ("#fde725", "#5ec962", "#21918c", "#3b528b", "#440154")
_TRAFFIC = ("#fdae61", "#f46d43", "#d7301f", "#990000", "#4d0013")
_SHARES = ("#ffffcc", "#a1dab4", "#41b6c4", "#2c7fb8", "#253494")
_MARKERS = {
    "start": ("square", _INK, 3.2),
    "end": ("cross_fill", _INK, 4.2),
    "via": ("diamond", _INK, 3.4),
    "summit": ("triangle", _INK, 4.2),
    "stop": ("circle", "#8c1029", 3.4),
    "skipped": ("circle", _GREY, 2.2),
}
_PER_HOUR = {"s": 3600, "min": 60, "h": 1}


def style_raster(layer: Any) -> None:
    dataset = gdal.Open(layer.source())
    band = dataset.GetRasterBand(1)
    name, unit, provider = band.GetDescription(), band.GetUnitType(), layer.dataProvider()
    try:
        highest = band.ComputeRasterMinMax(False)[1]
    except (RuntimeError, TypeError):  # no cell has a value
        return
    highest = highest if highest > 0 else 1
    if name == "nearest":
        classes = [core.QgsPalettedRasterRenderer.Class(at, _distinct(at), str(at)) for at in range(int(highest) + 1)]
        renderer = core.QgsPalettedRasterRenderer(provider, 1, classes)
    else:
        colours = {"traffic": _TRAFFIC, "spare": _COSTS[::-1]}.get(name, _COSTS)
        steps = {highest * at / 4: QColor(colour) for at, colour in enumerate(colours)}
        if name == "traffic":
            steps = {0: QColor(0, 0, 0, 0), **{1 + round(value * (1 - 1 / highest)): steps[value] for value in steps}}
        ramp = core.QgsColorRampShader(0, highest)
        items = [core.QgsColorRampShader.ColorRampItem(at, colour, _amount(at, unit)) for at, colour in steps.items()]
        ramp.setColorRampItemList(items)
        legend = core.QgsColorRampLegendNodeSettings()
        legend.setUseContinuousLegend(False)  # which would show bare seconds
        ramp.setLegendSettings(legend)
        shader = core.QgsRasterShader()
        shader.setRasterShaderFunction(ramp)
        renderer = core.QgsSingleBandPseudoColorRenderer(provider, 1, shader)
        renderer.setClassificationMin(0)
        renderer.setClassificationMax(highest)
    renderer.setOpacity(1 if name == "traffic" else 0.7)
    layer.setRenderer(renderer)


def _amount(value: float, unit: str) -> str:
    if unit not in _PER_HOUR:
        return f"{value:,.{0 if value >= 100 or value % 1 == 0 else 2}f} {unit}".strip()
    hours = value / _PER_HOUR[unit]
    return f"{hours:.1f} h" if hours >= 2 else f"{hours * 60:.3g} min"


def _distinct(index: int) -> Any:
    return QColor.fromHsvF(index * 0.618034 % 1, 0.45 + 0.15 * (index % 3), 0.9)


def style_vector(layer: Any) -> None:
    fields, shape = layer.fields().names(), core.QgsWkbTypes.displayString(layer.wkbType())
    if "Point" in shape:
        _style_points(layer)
    elif "on_way" in fields:
        _categorise(layer, "on_way", [(0, _line(_ORANGE, 0.9), "Off the ways")])
    elif "from_index" in fields:  # thin, so that the traffic shows
        layer.renderer().setSymbol(_line(_INK, 0.25))
    elif "Line" in shape and set(_values(layer, "name")) == {"Out", "Back"}:
        ways = (("Out", _RED), ("Back", _BLUE))  # each keeps to its right, as they often share their ground
        _categorise(layer, "name", [(name, _line(colour, 0.7, offset=0.6), name) for name, colour in ways])
    elif "Line" in shape:
        layer.renderer().setSymbol(_line(_RED, 0.9))
    elif "people" in fields:
        _style_zones(layer, [field for field in fields if field.startswith("percent_")])
    elif "source" in fields:
        names = {feature["source"]: feature["name"] for feature in layer.getFeatures()}
        _categorise(layer, "source", [(at, _fill(_distinct(at), 110), name) for at, name in names.items()])
    else:  # each isochrone holds those below it, so faint fills add up towards the sources
        layer.renderer().setSymbol(_fill(*(("white", 25) if "level" in fields else ("#21918c", 70))))
        if "level" in fields:
            _label(layer, '"name"', core.QgsPalLayerSettings.Placement.Line)


def _style_points(layer: Any) -> None:
    def marker(shape: str, colour: str, size: float) -> Any:
        outline = {"outline_color": "white", "outline_width": "0.3"}
        return core.QgsMarkerSymbol.createSimple({"name": shape, "color": colour, "size": str(size), **outline})

    kinds, plain = _values(layer, "kind"), ("circle", _INK, 2.8)
    _categorise(layer, "kind", [(kind, marker(*_MARKERS.get(kind, plain)), kind.capitalize()) for kind in kinds])
    # Stops follow the start, in the order of the walk.
    _label(layer, """if("kind" = 'stop', ($id - 1) || '. ', '') || "name" """)


def _style_zones(layer: Any, percents: list[str]) -> None:
    field = max(percents, key=lambda name: float(name.replace("percent_", "").replace("min", "")))
    within, bands = field.replace("percent_", "").replace("min", " min"), []
    for at, colour in enumerate(_SHARES):
        top = 20 * at + 20
        # A sum of shares may pass 100 by rounding.
        bands.append(
            core.QgsRendererRange(20 * at, top + 1e-6, _fill(colour, 230), f"{20 * at} to {top}% within {within}")
        )
    layer.setRenderer(core.QgsGraduatedSymbolRenderer(field, bands))
    _label(layer, f""" "name" || coalesce('\\n' || format_number("{field}", 1) || '%', '') """)


def _values(layer: Any, field: str) -> list[Any]:
    return sorted(layer.uniqueValues(layer.fields().indexOf(field)))


def _categorise(layer: Any, field: str, categories: list[tuple[Any, Any, str]]) -> None:
    layer.setRenderer(core.QgsCategorizedSymbolRenderer(field, [core.QgsRendererCategory(*one) for one in categories]))


def _line(colour: str, width: float, offset: float = 0) -> Any:
    return core.QgsLineSymbol.createSimple(
        {"color": colour, "width": str(width), "offset": str(offset), "capstyle": "round", "joinstyle": "round"}
    )


def _fill(colour: Any, alpha: int) -> Any:
    symbol, colour = core.QgsFillSymbol.createSimple({"outline_color": _INK, "outline_width": "0.3"}), QColor(colour)
    colour.setAlpha(alpha)
    symbol.setColor(colour)
    return symbol


def _label(layer: Any, expression: str, placement: Any = None) -> None:
    halo, text, settings = core.QgsTextBufferSettings(), core.QgsTextFormat(), core.QgsPalLayerSettings()
    halo.setEnabled(True)
    text.setSize(9)
    text.setBuffer(halo)
    settings.setFormat(text)
    settings.fieldName, settings.isExpression, settings.dist = expression.strip(), True, 0 if placement else 1.5
    if placement is not None:
        settings.placement = placement
    layer.setLabeling(core.QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)
