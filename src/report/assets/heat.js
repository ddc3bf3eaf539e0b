// The score of every move that was tried, by two of its parameters.

const HEAT = {left: 52, right: 64, top: 10, height: 300, axis: 40, levels: 255};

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
    context.fillRect(x, y, 8, 1.5);
  }
  context.fillStyle = colour("dim");
  context.textAlign = "left";
  context.fillText(brief(map.high), x + 11, 7, HEAT.right - 24);
  context.fillText(brief(map.low), x + 11, HEAT.height - 7, HEAT.right - 24);
}

// Groups the cells into at most one block for each pixel. Returns, for each block, its cell with the highest score.
function bestCells(map, columns, rows) {
  const best = new Int32Array(columns * rows).fill(-1);
  map.cells.forEach((level, cell) => {
    const column = Math.floor(cell % map.x.count * columns / map.x.count);
    const block = Math.floor(Math.floor(cell / map.x.count) * rows / map.y.count) * columns + column;
    if (best[block] < 0 || level > map.cells[best[block]]) best[block] = cell;
  });
  return best;
}

// Returns the cell that a point of the canvas shows, and a function that marks a cell.
function drawHeatMap(canvas, map) {
  const context = beginCanvas(canvas, HEAT.top + HEAT.height + HEAT.axis);
  const width = canvas.clientWidth - HEAT.left - HEAT.right;
  const columns = Math.min(map.x.count, width), rows = Math.min(map.y.count, HEAT.height);
  const best = bestCells(map, columns, rows);
  const toX = share => HEAT.left + Math.round(share * width), toY = share => HEAT.height - Math.round(share * HEAT.height);
  context.translate(0, HEAT.top);
  context.fillStyle = colour("page");
  context.fillRect(HEAT.left, 0, width, HEAT.height);
  best.forEach((cell, block) => {
    if (map.cells[cell] === 0) return;
    const column = block % columns, row = Math.floor(block / columns), x = toX(column / columns), y = toY((row + 1) / rows);
    context.fillStyle = heatColour(map.cells[cell]);
    context.fillRect(x, y, toX((column + 1) / columns) - x, toY(row / rows) - y);
  });
  drawHeatScale(context, map, HEAT.left + width + 12);
  const middleX = value => toX((cellOf(map.x, value) + 0.5) / map.x.count);
  const middleY = value => toY((cellOf(map.y, value) + 0.5) / map.y.count);
  context.fillStyle = colour("dim");
  context.textAlign = "right";
  for (const value of map.y.name ? axisTicks(map.y, 6) : []) context.fillText(value, HEAT.left - 8, middleY(value), HEAT.left - 24);
  for (const value of axisTicks(map.x, width / 60)) fillInside(context, value, middleX(value), HEAT.height + 14);
  fillInside(context, map.x.name, HEAT.left + width / 2, HEAT.height + 31);
  context.strokeStyle = "#fff";
  context.lineWidth = 2;
  context.arc(middleX(map.x.chosen), middleY(map.y.chosen), 8, 0, 2 * Math.PI);
  context.stroke();
  context.save();
  context.rotate(-Math.PI / 2);
  context.fillText(map.y.name, -HEAT.height / 2, 8, HEAT.height);
  context.restore();
  const image = context.getImageData(0, 0, canvas.width, canvas.height);
  return {
    cellAt: (x, y) => best[clamp(Math.floor((1 - (y - HEAT.top) / HEAT.height) * rows), 0, rows - 1) * columns +
                           clamp(Math.floor((x - HEAT.left) / width * columns), 0, columns - 1)],
    mark(cell) {
      const [x, y] = valuesOf(map, cell);
      context.putImageData(image, 0, 0);
      context.strokeStyle = colour("old");
      context.strokeRect(middleX(x) - 5, middleY(y) - 5, 10, 10);
    },
  };
}

const valuesOf = (map, cell) => [valueOf(map.x, cell % map.x.count), valueOf(map.y, Math.floor(cell / map.x.count))];
const describeValues = (map, [x, y]) => `${map.x.name} ${x}` + (map.y.name ? `, ${map.y.name} ${y}` : "");

// The scores of the best shots are exact. The others are known only by their colour.
function describeShot(map, cell) {
  const level = map.cells[cell], exact = map.best.find(shot => shot[0] === cell);
  const score = exact ? count(exact[1])
    : level ? `about ${brief(map.low + (map.high - map.low) * (level - 1) / (HEAT.levels - 1))}` : "no score";
  return `${describeValues(map, valuesOf(map, cell))}: ${score}`;
}

function showHeatMap(map) {
  const canvas = byId("heat-map");
  map.cells ??= decodeSeries(map.levels);
  const drawing = drawHeatMap(canvas, map);
  let selected;
  const select = cell => {
    drawing.mark(selected = cell);
    markShot(map.best.findIndex(shot => shot[0] === cell));
    byId("heat-reading").textContent = describeShot(map, cell);
  };
  const markShot = addChoices(byId("best-shots"), map.best.map(([cell]) => describeShot(map, cell)), i => select(map.best[i][0]));
  canvas.onpointerdown = canvas.onpointermove = event => select(drawing.cellAt(event.offsetX, event.offsetY));
  canvas.onkeydown = event => {
    const way = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1]}[event.key];
    if (!way) return;
    event.preventDefault();
    select(clamp(Math.floor(selected / map.x.count) + way[1], 0, map.y.count - 1) * map.x.count +
           clamp(selected % map.x.count + way[0], 0, map.x.count - 1));
  };
  select(map.best[0]?.[0] ?? 0);
  byId("heat-note").textContent =
    `${map.title}: the ring marks the move played, ${describeValues(map, [map.x.chosen, map.y.chosen])}. ` +
    "Brighter is better; black failed or was not tried. Touch the map, or use the arrow keys on it, to read a score." +
    (data.heatMaps.length < data.moveCount ? ` Only the first ${data.heatMaps.length} of ${data.moveCount} moves have a map.` : "");
}

function showHeatMaps() {
  const maps = data.heatMaps;
  if (maps.length === 0) return;
  byId("heat").hidden = false;
  let chosen = 0;
  const draw = () => {
    mark(chosen);
    showHeatMap(maps[chosen]);
  };
  const mark = addChoices(byId("heat-maps"), maps.length > 1 ? maps.map(map => map.title) : [], i => draw(chosen = i));
  keepDrawn(draw);
}
