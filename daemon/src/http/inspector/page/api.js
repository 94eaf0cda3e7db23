// The daemon's API, and the token that opens it.

/**
 * @typedef {object} Call
 * @property {?string} server
 * @property {?string} tool
 * @property {?string} arguments
 * @property {number} time
 * @property {?string} source Set for a jq answer: the result that the program ran over.
 * @typedef {Call & {handle: string, bytes: number}} Listed
 *
 * @typedef {object} Read
 * @property {?string} section
 * @property {?string} search
 * @property {?string} jq
 * @property {?string} find
 * @property {string} header
 * @property {string[]} shown The ids or lines that it showed.
 * @property {number} bytes
 * @property {number} times
 * @property {number} record What an address names it by.
 * @property {boolean} isOfCall
 * @property {boolean} isPiped
 * @property {boolean} isError
 * @property {?string} reply The key of its text.
 * @property {?string} answer The handle of a long jq answer.
 * @property {{server: string, tool: string, argument: string, bytes: number}} [passed] Set for a reference.
 *
 * @typedef {object} Report
 * @property {number} version
 * @property {?Call} call
 * @property {string} outline
 * @property {?string} outlineReply
 * @property {number} outlineTimes
 * @property {Read[]} reads
 * @property {Record<string, string | undefined>} places The sections that lines, such as `L10-50`, lie in.
 * @property {number} bytes
 * @property {number} seenBytes
 * @property {number} replies
 * @property {number} replyBytes
 *
 * @typedef {{id: string, title: string, summary: string, bytes: number}} Child
 * @typedef {{text: string, isSeen: boolean, isMatch: boolean, isBestMatch: boolean}} Piece
 * @typedef {{bytes: number, lines: number[], isDecoded: boolean, page: number, pages: number, pieces: Piece[]}} Text
 *
 * @typedef {object} Answers
 * @property {Listed[]} results
 * @property {?Report} result
 * @property {{text: string}} reply
 * @property {{count: number, children: Child[]}} children
 * @property {(?string)[]} marks
 * @property {Text} text
 * @property {{header: string, body: string}} read
 * @property {import("./savings.js").Usage} usage
 * @property {import("./health.js").Health} health
 * @property {null} try
 */

const TOKEN = "foldout-token";

/** The daemon did not accept the token. */
export class Unauthorized extends Error {}

/** The daemon is not running. */
export class Unreachable extends Error {}

/** Keeps the token until this tab closes. @param {string} token */
export function signIn(token) {
  sessionStorage.setItem(TOKEN, token.trim());
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Record<string, string | number | null | undefined>} parameters
 * @param {"GET" | "POST"} method
 * @returns {Promise<Answers[Name]>}
 */
export async function ask(name, parameters = {}, method = "GET") {
  const token = sessionStorage.getItem(TOKEN) ?? "";
  // No other token can be put in a header.
  if (!/^[ -~]+$/.test(token)) throw new Unauthorized();
  const query = new URLSearchParams(
    Object.entries(parameters).map(([key, value]) => [key, String(value ?? "")]),
  );
  const response = await fetch(`api/${name}?${query}`, {
    method,
    headers: { Authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new Unreachable("The daemon does not answer. Start it again with `foldout ui`.");
  });
  if (response.status === 401) throw new Unauthorized("The daemon does not accept this token.");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * The pairs in a reply's first line, `[foldout result=… view=…]`.
 * @param {?string} reply
 * @returns {Record<string, string | undefined>}
 */
export function headerOf(reply) {
  const line = reply?.split("\n", 1)[0] ?? "";
  return Object.fromEntries([...line.matchAll(/ (\w+)=([^ \]]*)/g)].map(([, key, value]) => [key, value]));
}

/** The page that a header names, and the number of pages. @param {string} header */
export function pageOf(header) {
  const [page, pages] = (headerOf(header).page ?? "1/1").split("/").map(Number);
  return { page, pages };
}
