// The routes over the map of one scene at a time.

const LEAP_PIXELS = 40; // a longer move in one frame is a warp, and breaks the line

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

// Where a run is on the map at its own `index`, with the camera as in the new movie at `cameraIndex`.
function pointOf(scene, run, index, cameraIndex) {
  const {scale, offset, onScreen} = scene.placement.found ? scene.placement : scene.guess ??= guessPlacement(scene);
  const camera = onScreen ? cameraAt(scene, cameraIndex) : [0, 0];
  const at = clamp(index, 0, run.x.length - 1);
  return [run.x[at] * scale[0] + offset[0] + camera[0], run.y[at] * scale[1] + offset[1] + camera[1]];
}

function pathThrough(points) {
  return points.map(([x, y], i) => {
    const step = i > 0 ? Math.hypot(x - points[i - 1][0], y - points[i - 1][1]) : Infinity;
    return step === 0 ? "" : `${step > LEAP_PIXELS ? "M" : "L"}${x.toFixed(1)} ${y.toFixed(1)}`;
  }).join("");
}

function sceneLines(scene) {
  const lines = {old: [], new: []};
  for (let index = scene.first, oldIndex = index + leads[index]; index <= scene.last; index++) {
    lines.new.push(pointOf(scene, route, index, index));
    for (; old && oldIndex <= index + leads[index]; oldIndex++) lines.old.push(pointOf(scene, old, oldIndex, index));
  }
  return lines;
}

function drawRoutes(svg, scene, zoom) {
  const lines = sceneLines(scene);
  for (const points of Object.values(lines)) addSvg(svg, "path", {class: "halo", d: pathThrough(points)});
  for (const [name, points] of Object.entries(lines)) addSvg(svg, "path", {class: name, d: pathThrough(points)});
  for (const [frame, gained] of data.gains) {
    const point = lines.new[frame - data.first - scene.first];
    if (!point) continue;
    const ring = addSvg(svg, "circle", {class: "gain", cx: point[0], cy: point[1], r: 9 / zoom});
    addSvg(ring, "title", {}, `${signed(gained)} at frame ${count(frame)}`);
  }
  svg.onclick = event => {
    const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const distances = lines.new.map(point => Math.hypot(point[0] - x, point[1] - y));
    cursor.move(scene.first + distances.indexOf(extent(distances)[0]));
  };
}

// Scrolls the stage just enough to keep a point in its middle half.
function keepInView(stage, x, y) {
  stage.scrollLeft = clamp(stage.scrollLeft, x - stage.clientWidth * 0.75, x - stage.clientWidth * 0.25);
  stage.scrollTop = clamp(stage.scrollTop, y - stage.clientHeight * 0.75, y - stage.clientHeight * 0.25);
}

function describeScene(scene) {
  return [
    `Frames ${count(data.first + scene.first)} to ${count(data.first + scene.last)}.`,
    scene.png ? "" : "This map was left out to keep the page small.",
    !data.hasPosition ? "Give the profile a position to see the route."
      : scene.placement.found ? "" : "The player was not spotted in the picture, so the route may lie off its true place.",
  ].join(" ");
}

// Returns a function that moves the markers to an index.
function drawScene(scene) {
  const stage = byId("stage");
  const [left, top, width, height] = scene.box;
  const zoom = clamp(Math.floor(Math.min(stage.clientWidth / width, 600 / height) * 2) / 2, height > 300 ? 1 : 1.5, 4);
  stage.replaceChildren();
  byId("caption").textContent = describeScene(scene);
  const svg = addSvg(stage, "svg", {viewBox: scene.box.join(" "), width: width * zoom, height: height * zoom});
  if (scene.png) addSvg(svg, "image", {x: left, y: top, width, height, href: `data:image/png;base64,${scene.png}`});
  if (!data.hasPosition) return () => {};
  drawRoutes(svg, scene, zoom);
  const [oldMarker, marker] = ["old", "new"].map(name => addSvg(svg, "circle", {class: name, r: 6 / zoom}));
  const put = (circle, [x, y], visible) => fill(circle, svg, {cx: x, cy: y, visibility: visible ? "visible" : "hidden"}, "");
  return index => {
    const point = pointOf(scene, route, clamp(index, scene.first, scene.last), index);
    // When the new movie was where the old one is now.
    const oldIndex = leads.findIndex((lead, earlier) => earlier + lead >= index);
    put(oldMarker, old ? pointOf(scene, old, index, oldIndex) : point, old && oldIndex >= scene.first && oldIndex <= scene.last);
    put(marker, point, true);
    keepInView(stage, (point[0] - left) * zoom, (point[1] - top) * zoom);
  };
}

function showRoute() {
  const {scenes} = data;
  if (scenes.length === 0) return;
  byId("route").hidden = false;
  const labels = scenes.length > 1 ? scenes.map((scene, i) => `Scene ${i + 1}`) : [];
  const mark = addChoices(byId("scenes"), labels, i => cursor.move(scenes[i].first));
  let shown, moveMarkers;
  const update = () => {
    const wanted = Math.max(scenes.findLastIndex(scene => scene.first <= cursor.index), 0);
    if (wanted !== shown) {
      moveMarkers = drawScene(scenes[shown = wanted]);
      mark(shown);
    }
    moveMarkers(cursor.index);
  };
  cursor.watchers.push(update);
  keepDrawn(() => {
    shown = undefined;
    update();
  });
}
