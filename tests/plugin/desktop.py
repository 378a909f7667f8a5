"""What a user does in QGIS's window. QGIS's own Python runs this: PLUGINS_FOLDER FUNCTION ARGUMENTS_AS_JSON."""

import json
import os
import sys
from pathlib import Path
from unittest.mock import Mock

from qgis import core, gui, utils
from qgis.PyQt.QtCore import QEventLoop, QSize, QTimer
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QMainWindow

WEB = "EPSG:3857"


class Feedback(core.QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.stages, self.shares = [], []
        self.progressChanged.connect(self.shares.append)

    def setProgressText(self, text):
        self.stages.append(text)


def algorithm(name):
    return core.QgsApplication.processingRegistry().createAlgorithmById(f"yomp:{name}")


def run(name, values, feedback=None):
    """In a background task, and then into the project, as the dialog does."""
    from processing.gui.Postprocessing import handleAlgorithmResults

    context, chosen, feedback, loop = core.QgsProcessingContext(), algorithm(name), feedback or Feedback(), QEventLoop()
    context.setProject(core.QgsProject.instance())
    task, ending = core.QgsProcessingAlgRunnerTask(chosen, values, context, feedback), []
    task.executed.connect(lambda *outcome: (ending.extend(outcome), loop.quit()))
    core.QgsApplication.taskManager().addTask(task)
    loop.exec()
    if not ending[0]:
        return feedback.textLog()
    assert handleAlgorithmResults(chosen, context, feedback)
    return ending[1]["SUMMARY"]


def opened(*names):
    return {
        name: core.QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", core.QgsProject.instance()) for name in names
    }


def add(layer):
    assert layer.isValid()
    return core.QgsProject.instance().addMapLayer(layer)


def draw(name, values, outputs, picture):
    """A map of the outputs in a web map's CRS, and what each layer shows."""
    project = core.QgsProject.instance()
    dem = add(core.QgsRasterLayer(values["ELEVATION"], "dem"))
    dem.setRenderer(core.QgsHillshadeRenderer(dem.dataProvider(), 1, 315, 45))
    dem.renderer().setZFactor(1e-5 if dem.crs().isGeographic() else 3)
    dem.renderer().setOpacity(0.4)
    project.layerTreeRegistryBridge().setLayerInsertionPoint(project.layerTreeRoot(), 0)
    summary = run(name, {**values, "ELEVATION": dem.id(), **opened(*outputs)})
    layers = [node.layer() for node in project.layerTreeRoot().findLayers()]
    assert len(layers) > 1, summary
    settings = core.QgsMapSettings()
    settings.setDestinationCrs(project.crs())
    settings.setOutputSize(QSize(640, 560))
    settings.setExtent(settings.layerExtentToOutputExtent(dem, dem.extent()))

    def render(shown):
        settings.setLayers(shown)
        job = core.QgsMapRendererSequentialJob(settings)
        job.start()
        job.waitForFinished()
        return job.renderedImage()

    settings.setBackgroundColor(QColor("white"))
    render(layers).save(picture)
    blank, found, tree = render([]), [], core.QgsLayerTreeModel(project.layerTreeRoot())
    for layer in layers:
        if layer is not dem:
            legend = [node.data(0) for node in tree.layerLegendNodes(project.layerTreeRoot().findLayer(layer))]
            found.append({"name": layer.name(), "drawn": render([layer]) != blank, "legend": legend})
    return found


def places_from_any_layer(values, sites):
    """The summary of a tour of the first three sites, however QGIS holds them."""
    whole = add(core.QgsVectorLayer(sites, "sites"))
    first = list(whole.getFeatures())[:3]
    whole.selectByIds([feature.id() for feature in first])
    filtered = add(core.QgsVectorLayer(f"{sites}|subset=fid <= 3", "filtered"))
    unsaved = add(
        core.QgsVectorLayer(f"Point?crs={WEB}&field=name:string&field=fid:integer", "New scratch/layer #1", "memory")
    )
    unsaved.startEditing()
    rows = ["name;east;north"]
    for site in first:
        feature, shape = core.QgsFeature(unsaved.fields()), site.geometry()
        shape.transform(core.QgsCoordinateTransform(whole.crs(), unsaved.crs(), core.QgsProject.instance()))
        feature.setGeometry(shape)
        feature.setAttributes([site["name"], 7])
        unsaved.addFeature(feature)
        rows.append(f"{site['name']};{shape.asPoint().x()};{shape.asPoint().y()}")
    Path("sites.txt").write_text("\n".join(rows), "utf-8")
    address = f"{Path('sites.txt').resolve().as_uri()}?delimiter=;&xField=east&yField=north&crs={WEB}"
    given = {
        "selection": core.QgsProcessingFeatureSourceDefinition(whole.id(), True),
        "filter": filtered.id(),
        "unsaved": unsaved.id(),
        "text": add(core.QgsVectorLayer(address, "text", "delimitedtext")).id(),
    }
    found = {kind: run("tour", {**values, "SITES": layer}) for kind, layer in given.items()}
    found["via"] = run("route", {**values, "TO": values["FROM"], "VIA_POINTS": unsaved.id()})
    lost = core.QgsProject.instance().addMapLayer(core.QgsVectorLayer("moved.gpkg", "lost"))
    found["lost"] = run("tour", {**values, "SITES": whole.id(), "BARRIERS_MORE": [lost.id()]})
    whole.removeSelection()
    return {**found, "nothing": run("tour", {**values, "SITES": given["selection"]})}


def in_a_model(values):
    """A route that is only a step, and the buffer of its line as the model's output."""
    import processing
    from processing.core.Processing import Processing

    Processing.initialize()
    model, source = core.QgsProcessingModelAlgorithm("model"), core.QgsProcessingModelChildParameterSource
    route, buffer = (core.QgsProcessingModelChildAlgorithm(name) for name in ("yomp:route", "native:buffer"))
    route.setChildId("route")
    buffer.setChildId("buffer")
    for name, value in values.items():
        route.addParameterSources(name, [source.fromStaticValue(value)])
    buffer.addParameterSources("INPUT", [source.fromChildOutput("route", "OUTPUT_WAYS")])
    output = core.QgsProcessingModelOutput("strip")
    output.setChildId("buffer")
    output.setChildOutputName("OUTPUT")
    buffer.setModelOutputs({"strip": output})
    model.addChildAlgorithm(route)
    model.addChildAlgorithm(buffer)
    model.updateDestinationParameters()
    processing.runAndLoadResults(model, {model.destinationParameterDefinitions()[0].name(): "TEMPORARY_OUTPUT"})
    return [
        [feature["name"] for feature in layer.getFeatures()]
        for layer in core.QgsProject.instance().mapLayers().values()
    ]


def with_assigned_crs(values, crs):
    dem = add(core.QgsRasterLayer(values["ELEVATION"], "dem"))
    dem.setCrs(core.QgsCoordinateReferenceSystem(crs))
    return run("route", {**values, "ELEVATION": dem.id()})


def cancel(values, when):
    """Cancel a surface once a file matches the pattern `when` or, with none, once it is under way."""
    feedback, timer = Feedback(), QTimer()
    timer.timeout.connect(lambda: any(Path().glob(when) if when else feedback.shares) and feedback.cancel())
    timer.start(10)
    return {"log": run("surface", values, feedback), "stages": feedback.stages, "shares": feedback.shares}


def dialog(name, values, picture):
    """Fill in the real dialog, and run what it gives back."""
    from processing.gui.AlgorithmDialog import AlgorithmDialog

    values = dict(values)
    for key, value in values.items():
        if ".tif" in value or ".gpkg" in value:
            values[key] = add(
                (core.QgsRasterLayer if ".tif" in value else core.QgsVectorLayer)(value, key.lower())
            ).id()
    window = AlgorithmDialog(algorithm(name), parent=utils.iface.mainWindow())
    for key, value in values.items():
        window.mainWidget().wrappers[key].setParameterValue(value, window.mainWidget().processing_context)
    window.resize(1000, 1000)
    window.show()
    core.QgsApplication.processEvents()
    window.grab().save(picture)
    return run(name, window.createProcessingParameters())


def main_window():
    """As much of it as Processing uses, on a web map."""
    project, canvas, view, interface = (
        core.QgsProject.instance(),
        gui.QgsMapCanvas(),
        gui.QgsLayerTreeView(),
        Mock(gui.QgisInterface),
    )
    project.setCrs(core.QgsCoordinateReferenceSystem(WEB))
    canvas.setDestinationCrs(project.crs())
    view.setModel(core.QgsLayerTreeModel(project.layerTreeRoot(), view))
    parts = {"mainWindow": QMainWindow(), "mapCanvas": canvas, "layerTreeView": view}
    for name in (*parts, "activeLayer", "messageBar", "browserModel"):
        getattr(interface, name).return_value = parts.get(name)
    return interface


if __name__ == "__main__":
    application = core.QgsApplication([], True)
    application.initQgis()
    utils.iface = main_window()
    sys.path += [sys.argv[1], str(Path(application.pkgDataPath(), "python", "plugins"))]
    import yomp_processing

    plugin = yomp_processing.classFactory(utils.iface)
    plugin.initGui()
    answer = globals()[sys.argv[2]](*json.loads(sys.argv[3]))
    assert not {"yomp", "numba"} & set(sys.modules)
    print(json.dumps(answer), flush=True)
    os._exit(0)  # PyQGIS may crash as it takes itself apart
