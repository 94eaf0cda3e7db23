// Building elements and formatting figures. A string only ever becomes a text node.

/**
 * @typedef {Node | string | null | undefined | false} Content
 * @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes
 */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Content[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} text */
export function dim(text) {
  return h("span", { class: "dim" }, text);
}

/** @param {unknown} error */
export function problem(error) {
  return h("p", { class: "note bad", role: "alert" }, error instanceof Error ? error.message : String(error));
}

const loads = new WeakMap();

/**
 * Shows what `build` gives, or why it failed, unless another load of `target` has begun since.
 * @param {Element} target
 * @param {() => Promise<Node>} build
 */
export async function load(target, build) {
  const turn = {};
  loads.set(target, turn);
  target.setAttribute("aria-busy", "true");
  const content = await build().catch(problem);
  if (loads.get(target) !== turn) return;
  target.replaceChildren(content);
  target.removeAttribute("aria-busy");
}

/** @param {string[]} headings */
export function tableHead(...headings) {
  return h("thead", {}, h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading))));
}

/** Whether a key press is meant for a text field. @param {KeyboardEvent} event */
export function isTyping(event) {
  return event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey;
}

export const whole = new Intl.NumberFormat("en").format;
export const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** A share, never rounded to all or nothing. @param {number} part @param {number} total */
export function percent(part, total) {
  const share = (100 * part) / total;
  if (share > 0 && share < 0.1) return "<0.1%";
  if (share > 99.9 && share < 100) return ">99.9%";
  return `${Number(share.toFixed(1))}%`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 999_500) return `${Math.round(bytes / 1e3)} KB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** The time of day for today, else the date too. @param {number} time */
export function when(time) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  return date.toLocaleString("en", { hour: "2-digit", minute: "2-digit", hourCycle: "h23", ...Object(day) });
}
