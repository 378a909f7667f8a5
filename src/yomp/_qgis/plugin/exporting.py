"""From a QGIS layer to a file in which yomp finds what QGIS shows."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsWkbTypes,
)

_WITH_NOTES = (".gpx", ".kml", ".kmz")  # yomp reads fields from their descriptions, which a copy would lose


def wkt_of(crs: Any) -> str:
    return crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED)


def file_of(layer: Any) -> Path | None:
    path = _parts_of(layer).get("path")
    return Path(path) if path else None


def _parts_of(layer: Any) -> dict[str, Any]:
    return QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())


def raster_file(layer: Any, folder: Path, feedback: Any) -> str:
    if layer.providerType() != "gdal":
        raise QgsProcessingException(f"{layer.name()} is not a raster file. Export it as a GeoTIFF first.")
    provider, source = layer.dataProvider(), layer.source().partition("|option:")[0]
    dataset = gdal.Open(source)
    if dataset.GetGeoTransform(can_return_null=True) is None:
        raise QgsProcessingException(f"{layer.name()} has no place on the map. Georeference it first.")
    if any(provider.userNoDataValues(band + 1) for band in range(layer.bandCount())):
        feedback.pushWarning(f"{layer.name()}: yomp does not see the no data value set in QGIS. Give it as Nodata.")
    if layer.crs() == provider.crs() or not layer.crs().isValid():
        return source
    path = str(folder / f"{_stem(layer)}.vrt")  # the CRS was assigned in QGIS, and the file does not know
    gdal.Translate(path, dataset, format="VRT", outputSRS=wkt_of(layer.crs())).FlushCache()
    return path


def vector_file(
    layer: Any, part: Any, table_suffixes: list[str] | None, folder: Path, context: Any, feedback: Any
) -> str:
    """`part` is a feature source, if only some of the layer is wanted. With `table_suffixes`, it is a table."""
    file, name = file_of(layer), _parts_of(layer).get("layerName")
    if part is None and file and file.suffix.lower() in (table_suffixes or _WITH_NOTES) and _is_as_saved(layer):
        return f"{file}#{name}" if name and file.suffix.lower() not in (".csv", ".tsv") else str(file)

    source = QgsProcessingFeatureSource(layer, context) if part is None else part
    path = folder / f"{_stem(layer)}.{'csv' if table_suffixes else 'gpkg'}"
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.fileEncoding = "CSV" if table_suffixes else "GPKG", "UTF-8"
    # A field named fid need not be unique, nor one named geom be the geometry.
    options.layerOptions = [] if table_suffixes else ["FID=yomp_fid", "GEOMETRY_NAME=yomp_geom", "SPATIAL_INDEX=NO"]
    shape = QgsWkbTypes.Type.NoGeometry if table_suffixes else QgsWkbTypes.Type.Unknown
    writer = QgsVectorFileWriter.create(
        str(path), source.fields(), shape, source.sourceCrs(), context.transformContext(), options
    )
    count = 0
    for feature in features_of(source):
        if feedback.isCanceled():
            break
        if writer.hasError() != QgsVectorFileWriter.WriterError.NoError or not writer.addFeature(feature):
            raise QgsProcessingException(f"{layer.name()} could not be copied for yomp: {writer.errorMessage()}")
        count += 1
    del writer  # which closes the file
    if not count and not feedback.isCanceled():
        raise QgsProcessingException(f"{layer.name()} has no features to use. Check its filter and selection.")
    return str(path)


def features_of(source: Any) -> Any:
    """yomp repairs invalid geometries, which Processing would refuse or skip."""
    return source.getFeatures(QgsFeatureRequest(), QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks)


def _is_as_saved(layer: Any) -> bool:
    provider = layer.dataProvider()
    is_changed = layer.subsetString() or layer.isModified() or layer.fields().count() != provider.fields().count()
    is_plain = layer.providerType() == "ogr" and layer.source().count("|") == layer.source().count("|layername=")
    return is_plain and not is_changed and layer.crs() == provider.crs() and Path(str(file_of(layer))).is_file()


def _stem(layer: Any) -> str:
    """yomp's messages name the file. A layer that Processing opened itself is named by its path."""
    name = _parts_of(layer).get("layerName") if layer.name() == layer.source() else layer.name()
    return re.sub(r"[^\w-]+", "_", name or Path(layer.name()).stem)[:60].strip("_") or "layer"
