// Two figures of tokens over time, as pairs of bars.

import { short, svg, whole } from "./dom.js";

/**
 * @typedef {object} Series
 * @property {number} since The first hour.
 * @property {number} days
 * @property {string[]} names Of the two figures.
 * @property {Map<number, number[]>} pairs The two figures, by the hour.
 */

const [MOST_WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [960, 200, 52, 12, 26];
/** What the page and the card take of the window's width. */
const MARGINS = 70;
const LABEL_WIDTH = 110;
const HOUR = 3_600_000;

/** Hours for one day, else days in the viewer's time zone. @param {Series} series */
function bucketsOf({ since, days, pairs }) {
  const format = new Intl.DateTimeFormat(
    "en",
    days === 1
      ? { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }
      : { month: "short", day: "numeric" },
  );
  /** @type {{label: string, in: number, out: number}[]} */
  const buckets = [];
  for (let hour = 0; hour < 24 * days; hour++) {
    const time = since + hour * HOUR;
    const label = format.format(time);
    if (buckets.at(-1)?.label !== label) buckets.push({ label, in: 0, out: 0 });
    buckets[buckets.length - 1].in += pairs.get(time)?.[0] ?? 0;
    buckets[buckets.length - 1].out += pairs.get(time)?.[1] ?? 0;
  }
  return buckets;
}

/** A round distance between grid lines, such that four reach `most`. @param {number} most */
function gridStep(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 4) / 4));
  return power * ([1, 2, 3, 5].find((factor) => 4 * factor * power >= most) ?? 10);
}

/** @param {Series} series */
export function chart(series) {
  const buckets = bucketsOf(series);
  const [first, second] = series.names;
  // Drawn at about the size that it is shown at, since its text is scaled with it.
  const right = Math.max(2 * LABEL_WIDTH, Math.min(MOST_WIDTH, innerWidth - MARGINS));
  const step = gridStep(Math.max(...buckets.flatMap((bucket) => [bucket.in, bucket.out])));
  const floor = HEIGHT - BOTTOM;
  /** @param {number} tokens */
  const heightOf = (tokens) => (tokens ? Math.max(1.5, (tokens / (4 * step)) * (floor - TOP)) : 0);

  const grid = [0, 1, 2, 3, 4].flatMap((line) => {
    const y = floor - heightOf(line * step);
    const label = svg("text", { x: LEFT - 8, y: y + 4, "text-anchor": "end" }, short(line * step));
    return [svg("line", { x1: LEFT, x2: right, y1: y, y2: y }), label];
  });
  const slot = (right - LEFT) / buckets.length;
  const width = Math.min(slot * 0.36, 30);
  const gap = Math.min(slot * 0.04, 1);
  const labelEvery = Math.ceil((buckets.length * LABEL_WIDTH) / right);
  const bars = buckets.map((bucket, at) => {
    const middle = LEFT + (at + 0.5) * slot;
    /** @param {"in" | "out"} side @param {number} x */
    const bar = (side, x) => {
      const height = heightOf(bucket[side]);
      return svg("rect", { class: side, x, y: floor - height, width, height, rx: 1.5 });
    };
    const isLabelled = (buckets.length - 1 - at) % labelEvery === 0;
    return svg(
      "g",
      { role: "listitem" },
      svg("title", {}, `${bucket.label}: about ${whole(bucket.in)} ${first}, ${whole(bucket.out)} ${second}`),
      svg("rect", { class: "slot", x: middle - slot / 2, y: TOP, width: slot, height: floor - TOP }),
      bar("in", middle - width - gap),
      bar("out", middle + gap),
      isLabelled && svg("text", { x: middle, y: HEIGHT - 6, "text-anchor": "middle" }, bucket.label),
    );
  });
  const attributes = {
    class: "chart",
    viewBox: `0 0 ${right} ${HEIGHT}`,
    role: "list",
    "aria-label": "Tokens over time",
  };
  return svg("svg", attributes, svg("g", { "aria-hidden": "true" }, ...grid), ...bars);
}
