// One result: what the agent saw, beside the original.

import { ask, headerOf, pageOf } from "./api.js";
import { count, h, percent, size, when } from "./dom.js";
import { Marks } from "./marks.js";
import { Tree } from "./tree.js";
import { Viewer, withLinks } from "./viewer.js";

/** @typedef {import("./api.js").Read} Read */

/** @param {string} handle @param {import("./api.js").Listed | undefined} listed */
export async function resultView(handle, listed) {
  const { outline, recorded, reads, places } = await ask("result", { result: handle });
  /** @param {string} section */
  const showText = (section) => viewer.show({ section, page: 1 });
  /** @param {string} section */
  const follow = (section) => Promise.all([showText(section), tree.reveal(section)]);
  const viewer = new Viewer(handle, follow);
  const tree = new Tree(handle, new Marks(reads, places), showText);
  await Promise.all([tree.start(), showText("raw")]);

  const field = h("input", {
    type: "search",
    id: "search",
    "aria-label": "Search the original",
    placeholder: 'Search: words, "a phrase" or /regex/',
  });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    return field.value.trim() ? viewer.show({ search: field.value }) : showText("raw");
  };
  /** @param {Read} read */
  const replay = ({ section, search, jq, header, shown }) => {
    const page = headerOf(header).page ? pageOf(header).page : undefined;
    const [name = ""] = shown;
    return Promise.all([viewer.show({ section, search, jq, page }), tree.reveal(places[name] ?? name)]);
  };

  const outlineBytes = new TextEncoder().encode(outline).length;
  const seen = reads.reduce((sum, read) => sum + read.bytes, outlineBytes);
  const given = listed?.arguments ?? "";
  const facts = [listed?.server, headerOf(outline).type, listed && when(listed.time), handle];
  return h(
    "article",
    { class: "result" },
    h(
      "header",
      {},
      h(
        "div",
        {},
        h(
          "div",
          { class: "call" },
          h("h1", {}, listed?.tool ?? "Result"),
          h("code", { title: given }, given),
        ),
        h("p", { class: "dim" }, facts.filter(Boolean).join(" · ")),
      ),
      listed && recorded && share(seen, listed.bytes),
    ),
    h(
      "section",
      { class: "card seen" },
      h(
        "header",
        {},
        h("h2", {}, recorded ? "What the agent saw" : "Its outline now"),
        dim(size(outlineBytes)),
      ),
      h("pre", { class: "outline", tabindex: 0, "aria-label": "Outline" }, ...withLinks(outline, follow)),
      h("header", {}, h("h2", {}, "What it read next"), dim(count(reads.length, "read"))),
      reads.length
        ? h("ol", { class: "reads" }, ...reads.map((read) => readItem(read, () => replay(read))))
        : h("p", { class: "note" }, "Nothing so far."),
    ),
    h(
      "section",
      { class: "card original" },
      h("header", {}, h("h2", {}, "The original"), h("form", { role: "search", submit }, field)),
      tree.element,
      viewer.element,
    ),
  );
}

/** @param {string} text */
function dim(text) {
  return h("span", { class: "dim" }, text);
}

/** @param {number} seen @param {number} bytes */
function share(seen, bytes) {
  return h(
    "div",
    { class: "share" },
    h(
      "p",
      {},
      h("strong", {}, size(seen)),
      ` of ${size(bytes)} reached the agent `,
      dim(`(${percent(seen, bytes)})`),
    ),
    h("progress", { value: seen, max: bytes, "aria-label": "Share that reached the agent" }),
  );
}

/** @param {Read} read @param {() => unknown} click */
function readItem({ section, search, jq, header, bytes, passed }, click) {
  const { page, pages } = pageOf(header);
  const parts = Object.entries({ section, search, jq, page: pages > 1 && `${page} of ${pages}` });
  const terms = parts.flatMap(([name, value]) => (value ? [dim(`${name} `), `${value} `] : []));
  const isFile = headerOf(header).view === "file";
  if (!terms.length) terms.push(passed || isFile ? "all of it " : "the outline again");
  if (isFile) terms.push(dim("saved to a file"));
  if (passed) terms.push(dim("passed to "), `${passed.server} ${passed.tool} `, dim("as "), passed.argument);
  const amount = passed ? `${size(passed.bytes)}, not seen by the agent` : size(bytes);
  return h("li", {}, h("button", { click }, h("code", {}, ...terms), dim(amount)));
}
