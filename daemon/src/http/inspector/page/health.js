// How the servers, the LLM and the store are doing.

import { ask } from "./api.js";
import { count, h, size, tableHead } from "./dom.js";

/**
 * @typedef {{name: string, state: string, running: number, starts: number, failures: number, lastError: ?string}} Server
 * @typedef {{endpoint: string, model: string, state: string, calls: number, failures: number, lastError: ?string}} Llm
 * @typedef {{location: string, fault: ?string, results: number, bytes: number, maxBytes: number}} Store
 * @typedef {{version: string, sessions: number, servers: Server[], llm: ?Llm, store: Store}} Health
 */

/** @type {Record<string, string | undefined>} */
const TONES = { running: "good", up: "good", failing: "bad", paused: "bad" };

export async function healthView() {
  const { version, sessions, servers, llm, store } = await ask("health");
  const serverRows = servers.map(({ name, state, running, starts, failures, lastError }) => {
    const facts = `${running} open · ${count(starts, "start")} · ${count(failures, "failure")}`;
    return row(name, state, facts, lastError);
  });
  const llmRow =
    llm &&
    row(
      llm.model,
      llm.state,
      `${llm.endpoint} · ${count(llm.calls, "call")} · ${count(llm.failures, "failure")}`,
      llm.lastError,
    );
  const held = `${count(store.results, "result")} · ${size(store.bytes)} of ${size(store.maxBytes)}`;
  const fault = store.fault && `New results are kept in memory: ${store.fault}`;
  return h(
    "div",
    { class: "page" },
    h(
      "header",
      {},
      h(
        "div",
        {},
        h("h1", {}, "Health"),
        h("p", { class: "dim" }, `foldout ${version} · ${count(sessions, "open session")}`),
      ),
    ),
    section(
      "Servers",
      serverRows,
      "The daemon's config names no servers. Those behind “foldout wrap” run on their own.",
    ),
    section(
      "LLM",
      llmRow ? [llmRow] : [],
      "None is configured, so summaries are picked from the text itself.",
    ),
    section("Store", [row(store.location, store.fault ? "failing" : "up", held, fault)], ""),
  );
}

/** @param {string} title @param {Node[]} rows @param {string} ifEmpty */
function section(title, rows, ifEmpty) {
  const table = h(
    "table",
    { class: "health" },
    tableHead("Name", "State", "Details"),
    h("tbody", {}, ...rows),
  );
  return h(
    "section",
    { class: "card" },
    h("header", {}, h("h2", {}, title)),
    rows.length ? table : h("p", { class: "note" }, ifEmpty),
  );
}

/** @param {string} name @param {string} state @param {string} facts @param {?string} error */
function row(name, state, facts, error) {
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, name),
    h("td", {}, h("span", { class: `state ${TONES[state] ?? "dim"}` }, state)),
    h("td", {}, h("span", { class: "dim" }, facts), error && h("p", { class: "bad" }, error)),
  );
}
