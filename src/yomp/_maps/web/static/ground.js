// The ground's layers, and the controls that stand on the map.

const PANES = ["relief", "bands", "ground", "barriers", "trails", "thin", "ways", "dots"]; // from the bottom up

function makeMap(element, plane) {
  const map = L.map(element, {
    crs: L.CRS.Simple, minZoom: -60, maxZoom: Math.log2(200 / plane.cellSize), zoomSnap: 0.05, keyboardPanDelta: 40,
    trackResize: false, attributionControl: false,
  });
  for (const [index, name] of PANES.entries()) {
    Object.assign(map.createPane(name).style, { zIndex: 300 + index, pointerEvents: "none" });
  }
  return map;
}

// An SVG carries the image, since a raster may be rotated.
function imageLayer(ground, plane, url, pane) {
  const { window: [top, left, bottom, right], step } = ground;
  const [west, north] = [plane.bounds.getWest(), plane.bounds.getNorth()];
  const [width, height] = [plane.bounds.getEast() - west, north - plane.bounds.getSouth()];
  const unit = Math.max(width, height) / 1000;
  const [corner, [[a, b], [c, d]]] = [plane.fromCell([top - 0.5, left - 0.5]), ground.plane];
  const placing = [a, -c, b, -d, corner.lng - west, north - corner.lat].map((term) => term / unit);
  const image = svg("image", {
    href: url, preserveAspectRatio: "none", transform: `matrix(${placing})`, class: !ground.isSmooth && "cells",
    width: Math.ceil((right - left) / step) * step, height: Math.ceil((bottom - top) / step) * step,
  });
  const frame = { viewBox: `0 0 ${width / unit} ${height / unit}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return L.svgOverlay(svg("svg", frame, image), plane.bounds, { pane });
}

// Each is {name, layer, swatches}, as the key lists them.
function groundLayers(ground, plane) {
  const lines = (packed, renderer, style) => L.polyline(plane.unpack(packed), { renderer, interactive: false, ...style });
  const layers = [{ name: ground.name, layer: imageLayer(ground, plane, ground.image, "relief") }];
  if (ground.contours.some((packed) => packed.lines.length)) {
    const [renderer, color] = [L.canvas({ pane: "ground" }), "#4a3a22"];
    const both = ground.contours.map((each, at) => lines(each, renderer, { color, weight: at ? 1 : 0.5, opacity: 0.35 }));
    layers.push({ name: ground.note, layer: L.layerGroup(both), swatch: lineSwatch(color, 0.6) });
  } else if (ground.note) layers[0].name += `: ${ground.note.toLowerCase()}`;
  if (ground.barriers) {
    const [first, ...others] = ground.closed.map(({ name, colour, isHatched }) => ({ name, swatch: areaSwatch(colour, isHatched) }));
    layers.push({ ...first, layer: imageLayer(ground, plane, ground.barriers, "barriers") }, ...others);
  }
  for (const walls of ground.walls) {
    const layer = lines(walls, L.canvas({ pane: "trails" }), { color: walls.colour, weight: 1.6 });
    layers.push({ name: walls.name || "Edge of what is avoided", layer, swatch: lineSwatch(walls.colour, 1.6) });
  }
  if (ground.trails.lines.length) {
    const color = ground.trails.colour;
    const layer = lines(ground.trails, L.canvas({ pane: "trails" }), { color, weight: 1.2, opacity: 0.8 });
    layers.push({ name: "Trail or road", layer, swatch: lineSwatch(color, 1.2) });
  }
  return layers;
}

function addControl(map, position, element) {
  L.DomEvent.disableClickPropagation(element);
  Object.assign(L.control({ position }), { onAdd: () => element }).addTo(map);
  return element;
}

function addFurniture(map, ground, fit) {
  const button = html("button", { type: "button", title: "Show all", "aria-label": "Show all", onclick: fit }, "\u2922");
  addControl(map, "topleft", html("div", { class: "leaflet-bar" }, button));
  if (ground.north !== null) {
    const arrow = html("span", { style: `rotate: ${ground.north}deg` }, "N", html("br"), "\u25b2");
    addControl(map, "topright", html("div", { class: "north", role: "img", "aria-label": "True north" }, arrow));
  }
  const bar = addControl(map, "bottomleft", html("div", { class: "scale" }));
  map.on("zoomend", () => {
    const most = 110 / 2 ** map.getZoom();
    const power = 10 ** Math.floor(Math.log10(most));
    const length = power * [5, 2, 1].find((factor) => factor * power <= most);
    const [per, unit] = ground.isBare ? [1, length === 1 ? "cell" : "cells"] : length < 1000 ? [1, "m"] : [1000, "km"];
    bar.style.width = `${length * 2 ** map.getZoom()}px`;
    bar.textContent = `${numberText(length / per)} ${unit}`;
  });
  return addControl(map, "bottomright", html("div", { class: "credit" }));
}
