// The heading, the gains, the search's progress, and the controls.

const movieTime = frames => data.framesPerSecond > 0 ? clock(frames / data.framesPerSecond) : "";
const samples = data.samples.map(([seconds, steps, states, frame, score]) => ({seconds, steps, states, frame, score}));

function addFigure(kind, label, value, detail) {
  const figure = addHtml(byId("figures"), "div", {class: `figure ${kind}`});
  addHtml(figure, "h3", {}, label);
  addHtml(figure, "b", {}, value);
  addHtml(figure, "span", {}, detail);
}

function showHeading() {
  document.title = byId("title").textContent = data.title;
  document.body.classList.toggle("compared", Boolean(old));
  const frames = route?.frames ?? 0;
  addFigure("new", old ? "New movie" : "Movie", count(frames), `frames, ${movieTime(frames)}`);
  if (old) {
    const gained = old.frames - frames;
    addFigure("old", "Old movie", count(old.frames), `frames, ${movieTime(old.frames)}`);
    addFigure(gained > 0 ? "good" : "", gained < 0 ? "Lost" : "Gained", count(Math.abs(gained)),
              `${Math.abs(gained) === 1 ? "frame" : "frames"}, ${movieTime(Math.abs(gained))}`);
  } else if (data.first > 0) {
    addFigure("", "Route", count(frames - data.first), `frames, from frame ${count(data.first)}`);
  }
  const last = samples.at(-1);
  if (last) addFigure("", "Search", brief(last.steps), `steps in ${clock(last.seconds)}`);
  for (const [label, text] of [["System", data.system], ...data.facts]) {
    addHtml(byId("facts"), "dt", {}, label);
    addHtml(byId("facts"), "dd", {}, text);
  }
}

function showGains() {
  if (leads.length === 0) return;
  byId("gained").hidden = false;
  byId("gain-note").textContent = "How far the new movie is ahead at each of its frames" +
    (data.gains.length > 0 ? "." : `, estimated by matching the two ${data.hasPosition ? "routes" : "movies' inputs"}.`);
  const points = [[data.first, 0]];
  leads.forEach((lead, index) => {
    const before = points.at(-1)[1];
    if (lead !== before || index === leads.length - 1) points.push([data.first + index, before], [data.first + index, lead]);
  });
  let chart, line;
  const moveLine = index => fill(line, chart.svg, {transform: `translate(${chart.toX(data.first + index)})`}, "");
  keepDrawn(() => {
    chart = drawChart(byId("gain-chart"), points, {height: 190, whole: true});
    chart.svg.onclick = event => cursor.move(chart.fromX(event.offsetX) - data.first);
    line = addSvg(chart.svg, "line", {class: "cursor", y1: chart.top, y2: chart.bottom});
    moveLine(cursor.index);
  });
  cursor.watchers.push(moveLine);
  addChoices(byId("gains"), data.gains.map(([frame, gained]) => `${signed(gained)} at frame ${count(frame)}`),
             i => cursor.move(data.gains[i][0] - data.first));
}

// Over the last twentieth of the samples, since single ones are too short to time.
function stepRate(sample, i) {
  const earlier = samples[i - Math.ceil(samples.length / 20)] ?? {steps: 0, seconds: 0};
  return (sample.steps - earlier.steps) / (sample.seconds - earlier.seconds);
}

function showProgress() {
  const charts = [
    ["Frame reached", sample => sample.frame],
    ["States kept", sample => sample.states],
    ["Best score", sample => sample.score],
    ["Steps a second", stepRate],
  ].map(([title, read]) => ({
    title,
    points: samples.map((sample, i) => [sample.seconds, read(sample, i)]).filter(point => Number.isFinite(point[1])),
  })).filter(chart => chart.points.length > 1);
  byId("progress").hidden = charts.length === 0;
  for (const chart of charts) {
    const box = addHtml(byId("progress-charts"), "div");
    addHtml(box, "h3", {}, chart.title);
    chart.parent = addHtml(box, "div");
  }
  keepDrawn(() => charts.forEach(chart => drawChart(chart.parent, chart.points, {height: 150, unit: " s"})));
}

function showTransport() {
  const slider = byId("cursor"), play = byId("play");
  const last = route.x.length - 1;
  byId("transport").hidden = false;
  slider.max = last;
  slider.oninput = () => cursor.move(slider.valueAsNumber);
  cursor.watchers.push(index => {
    slider.value = index;
    byId("where").textContent = `frame ${count(data.first + index)}` +
      (data.hasPosition ? ` at ${route.x[index]}, ${route.y[index]}` : "") +
      (leads[index] ? `, ${count(Math.abs(leads[index]))} ${leads[index] > 0 ? "ahead" : "behind"}` : "");
  });

  let request = 0;
  const stop = () => {
    cancelAnimationFrame(request);
    request = 0;
    play.textContent = "Play";
  };
  const advance = (before, owed) => request = requestAnimationFrame(now => {
    const frames = owed + Math.max(now - before, 0) / 1000 * (data.framesPerSecond || 60);
    cursor.move(cursor.index + Math.floor(frames));
    if (cursor.index === last) stop(); else advance(now, frames % 1);
  });
  play.onclick = () => {
    if (request) return stop();
    if (cursor.index === last) cursor.move(0);
    play.textContent = "Pause";
    advance(performance.now(), 0);
  };
}

// An address that ends in #1234 opens the page at that frame.
function followAddress() {
  cursor.move(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) - data.first : data.scenes[0]?.first ?? 0);
}

showHeading();
if (route) {
  showTransport();
  showRoute();
  showGains();
  showRoll();
  followAddress();
  addEventListener("hashchange", followAddress);
}
showHeatMaps();
showProgress();
document.body.dataset.drawn = "yes";
