// A reply of foldout's, with its ids as buttons.

import { headerOf } from "./api.js";
import { h } from "./dom.js";
import { goTo } from "./place.js";

/** An id, or lines such as `L10-20` and `3.2:L10-20`, in brackets at the start of a line. */
const ID = /^( *)\[(\d[\d.-]*|(?:[\d.]+:)?L[\d-]+|raw)\](.*)$/s;

/**
 * The lines of `reply`. An id leads to the result that the header above it names, which for a long jq answer
 * or a search of several results is not the one that was asked.
 * @param {string} reply
 * @param {?string} [search] What its hits match.
 * @returns {(Node | string)[]}
 */
export function replyLines(reply, search) {
  const lines = reply.split(/(?<=\n)/);
  const nodes = [];
  let header = headerOf("");
  for (const [at, line] of lines.entries()) {
    const isHeader = line.startsWith("[foldout ");
    if (isHeader) header = headerOf(line);
    const { result = "", view } = header;
    nodes.push(isHeader ? h("span", { class: "line dim" }, line) : withLink(line, result, view, search));
    // In any other view content starts a line, and could pass for an id or a header.
    if (view !== "outline" && view !== "matches") {
      const [content, rest] = splitAfterText(lines.slice(at + 1).join(""), header);
      return [...nodes, content, ...(rest ? replyLines(rest, search) : [])];
    }
  }
  return nodes;
}

/**
 * The text that `header` announces, and the other sections of a reply to several ids.
 * @param {string} body @param {ReturnType<typeof headerOf>} header
 */
function splitAfterText(body, { result, view, bytes, page }) {
  if (view !== "text" || page) return [body, ""];
  const after = new TextDecoder().decode(new TextEncoder().encode(body).subarray(Number(bytes)));
  const rest = after.replace(/^\n+/, "");
  return rest.startsWith(`[foldout result=${result} `) ? [body.slice(0, -rest.length), rest] : [body, ""];
}

/** @param {string} line @param {string} handle @param {string | undefined} view @param {?string} [search] */
function withLink(line, handle, view, search) {
  const [, indent, section, rest] = (view && ID.exec(line)) || [];
  if (!section) return h("span", { class: "line" }, line);
  const click = () => goTo(handle, { section, match: (view === "matches" && search) || undefined });
  return h("span", { class: "line" }, indent, h("button", { class: "link", click }, `[${section}]`), rest);
}
