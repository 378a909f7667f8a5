// The words beside the map: the heading, the key with its switches, and the notes.

// No line ends inside an amount or a flag.
const WHOLE = /(\d+ h \d+ min|\d+ min \d+ s|\d+ (?:h|min|s|km|m)\b|--[a-z-]{1,15})/;
const unbroken = (text) => text.split(WHOLE).map((part, at) => (at % 2 ? html("span", { class: "whole" }, part) : part));

function showHeading(header, { title, details, warnings }) {
  fill(header, [
    title && html("h1", {}, unbroken(title)),
    details.map((line) => html("p", {}, unbroken(line))),
    warnings.length > 0 && html("ul", { class: "warnings", "aria-label": "Warnings" }, warnings.map((text) => html("li", {}, unbroken(text)))),
  ]);
}

// An entry with a `layer` can be switched off. `hidden` holds the names of those that are, from one answer to the next.
function showKey(element, map, hidden, entries) {
  function item({ name, swatch: picture, layer, entries: parts }) {
    function onchange({ target }) {
      hidden[target.checked ? "delete" : "add"](name);
      map[target.checked ? "addLayer" : "removeLayer"](layer);
    }
    const box = layer && html("input", { type: "checkbox", checked: !hidden.has(name), onchange });
    const line = html(layer ? "label" : "div", {}, box, picture, html("span", {}, name));
    return html("li", { class: parts && "group" }, line, parts && html("ul", {}, parts.map(item)));
  }
  fill(element, [html("h2", {}, "Key"), html("ul", {}, entries.map(item))]);
}

function answerEntries(answer, ways, labels) {
  const offWay = swatch(stroke(answer.offWayColour, 5), stroke("#1c2128", 1.6, "2 4"));
  const kinds = answer.markerKinds.map((style) => ({ name: style.name, swatch: swatch(symbolPath(style, "translate(6)")) }));
  return [
    ...ways,
    ...(answer.ways.some((way) => way.offWays.length) ? [{ name: "Off the ways", swatch: offWay }] : []),
    ...(kinds.length ? [{ ...labels, entries: kinds }] : []),
  ];
}

const showNotes = (footer, notes) => fill(footer, notes.filter(Boolean).map((note) => html("p", { class: "note" }, unbroken(note))));
