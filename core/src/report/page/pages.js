
// What each command's page holds.

// The designs that beat every cheaper one.
function improving(designs) {
  const steps = [];
  for (const design of byCost(designs)) {
    if (design.error !== null && !(steps.at(-1)?.error <= design.error)) steps.push(design);
  }
  return steps;
}

function addSearch(cards, entrants, unit, errorTitle) {
  const MOST_DOTS = 300;
  const sets = entrants.flatMap((entrant, i) => {
    const name = entrant.approximator;
    const best = improving([...entrant.attempts, ...(entrant.designed && !entrant.attempts.length ? [entrant] : [])]);
    const every = Math.ceil(entrant.attempts.length / MOST_DOTS);
    const dots = entrant.attempts.filter((_, n) => n % every === 0);
    return [
      series(name, i, costPoints(best, "error", name)),
      series("", i, costPoints(best, "predicted", name), PREDICTED),
      series("", i, costPoints(dots, "error", name), {
        showLine: false, borderWidth: 0, pointRadius: 2.5, backgroundColor: `${COLOURS[i % COLOURS.length]}55`}),
    ];
  });
  sets.push(series("chosen", 0, costPoints([entrants[0]], "error", entrants[0].approximator), RING));
  const card = addCard(cards, "Error against storage",
                       "Solid: the best that the search built. Dashed and hollow: as predicted. Faint: other attempts.");
  addLogPlot(card, `cost (${unit})`, errorTitle, sets);
}

function addSweep(cards, {approximator, sweep}, index, unit, errorTitle) {
  const points = key => sweep.points.map(point => ({x: point.count, y: point[key], note: key}));
  const card = addCard(cards, `Error against ${sweep.parameter} at a fixed budget`,
                       `${approximator} at ${numberText(Math.ceil(sweep.cost))} ${unit}: more units leave fewer bits for each.`);
  addLogPlot(card, sweep.parameter, errorTitle,
             [series("measured", index, points("measured")), series("predicted", index, points("predicted"), PREDICTED)]);
}

function showFit({name, unit, contestants, baseline, map, labels, confusions}) {
  const [winner] = contestants;
  const plain = baseline && baseline.approximator !== winner.approximator ? [baseline] : [];
  const entrants = [winner, ...plain, ...contestants.slice(1).filter(other => other.approximator !== baseline?.approximator)];
  const errorsText = design => design.errors.map(error => map ? numberText(error) : percentText(error)).join("; ");
  const outcome = design => `${errorsText(design)} at ${numberText(Math.ceil(design.cost))} ${unit}`;
  const checked = map ? (winner.exhaustive ? ", checked on every input" : ", checked on a sample") : "";
  document.title = `${name} – bitbudget`;
  const cards = addPart(name, `${winner.approximator} gives ${map ? "an" : "a held-out"} error of ${outcome(winner)}${checked}.` +
    (plain[0]?.designed ? ` A plain table gives ${outcome(baseline)}.` : ""));
  addTable(addCard(cards, "Result", "The winner comes first. Flash and instructions are estimates for Cortex-M4.", "wide"),
           [["Approximator", row => row.approximator + (row.approximator === baseline?.approximator ? " (plain table)" : "")],
            figureColumn(map ? "Largest error" : "Held-out error", errorsText), ...sizeColumns, remarksColumn], entrants);
  const errorTitle = !map ? "share misclassified" : map.layers.length > 1 ? `largest error, scaled to ${map.outputs[0]}` : "largest error";
  addSearch(cards, entrants, unit, errorTitle);
  if (map) addErrorMaps(cards, map, winner.errors);
  for (const confusion of confusions ?? []) addConfusion(cards, labels, confusion);
  addBits(cards, entrants.filter(entrant => entrant.designed), design => design.approximator);
  const swept = contestants.find(contestant => contestant.sweep.points.length > 1);
  if (swept) addSweep(cards, swept, entrants.findIndex(other => other.approximator === swept.approximator), unit, errorTitle);
}

function goalText({budget_bits: bits, max_error: error}) {
  if (bits === null) return error === null ? "as in the scenario" : `error ≤ ${numberText(error)}`;
  return bits % 8 ? `${numberText(bits)} bit` : `${numberText(bits / 8)} B`;
}

// `names` holds the approximators of all scenarios, so that each keeps one colour on the page.
function showScenario(scenario, rows, names) {
  const MOST_BARS = 30;
  const groups = names.map(name => byCost(rows.filter(row => row.designed && row.approximator === name))
    .filter((row, i, sorted) => row.cost !== sorted[i - 1]?.cost || row.error !== sorted[i - 1].error));
  const designs = groups.flat();
  const front = rows.filter(row => row.front);
  const cards = addPart(scenario, `Goals reached: ${rows.filter(row => row.reached).length} of ${rows.length}. ` +
    "A design is on the front if no other is as good in cost, error and instructions, and better in one.");
  const sets = names.flatMap((name, i) => [series(name, i, costPoints(groups[i], "error", name)),
                                           series("", i, costPoints(groups[i], "predicted", name), PREDICTED)]);
  sets.push(series("on the front", 0, front.flatMap(row => costPoints([row], "error", row.approximator)), RING));
  addLogPlot(addCard(cards, "Error against storage", "Solid: measured. Dashed and hollow: as predicted.", "wide"),
             `cost (${designs[0]?.unit})`, "error", sets, 420);
  const every = Math.ceil(designs.length / MOST_BARS);
  if (designs.length) addBits(cards, designs.filter((_, i) => i % every === 0), row => row.approximator, "wide");
  addTable(addCard(cards, "Designs", "Flash and instructions are estimates for Cortex-M4.", "wide"),
           [["Approximator", row => row.approximator], ["Goal", goalText, "number"],
            figureColumn("Error", row => numberText(row.error)), figureColumn("Predicted", row => numberText(row.predicted)),
            ...sizeColumns, ["Front", row => row.front ? "●" : ""], remarksColumn], rows);
}

function showComparison({rows}) {
  const distinct = key => [...new Set(rows.map(row => row[key]))];
  document.title = "Comparison – bitbudget";
  for (const scenario of distinct("scenario"))
    showScenario(scenario, rows.filter(row => row.scenario === scenario), distinct("approximator"));
}

const report = JSON.parse(document.getElementById("data").textContent);
(report.rows ? showComparison : showFit)(report);
