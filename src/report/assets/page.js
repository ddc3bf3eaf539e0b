// The heading, and the order in which the parts are drawn.

const movieTime = frames => data.framesPerSecond > 0 ? clock(frames / data.framesPerSecond) : "";

function addFigure(kind, label, value, detail) {
  const figure = addHtml(byId("figures"), "div", {class: `figure ${kind}`});
  addHtml(figure, "h3", {}, label);
  addHtml(figure, "b", {}, value);
  addHtml(figure, "span", {}, detail);
}

function showHeading() {
  document.title = byId("title").textContent = data.title;
  document.body.classList.toggle("compared", Boolean(old));
  const frames = (route?.frames ?? 0) - data.coast, oldFrames = old?.frames - data.oldCoast;
  const unit = data.coast + data.oldCoast > 0 ? "frames to the last input" : "frames";
  addFigure("new", old ? "New movie" : "Movie", count(frames), `${unit}, ${movieTime(frames)}`);
  if (old) {
    const gained = oldFrames - frames;
    addFigure("old", "Old movie", count(oldFrames), `${unit}, ${movieTime(oldFrames)}`);
    addFigure(gained > 0 ? "good" : "", gained < 0 ? "Lost" : "Gained", count(Math.abs(gained)),
              `${Math.abs(gained) === 1 ? "frame" : "frames"}, ${movieTime(Math.abs(gained))}`);
  } else if (data.first > 0) {
    addFigure("", "Route", count(frames - data.first), `frames, from frame ${count(data.first)}`);
  }
  byId("ending").textContent = data.ending;
  const last = samples.at(-1);
  if (last) addFigure("", "Search", brief(last.steps), `steps in ${clock(last.seconds)}`);
  for (const [label, text] of [["System", data.system], ...data.facts]) {
    addHtml(byId("facts"), "dt", {}, label);
    addHtml(byId("facts"), "dd", {}, text);
  }
}

showHeading();
if (route) {
  showTransport();
  showRoll();
  showRoute(); // it takes the room that the two above leave
  showGains();
  followAddress();
}
showHeatMaps();
showProgress();
document.body.dataset.drawn = "yes";
