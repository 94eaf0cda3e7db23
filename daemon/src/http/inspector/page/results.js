// The list of results, beside the one that is chosen. Both follow the agent.

import { Unreachable, ask } from "./api.js";
import { h, load, size, when } from "./dom.js";
import { currentPlace } from "./place.js";
import { ResultView } from "./result.js";

/** @typedef {import("./api.js").Listed} Listed */

const REFRESH_MS = 2000;
/** A daemon that takes longer is taken to hang. */
const PATIENCE_MS = 15_000;
const LISTED_AT_ONCE = 200;

const list = h("ul", { keydown: (event) => moveInList(/** @type {KeyboardEvent} */ (event)) });
const more = h("button", { hidden: true, click: () => listUpTo(limit + LISTED_AT_ONCE) }, "Show more");
const filter = h("input", {
  type: "search",
  placeholder: "Filter",
  "aria-label": "Filter results",
  input: () => listUpTo(LISTED_AT_ONCE),
});
const notice = h("p", { class: "note bad out-of-date", role: "alert", hidden: true });
const detail = h("div", { class: "detail" });
const view = h(
  "div",
  { class: "results" },
  notice,
  h("nav", { "aria-label": "Recent results" }, filter, list, more),
  detail,
);

/** @type {Listed[]} */
let results = [];
let limit = LISTED_AT_ONCE;
let chosen = "";
/** @type {ResultView | undefined} */
let opened;
/** The daemon could not be reached for the chosen result. */
let isCutOff = false;

/** @param {string} handle */
export async function resultsView(handle) {
  await refreshList();
  void choose(handle);
  return view;
}

/** Shows another result or another place in one, if the list is on the page already. @param {string} handle */
export function showResult(handle) {
  if (!view.isConnected || !handle) return false;
  const current = opened;
  if (current?.handle === handle) void current.show(currentPlace()).then(() => current.scroll());
  else void choose(handle);
  return true;
}

/** @param {string} handle Empty for the newest. */
async function choose(handle) {
  const wanted = (chosen = handle || (results[0]?.handle ?? ""));
  opened = undefined;
  isCutOff = false;
  drawList();
  /** @type {ResultView | undefined} */
  let loaded;
  await load(detail, async () => {
    if (!wanted) return nothingYet();
    loaded = await ResultView.load(wanted).catch((error) => {
      isCutOff = error instanceof Unreachable;
      throw error;
    });
    await loaded.show(currentPlace());
    return loaded.element;
  });
  if (!loaded || !detail.contains(loaded.element)) return;
  opened = loaded;
  opened.scroll();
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

/** @param {number} count */
async function listUpTo(count) {
  limit = count;
  await refreshList().catch(warn);
}

async function refreshList() {
  const asked = { filter: filter.value, limit };
  const latest = await ask("results", asked);
  if (asked.filter !== filter.value || asked.limit !== limit) return;
  // The store's order is by last use, which looking at a result changes.
  latest.sort((a, b) => b.time - a.time);
  more.hidden = latest.length < limit;
  if (JSON.stringify(latest) === JSON.stringify(results)) return;
  results = latest;
  drawList();
}

function drawList() {
  const focused = list.contains(document.activeElement) && document.activeElement?.getAttribute("href");
  const tabStop = results.find((result) => result.handle === chosen) ?? results[0];
  list.replaceChildren(...results.map((result) => item(result, result === tabStop)));
  [...list.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
}

/** @param {Listed} result @param {boolean} isTabStop */
function item({ handle, server, tool, arguments: given, source, bytes, time }, isTabStop) {
  const subject = [source ? "jq" : server, subjectOf(given)].filter(Boolean).join(" · ");
  const link = h(
    "a",
    { href: `#results/${handle}`, "aria-current": handle === chosen, tabindex: isTabStop ? 0 : -1 },
    h("strong", {}, tool ?? handle),
    h("span", {}, size(bytes)),
    h("small", { title: subject }, subject),
    h("small", {}, when(time)),
  );
  return h("li", {}, link);
}

/**
 * The first string in the arguments, which mostly tells one call from the next. Of a path, the file's name.
 * The arguments may be cut short, and so be no JSON.
 * @param {?string} given
 */
function subjectOf(given) {
  const text = /":\s*\[?\s*"((?:[^"\\]|\\.)+)/.exec(given ?? "")?.[1].replace(/\\(["\\/])/g, "$1");
  return /^(?:[A-Za-z]:|[.~\w-]*)[\\/](?:.*[\\/])?([^\\/]+)$/.exec(text ?? "")?.[1] ?? text;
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

/** @param {unknown} error */
function warn(error) {
  const text = `This page is not up to date. ${error instanceof Error ? error.message : error}`;
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = false;
}

async function refresh() {
  // A filter looks through every result, which is too much work to repeat.
  await (filter.value ? ask("results", { limit: 0 }) : refreshList());
  if (isCutOff || (!chosen && results.length)) await choose(chosen);
  else await opened?.refresh();
  notice.hidden = true;
}

async function follow() {
  if (view.isConnected && !document.hidden) {
    const impatience = setTimeout(warn, PATIENCE_MS, "The daemon is slow to answer.");
    await refresh().catch(warn);
    clearTimeout(impatience);
  }
  setTimeout(follow, REFRESH_MS);
}

setTimeout(follow, REFRESH_MS);
