// Tokens in and out: in all, over time, and by server and tool.

import { ask } from "./api.js";
import { chart } from "./chart.js";
import { count, h, percent, short, tableHead, whole } from "./dom.js";

/**
 * @typedef {{in: number, out: number, reads: number, toolLists: number, saved: number}} Tokens
 * @typedef {{calls: number, folds: number, reads: number, estimatedTokens: Tokens}} Figures
 * @typedef {Figures & {tool: string, readBack: ?{percent: number, place: string, line: string}}} ToolRow
 * @typedef {Figures & {server: string, tools: ToolRow[]}} ServerRow
 * @typedef {Figures & {start: string}} HourRow
 * @typedef {{since: string, bytesPerToken: number, total: Figures, servers: ServerRow[], hours: HourRow[]}} Usage
 */

const PERIODS = new Map([
  [1, "24 hours"],
  [7, "7 days"],
  [30, "30 days"],
]);

/** @param {string} period */
export async function savingsView(period) {
  const days = PERIODS.has(Number(period)) ? Number(period) : 7;
  const usage = await ask("usage", { days });
  const { calls, folds, estimatedTokens: tokens } = usage.total;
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
    h(
      "div",
      { class: "figures" },
      figure(
        "Net tokens saved",
        tokens.saved,
        tokens.in ? `${percent(tokens.saved, tokens.in)} of what servers sent` : "",
      ),
      figure("In, from servers", tokens.in, `${count(calls, "call")}, ${whole(folds)} folded`),
      figure(
        "Out, to the agent",
        tokens.out,
        `${short(tokens.reads)} read back, ${short(tokens.toolLists)} tool descriptions`,
      ),
    ),
    ...usage.servers.flatMap(({ server, tools }) => tools.map((tool) => advice(server, tool))),
    h(
      "section",
      { class: "card" },
      h(
        "header",
        {},
        h("h2", {}, days === 1 ? "Estimated tokens by the hour" : "Estimated tokens by day"),
        h("span", { class: "legend" }, h("span", { class: "in" }, "in"), h("span", { class: "out" }, "out")),
      ),
      chart(usage, days),
    ),
    h(
      "section",
      { class: "card" },
      h("header", {}, h("h2", {}, "Estimated tokens by server and tool")),
      usage.servers.length ? byTool(usage.servers) : h("p", { class: "note" }, "No calls in this period."),
    ),
  );
}

/** @param {string} name @param {number} tokens @param {string} remark */
function figure(name, tokens, remark) {
  return h(
    "div",
    { class: "card" },
    h("h2", {}, name),
    h("strong", {}, `≈ ${short(tokens)}`),
    h("p", { class: "dim" }, remark),
  );
}

/** @param {string} server @param {ToolRow} tool */
function advice(server, { tool, folds, readBack }) {
  if (!readBack) return null;
  const finding = ` on ${server}: the agent read back ${readBack.percent}% of its ${count(folds, "folded result")}. `;
  return h(
    "aside",
    { class: "card advice" },
    h("p", {}, h("b", {}, tool), finding, `To stop folding it, add this ${readBack.place}:`),
    h("code", {}, readBack.line),
  );
}

/** @param {ServerRow[]} servers */
function byTool(servers) {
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
    "table",
    { class: "numbers" },
    tableHead("Name", "Calls", "Folded", "Reads", "In", "Out", "Net saved"),
    ...groups,
  );
}

/** @param {string} kind @param {Figures} figures @param {import("./dom.js").Content[]} name */
function row(kind, { calls, folds, reads, estimatedTokens: tokens }, ...name) {
  const cells = [calls, folds, reads, tokens.in, tokens.out, tokens.saved].map((number) =>
    h("td", {}, whole(number)),
  );
  return h("tr", { class: kind }, h("th", { scope: "row" }, ...name), ...cells);
}
