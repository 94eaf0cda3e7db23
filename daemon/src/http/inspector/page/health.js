// How the config, the servers, the LLM and the store are doing. It follows them while it is open.

import { ask, Unauthorized } from "./api.js";
import { count, dim, h, problem, size, tableHead, when } from "./dom.js";

/**
 * @typedef {import("./dom.js").Content} Content
 * @typedef {{time: number, reason: string, stderr: string}} Trouble
 * @typedef {{name: string, state: string, trouble: ?Trouble}} Condition
 * @typedef {Condition & {onTrial: boolean, running: number, starts: number, failures: number}} Server
 * @typedef {Condition & {target: string}} Wrapped
 * @typedef {{endpoint: string, model: string, state: string, calls: number, failures: number, lastError: ?string}} Llm
 * @typedef {{location: string, fault: ?string, results: number, bytes: number, maxBytes: number}} Store
 *
 * @typedef {object} Health
 * @property {string} version
 * @property {number} sessions
 * @property {?string} configError
 * @property {string[]} disabled
 * @property {Server[]} servers
 * @property {Wrapped[]} wrapped
 * @property {?string} wrappedError
 * @property {?Llm} llm
 * @property {Store} store
 */

const REFRESH_MS = 2000;
/** A daemon that is stuck still takes connections, so a request would never fail by itself. */
const PATIENCE_MS = 10_000;

/** @type {Record<string, string | undefined>} */
const TONES = { running: "good", up: "good", failing: "bad", paused: "bad", "not answering": "doubt" };

export async function healthView() {
  const notice = h("div", { class: "notices" });
  const body = h("div", { class: "stack" });
  const page = h("div", { class: "page" }, notice, body);
  let shown = "";
  let heard = 0;

  /** @param {Health} health */
  function show(health) {
    heard = Date.now();
    // Drawing it anew would undo a selection.
    if (JSON.stringify(health) === shown) return;
    shown = JSON.stringify(health);
    const focused = document.activeElement?.getAttribute("data-focus");
    body.replaceChildren(...content(health, tryServer));
    const successor = focused && body.querySelector(`[data-focus="${CSS.escape(focused)}"]`);
    if (successor instanceof HTMLElement) successor.focus();
  }

  /** @param {?string} text */
  function warn(text) {
    if (notice.textContent !== (text ?? "")) notice.replaceChildren(...(text ? [problem(text)] : []));
  }

  async function refresh() {
    const timer = setTimeout(() => markStale("The daemon does not answer."), PATIENCE_MS);
    try {
      show(await ask("health"));
      if (body.classList.contains("stale")) warn(null);
      body.classList.remove("stale");
    } catch (error) {
      markStale(error instanceof Unauthorized ? `${error.message} Reload to sign in.` : messageOf(error));
    } finally {
      clearTimeout(timer);
    }
  }

  /** @param {string} reason */
  function markStale(reason) {
    warn(`${reason} What follows is as it was at ${when(heard)}.`);
    body.classList.add("stale");
  }

  /** @param {string} server */
  async function tryServer(server) {
    warn(await ask("try", { server }, "POST").catch(messageOf));
    await refresh();
  }

  async function follow() {
    if (!page.isConnected) return;
    if (!document.hidden) await refresh();
    setTimeout(follow, REFRESH_MS);
  }

  show(await ask("health"));
  setTimeout(follow, REFRESH_MS);
  return page;
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {Health} health @param {(name: string) => unknown} tryServer */
function content(health, tryServer) {
  const { version, sessions, configError, disabled, servers, wrapped, wrappedError, llm, store } = health;
  const facts = h("p", { class: "dim" }, `foldout ${version} · ${count(sessions, "open session")}`);
  return [
    h("header", {}, h("div", {}, h("h1", {}, "Health"), facts)),
    ...(configError ? [rejectedConfig(configError)] : []),
    ...disabled.map((text) => h("p", { class: "card notice" }, text)),
    section(
      "Servers of the daemon",
      servers.map((server) => serverRow(server, tryServer)),
      servers.length
        ? "“Try it” starts a server in the daemon's directory and environment, shakes hands, and stops it."
        : "The daemon's config names no servers.",
    ),
    section("Servers behind foldout wrap", wrapped.map(wrappedRow), noteOnWrapped(wrappedError)),
    section(
      "LLM",
      llm ? [llmRow(llm)] : [],
      llm ? "" : "None is in use, so summaries are picked from the text itself.",
    ),
    section("Store", [storeRow(store)], ""),
  ];
}

/** @param {string} error */
function rejectedConfig(error) {
  return h(
    "section",
    { class: "card notice", role: "alert" },
    h("h2", { class: "bad" }, "The config was rejected"),
    h("p", {}, "The daemon goes on with the one that it had. Mend the file, and it is read again."),
    h("pre", {}, error),
  );
}

/** @param {?string} error */
function noteOnWrapped(error) {
  return error
    ? `Their records are in the store, which cannot be read: ${error}`
    : "These run in processes of their own. Only those that have failed are listed, as they last reported.";
}

/** @param {Server} server @param {(name: string) => unknown} tryServer */
function serverRow(server, tryServer) {
  const { name, state, onTrial, running, starts, failures } = server;
  const label = onTrial ? "Trying…" : "Try it";
  const button = h(
    "button",
    {
      "aria-label": `${label}: ${name}`,
      "aria-disabled": onTrial,
      "data-focus": `try ${name}`,
      click: () => onTrial || tryServer(name),
    },
    label,
  );
  const facts = `${running} open · ${count(starts, "start")} · ${count(failures, "failure")}`;
  const isInUse = !onTrial && ["running", "starting"].includes(state);
  const remark = state === "idle" ? " · it answered when last started" : "";
  const summary = h("div", { class: "facts" }, dim(facts + remark), !isInUse && button);
  return row(name, state, summary, ...troubleOf(server));
}

/** @param {Wrapped} server */
function wrappedRow(server) {
  const state = server.state === "idle" ? "recovered" : server.state;
  return row(server.name, state, h("code", { class: "dim" }, server.target), ...troubleOf(server));
}

/** @param {Condition} server @returns {Content[]} */
function troubleOf({ state, trouble }) {
  if (!trouble) return [];
  const lead = { failing: "Failed at", "not answering": "Since" }[state];
  const text = `${lead ?? "Last failed at"} ${when(trouble.time)}: ${trouble.reason}`;
  return [
    h("p", { class: lead ? TONES[state] : "dim" }, text),
    trouble.stderr && h("figure", {}, h("figcaption", {}, dim("Its last stderr")), h("pre", {}, trouble.stderr)),
  ];
}

/** @param {Llm} llm */
function llmRow({ model, state, endpoint, calls, failures, lastError }) {
  const facts = `${endpoint} · ${count(calls, "call")} · ${count(failures, "failure")}`;
  return row(model, state, dim(facts), lastError && h("p", { class: "bad" }, lastError));
}

/** @param {Store} store */
function storeRow({ location, fault, results, bytes, maxBytes }) {
  return fault
    ? row(location, "failing", h("p", { class: "bad" }, `New results are kept in memory: ${fault}`))
    : row(location, "up", dim(`${count(results, "result")} · ${size(bytes)} of ${size(maxBytes)}`));
}

/** @param {string} title @param {Node[]} rows @param {string} note */
function section(title, rows, note) {
  return h(
    "section",
    { class: "card", "aria-label": title },
    h("header", {}, h("h2", {}, title)),
    rows.length > 0 &&
      h("table", { class: "health" }, tableHead("Name", "State", "Details"), h("tbody", {}, ...rows)),
    note && h("p", { class: "note" }, note),
  );
}

/** @param {string} name @param {string} state @param {Content[]} details */
function row(name, state, ...details) {
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, name),
    h("td", {}, h("span", { class: `state ${TONES[state] ?? "dim"}` }, state)),
    h("td", {}, ...details),
  );
}
