// Charts. Those along the ways share an x axis and a cursor, which the pointer and the keyboard move.

const CHART_MARGIN = { left: 52, right: 14, top: 6, bottom: 20 };

function extent(lists) {
  let [low, high] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low < high ? [low, high] : [low - 1, high + 1];
}

function roundTicks([low, high], most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * [1, 2, 5, 10, 20].find((factor) => (high - low) / (factor * power) <= most);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step + 0);
}

function seriesShapes({ colour, xs, ys, style }, toX, toY, floor, opacity = 0.12) {
  const points = xs.flatMap((x, at) => (x === null || ys[at] === null ? [] : [[toX(x).toFixed(1), toY(ys[at]).toFixed(1)]]));
  if (!points.length) return [];
  const line = { fill: "none", stroke: colour, "stroke-width": 1.8, "stroke-linejoin": "round" };
  if (style === "points") {
    const d = points.map((point) => `M${point}h0`).join("");
    return svg("path", { ...line, d, "stroke-width": points.length > 16 ? 3 : 7, "stroke-linecap": "round" });
  }
  const d = `M${points.join(" ")}`;
  return [
    style === "area" && svg("path", { d: `${d}V${floor}H${points[0][0]}z`, fill: colour, opacity }),
    svg("path", { ...line, d, "stroke-dasharray": style === "dashed" && "6 4" }),
  ];
}

// Its element, and `draw`, to be called whenever its size changes. `marked` are parts to draw over it.
function makeChart(chart, range, marked = []) {
  const [plot, cursor] = [svg("svg", { "aria-hidden": "true" }), svg("path", { class: "cursor" })];
  const key = chart.series.filter((series) => series.name).map(({ name, colour, style }) =>
    html("span", {}, lineSwatch(colour, style === "points" ? 6 : 2, { points: "0 10 6 10", dashed: "6 4" }[style]), name),
  );
  const axis = html("div", { class: "axis" }, chart.x.title);
  const caption = html("figcaption", {}, html("b", {}, chart.y.title), key, chart.along && axis);
  const element = html("figure", { class: "chart", role: "img", "aria-label": `${chart.y.title} against ${chart.x.title}` }, caption, plot, !chart.along && axis);
  const { left, right, top, bottom } = CHART_MARGIN;
  let across = 0; // read once for each drawing, since reading it forces a layout
  const toX = (x) => left + ((x - range[0]) / (range[1] - range[0])) * across;

  function draw() {
    across = plot.clientWidth - left - right;
    const [floor, [least, most]] = [plot.clientHeight - bottom, extent(chart.series.map((series) => series.ys))];
    if (across <= 0 || floor <= top) return;
    const [low, high] = [least - (most - least) * 0.05, most + (most - least) * 0.05];
    const toY = (y) => floor - ((y - low) / (high - low)) * (floor - top);
    const tick = (value) => (Math.abs(value) < 1e6 ? numberText(value) : value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 }));
    fill(plot, [
      roundTicks([low, high], Math.max((floor - top) / 22, 3.5)).map((y) => [
        svg("path", { class: "grid", d: `M${left} ${toY(y)}h${across}` }),
        svg("text", { x: left - 6, y: toY(y) + 4, "text-anchor": "end" }, tick(y)),
      ]),
      roundTicks(range, Math.max(across / 60, 2.5)).map((x) => [
        svg("path", { class: "grid", d: `M${toX(x)} ${top}V${floor + 3}` }),
        svg("text", { x: toX(x), y: floor + 15, "text-anchor": "middle" }, tick(x)),
      ]),
      chart.series.map((series) => seriesShapes(series, toX, toY, floor)),
      marked.map((series) => seriesShapes(series, toX, toY, floor, 0.4)),
      cursor,
    ]);
  }

  return {
    element, draw,
    mark: (x) => cursor.setAttribute("d", x === null ? "" : `M${toX(x)} ${top}V${plot.clientHeight - bottom}`),
    xAt: (event) => range[0] + ((event.clientX - plot.getBoundingClientRect().left - left) / across) * (range[1] - range[0]),
  };
}

// `read(way, index)` is called for a place on a way, and returns what was read out.
function makeCharts(profile, plots, read) {
  let [along, others, legs, range, at] = [[], [], [], [0, 1], 0];
  const draw = () => [...along, ...others].forEach((chart) => chart.draw());

  function moveTo(x) {
    at = clamp(x, ...range);
    const way = indexAt(legs.map((leg) => leg.xs[0]), at);
    profile.setAttribute("aria-valuetext", read(way, fractionalIndex(legs[way].xs, at)));
  }

  function mark(x) {
    along.forEach((chart) => chart.mark(x));
    if (x !== null) profile.setAttribute("aria-valuenow", Math.round((100 * ((at = x) - range[0])) / (range[1] - range[0])));
  }

  function show({ charts, ways, offWayColour }) {
    const shared = charts.filter((chart) => chart.along);
    [legs, range] = [shared[0]?.series ?? [], extent(shared.flatMap((chart) => chart.series.map((series) => series.xs)))];
    const offWays = legs.flatMap(({ xs, ys }, way) =>
      ways[way].offWays.map((part) => ({ colour: offWayColour, style: "area", xs: xs.slice(...part), ys: ys.slice(...part) })),
    );
    along = shared.map((chart, index) => makeChart(chart, range, index ? [] : offWays));
    others = charts.filter((chart) => !chart.along).map((chart) => makeChart(chart, extent(chart.series.map((series) => series.xs))));
    fill(profile, along.map((chart) => chart.element)).hidden = !along.length;
    fill(plots, others.map((chart) => chart.element));
    at = range[0];
    draw();
  }

  for (const type of ["pointerdown", "pointermove"]) profile.addEventListener(type, (event) => moveTo(along[0].xAt(event)));
  profile.addEventListener("keydown", (event) => {
    const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: 10, PageDown: -10, End: 100, Home: -100 };
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveTo(at + (steps[event.key] * (range[1] - range[0])) / 100);
  });
  const observer = new ResizeObserver(draw);
  for (const element of [profile, plots]) observer.observe(element);
  return { show, mark };
}
