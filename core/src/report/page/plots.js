
// Lines, points and bars.

// Okabe and Ito's colours, which stay distinct under colour blindness. Shapes repeat the message.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b5b00"];
const SHAPES = ["circle", "rect", "triangle", "rectRot"];
const INK = "#1d2530";
const GREY = "#c3c9d1";

Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, color: "#525c69",
                               borderColor: "#eceef1", locale: "en-US"});
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.plugins.legend.position = "bottom";
Object.assign(Chart.defaults.plugins.legend.labels, {
  usePointStyle: true, boxWidth: 8, boxHeight: 8, filter: item => Boolean(item.text),
  sort: (a, b) => a.datasetIndex - b.datasetIndex});

function addChart(card, config, height) {
  const frame = add(card, "div", "", "plot");
  if (height) frame.style.height = `${height}px`;
  const canvas = add(frame, "canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", card.firstChild.textContent);
  return new Chart(canvas, config);
}

const axisTitle = text => ({display: true, text: clipped(text, 48)});

function linearAxis(title, more = {}) {
  return {type: "linear", title: axisTitle(title), ...more,
          ticks: {callback: value => numberText(value, 10), maxTicksLimit: 10, includeBounds: false, maxRotation: 0}};
}

// The densest round values that are few enough to read.
function logTicks(min, max) {
  const MOST_TICKS = 7;
  const decades = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); ++power) decades.push(power);
  const choices = [[1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8], [1, 2, 3, 5], [1, 2, 5], [1, 3], [1]].map(leads => decades
    .flatMap(power => leads.map(lead => Number(`${lead}e${power}`)))
    .filter(value => value >= min && value <= max));
  const sparsest = choices.at(-1);
  return choices.find(ticks => ticks.length <= MOST_TICKS) ??
         sparsest.filter((_, i) => i % Math.ceil(sparsest.length / (MOST_TICKS + 2)) === 0);
}

// Zero has no place on a logarithmic axis, so it gets a tick of its own below all other values.
function logAxis(title, values) {
  const positive = values.filter(value => value > 0).sort((a, b) => a - b);
  const [least, most] = [positive[0] ?? 1, positive.at(-1) ?? 1];
  const margin = Math.max(1.25, (most / least) ** 0.05);
  const zero = values.includes(0) ? least / margin ** 3 : null;
  const max = most * margin;
  const ticks = [zero, ...logTicks(least / margin, max)].filter(Boolean);
  return {
    place: value => value || (zero ?? least / margin ** 3),
    scale: {type: "logarithmic", title: axisTitle(title), min: (zero ?? least) / margin, max,
            afterBuildTicks: axis => { axis.ticks = ticks.map(value => ({value})); },
            ticks: {callback: value => value === zero ? "0" : numberText(value), maxRotation: 0}},
  };
}

function series(label, index, data, more = {}) {
  const colour = COLOURS[index % COLOURS.length];
  return {label: clipped(label, 40), data, borderColor: colour, backgroundColor: colour, borderWidth: 2,
          pointStyle: SHAPES[index % SHAPES.length], pointRadius: 3.5, showLine: true, ...more};
}

const PREDICTED = {borderDash: [5, 4], borderWidth: 1.2, backgroundColor: "#fff0", pointRadius: 5};
const RING = {borderColor: INK, backgroundColor: "#fff0", borderWidth: 1.2, pointStyle: "circle",
              pointRadius: 9, showLine: false};

// Each point is {x, y, note}.
function addLogPlot(card, xTitle, yTitle, sets, height) {
  for (const set of sets) set.data = set.data.filter(({x, y}) => Number.isFinite(x) && Number.isFinite(y));
  const points = sets.flatMap(set => set.data);
  if (!points.length) return add(card, "p", "There is no design to show.");
  const across = logAxis(xTitle, points.map(point => point.x));
  // A wild prediction leaves the plot, rather than flatten what was measured.
  const measured = sets.filter(set => !set.borderDash).flatMap(set => set.data.map(point => point.y));
  const plausible = ({y}) => !measured.length ||
    (measured.some(error => y <= 30 * error) && measured.some(error => y >= error / 30));
  const up = logAxis(yTitle, points.filter(plausible).map(point => point.y));
  const datasets = sets.filter(set => set.data.length).map(set => ({
    ...set, data: set.data.map(point => ({x: across.place(point.x), y: up.place(point.y), point}))}));
  const label = ({raw: {point}}) =>
    [`${xTitle}: ${numberText(point.x)}`, `${yTitle}: ${numberText(point.y)}`, ...point.note.split(", ")];
  return addChart(card, {
    type: "scatter", data: {datasets},
    options: {scales: {x: across.scale, y: up.scale},
              plugins: {tooltip: {displayColors: false, filter: (_, i) => i === 0, callbacks: {label}}}},
  }, height);
}

const byCost = designs => [...designs].sort((a, b) => a.cost - b.cost || a.error - b.error);
const costPoints = (designs, key, name) => designs.map(design => ({
  x: design.cost, y: design[key], note: `${name} (${key === "error" ? "measured" : key}), ${settingsText(design.parameters)}`}));

// One bar per design: its tables by name, and then its code.
function addBits(cards, designs, nameOf, className) {
  const MOST_TABLES = COLOURS.length - 1;
  const bytes = (design, wanted) => design.tables.reduce((sum, [name, bits]) => sum + (wanted(name) ? bits / 8 : 0), 0);
  const weights = new Map();
  for (const design of designs) {
    for (const [name, bits] of design.tables) weights.set(name, (weights.get(name) ?? 0) + bits / design.flash);
  }
  const named = [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a)).slice(0, MOST_TABLES);
  const parts = [
    ...named.map((name, i) => [name, COLOURS[i], design => bytes(design, other => other === name)]),
    ["other tables", COLOURS.at(-1), design => bytes(design, name => !named.includes(name))],
    ["code and padding", GREY, design => design.flash - design.bits / 8],
  ].filter(([, , size]) => designs.some(design => size(design) > 0));
  const datasets = parts.map(([name, backgroundColor, size]) => ({
    label: clipped(name, 32), backgroundColor, maxBarThickness: 36, sizes: designs.map(size),
    data: designs.map(design => 100 * size(design) / design.flash)}));
  const label = ({dataset, dataIndex, raw}) =>
    `${dataset.label}: ${numberText(Math.round(8 * dataset.sizes[dataIndex]))} bits, ${percentText(raw / 100)}`;
  const card = addCard(cards, "Where the bits went", "Each table's share of the flash, and the estimated share of the code.", className);
  addChart(card, {
    type: "bar",
    data: {labels: designs.map(design => `${clipped(nameOf(design), 24)}, ${numberText(design.flash)} B`), datasets},
    options: {indexAxis: "y", plugins: {tooltip: {callbacks: {label}}},
              scales: {x: linearAxis("share of flash (%)", {stacked: true, max: 100}),
                       y: {stacked: true, grid: {display: false}}}},
  }, Math.max(320, 110 + 20 * designs.length));
}
