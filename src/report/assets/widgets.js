// The elements, numbers and charts that all parts of the page share.

const byId = id => document.getElementById(id);
const colour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const count = number => number.toLocaleString("en-US");
const signed = number => (number > 0 ? "+" : "") + count(number);
const brief = number => number.toLocaleString("en-US", Math.abs(number) < 1e5
  ? {maximumSignificantDigits: 5} : {notation: "compact", maximumSignificantDigits: 4});

function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${(hundredths % 6000 / 100).toFixed(2).padStart(5, "0")}`;
}

function fill(node, parent, attributes, text) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

const addHtml = (parent, tag, attributes = {}, text = "") => fill(document.createElement(tag), parent, attributes, text);
const addSvg = (parent, tag, attributes = {}, text = "") =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), parent, attributes, text);

const CHOICES_AT_FIRST = 24;

// Rows of buttons. Returns a function that marks one of them as chosen.
function addChoices(parent, labels, choose) {
  parent.replaceChildren();
  const buttons = labels.map((label, i) => {
    const button = addHtml(parent, "button", {type: "button"}, label);
    button.onclick = () => choose(i);
    button.hidden = i >= CHOICES_AT_FIRST;
    return button;
  });
  if (labels.length > CHOICES_AT_FIRST) {
    const more = addHtml(parent, "button", {type: "button", class: "more"}, `Show all ${count(labels.length)}`);
    more.onclick = () => {
      for (const button of buttons) button.hidden = false;
      buttons[CHOICES_AT_FIRST].focus();
      more.remove();
    };
  }
  return chosen => buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === chosen));
}

function addOptions(select, labels, choose) {
  for (const label of labels) addHtml(select, "option", {}, label);
  select.hidden = labels.length < 2;
  select.onchange = () => choose(select.selectedIndex);
}

// Clears a canvas, and returns a context that counts in CSS pixels.
function beginCanvas(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d", {willReadFrequently: true});
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

// Centres the text on x, unless the canvas's edge would then cut it.
function fillInside(context, text, x, y) {
  const half = context.measureText(text).width / 2;
  context.textAlign = "center";
  context.fillText(text, clamp(x, half, context.canvas.clientWidth - half), y, context.canvas.clientWidth);
}

function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

// About `wanted` round numbers from low to high.
function ticks(low, high, wanted, leastStep = 0) {
  const rough = Math.max((high - low) / wanted, leastStep) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const values = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) values.push(i * step || 0);
  return values;
}

// A line through [x, y] points, as wide as its parent. `whole` keeps the ticks of x to whole numbers, and x
// covers at least `span`.
function drawChart(parent, points, {height, unit = "", whole = false, fromZero = true, span = []}) {
  parent.replaceChildren();
  const width = parent.clientWidth, left = 56, right = width - 24, top = 10, bottom = height - 22;
  const [x0, x1] = extent([...points.map(point => point[0]), ...span]);
  const [low, high] = extent(points.map(point => point[1]));
  const [y0, y1] = fromZero ? [Math.min(low, 0), Math.max(high, 0)] : [low - 1 - (high - low) / 10, high + 1];
  const toX = x => left + (x - x0) / (x1 - x0 || 1) * (right - left);
  const toY = y => bottom - (y - y0) / (y1 - y0 || 1) * (bottom - top);
  const svg = addSvg(parent, "svg", {class: "chart", width, height});
  for (const y of ticks(y0, y1, 5, 1)) {
    addSvg(svg, "line", {class: "grid", x1: left, x2: right, y1: toY(y), y2: toY(y)});
    addSvg(svg, "text", {x: left - 8, y: toY(y) + 4, "text-anchor": "end"}, brief(y));
  }
  for (const x of ticks(x0, x1, width / 80, whole ? 1 : 0)) {
    addSvg(svg, "text", {x: toX(x), y: height - 5, "text-anchor": "middle"}, brief(x) + unit);
  }
  const line = "M" + points.map(([x, y]) => `${toX(x).toFixed(1)} ${toY(y).toFixed(1)}`).join("L");
  addSvg(svg, "path", {class: "area", d: `${line}V${toY(Math.max(y0, 0))}H${toX(points[0][0])}Z`});
  addSvg(svg, "path", {class: "line", d: line});
  return {svg, toX, fromX: x => x0 + (x - left) / (right - left) * (x1 - x0), top, bottom};
}

// Draws now, and again whenever the window changes width. A phone changes its height all the time, as it scrolls.
function keepDrawn(draw) {
  let width = innerWidth;
  draw();
  addEventListener("resize", () => {
    if (innerWidth !== width) draw();
    width = innerWidth;
  });
}
