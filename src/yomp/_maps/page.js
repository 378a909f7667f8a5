"use strict";
const byId = (id) => document.getElementById(id);
const scene = JSON.parse(byId("scene").textContent);
const map = byId("map");
const camera = { x: 0, y: 0, zoom: 1 };
const pins = []; // things that keep their size on the screen
const stops = scene.ways.flatMap((way, leg) => way.points.map((point, step) => ({ point, leg, step })));

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(tag === "svg" ? map.namespaceURI : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function layer(name, parent = byId("paper")) {
  const group = add(parent, "g", { "data-layer": name });
  const label = add(byId("layers"), "label");
  add(label, "input", { type: "checkbox", checked: "" }).onchange = (event) => {
    group.style.display = event.target.checked ? "" : "none";
  };
  label.append(" " + name);
  return group;
}

function image(name, href, smooth) {
  const [height, width] = scene.shape;
  const style = smooth ? "" : "image-rendering: pixelated";
  add(layer(name), "image", { href, width, height, style, preserveAspectRatio: "none", transform: `matrix(${scene.placing})` });
}

function keyEntry(colour, text) {
  const entry = add(byId("key"), "div");
  add(entry, "span", { class: "swatch", style: `background: ${colour}` });
  entry.append(text);
}

function drawLayers() {
  image(scene.ground.name, scene.ground.image, scene.ground.smooth);
  if (scene.bands.length) {
    const group = layer(scene.keyTitle);
    for (const band of scene.bands) {
      const look = scene.thinBands ? { stroke: band.colour, "stroke-width": 4 } : { opacity: 0.5 };
      add(add(group, "path", { d: band.path, fill: band.colour, ...look }), "title", {}, band.label);
      if (scene.thinBands) group.prepend(group.lastChild); // each outlines those inside it too
      keyEntry(band.colour, band.label);
    }
  }
  if (scene.contours) {
    add(layer("Contours"), "path", { d: scene.contours, fill: "none", stroke: "#4a3a22", "stroke-width": 0.6, opacity: 0.45 });
  }
  if (scene.barriers) image("Barriers", scene.barriers, false);
  if (scene.hasWater) keyEntry(scene.colours.water, "Water or other barrier");
  if (scene.borders) {
    add(layer("Zones"), "path", { d: scene.borders, fill: "none", stroke: scene.colours.border, "stroke-width": 1.5 });
    keyEntry(scene.colours.border, "Zone");
  }
  if (scene.trails) {
    add(layer("Trails and roads"), "path", { d: scene.trails, fill: "none", stroke: scene.colours.trail, "stroke-width": 1.1, opacity: 0.75 });
    keyEntry(scene.colours.trail, "Trail or road");
  }
  if (scene.ways.some((way) => way.offWays)) keyEntry(scene.colours.offWay, "Off the ways");
  const shared = scene.ways.length > 2 && layer("Route");
  for (const way of scene.ways) {
    const group = shared || layer(way.name);
    const line = { d: "M" + way.points.join(" "), fill: "none" };
    const isBack = way.name === "Back";
    add(group, "path", { ...line, stroke: "white", "stroke-width": 6, opacity: isBack ? 0.4 : 1 });
    add(group, "path", { ...line, stroke: way.colour, "stroke-width": 3, "stroke-dasharray": isBack ? "5 7" : "none" });
    if (way.offWays) {
      add(group, "path", { d: way.offWays, fill: "none", stroke: scene.colours.offWay, "stroke-width": 5, class: "off-way" });
      add(group, "path", { d: way.offWays, fill: "none", stroke: "#1c2128", "stroke-width": 2, "stroke-dasharray": "1 6" });
    }
  }
  const labels = scene.labels.length && layer(scene.borders ? "Names of zones" : "Names of stretches", byId("pins"));
  for (const { text, point, is_way, goes_left } of scene.labels) {
    const element = add(labels, "g");
    const side = goes_left ? { x: -24, "text-anchor": "end" } : { x: 24 };
    add(element, "path", { d: `M0,0L${side.x * 0.9},-4`, stroke: "#1c2128" });
    add(element, "text", { ...side, class: is_way ? "name way" : "name off" }, text);
    pins.push({ element, point });
  }
  const group = scene.markers.length && layer("Markers", byId("pins"));
  for (const marker of scene.markers) {
    const element = add(group, "g");
    add(element, "title", {}, marker.name);
    add(element, "circle", { r: marker.number ? 10 : 6, fill: marker.colour, stroke: "white", "stroke-width": 1.5 });
    if (marker.number) add(element, "text", { y: 4, fill: "white", "font-size": 11, "text-anchor": "middle" }, marker.number);
    const side = marker.name_goes_left ? { x: -12, "text-anchor": "end" } : { x: 12 };
    if (marker.shows_name) add(element, "text", { ...side, y: -7, fill: marker.colour, class: "name" }, marker.name);
    pins.push({ element, point: marker.point });
  }
}

function roundStep(span) {
  const power = 10 ** Math.floor(Math.log10(span));
  return power * [5, 2, 1].find((factor) => power * factor <= span * 1.000001);
}

const number = (value) => Number(value.toPrecision(4)).toLocaleString("en");

function costText(cost) {
  if (scene.unit !== "s" || cost < 120) return `${number(cost)} ${scene.unit}`;
  const minutes = Math.round(cost / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function render() {
  byId("paper").setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.zoom})`);
  for (const { element, point } of pins) {
    element.setAttribute("transform", `translate(${camera.x + point[0] * camera.zoom} ${camera.y + point[1] * camera.zoom})`);
  }
  const perPixel = scene.metresPerUnit / camera.zoom;
  const length = roundStep(160 * perPixel);
  byId("scale").style.width = `${length / perPixel}px`;
  byId("scale").textContent = scene.inCells ? `${number(length)} cells` : length >= 1000 ? `${number(length / 1000)} km` : `${number(length)} m`;
}

function fit() {
  camera.zoom = Math.min(map.clientWidth / scene.size[0], map.clientHeight / scene.size[1]);
  camera.x = (map.clientWidth - scene.size[0] * camera.zoom) / 2;
  camera.y = (map.clientHeight - scene.size[1] * camera.zoom) / 2;
  render();
}

function zoom(factor, x = map.clientWidth / 2, y = map.clientHeight / 2) {
  factor = Math.min(Math.max(camera.zoom * factor, 0.005), 20) / camera.zoom;
  Object.assign(camera, { x: x - (x - camera.x) * factor, y: y - (y - camera.y) * factor, zoom: camera.zoom * factor });
  render();
}

function within(element, event) {
  const box = element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

function nearestStop(distanceTo) {
  return stops.reduce((best, stop) => (distanceTo(stop) < distanceTo(best) ? stop : best));
}

// The first chart has a value for every point of every way, which is what links it to the map.
let profile = null;
const cursor = { point: [0, 0], element: null };

function highlight({ point, leg, step }) {
  const chart = scene.charts[0];
  const [x, y] = [chart.series[leg].xs[step], chart.series[leg].ys[step]];
  cursor.point = point;
  for (const element of [cursor.element, profile.dot]) element.removeAttribute("visibility");
  profile.dot.setAttribute("transform", `translate(${profile.toX(x)} ${profile.toY(y)})`);
  const spent = chart.x === "Moves" ? "" : ` · ${costText(scene.ways[leg].spent[step])} from the start`;
  const cost = scene.ways[leg].spent[step];
  const stretch = scene.stretches.findLast(({ start }) => start < cost - 0.002) ?? scene.stretches[0];
  const name = scene.ways[leg].name + (stretch ? ` · ${stretch.text}` : "");
  byId("readout").textContent = `${name} · ${chart.x}: ${number(x)} · ${chart.y}: ${number(y)}${spent}`;
  render();
}

const dotStyle = { r: 6, fill: "#ffd400", stroke: "#1c2128", "stroke-width": 2, visibility: "hidden" };

function drawChart(chart) {
  const svg = add(byId("charts"), "svg");
  const [left, right, top, bottom] = [60, svg.clientWidth - 20, 8, svg.clientHeight - 32];
  const range = (key) => {
    const values = chart.series.flatMap((series) => series[key]);
    const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    return [low, high > low ? high : low + 1];
  };
  const [[x0, x1], [y0, y1]] = [range("xs"), range("ys")];
  const toX = (x) => left + ((x - x0) / (x1 - x0)) * (right - left);
  const toY = (y) => bottom - ((y - y0) / (y1 - y0)) * (bottom - top);
  const ticks = (low, high, count) => {
    const step = roundStep((high - low) / count);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  };
  for (const y of ticks(y0, y1, 2)) {
    add(svg, "path", { d: `M${left},${toY(y)}H${right}`, stroke: "#dde0e4" });
    add(svg, "text", { x: left - 5, y: toY(y) + 4, "text-anchor": "end" }, number(y));
  }
  for (const x of ticks(x0, x1, 5)) add(svg, "text", { x: toX(x), y: bottom + 13, "text-anchor": "middle" }, number(x));
  add(svg, "text", { x: (left + right) / 2, y: bottom + 27, "text-anchor": "middle" }, chart.x);
  add(svg, "text", { transform: `translate(13 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, chart.y);
  const offWays = chart.offWays.map((part) => ({ ...part, colour: scene.colours.offWay, opacity: 0.4 }));
  for (const { colour, xs, ys, opacity = 0.12 } of [...chart.series, ...offWays]) {
    const d = "M" + xs.map((x, index) => `${toX(x)},${toY(ys[index])}`).join(" ");
    add(svg, "path", { d: `${d}V${bottom}H${toX(xs[0])}Z`, fill: colour, opacity });
    add(svg, "path", { d, fill: "none", stroke: colour, "stroke-width": 2 });
  }
  return { svg, toX, toY, dot: add(svg, "circle", dotStyle) };
}

function layOut() {
  byId("charts").replaceChildren();
  const [first] = scene.charts.map(drawChart);
  profile = scene.charts[0]?.along ? first : null;
  profile?.svg.addEventListener("pointermove", (event) => {
    const [x] = within(profile.svg, event);
    highlight(nearestStop(({ leg, step }) => Math.abs(profile.toX(scene.charts[0].series[leg].xs[step]) - x)));
  });
  fit();
}

const fingers = new Map();
map.onpointerdown = (event) => {
  map.setPointerCapture(event.pointerId);
  fingers.set(event.pointerId, within(map, event));
};
map.onpointerup = map.onpointercancel = (event) => fingers.delete(event.pointerId);
map.onpointermove = (event) => {
  const [x, y] = within(map, event);
  const before = fingers.get(event.pointerId);
  if (!before) {
    const away = ({ point }) => Math.hypot(camera.x + point[0] * camera.zoom - x, camera.y + point[1] * camera.zoom - y);
    const stop = profile && nearestStop(away);
    if (stop && away(stop) < 25) highlight(stop);
    return;
  }
  fingers.set(event.pointerId, [x, y]);
  const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
  if (other) {
    zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(before[0] - other[0], before[1] - other[1]) || 1), ...other);
  } else {
    camera.x += x - before[0];
    camera.y += y - before[1];
    render();
  }
};
map.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), ...within(map, event));
}, { passive: false });
byId("zoom-in").onclick = () => zoom(1.5);
byId("zoom-out").onclick = () => zoom(1 / 1.5);
byId("fit").onclick = fit;
window.onresize = layOut;

byId("title").textContent = scene.title;
byId("summary").textContent = scene.summary;
byId("key-title").textContent = scene.keyTitle;
byId("warnings").append(...scene.warnings.map(textContent => Object.assign(document.createElement("li"), { textContent })));
byId("credit").textContent = scene.credit;
byId("notes").textContent = scene.notes.join(". ");
byId("readout").textContent = scene.charts[0]?.along ? "Point at the profile or the route to see where one lies on the other." : "";
drawLayers();
cursor.element = add(byId("pins"), "circle", { ...dotStyle, id: "cursor" });
pins.push(cursor);
layOut();
