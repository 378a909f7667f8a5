"""One command as a Processing algorithm."""

from __future__ import annotations

import html
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingOutputString,
    QgsProcessingOutputVectorLayer,
    QgsProcessingUtils,
)

from .inputs import Inputs
from .loading import layers_in, load_styled
from .parameters import input_parameter, output_parameter
from .running import find_yomp, run


class Algorithm(QgsProcessingAlgorithm):
    def __init__(self, description: dict[str, Any], command: dict[str, Any]) -> None:
        super().__init__()
        self._description, self._command = description, command

    def createInstance(self) -> Algorithm:
        return Algorithm(self._description, self._command)

    def name(self) -> str:
        return self._command["name"]

    def displayName(self) -> str:
        return self.name().capitalize()

    def shortDescription(self) -> str:
        return self._command["about"]

    def shortHelpString(self) -> str:
        fields = sorted((option["fields"][0] for option in self._command["options"]), key=lambda one: one["advanced"])
        notes = [f"<b>{field['label']}</b>: {html.escape(field['help'])}" for field in fields]
        flags = f"This runs <code>yomp {self.name()}</code>. In its messages, --max-slope means Max slope, and so on."
        return "\n".join([html.escape(self._command["about"]), flags, *notes])

    def initAlgorithm(self, _configuration: Any = None) -> None:
        for option in self._command["options"]:
            for field in option["fields"]:
                self.addParameter(input_parameter(field))
        for output in self._command["outputs"]:
            self.addParameter(output_parameter(output))
            for layer in output.get("layers", ()):
                self.addOutput(QgsProcessingOutputVectorLayer(_part(output, layer), f"{output['label']}: {layer}"))
        self.addOutput(QgsProcessingOutputString("SUMMARY", "Summary"))

    def processAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> dict[str, Any]:
        launcher = find_yomp(self._description["launcher"], self._description["version"], feedback)
        targets = self._targets(parameters, context)
        paths = [Path(path) for _, path in targets]
        with tempfile.TemporaryDirectory(dir=QgsProcessingUtils.tempFolder()) as folder:
            inputs = Inputs(self, parameters, context, feedback, Path(folder), self._description["table_suffixes"])
            arguments = inputs.arguments(self._command)
            inputs.refuse_to_replace(paths)
            # Processing replaces outputs, and its dialog has already asked.
            arguments += [self._command["flags"]["overwrite"]]
            arguments += [f"{output['flag']}={path}" for output, path in targets]
            summary = None if feedback.isCanceled() else run([*launcher, self.name(), *arguments], paths, feedback)
        if summary is None:
            raise QgsProcessingException("Cancelled.")
        feedback.pushConsoleInfo(summary)
        results = {"SUMMARY": summary}
        for output, path in targets:
            layers = layers_in(path) if output["kind"] == "vector" else {}
            results.update({output["name"]: path, **{_part(output, name): uri for name, uri in layers.items()}})
            if output["kind"] != "file":
                load_styled(path, output["label"], layers, context)
        return results

    def _targets(self, parameters: dict[str, Any], context: Any) -> list[tuple[dict[str, Any], str]]:
        targets, parameters = [], dict(parameters)
        for output in self._command["outputs"]:
            # A model asks for an optional output only if it uses the whole, and not if it uses one layer.
            if output.get("layers") and context.expressionContext().hasVariable("model_name"):
                parameters[output["name"]] = parameters.get(output["name"]) or "TEMPORARY_OUTPUT"
            resolve = self.parameterAsFileOutput if output["kind"] == "file" else self.parameterAsOutputLayer
            if parameters.get(output["name"]) and (path := resolve(parameters, output["name"], context)):
                if Path(path).suffix.lower() not in output["suffixes"]:
                    raise QgsProcessingException(f'"{output["label"]}" must end in {" or ".join(output["suffixes"])}.')
                targets.append((output, path))
        return targets


def _part(output: dict[str, Any], layer: str) -> str:
    return f"{output['name']}_{layer.upper()}"
