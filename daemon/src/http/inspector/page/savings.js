// What foldout saved: against what clients would have shown, and against all that servers sent.

import { ask } from "./api.js";
import { chart } from "./chart.js";
import { count, h, percent, short, size, tableHead, whole } from "./dom.js";

/**
 * @typedef {{in: number, out: number, reads: number, toolLists: number, saved: number}} Tokens
 * @typedef {{without: number, with: number, saved: number}} Comparison
 * @typedef {{calls: number, comparedCalls: number, assumedCalls: number, folds: number, reads: number}} Counts
 * @typedef {Counts & {estimatedTokens: Tokens, againstClient: ?Comparison, followUpsPerFold: ?number}} Figures
 * @typedef {Figures & {tool: string, readBack: ?object}} ToolRow
 * @typedef {Figures & {server: string, tools: ToolRow[]}} ServerRow
 * @typedef {{server: string, tool: string, percent: number}} Flagged
 * @typedef {{tools: Flagged[], place: string, line: string, isForAllServers: boolean}} Advice
 *
 * @typedef {object} Usage
 * @property {string} since
 * @property {number} bytesPerToken
 * @property {number} assumedLimitBytes
 * @property {Figures} total
 * @property {ServerRow[]} servers
 * @property {(Figures & {start: string})[]} hours
 * @property {Advice[]} advice
 *
 * @typedef {Record<string, (figures: Figures) => string>} Columns
 */

const PERIODS = new Map([
  [1, "24 hours"],
  [7, "7 days"],
  [30, "30 days"],
]);
const NO_FIGURE = "–";

/** @type {Columns} */
const CLIENT_COLUMNS = {
  Without: ({ againstClient }) => (againstClient ? whole(againstClient.without) : NO_FIGURE),
  With: ({ againstClient }) => (againstClient ? whole(againstClient.with) : NO_FIGURE),
  Saved: ({ againstClient }) => (againstClient ? whole(againstClient.saved) : NO_FIGURE),
  "Follow-ups": followUps,
};

/** @type {Columns} */
const SERVER_COLUMNS = {
  Calls: ({ calls }) => whole(calls),
  Folded: ({ folds }) => whole(folds),
  Reads: ({ reads }) => whole(reads),
  In: ({ estimatedTokens }) => whole(estimatedTokens.in),
  Out: ({ estimatedTokens }) => whole(estimatedTokens.out),
  "Net saved": ({ estimatedTokens }) => whole(estimatedTokens.saved),
};

/** @param {string} period */
export async function savingsView(period) {
  const days = PERIODS.has(Number(period)) ? Number(period) : 7;
  const usage = await ask("usage", { days });
  const periods = [...PERIODS].map(([n, name]) =>
    h("a", { href: `#savings/${n}`, "aria-current": n === days }, name),
  );
  const estimate = `Token counts are estimates, at ${usage.bytesPerToken} bytes a token.`;
  return h(
    "div",
    { class: "page" },
    h(
      "header",
      {},
      h("div", {}, h("h1", {}, "Savings"), h("p", { class: "dim" }, estimate)),
      h("nav", { class: "segments", "aria-label": "Period" }, ...periods),
    ),
    againstClients(usage, days),
    againstServers(usage, days),
  );
}

/** @param {Usage} usage @param {number} days */
function againstClients(usage, days) {
  const { total } = usage;
  const reads = `${count(total.reads, "read")} of ${count(total.folds, "folded result")}`;
  return part(
    "Against what the client would have shown",
    h(
      "div",
      { class: "figures" },
      headline(total.againstClient),
      figure("Follow-up calls per folded result", followUps(total), reads),
    ),
    h("p", { class: "dim" }, method(usage)),
    ...usage.advice.map(adviceCard),
    chartCard(usage, days, ["without foldout", "with foldout"], ({ againstClient }) => [
      againstClient?.without ?? 0,
      againstClient?.with ?? 0,
    ]),
    tableCard(usage.servers, CLIENT_COLUMNS),
  );
}

/** @param {?Comparison} tokens */
function headline(tokens) {
  if (!tokens) return figure("Tokens saved", NO_FIGURE, "Nothing to compare in this period");
  const amount = Math.abs(tokens.saved);
  const [name, than, tone] = tokens.saved < 0 ? ["Extra tokens", "more", "bad"] : ["Tokens saved", "less", "good"];
  const share = tokens.without ? `: ${percent(amount, tokens.without)} ${than}` : "";
  return figure(name, about(amount), `${short(tokens.with)} with foldout, ${short(tokens.without)} without${share}`, tone);
}

/** @param {Usage} usage */
function method({ total: { calls, comparedCalls, assumedCalls }, assumedLimitBytes }) {
  const sentences = [
    "A client cuts a long result by itself, or saves it in a file. “Without” is what it would have shown then,",
    "and leaves out what the agent would have read in that file. “With” includes reads and foldout's tool descriptions.",
    assumedCalls > 0 &&
      `For ${count(assumedCalls, "call")} the client's limit is not known, and is taken to be ${size(assumedLimitBytes)}.`,
    calls > comparedCalls &&
      `Left out of both: ${count(calls - comparedCalls, "call")} recorded by an older version of foldout.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {Usage} usage @param {number} days */
function againstServers(usage, days) {
  const { calls, folds, estimatedTokens: tokens } = usage.total;
  const share = tokens.in ? `${percent(tokens.saved, tokens.in)} of what servers sent` : "";
  const added = `${short(tokens.reads)} read back, ${short(tokens.toolLists)} tool descriptions`;
  return part(
    "Against all that servers sent",
    h(
      "div",
      { class: "figures" },
      figure("Net tokens saved", about(tokens.saved), share),
      figure("In, from servers", about(tokens.in), `${count(calls, "call")}, ${whole(folds)} folded`),
      figure("Out, to the agent", about(tokens.out), added),
    ),
    chartCard(usage, days, ["in", "out"], ({ estimatedTokens }) => [estimatedTokens.in, estimatedTokens.out]),
    tableCard(usage.servers, SERVER_COLUMNS),
  );
}

/** @param {string} title @param {Node[]} content */
function part(title, ...content) {
  return h("section", { class: "stack part", "aria-label": title }, h("h2", {}, title), ...content);
}

/** @param {Figures} figures */
function followUps({ followUpsPerFold }) {
  return followUpsPerFold?.toFixed(1) ?? NO_FIGURE;
}

/** @param {number} tokens */
function about(tokens) {
  return `≈ ${short(tokens)}`;
}

/** @param {string} name @param {string} value @param {string} remark @param {string} [tone] */
function figure(name, value, remark, tone) {
  const parts = [h("h3", {}, name), h("strong", { class: tone }, value), h("p", { class: "dim" }, remark)];
  return h("div", { class: "card" }, ...parts);
}

/** @param {Advice} advice */
function adviceCard({ tools, place, line, isForAllServers }) {
  const findings = tools.map(({ server, tool, percent }) =>
    h("p", {}, h("b", {}, tool), ` on ${server}: the agent read back ${percent}% of what was folded.`),
  );
  const them = `${tools.length === 1 ? "it" : "them"}${isForAllServers ? " on every server" : ""}`;
  return h(
    "div",
    { class: "card notice advice" },
    ...findings,
    h("p", {}, `To stop folding ${them}, put this ${place}:`),
    h("code", {}, line),
  );
}

/** @param {Usage} usage @param {number} days @param {string[]} names @param {(figures: Figures) => number[]} pairOf */
function chartCard(usage, days, names, pairOf) {
  const legend = ["in", "out"].map((side, at) => h("span", { class: side }, names[at]));
  const pairs = new Map(usage.hours.map((hour) => [Date.parse(hour.start), pairOf(hour)]));
  return h(
    "div",
    { class: "card" },
    h(
      "header",
      {},
      h("h3", {}, days === 1 ? "Estimated tokens by the hour" : "Estimated tokens by day"),
      h("span", { class: "legend" }, ...legend),
    ),
    chart({ since: Date.parse(usage.since), days, names, pairs }),
  );
}

/** @param {ServerRow[]} servers @param {Columns} columns */
function tableCard(servers, columns) {
  /** @param {string} kind @param {Figures} figures @param {import("./dom.js").Content[]} name */
  const row = (kind, figures, ...name) => {
    const cells = Object.entries(columns).map(([label, text]) => h("td", { "data-label": label }, text(figures)));
    return h("tr", { class: kind }, h("th", { scope: "row" }, ...name), ...cells);
  };
  const groups = servers.map((server) =>
    h(
      "tbody",
      {},
      row("server", server, server.server || "(all, merged)"),
      ...server.tools.map((tool) =>
        row("tool", tool, tool.tool, tool.readBack && h("span", { class: "flag" }, "mostly read back")),
      ),
    ),
  );
  return h(
    "div",
    { class: "card" },
    h("header", {}, h("h3", {}, "By server and tool")),
    servers.length
      ? h("table", { class: "numbers" }, tableHead("Name", ...Object.keys(columns)), ...groups)
      : h("p", { class: "note" }, "No calls in this period."),
  );
}
