
// The error across the input: curves, heat maps and confusion matrices.

// One hue from light to dark, which reads the same to every eye and in grey.
const shade = share => `hsl(${200 + 18 * share}, 80%, ${96 - 76 * share}%)`;
const cellEdge = (axis, cell) => axis.low + (axis.high - axis.low) * cell / axis.cells;
const inputAxis = (map, i) => linearAxis(map.inputs[i], {min: map.axes[i].low, max: map.axes[i].high});
const worstMark = (x, y) => series("largest error", 1, [{x, y}], {pointStyle: "rectRot", pointRadius: 6, borderColor: "white", borderWidth: 1, clip: false, order: -1});

function addCurve(card, map, layer, worstInput, error) {
  const curve = values => values.map((y, cell) => ({x: cellEdge(map.axes[0], cell + 0.5), y}));
  const band = {pointRadius: 0, pointStyle: "rect", borderWidth: 1, borderColor: "#9ccbe8", backgroundColor: "#c9e3f3"};
  const datasets = [
    series("mean", 0, curve(layer.mean), {pointRadius: 0, pointStyle: "line", borderWidth: 1.2}),
    series("envelope", 0, curve(layer.worst), {...band, fill: "+1"}),
    series("", 0, curve(layer.least), band),
    worstMark(worstInput[0], error),
  ];
  const label = ({dataset, raw}) => `${dataset.label || "least"}: ${numberText(raw.y)} at ${numberText(raw.x, 5)}`;
  addChart(card, {type: "scatter", data: {datasets}, options: {
    interaction: {intersect: false}, plugins: {tooltip: {callbacks: {label}}},
    scales: {x: inputAxis(map, 0), y: linearAxis("absolute error", {min: 0})}}});
}

function drawKey({ctx, chartArea: {right, top, height}}, keyText) {
  for (let y = 0; y < height; ++y) {
    ctx.fillStyle = shade(1 - y / height);
    ctx.fillRect(right + 12, top + y, 12, 1.5);
  }
  Object.assign(ctx, {fillStyle: Chart.defaults.color, textAlign: "left"});
  for (const share of [0, 0.5, 1]) ctx.fillText(keyText(share), right + 29, top + (1 - share) * height);
}

// A cell is {x, y, share, text, note}: its place on the axes, its shade from 0 to 1, and its words.
function addCells(card, {axes, scales, cells, keyText, marks = [], height}) {
  const span = (scale, axis, cell) =>
    [cell, cell + 1].map(edge => Math.round(scale.getPixelForValue(cellEdge(axis, edge)))).sort((a, b) => a - b);
  const box = (chart, cell) => [...span(chart.scales.x, axes[0], cell.x), ...span(chart.scales.y, axes[1], cell.y)];
  const painter = {
    id: "cells",
    beforeDatasetsDraw(chart) {
      const {ctx} = chart;
      ctx.save();
      Object.assign(ctx, {font: `12px ${Chart.defaults.font.family}`, textAlign: "center", textBaseline: "middle"});
      for (const cell of cells) {
        const [left, right, top, bottom] = box(chart, cell);
        ctx.fillStyle = shade(cell.share);
        ctx.fillRect(left, top, Math.max(1, right - left), Math.max(1, bottom - top));
        if (!cell.text || bottom - top < 14 || ctx.measureText(cell.text).width > right - left - 2) continue;
        ctx.fillStyle = cell.share > 0.55 ? "white" : INK;
        ctx.fillText(cell.text, (left + right) / 2, (top + bottom) / 2);
      }
      drawKey(chart, keyText);
      ctx.restore();
    },
    afterEvent(chart, {event}) {
      const [x, y] = ["x", "y"].map((name, i) => Math.floor(
        (chart.scales[name].getValueForPixel(event[name]) - axes[i].low) / (axes[i].high - axes[i].low) * axes[i].cells));
      chart.canvas.title = cells.find(cell => cell.x === x && cell.y === y)?.note ?? "";
    },
  };
  for (const scale of Object.values(scales)) scale.grid = {drawOnChartArea: false};
  addChart(card, {type: "scatter", data: {datasets: marks}, plugins: [painter], options: {
    scales, layout: {padding: {right: 88, top: 8}}, plugins: {legend: {display: marks.length > 0}}}}, height);
}

function addHeatMap(card, map, layer, worstInput) {
  const most = Math.max(...layer.worst);
  const width = map.axes[0].cells;
  const cells = layer.worst.flatMap((error, i) => error === null ? [] : [
    {x: i % width, y: Math.floor(i / width), share: most && error / most, note: `error ${numberText(error)}`}]);
  addCells(card, {axes: map.axes, scales: {x: inputAxis(map, 0), y: inputAxis(map, 1)}, cells,
                  keyText: share => numberText(share * most), marks: [worstMark(worstInput[0], worstInput[1])]});
}

function addErrorMaps(cards, map, errors) {
  map.layers.forEach((layer, i) => {
    const worstInput = map.worst_inputs[i] ?? [];
    const place = settingsText(worstInput.map((value, input) => [map.inputs[input], value]));
    const subject = map.layers.length === map.outputs.length ? `Error of ${map.outputs[i]}` : "Distance missed";
    const single = map.inputs.length === 1;
    const shown = single ? "The curve is from a sample."
      : `Each cell shows the worst of a sample${map.inputs.length > 2 ? ", over all other inputs" : ""}.`;
    const card = addCard(cards, `${subject} across the input`,
                         `The largest is ${numberText(errors[i])}${place && `, at ${place}`}. ${shown}`);
    (single ? addCurve : addHeatMap)(card, map, layer, worstInput, errors[i]);
  });
}

function addConfusion(cards, labels, {rows, total, error, cells}) {
  const MOST_LABELS = 26;
  const sizes = labels.map(() => 0);
  for (const [truth, , count] of cells) sizes[truth] += count;
  const axis = {low: -0.5, high: labels.length - 0.5, cells: labels.length};
  const ticks = labels.map((_, value) => ({value})).filter((_, i) => i % Math.ceil(labels.length / MOST_LABELS) === 0);
  const scale = (title, reverse) => ({
    type: "linear", title: axisTitle(title), min: axis.low, max: axis.high, reverse,
    afterBuildTicks: built => { built.ticks = [...ticks]; },
    ticks: {callback: i => clipped(labels[i], 14), autoSkip: false, maxRotation: 90}});
  const card = addCard(cards, `Confusion on the ${rows} rows`,
                       `${percentText(error)} of ${numberText(total)} are misclassified. Shades are shares of a true class.`);
  addCells(card, {
    axes: [axis, axis], scales: {x: scale("chosen class", false), y: scale("true class", true)},
    keyText: percentText, height: labels.length > 12 ? 500 : 320,
    cells: cells.map(([y, x, count]) => ({x, y, share: count / sizes[y], text: String(count),
                                          note: `${labels[y]} taken for ${labels[x]}: ${count} of ${sizes[y]}`})),
  });
}
