// The daemon's API, and the token that opens it.

/**
 * @typedef {{server: ?string, tool: ?string, arguments: ?string, header: ?string}} Call
 * @typedef {Call & {handle: string, bytes: number, time: number}} Listed
 * @typedef {{server: string, tool: string, argument: string, bytes: number}} Destination Of a reference.
 * @typedef {{section: ?string, search: ?string, jq: ?string}} Asked
 * @typedef {Asked & {header: string, shown: string[], bytes: number, passed?: Destination}} Read
 * @typedef {Record<string, string | undefined>} Places The sections that lines, such as `L10-50`, lie in.
 * @typedef {{id: string, title: string, summary: string, bytes: number}} Child
 * @typedef {{section?: ?string, search?: ?string, jq?: ?string, page?: number}} Query
 *
 * @typedef {object} Answers
 * @property {Listed[]} results
 * @property {{outline: string, recorded: boolean, reads: Read[], places: Places}} result
 * @property {{count: number, children: Child[]}} children
 * @property {{header: string, body: string}} read
 * @property {import("./savings.js").Usage} usage
 * @property {import("./health.js").Health} health
 * @property {null} try
 */

const TOKEN = "foldout-token";

/** The daemon did not accept the token. */
export class Unauthorized extends Error {}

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
    throw new Error("The daemon does not answer. Start it again with `foldout ui`.");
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
