// The lead over the old movie, and the list of gains.

const describeGain = ({index, gained}) => `${signed(gained)} at frame ${count(data.first + index)}`;

// Brings the map and the inputs into view, under the controls.
function showGain(gain) {
  cursor.move(gain.index);
  scrollBy(0, byId("viewer").getBoundingClientRect().top - byId("transport").offsetHeight);
}

function showGains() {
  if (leads.length === 0) return;
  byId("gained").hidden = false;
  byId("gain-note").textContent = "How far the new movie is ahead at each of its frames" +
    (data.leadsAreExact ? "." : `, estimated by matching the two ${data.hasPosition ? "routes" : "movies' inputs"}.`);
  const points = [[data.first, 0]];
  leads.forEach((lead, index) => {
    const before = points.at(-1)[1];
    if (lead !== before || index === leads.length - 1) points.push([data.first + index, before], [data.first + index, lead]);
  });
  let chart, line;
  const moveLine = index => fill(line, chart.svg, {transform: `translate(${chart.toX(data.first + Math.min(index, lastIndex))})`}, "");
  keepDrawn(() => {
    chart = drawChart(byId("gain-chart"), points, {height: 190, whole: true});
    chart.svg.onclick = event => cursor.move(chart.fromX(event.clientX - chart.svg.getBoundingClientRect().left) - data.first);
    line = addSvg(chart.svg, "line", {class: "cursor", y1: chart.top, y2: chart.bottom});
    moveLine(cursor.index);
  });
  cursor.watchers.push(moveLine);
  const mark = addChoices(byId("gains"), gains.map(describeGain), i => showGain(gains[i]));
  cursor.watchers.push(index => mark(gains.findIndex(gain => gain.index === index)));
  const next = byId("next-gain");
  next.hidden = gains.length === 0;
  next.onclick = () => showGain(gains.find(gain => gain.index > cursor.index) ?? gains[0]);
}
