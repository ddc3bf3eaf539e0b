// The routes over the map of one scene at a time.

const LEAP_PIXELS = 40; // a longer move in one frame is a warp, and breaks the line
const RING = {radius: 9, font: 12, labelHeight: 16, letter: 7.5}; // in CSS pixels
const STAGE = {least: 150, most: 620, mostZoom: 4, leastWholeZoom: 0.6};

function cameraAt(scene, index) {
  scene.camera ??= [decodeSeries(scene.cameraX), decodeSeries(scene.cameraY)];
  // A picture is one frame behind the position.
  const shot = clamp((index + 1 - scene.first) / scene.stride, 0, scene.camera[0].length - 1);
  return scene.camera.map(axis => axis[Math.floor(shot)] + (axis[Math.ceil(shot)] - axis[Math.floor(shot)]) * (shot % 1));
}

// For a scene in which the player was not spotted: pixels if that fits, and else stretched over the map.
function guessPlacement(scene) {
  const [left, top, width, height] = scene.box;
  const [[x0, x1], [y0, y1]] = [route.x, route.y].map(axis => extent(axis.slice(scene.first, scene.last + 1)));
  if (x0 >= left && x1 < left + width && y0 >= top && y1 < top + height) return {scale: [1, 1], offset: [0, 0]};
  const scale = 0.9 * Math.min(width / (x1 - x0 || 1), height / (y1 - y0 || 1));
  const offset = [left + (width - (x0 + x1) * scale) / 2, top + (height - (y0 + y1) * scale) / 2];
  return {scale: [scale, scale], offset};
}

// A player who leaves the picture, as above the top of the screen, is shown at its edge.
function inside({box: [left, top, width, height]}, [x, y], marginX, marginY = marginX) {
  return [clamp(x, left + marginX, left + width - marginX), clamp(y, top + marginY, top + height - marginY)];
}

// The frames between two scenes, such as a fade, go with the earlier one.
const sceneNumberAt = index => Math.max(data.scenes.findLastIndex(scene => scene.first <= index), 0);

// Where a run is on the map at its own `index`, with the camera as in the new movie at `cameraIndex`.
function pointOf(scene, run, index, cameraIndex) {
  const {scale, offset, onScreen} = scene.placement.found ? scene.placement : scene.guess ??= guessPlacement(scene);
  const camera = onScreen ? cameraAt(scene, cameraIndex) : [0, 0];
  const at = clamp(index, 0, run.x.length - 1);
  return inside(scene, [run.x[at] * scale[0] + offset[0] + camera[0], run.y[at] * scale[1] + offset[1] + camera[1]], 0);
}

function pathThrough(points) {
  return points.map(([x, y], i) => {
    const step = i > 0 ? Math.hypot(x - points[i - 1][0], y - points[i - 1][1]) : Infinity;
    return step === 0 ? "" : `${step > LEAP_PIXELS ? "M" : "L"}${x.toFixed(1)} ${y.toFixed(1)}`;
  }).join("");
}

function sceneLines(scene) {
  const lines = {old: [], new: []};
  for (let index = scene.first, oldIndex = oldIndexes[index]; index <= scene.last; index++) {
    lines.new.push(pointOf(scene, route, index, index));
    for (; old && oldIndex <= oldIndexes[index]; oldIndex++) lines.old.push(pointOf(scene, old, oldIndex, index));
  }
  return lines;
}

function drawRoutes(svg, scene) {
  const lines = sceneLines(scene);
  for (const points of Object.values(lines)) addSvg(svg, "path", {class: "halo", d: pathThrough(points)});
  for (const [name, points] of Object.entries(lines)) addSvg(svg, "path", {class: name, d: pathThrough(points)});
  svg.onclick = event => {
    const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const distances = lines.new.map(point => Math.hypot(point[0] - x, point[1] - y));
    cursor.move(scene.first + distances.indexOf(extent(distances)[0]));
  };
}

// With no position, time runs from left to right.
function placeAt(scene, index) {
  const [left, top, width, height] = scene.box, at = clamp(index, scene.first, scene.last);
  return data.hasPosition ? pointOf(scene, route, at, at)
    : [left + width * (at - scene.first) / (scene.last - scene.first || 1), top + height / 2];
}

// Spirals out from the ring to the first place that is inside the map and covers nothing in `taken`.
function placeLabel(scene, [x, y], size, taken, zoom) {
  const covers = (a, b) => [0, 1].every(axis => 2 * Math.abs(a.middle[axis] - b.middle[axis]) < a.size[axis] + b.size[axis]);
  for (let turn = 0; ; turn++) {
    const angle = turn * Math.PI / 4, reach = (2.2 + Math.floor(turn / 8) * 1.5) * RING.radius / zoom;
    const middle = inside(scene, [x + reach * Math.sin(angle), y - reach * Math.cos(angle)], size[0] / 2, size[1] / 2);
    if (turn === 80 || !taken.some(other => covers(other, {middle, size}))) return {middle, size};
  }
}

function drawGains(svg, scene, zoom) {
  const radius = RING.radius / zoom;
  const here = gains.filter(gain => data.scenes[sceneNumberAt(gain.index)] === scene);
  const centres = here.map(gain => inside(scene, placeAt(scene, gain.index), radius + 2 / zoom));
  const taken = centres.map(middle => ({middle, size: [2 * radius, 2 * radius]}));
  here.forEach((gain, i) => {
    const text = signed(gain.gained), [cx, cy] = centres[i];
    const label = placeLabel(scene, centres[i], [(text.length * RING.letter + 6) / zoom, RING.labelHeight / zoom], taken, zoom);
    const {middle: [x, y], size: [width, height]} = label;
    taken.push(label);
    const group = addSvg(svg, "g", {class: gain.gained < 0 ? "gain loss" : "gain"});
    addSvg(group, "title", {}, describeGain(gain));
    addSvg(group, "line", {x1: cx, y1: cy, x2: x, y2: y});
    addSvg(group, "circle", {cx, cy, r: radius});
    addSvg(group, "rect", {x: x - width / 2, y: y - height / 2, width, height, rx: 4 / zoom});
    addSvg(group, "text", {x, y, "font-size": RING.font / zoom}, text);
    group.onclick = event => {
      event.stopPropagation();
      showGain(gain);
    };
  });
}

// Scrolls the stage just enough to keep a point in its middle half.
function keepInView(stage, x, y) {
  stage.scrollLeft = clamp(stage.scrollLeft, x - stage.clientWidth * 0.75, x - stage.clientWidth * 0.25);
  stage.scrollTop = clamp(stage.scrollTop, y - stage.clientHeight * 0.75, y - stage.clientHeight * 0.25);
}

// An arrow on each side where the map goes on.
function showMore() {
  const stage = byId("stage");
  byId("more-left").hidden = stage.scrollLeft < 1;
  byId("more-up").hidden = stage.scrollTop < 1;
  byId("more-right").hidden = stage.scrollLeft + stage.clientWidth >= stage.scrollWidth - 1;
  byId("more-down").hidden = stage.scrollTop + stage.clientHeight >= stage.scrollHeight - 1;
}

// `oldPlace` is the index at which the new movie was where the old one is now.
function describeScene(scene, oldPlace) {
  const oldScene = old && sceneNumberAt(oldPlace);
  return [
    `Frames ${count(data.first + scene.first)} to ${count(data.first + scene.last)}.`,
    cursor.index < scene.first || (cursor.index > scene.last && cursor.index <= lastIndex) ? "This frame has no map." : "",
    old && data.scenes[oldScene] !== scene ? `The old movie is in scene ${oldScene + 1}.` : "",
    scene.png ? "" : "This map was left out to keep the page small.",
    !data.hasPosition ? "Give the profile a position to see the route."
      : scene.placement.found ? "" : "The route may be off its true place here.",
  ].join(" ");
}

// What the window has left for the map, when the controls and the inputs are in view too.
function stageRoom() {
  byId("fit").hidden = false; // it may take a line of its own
  const others = byId("viewer").offsetHeight - byId("stage").offsetHeight + byId("transport").offsetHeight;
  return clamp(innerHeight - others - 20, STAGE.least, STAGE.most);
}

// Shows all of the map if that is readable or `whole` asks for it. Returns a function that moves the markers.
function drawScene(scene, whole, room) {
  const stage = byId("stage");
  const [left, top, width, height] = scene.box;
  stage.replaceChildren();
  stage.style.height = `${room}px`;
  const wholeZoom = Math.min(stage.clientWidth / width, room / height, STAGE.mostZoom);
  const scrolls = wholeZoom < STAGE.leastWholeZoom;
  const zoom = whole || !scrolls ? wholeZoom : clamp((room - 12) / height, STAGE.leastWholeZoom, 2);
  byId("fit").hidden = !scrolls;
  const svg = addSvg(stage, "svg", {viewBox: scene.box.join(" "), width: Math.floor(width * zoom), height: Math.floor(height * zoom)});
  if (scene.png) addSvg(svg, "image", {x: left, y: top, width, height, href: `data:image/png;base64,${scene.png}`});
  if (data.hasPosition) drawRoutes(svg, scene);
  drawGains(svg, scene, zoom);
  const [oldMarker, marker] = ["old", "new"].map(name => addSvg(svg, "circle", {class: name, r: 6 / zoom, visibility: "hidden"}));
  const put = (circle, [cx, cy], place) => {
    const visible = data.hasPosition && data.scenes[sceneNumberAt(place)] === scene;
    fill(circle, svg, {cx, cy, visibility: visible ? "visible" : "hidden"}, "");
  };
  return (index, oldPlace) => {
    const point = placeAt(scene, index);
    const oldPoint = !old ? point : oldPlace < scene.first || oldPlace > scene.last
      ? placeAt(scene, oldPlace) : pointOf(scene, old, index, oldPlace);
    if (old) put(oldMarker, oldPoint, oldPlace);
    put(marker, point, index);
    const [x, y] = index > lastIndex ? oldPoint : point;
    keepInView(stage, (x - left) * zoom, (y - top) * zoom);
  };
}

function showRoute() {
  const {scenes} = data;
  if (scenes.length === 0) return;
  byId("route").hidden = false;
  byId("stage").onscroll = showMore;
  addOptions(byId("scenes"), scenes.map((scene, i) => `Scene ${i + 1} of ${scenes.length}`), i => cursor.move(scenes[i].first));
  let shown, moveMarkers, room, whole = false;
  const update = () => {
    const oldPlace = firstReaching(oldIndexes, cursor.index);
    // Once the new movie has finished, the map follows the old one.
    const wanted = sceneNumberAt(cursor.index > lastIndex ? oldPlace : cursor.index);
    byId("caption").textContent = describeScene(scenes[wanted], oldPlace);
    if (wanted !== shown) {
      byId("scenes").selectedIndex = shown = wanted;
      moveMarkers = drawScene(scenes[shown], whole, room ??= stageRoom());
    }
    moveMarkers(cursor.index, oldPlace);
    showMore();
  };
  const redraw = () => {
    shown = room = undefined;
    update();
  };
  byId("fit").onclick = () => {
    byId("fit").setAttribute("aria-pressed", whole = !whole);
    redraw();
  };
  cursor.watchers.push(update);
  keepDrawn(redraw);
}
