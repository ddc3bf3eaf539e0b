// The cursor that the map, the inputs and the gains share, and its controls.

const ADDRESS_DELAY = 350; // milliseconds; browsers refuse a page that changes its address too often
const LONG_STEP = 10;

// It counts the time of the race, so it goes on until the slower movie has finished.
const cursor = {
  index: 0,
  last: Math.max(lastIndex, old ? old.x.length - 1 : 0),
  watchers: [],
  move(index) {
    this.index = clamp(Math.round(index), 0, this.last);
    for (const watch of this.watchers) watch(this.index);
  },
};

function describeMoment(index) {
  if (index > lastIndex) return `finished; the old movie has ${count(cursor.last - index)} to go`;
  const lead = leads[index];
  return [
    data.hasPosition && `x ${route.x[index]}, y ${route.y[index]}`,
    lead && `${count(Math.abs(lead))} ${lead > 0 ? "ahead" : "behind"}`,
  ].filter(Boolean).join("; ");
}

// Returns a function that pauses it.
function addPlayer(button) {
  let request = 0;
  const stop = () => {
    cancelAnimationFrame(request);
    request = 0;
    button.textContent = "Play";
  };
  const advance = (before, owed) => request = requestAnimationFrame(now => {
    const frames = owed + Math.max(now - before, 0) / 1000 * (data.framesPerSecond || 60);
    cursor.move(cursor.index + Math.floor(frames));
    if (cursor.index === cursor.last) stop(); else advance(now, frames % 1);
  });
  button.onclick = () => {
    if (request) return stop();
    if (cursor.index === cursor.last) cursor.move(0);
    button.textContent = "Pause";
    advance(performance.now(), 0);
  };
  return stop;
}

function showTransport() {
  const slider = byId("cursor"), box = byId("frame");
  const pause = addPlayer(byId("play"));
  const step = frames => {
    pause();
    cursor.move(cursor.index + frames);
  };
  byId("transport").hidden = false;
  slider.max = cursor.last;
  slider.oninput = () => cursor.move(slider.valueAsNumber);
  byId("back").onclick = () => step(-1);
  byId("forward").onclick = () => step(1);
  box.onfocus = pause;
  box.onchange = () => {
    const typed = box.value.replace(/[,\s]/g, "");
    cursor.move(/^\d+$/.test(typed) ? Number(typed) - data.first : cursor.index);
  };
  // In the frame box, left and right are for editing, so up and down step.
  addEventListener("keydown", event => {
    const way = (event.target === box ? {ArrowDown: -1, ArrowUp: 1} : {ArrowLeft: -1, ArrowRight: 1})[event.key];
    if (!way || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    step(way * (event.shiftKey ? LONG_STEP : 1));
  });
  cursor.watchers.push(index => {
    slider.value = index;
    box.value = data.first + index;
    byId("where").textContent = describeMoment(index) || "\u00a0";
  });
  cursor.move(0);
}

// An address that ends in #1234 opens the page at that frame, and then keeps up with the cursor.
function followAddress() {
  const read = () =>
    cursor.move(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) - data.first : data.scenes[0]?.first ?? 0);
  read();
  addEventListener("hashchange", read);
  let timer = 0;
  cursor.watchers.push(() => timer ||= setTimeout(() => {
    timer = 0;
    history.replaceState(null, "", `#${data.first + cursor.index}`);
  }, ADDRESS_DELAY));
}
