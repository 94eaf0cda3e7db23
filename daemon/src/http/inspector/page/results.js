// The list of recent results, beside the one that is chosen.

import { ask, headerOf } from "./api.js";
import { h, load, size, when } from "./dom.js";
import { resultView } from "./result.js";

/** @typedef {import("./api.js").Listed} Listed */

const REFRESH_MS = 5000;

const list = h("ul", { keydown: (event) => moveInList(/** @type {KeyboardEvent} */ (event)) });
const filter = h("input", {
  type: "search",
  placeholder: "Filter",
  "aria-label": "Filter results",
  input: drawList,
});
const detail = h("div", { class: "detail" });
const view = h(
  "div",
  { class: "results" },
  h("nav", { "aria-label": "Recent results" }, filter, list),
  detail,
);

/** @type {Listed[]} */
let results = [];
let chosen = "";

/** @param {string} handle */
export async function resultsView(handle) {
  results = await fetchResults();
  choose(handle);
  return view;
}

/** Shows another result, if the list is on the page already. @param {string} handle */
export function showResult(handle) {
  if (view.isConnected && handle) choose(handle);
  return view.isConnected && handle !== "";
}

async function fetchResults() {
  // The store's order is by last use, which looking at a result changes.
  return (await ask("results")).sort((a, b) => b.time - a.time);
}

/** @param {string} handle Empty for the newest. */
function choose(handle) {
  chosen = handle || (results[0]?.handle ?? "");
  drawList();
  const listed = results.find((result) => result.handle === chosen);
  void load(detail, async () => (chosen ? resultView(chosen, listed) : nothingYet()));
}

function nothingYet() {
  return h(
    "div",
    { class: "empty" },
    h("h1", {}, "Nothing is folded yet"),
    h("p", {}, "A result appears here when a tool gives more than fits in one reply."),
    h("p", {}, "To try it now, run ", h("code", {}, "foldout outline FILE"), " on any large file."),
  );
}

function drawList() {
  const words = filter.value.toLowerCase().split(/\s+/);
  /** @param {Listed} result */
  const matches = ({ server, tool, handle, header, arguments: given }) => {
    const text = [server, tool, handle, given, headerOf(header).type].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const focused = list.contains(document.activeElement) && document.activeElement?.getAttribute("href");
  const shown = results.filter(matches);
  const tabStop = shown.find((result) => result.handle === chosen) ?? shown[0];
  list.replaceChildren(...shown.map((result) => item(result, result === tabStop)));
  [...list.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
}

/** @param {Listed} result @param {boolean} isTabStop */
function item({ handle, server, tool, arguments: given, bytes, time }, isTabStop) {
  const link = h(
    "a",
    { href: `#results/${handle}`, "aria-current": handle === chosen, tabindex: isTabStop ? 0 : -1 },
    h("strong", {}, tool ?? handle),
    h("span", {}, size(bytes)),
    h("small", {}, [server, subjectOf(given)].filter(Boolean).join(" · ")),
    h("small", {}, when(time)),
  );
  return h("li", {}, link);
}

/** The first argument that is a string, which mostly tells one call from the next. @param {?string} given */
function subjectOf(given) {
  return /":\s*"((?:[^"\\]|\\.)+)/.exec(given ?? "")?.[1];
}

/** @param {KeyboardEvent} event */
function moveInList(event) {
  const links = [...list.querySelectorAll("a")];
  const at = links.findIndex((link) => link === document.activeElement);
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  links[next]?.focus();
}

setInterval(async () => {
  if (!view.isConnected || document.hidden) return;
  const latest = await fetchResults().catch(() => results);
  if (JSON.stringify(latest) === JSON.stringify(results)) return;
  results = latest;
  if (chosen) drawList();
  else choose("");
}, REFRESH_MS);
