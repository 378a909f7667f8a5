"""The QGIS plugin, and its packing. `plugin` runs in QGIS's own Python, and imports nothing of yomp's."""
