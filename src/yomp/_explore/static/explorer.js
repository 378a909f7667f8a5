// What has been chosen on the map, the questions that follow from it, and their answers.

const [view, settings] = [yomp.view, yomp.data.explorer];
const [map, root, hint] = [view.map, document.getElementById("yomp"), document.getElementById("hint")];
const container = map.getContainer();
const [PATIENCE, REST, NEAR] = [350, 120, 15]; // ms, ms and pixels
const TOO_LARGE = "This raster is too large to draw at once. The map draws the middle of the view: move it to see the rest.";
const isTouch = matchMedia("(pointer: coarse)");

const saved = history.state ?? {}; // from before a reload
let { start = null, goal = null, sites = [] } = saved; // cells
let pointer = null;
let mode = saved.mode ?? "goal"; // or "site"; what is set once there is a start
let [area, line, notice, restTimer, workTimer, saveTimer] = [null, null, null, 0, 0, 0]; // the first two are replies

const sliders = makeSliders({ ...settings, ...saved.sliders }, (isDragging) => askAll(isDragging ? PATIENCE : 0));
const areaQuestion = () => ({ start, returns: fields.trip.value === "back", ...sliders.values() });
const isFollowing = () => start && !goal && !area?.error && fields.tool.value === "goal";

function keptQuestion() {
  if (mode === "site" && sites.length) return { name: "tour", question: { ...areaQuestion(), sites } };
  if (mode === "goal" && goal) return { name: "route", question: { ...areaQuestion(), goal } };
  return { name: "reach", question: areaQuestion(), isArea: true };
}

// Asking

function showWork() {
  const isBusy = Boolean(areas.running() ?? lines.running());
  root.setAttribute("aria-busy", isBusy);
  clearTimeout(workTimer);
  if (isBusy) workTimer = setTimeout(() => root.classList.add("working"), PATIENCE / 1.5);
  else root.classList.remove("working");
}

const widening = lane("widen", () => {});
const areas = lane("answer", (reply, question) => {
  area = reply;
  if (reply.isAboutPlace) fields.tool.value = "start"; // on a lake, say: the next click tries again
  if (!reply.error && !areas.running()) {
    sliders.follow(reply.budget);
    widening.ask(question);
  }
  draw();
}, showWork);
const lines = lane("answer", (reply, question) => {
  line = reply;
  const isLastDraft = question.pointer === "moving" && !reply.error && !lines.running();
  if (isLastDraft) restTimer = setTimeout(() => lines.ask({ ...question, pointer: "resting" }), REST);
  // The key and the notes hardly change, and are dear to draw, so they wait for the pointer to rest.
  const { key, footer } = view.parts;
  if (question.pointer === "moving" && !reply.error) Object.assign(view.parts, { key: key.cloneNode(), footer: footer.cloneNode() });
  draw();
  Object.assign(view.parts, { key, footer });
  if (question.pointer) view.read(view.fromCell(question.goal), { isRinged: false });
}, showWork);

function askLine(patience = 0) {
  clearTimeout(restTimer);
  if (lines.running()?.pointer === "resting") patience = 0;
  const { question, isArea } = keptQuestion();
  if (start && !isArea) return lines.ask(question, patience);
  if (isFollowing() && pointer) return lines.ask({ ...question, goal: pointer, pointer: "moving" }, patience);
  lines.cancel();
  if (!line) return;
  line = null;
  draw();
}

function askAll(patience = 0) {
  widening.cancel();
  if (start) areas.ask(areaQuestion(), patience);
  else areas.cancel();
  changed(patience);
}

function changed(patience = 0) {
  notice = null;
  forgetCommand();
  askLine(patience);
  showControls();
  save();
}

// Not at once, since browsers limit how often the history may change.
function save() {
  const state = { start, goal, sites, mode, trip: fields.trip.value, sliders: sliders.values(), frame: [map.getCenter(), map.getZoom()] };
  clearTimeout(saveTimer);
  saveTimer = setTimeout(() => history.replaceState(state, ""), REST);
}

// Showing

function draw() {
  const [shownArea, shownLine] = [area, line].map((reply) => (reply?.error ? null : reply));
  const credit = settings.credit && `Map data ${settings.credit}`;
  let answer = shownLine ?? shownArea ?? { title: `Explore ${settings.name}`, details: settings.isHeld ? [] : [TOO_LARGE], credit, warnings: [] };
  if (shownLine && shownArea) {
    const [markers, markerKinds] = ["markers", "markerKinds"].map((key) => [...shownLine[key], ...shownArea[key].filter(({ kind }) => kind === "summit")]);
    answer = { ...shownLine, markers, markerKinds, shading: shownArea.shading, details: [...shownLine.details, shownArea.area] };
    answer.warnings = [...shownLine.warnings, ...shownArea.areaWarnings];
  }
  view.show({ ...answer, warnings: [...new Set([...settings.warnings, ...answer.warnings])] });
  showControls();
}

function advice() {
  const byKeys = container.classList.contains("by-keys");
  const click = byKeys ? "Press Enter" : isTouch.matches ? "Tap" : "Click";
  if (fields.tool.value === "start") return `${click} ${byKeys ? "to start at the cross" : "the map to choose a start"}.`;
  if (mode === "site") return sites.length ? `${click} on a site to remove it, or elsewhere to add one.` : `${click} to add sites for a tour.`;
  if (goal) return `${click} on the goal to let it go, or elsewhere to move it.`;
  if (isTouch.matches && !byKeys) return "Tap a goal to see the route.";
  return `${byKeys ? "The route follows the cross" : "The route follows the pointer"}. ${click} to keep it.`;
}

function showControls() {
  const error = notice ? notice.isError && notice.text : (area?.error ?? line?.error);
  const text = error || notice?.text || advice();
  if (hint.textContent !== text) hint.textContent = text; // or a screen reader would say it at every move
  hint.classList.toggle("error", Boolean(error));
  root.classList.toggle("following", Boolean(isFollowing() && pointer));
  const { isArea } = keptQuestion();
  const reply = isArea ? area : line;
  const isAnswered = Boolean(start && reply && !reply.error);
  fields.gpx.disabled = fields.pdf.disabled = !(isAnswered && reply.ways.length);
  fields.command.disabled = !isAnswered;
  fields.clear.disabled = !start;
  for (const choice of fields.tool) choice.disabled = !start && choice.value !== "start";
  for (const choice of fields.trip) choice.disabled = mode === "site" && choice.value !== "back";
}

function say(text, isError = false) {
  notice = { text, isError };
  showControls();
}

const handles = L.layerGroup().addTo(map);

function showHandles() {
  const add = (kind, cell, moved) => {
    const icon = L.divIcon({ className: `handle ${kind}`, iconSize: [22, 22] });
    const handle = L.marker(view.fromCell(cell), { icon, draggable: true, keyboard: false, title: `Drag to move the ${kind}` }).addTo(handles);
    handle.on("click", () => choose(handle.getLatLng()));
    handle.on("dragend", () => {
      const dropped = cellAt(handle.getLatLng());
      if (dropped) moved(dropped);
      else showHandles();
    });
  };
  handles.clearLayers();
  if (start) add("start", start, setStart);
  if (mode === "goal" && goal) add("goal", goal, setGoal);
  if (mode === "site") for (const site of sites) add("site", site, (cell) => setSites(sites.map((each) => (each === site ? cell : each))));
}

// Choosing

function cellAt(latlng) {
  const cell = view.toCell(latlng).map((value) => +value.toFixed(3));
  return cell.every((value, axis) => value >= -0.5 && value < settings.raster[axis + 2] - 0.5) ? cell : null;
}

function setStart(cell) {
  [start, area, line, pointer] = [cell, null, null, null];
  fields.tool.value = cell ? mode : "start";
  askAll();
  showHandles();
  draw();
}

function setGoal(cell) {
  goal = cell;
  changed();
  showHandles();
}

function setSites(cells) {
  sites = cells;
  changed();
  showHandles();
}

function choose(latlng) {
  const isNear = (cell, pixels = NEAR) => map.project(view.fromCell(cell)).distanceTo(map.project(latlng)) < pixels;
  // A click is rounded to a whole pixel, which may be many cells from the route that is shown.
  const cell = pointer && isNear(pointer, 2) ? pointer : cellAt(latlng);
  if (!cell) return say("That is off the raster. Choose a point on the map.", true);
  if (fields.tool.value === "start") return setStart(cell);
  if (mode === "goal") return setGoal(goal && isNear(goal) ? null : cell);
  const hit = sites.findLast((site) => isNear(site));
  if (hit) return setSites(sites.filter((site) => site !== hit));
  if (sites.length < settings.mostSites) return setSites([...sites, cell]);
  say(`The explorer takes up to ${settings.mostSites} sites. For more, use yomp tour.`, true);
}

function point(latlng) {
  const cell = latlng && cellAt(latlng);
  if (String(cell) === String(pointer)) return;
  pointer = cell;
  if (!isFollowing()) return;
  notice = null;
  askLine(PATIENCE);
}

map.doubleClickZoom.disable();
map.on("click", ({ latlng }) => choose(latlng));
const moveType = "onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove"; // the latter waits for a frame
container.addEventListener(moveType, (event) => event.pointerType === "touch" || event.buttons || point(map.mouseEventToLatLng(event)));
// The place is read out when its route comes, which saves drawing a frame in between.
container.addEventListener("mousemove", (event) => root.classList.contains("following") && !event.buttons && event.stopPropagation(), true);
for (const type of ["pointerleave", "blur"]) container.addEventListener(type, () => point(null));
map.on("move", () => container.classList.contains("by-keys") && point(map.getCenter()));
container.addEventListener("keyup", showControls);
container.addEventListener("keydown", (event) => {
  if (event.target !== container || event.repeat) return;
  if (event.key === "Escape" && mode === "goal") setGoal(null);
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  choose(map.getCenter());
});

form.addEventListener("change", ({ target }) => {
  if (target.name === "trip") askAll();
  if (target.name !== "tool") return;
  if (target.value !== "start" && target.value !== mode) [mode, line] = [target.value, null];
  if (target.value === "site" && fields.trip.value !== "back") { // a tour comes home
    fields.trip.value = "back";
    askAll();
  } else changed();
  showHandles();
  draw();
});
fields.clear.addEventListener("click", () => {
  [goal, sites, mode] = [null, [], "goal"];
  setStart(null);
});

const forgetCommand = makeActions(keptQuestion, say);
document.title = `yomp: ${settings.name}`;
fields.gpx.hidden = !settings.isOnEarth;
container.after(hint);
followView(view, settings.raster, draw);
map.on("moveend", save);
if (saved.frame) map.setView(...saved.frame, { animate: false });
fields.trip.value = saved.trip ?? "out";
setStart(start);
