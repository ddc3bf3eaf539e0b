// Charts of the search, from its start to its end.

const samples = data.samples.map(([seconds, steps, states, frame, score, best]) => ({seconds, steps, states, frame, score, best}));

// Over the last twentieth of the samples, since single ones are too short to time.
function stepRate(sample, i) {
  const earlier = samples[i - Math.ceil(samples.length / 20)] ?? {steps: 0, seconds: 0};
  return (sample.steps - earlier.steps) / (sample.seconds - earlier.seconds);
}

function showProgress() {
  const charts = [
    ["Best route, in frames", sample => sample.best || NaN, {fromZero: false}],
    ["Frame reached", sample => sample.frame],
    ["States kept", sample => sample.states],
    ["Best score", sample => sample.score],
    ["Steps a second", stepRate],
  ].map(([title, read, options]) => ({
    title,
    options,
    points: samples.map((sample, i) => [sample.seconds, read(sample, i)]).filter(point => Number.isFinite(point[1])),
  })).filter(chart => chart.points.length > 1);
  byId("progress").hidden = charts.length === 0;
  for (const chart of charts) {
    const box = addHtml(byId("progress-charts"), "div");
    addHtml(box, "h3", {}, chart.title);
    chart.parent = addHtml(box, "div");
  }
  const shared = {height: 150, unit: " s", span: [0, samples.at(-1)?.seconds]};
  keepDrawn(() => charts.forEach(chart => drawChart(chart.parent, chart.points, {...shared, ...chart.options})));
}
