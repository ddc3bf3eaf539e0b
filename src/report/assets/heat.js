// The score of every move that was tried, by two of its parameters.

const HEAT = {left: 56, right: 76, height: 300, axis: 40, levels: 255};

// From dark blue through magenta to yellow, growing lighter all the way.
function heatColour(level) {
  const share = (level - 1) / (HEAT.levels - 1);
  return `hsl(${240 + 170 * share} ${45 + 55 * share}% ${24 + 40 * share}%)`;
}

const cellOf = (axis, value) => (value - axis.from) / (axis.step || 1);
const valueOf = (axis, cell) => axis.from + cell * axis.step;
const axisTicks = (axis, wanted) => ticks(...extent([axis.from, valueOf(axis, axis.count - 1)]), wanted, 1);

function drawHeatScale(context, map, x) {
  if (map.low === null) return;
  for (let y = 0; y < HEAT.height; y++) {
    context.fillStyle = heatColour(HEAT.levels - y / HEAT.height * (HEAT.levels - 1));
    context.fillRect(x, y, 10, 1.5);
  }
  context.fillStyle = colour("dim");
  context.textAlign = "left";
  context.fillText(brief(map.high), x + 14, 7, HEAT.right - 26);
  context.fillText(brief(map.low), x + 14, HEAT.height - 7, HEAT.right - 26);
}

function drawHeatMap(canvas, map) {
  const levels = decodeSeries(map.levels);
  const context = beginCanvas(canvas, HEAT.height + HEAT.axis);
  const width = canvas.clientWidth - HEAT.left - HEAT.right;
  const toX = cell => HEAT.left + Math.round(cell * width / map.x.count);
  const toY = cell => HEAT.height - Math.round(cell * HEAT.height / map.y.count);
  context.fillStyle = colour("page");
  context.fillRect(HEAT.left, 0, width, HEAT.height);
  levels.forEach((level, i) => {
    if (level === 0) return;
    const column = i % map.x.count, row = Math.floor(i / map.x.count);
    context.fillStyle = heatColour(level);
    context.fillRect(toX(column), toY(row + 1), toX(column + 1) - toX(column) || 1, toY(row) - toY(row + 1) || 1);
  });
  drawHeatScale(context, map, HEAT.left + width + 12);
  const middleX = value => toX(cellOf(map.x, value) + 0.5), middleY = value => toY(cellOf(map.y, value) + 0.5);
  context.fillStyle = colour("dim");
  context.textAlign = "right";
  for (const value of axisTicks(map.y, 6)) context.fillText(value, HEAT.left - 8, Math.max(middleY(value), 7));
  context.textAlign = "center";
  for (const value of axisTicks(map.x, width / 70)) context.fillText(value, middleX(value), HEAT.height + 12);
  context.fillText(map.x.name, HEAT.left + width / 2, HEAT.height + 31);
  context.strokeStyle = "#fff";
  context.lineWidth = 2;
  context.arc(middleX(map.x.chosen), middleY(map.y.chosen), 8, 0, 2 * Math.PI);
  context.stroke();
  context.rotate(-Math.PI / 2);
  context.fillText(map.y.name, -HEAT.height / 2, 8);

  canvas.onmousemove = event => {
    const column = clamp(Math.floor((event.offsetX - HEAT.left) / width * map.x.count), 0, map.x.count - 1);
    const row = clamp(Math.floor((1 - event.offsetY / HEAT.height) * map.y.count), 0, map.y.count - 1);
    const level = levels[row * map.x.count + column];
    const score = level ? `about ${brief(map.low + (map.high - map.low) * (level - 1) / (HEAT.levels - 1))}` : "no score";
    canvas.title = `${map.x.name} ${valueOf(map.x, column)}, ${map.y.name} ${valueOf(map.y, row)}: ${score}`;
  };
}

function showHeatMaps() {
  const maps = data.heatMaps;
  if (maps.length === 0) return;
  byId("heat").hidden = false;
  let chosen = 0;
  const draw = () => {
    const map = maps[chosen];
    mark(chosen);
    drawHeatMap(byId("heat-map"), map);
    byId("heat-note").textContent =
      `${map.title}: the ring marks the move played, ${map.x.name} ${map.x.chosen} and ${map.y.name} ${map.y.chosen}. ` +
      "Brighter is better; black failed or was not tried." +
      (maps.length < data.heatMapCount ? ` The first ${maps.length} of ${data.heatMapCount} maps are kept.` : "");
  };
  const mark = addChoices(byId("heat-maps"), maps.length > 1 ? maps.map(map => map.title) : [], i => draw(chosen = i));
  keepDrawn(draw);
}
