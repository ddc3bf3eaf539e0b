// The data that report.c wrote, unpacked. An "index" counts frames from data.first.

// The format is described in series.h.
function decodeSeries(text) {
  const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  let at = 0;
  const readNumber = () => {
    for (let number = 0, weight = 1; ; weight *= 32) {
      const digit = digits.indexOf(text[at++]);
      number += digit % 32 * weight;
      if (digit < 32) return number;
    }
  };
  const values = [];
  for (let value = 0; at < text.length;) {
    const code = readNumber();
    const step = Math.floor(code / 4) * (code % 4 >= 2 ? -1 : 1);
    for (let repeats = code % 2 ? readNumber() : 1; repeats > 0; repeats--) values.push(value += step);
  }
  return values;
}

function decodeRun(run) {
  return run && {
    frames: run.frames,
    x: decodeSeries(run.x),
    y: decodeSeries(run.y),
    buttons: run.buttons.map(([bit, name, edges]) => ({bit, name, edges: decodeSeries(edges)})),
  };
}

// The gains that were reported are exact, so they win over those read off the routes.
function decodeLeads() {
  if (!route || data.gains.length === 0) return decodeSeries(data.leads);
  const steps = route.x.map(() => 0);
  for (const [frame, gained] of data.gains) steps[clamp(frame - data.first, 0, steps.length - 1)] += gained;
  let lead = 0;
  return steps.map(step => lead += step);
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const data = JSON.parse(document.getElementById("data").textContent);
const route = decodeRun(data.route);
const old = decodeRun(data.old);
const leads = decodeLeads();
