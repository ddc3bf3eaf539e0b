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

// For each index of the new movie, the index at which the old one was in the same place. It never goes back.
function matchIndexes() {
  let reached = 0;
  return leads.map((lead, index) => reached = clamp(index + lead, reached, old.x.length - 1));
}

// The first index of an ascending list whose value is at least `wanted`, or else the last.
function firstReaching(list, wanted) {
  let low = 0;
  for (let high = list.length - 1; low < high;) {
    const middle = (low + high) >> 1;
    if (list[middle] < wanted) low = middle + 1; else high = middle;
  }
  return low;
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const data = JSON.parse(document.getElementById("data").textContent);
const route = decodeRun(data.route);
const old = route && decodeRun(data.old);
const leads = decodeSeries(data.leads);
const oldIndexes = old ? matchIndexes() : [];
const lastIndex = route ? route.x.length - 1 : 0;
const gains = route ? data.gains.map(([frame, gained]) => ({index: clamp(frame - data.first, 0, lastIndex), gained})) : [];
