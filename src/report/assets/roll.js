// The inputs as a piano roll: a row for each button, the new movie above the old.
//
// A column is a place, not a frame. It holds the frame in which each movie was there, or NONE for a movie that had
// no such frame: the new one where it saves time, and the old one where the new one waits.

const ROLL = {right: 2, axis: 18, strip: 8, spans: [40, 120, 600, 3600]};
const NONE = -1;

function lineUpColumns() {
  const columns = {new: [], old: [], ofNew: [], ofOld: []};
  const add = (index, oldIndex) => {
    if (index !== NONE) columns.ofNew.push(columns.new.length);
    if (oldIndex !== NONE) columns.ofOld.push(columns.new.length);
    columns.new.push(index);
    columns.old.push(oldIndex);
  };
  for (let index = 0; index <= lastIndex; index++) {
    while (old && columns.ofOld.length < oldIndexes[index]) add(NONE, columns.ofOld.length);
    add(index, columns.ofOld.length === oldIndexes[index] ? oldIndexes[index] : NONE);
  }
  while (old && columns.ofOld.length < old.x.length) add(NONE, columns.ofOld.length);
  return columns;
}

// For each column, 1 if the run holds the button. `edges` are the indexes at which it goes down and up, in turn.
function heldByColumn(run, bit, columnOf, total) {
  const held = new Uint8Array(total);
  const edges = run?.buttons.find(button => button.bit === bit)?.edges ?? [];
  for (let i = 0; i < edges.length; i += 2) {
    for (let index = edges[i]; index < edges[i + 1]; index++) held[columnOf[index]] = 1;
  }
  return held;
}

function buildRoll() {
  const columns = lineUpColumns(), total = columns.new.length;
  const names = new Map([...route.buttons, ...old?.buttons ?? []].map(({bit, name}) => [bit, name]));
  const mark = test => Uint8Array.from(columns.new, (index, column) => Boolean(old) && test(column));
  const saved = mark(column => columns.new[column] === NONE), added = mark(column => columns.old[column] === NONE);
  const rows = [...names].sort((a, b) => a[0] - b[0]).map(([bit, name]) => {
    const row = {name, new: heldByColumn(route, bit, columns.ofNew, total), old: heldByColumn(old, bit, columns.ofOld, total)};
    row.differs = mark(column => !saved[column] && !added[column] && row.new[column] !== row.old[column]);
    return row;
  });
  return {columns, total, rows, saved, added, differs: mark(column => rows.some(row => row.differs[column]))};
}

// Fills the columns in view that are marked. Those too narrow to see shade a pixel by their share of it.
function fillColumns(context, view, marks, tint, y, height, opacity = 1) {
  const shade = new Float32Array(Math.ceil(view.span * view.scale) + 1);
  for (let column = 0; column < view.span; column++) {
    if (!marks[view.first + column]) continue;
    const from = column * view.scale, to = from + view.scale;
    for (let x = Math.floor(from); x < to; x++) shade[x] += Math.min(to, x + 1) - Math.max(from, x);
  }
  context.fillStyle = tint;
  shade.forEach((share, x) => {
    context.globalAlpha = opacity * Math.sqrt(Math.min(share, 1));
    if (share > 0) context.fillRect(view.left + x, y, 1, height);
  });
  context.globalAlpha = 1;
}

// Everything but the cursor. The new movie's frame numbers are above, and the old one's below.
function drawRollPage(canvas, roll, first, span) {
  const rowHeight = innerWidth < 640 ? 18 : 24, top = ROLL.axis + (old ? ROLL.strip : 0);
  const bottom = top + roll.rows.length * rowHeight;
  const context = beginCanvas(canvas, bottom + (old ? ROLL.axis : 0));
  const left = Math.ceil(Math.min(extent(roll.rows.map(row => context.measureText(row.name).width))[1], 100)) + 8;
  const width = Math.max(canvas.clientWidth - left - ROLL.right, 1);
  const view = {first, span, left, scale: width / span, top: ROLL.axis, bottom};
  const tint = Object.fromEntries(["well", "dim", "new", "old", "good", "bad", "differs"].map(name => [name, colour(name)]));
  roll.rows.forEach((row, i) => {
    const y = top + i * rowHeight, band = (rowHeight - 4) / (old ? 2 : 1);
    context.fillStyle = tint.well;
    context.fillRect(left, y + 1, width, rowHeight - 2);
    context.fillStyle = tint.dim;
    context.textAlign = "right";
    context.fillText(row.name, left - 8, y + rowHeight / 2, left - 8);
    fillColumns(context, view, row.differs, tint.differs, y + 1, rowHeight - 2, 0.35);
    fillColumns(context, view, row.new, tint.new, y + 2, band - 1);
    fillColumns(context, view, row.old, tint.old, y + 2 + band, band - 1);
  });
  for (const [marks, name] of [[roll.differs, "differs"], [roll.saved, "good"], [roll.added, "bad"]]) {
    fillColumns(context, view, marks, tint[name], ROLL.axis, ROLL.strip - 2);
    if (marks !== roll.differs) fillColumns(context, view, marks, tint[name], top, bottom - top, 0.22);
  }
  const drawAxis = (columnOf, name, y, tickY) => {
    const [from, to] = [first, first + span].map(column => data.first + firstReaching(columnOf, column));
    context.fillStyle = old ? tint[name] : tint.dim;
    for (const frame of ticks(from, to, (to - from) * view.scale / 70 || 1, 1)) {
      const x = left + (columnOf[frame - data.first] - first) * view.scale;
      if (x < left || x >= left + width) continue;
      context.fillRect(x, tickY, 1, 3);
      fillInside(context, count(frame), x, y);
    }
  };
  drawAxis(roll.columns.ofNew, "new", 7, ROLL.axis - 4);
  if (old) drawAxis(roll.columns.ofOld, "old", bottom + 11, bottom);
  return {...view, context, image: context.getImageData(0, 0, canvas.width, canvas.height)};
}

function describeRollPage(roll, {first, span}) {
  const [from, to] = [first, first + span - 1].map(column => count(data.first + firstReaching(roll.columns.ofNew, column)));
  return (span >= roll.total ? "All frames" : `${first > 0 ? "\u2190 " : ""}Frames ${from} to ${to} of ${count(route.frames)}` +
    (first + span < roll.total ? " \u2192" : "")) + (old ? ", lined up by place" : "");
}

function showRoll() {
  const roll = buildRoll(), canvas = byId("roll"), {columns, total} = roll;
  if (roll.rows.length === 0) return;
  byId("inputs").hidden = false;
  const spans = [...ROLL.spans.filter(span => span * 1.5 < total), total];
  // A comparison opens close enough to show single frames.
  let chosen = old ? Math.max(spans.findLastIndex(span => span * 2.5 <= canvas.clientWidth), 0)
    : spans.findLastIndex(span => span <= 1500);
  let view;
  const draw = () => {
    const column = cursor.index > lastIndex ? columns.ofOld[cursor.index] : columns.ofNew[cursor.index];
    const span = spans[chosen];
    // The page stays while the cursor is well inside it, so that a click does not move what is under the pointer.
    const stays = view && Math.abs(column - view.first - span / 2) < span * 0.45;
    const first = stays ? view.first : clamp(Math.round(column - span / 2), 0, total - span);
    if (view?.first !== first) view = drawRollPage(canvas, roll, first, span);
    view.context.putImageData(view.image, 0, 0);
    view.context.fillStyle = "#ffffff80";
    view.context.fillRect(view.left + (column - first) * view.scale, view.top, Math.max(view.scale, 1.5), view.bottom - view.top);
    byId("roll-note").textContent = describeRollPage(roll, view);
  };
  const redraw = () => {
    view = undefined;
    draw();
  };
  addOptions(byId("zooms"), spans.map(span => span === total ? "All" : `${count(span)} frames`), i => redraw(chosen = i));
  byId("zooms").selectedIndex = chosen;
  canvas.onclick = event =>
    cursor.move(firstReaching(columns.ofNew, Math.floor(view.first + Math.max(event.offsetX - view.left, 0) / view.scale)));
  cursor.watchers.push(draw);
  keepDrawn(redraw);
}
