// The list of what the agent asked of a result.

import { headerOf, pageOf } from "./api.js";
import { dim, h, size } from "./dom.js";

/** @typedef {import("./api.js").Read} Read */

/** What was asked, in words. @param {Read} read */
export function termsOf({ find, section, search, jq, header, passed, isOfCall, isPiped, isError }) {
  const { page, pages } = pageOf(header);
  const { view, result = "" } = headerOf(header);
  const parts = Object.entries({ find, section, search, jq, page: pages > 1 && `${page} of ${pages}` });
  const terms = parts.flatMap(([name, value]) => (value ? [dim(`${name} `), `${value} `] : []));
  if (!terms.length) terms.push(view === "outline" ? "an outline " : "all of it ");
  if (isOfCall) terms.push(dim("in a call "));
  if (/[*,]/.test(result)) terms.push(dim("in several results "));
  if (view === "file") terms.push(dim("saved to a file "));
  if (isPiped) terms.push(dim("into a pipe "));
  if (isError) terms.push(h("span", { class: "bad" }, "failed"));
  if (passed) terms.push(dim("passed to "), `${passed.server} ${passed.tool} `, dim("as "), passed.argument);
  return terms;
}

/** @param {number} bytes @param {number} times */
export function sizeTimes(bytes, times) {
  return `${size(bytes)}${times > 1 ? ` × ${times}` : ""}`;
}

/** @param {Read} read */
function amountOf({ bytes, times, passed, isPiped }) {
  const amount = sizeTimes(passed?.bytes ?? bytes, times);
  if (passed) return `${amount}, not seen by the agent`;
  return isPiped ? `${amount}, not counted as seen` : amount;
}

/** @param {Read} read @param {() => unknown} click */
export function readItem(read, click) {
  return h("li", {}, h("button", { click }, h("code", {}, ...termsOf(read)), dim(amountOf(read))));
}
