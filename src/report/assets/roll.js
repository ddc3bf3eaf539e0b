// The inputs as a piano roll: a row for each button, the new movie above the old.

const ROLL = {left: 96, row: 26, axis: 22};

// `edges` are the indexes at which the button goes down and up, in turn.
function drawPresses(context, edges, view, y, height) {
  const end = view.first + view.span;
  // Presses too short to see shade a pixel by their share of it.
  const shade = new Float32Array(Math.ceil(view.span * view.scale) + 1);
  for (let i = 0; i < edges.length && edges[i] < end; i += 2) {
    const from = Math.max(edges[i] - view.first, 0) * view.scale;
    const to = (Math.min(edges[i + 1], end) - view.first) * view.scale;
    for (let x = Math.floor(from); x < to; x++) shade[x] += Math.min(to, x + 1) - Math.max(from, x);
  }
  shade.forEach((share, x) => {
    context.globalAlpha = Math.sqrt(Math.min(share, 1));
    if (share > 0) context.fillRect(ROLL.left + x, y, 1, height);
  });
  context.globalAlpha = 1;
}

function drawRoll(canvas, rows, span) {
  const height = rows.length * ROLL.row;
  const context = beginCanvas(canvas, height + ROLL.axis);
  const width = Math.max(canvas.clientWidth - ROLL.left - 20, 1);
  // It turns a page at a time, so that a click does not move what is under the pointer.
  const view = {first: Math.floor(cursor.index / span) * span, span, scale: width / span};
  const toX = index => ROLL.left + (index - view.first) * view.scale;
  const runs = old ? [[route, colour("new")], [old, colour("old")]] : [[route, colour("new")]];
  const [well, dim] = [colour("well"), colour("dim")];
  rows.forEach(({bit, name}, i) => {
    const y = i * ROLL.row, band = (ROLL.row - 6) / runs.length;
    context.fillStyle = well;
    context.fillRect(ROLL.left, y + 1, width, ROLL.row - 2);
    context.fillStyle = dim;
    context.textAlign = "right";
    context.fillText(name, ROLL.left - 10, y + ROLL.row / 2, ROLL.left - 10);
    runs.forEach(([run, tint], k) => {
      context.fillStyle = tint;
      drawPresses(context, run.buttons.find(button => button.bit === bit)?.edges ?? [], view, y + 3 + k * band, band - 1);
    });
  });
  context.textAlign = "center";
  context.fillStyle = dim;
  for (const frame of ticks(data.first + view.first, data.first + view.first + span, width / 90, 1)) {
    context.fillRect(toX(frame - data.first), height, 1, 4);
    context.fillText(count(frame), toX(frame - data.first), height + 14);
  }
  context.fillStyle = "#ffffff80";
  context.fillRect(toX(cursor.index), 0, Math.max(view.scale, 1.5), height);
  canvas.onclick = event => cursor.move(Math.floor(view.first + Math.max(event.offsetX - ROLL.left, 0) / view.scale));
}

function showRoll() {
  const buttons = [...route.buttons, ...old?.buttons ?? []];
  const rows = [...new Map(buttons.map(button => [button.bit, button])).values()].sort((a, b) => a.bit - b.bit);
  if (rows.length === 0) return;
  byId("inputs").hidden = false;
  const all = Math.max(route.x.length, old?.x.length ?? 0);
  const spans = [...[120, 600, 3600].filter(span => span * 1.5 < all), all];
  let chosen = all > 1500 ? 1 : spans.length - 1;
  const labels = spans.length > 1 ? spans.map(span => span === all ? "All" : `${count(span)} frames`) : [];
  const draw = () => {
    mark(chosen);
    drawRoll(byId("roll"), rows, spans[chosen]);
  };
  const mark = addChoices(byId("zooms"), labels, i => draw(chosen = i));
  cursor.watchers.push(draw);
  keepDrawn(draw);
}
