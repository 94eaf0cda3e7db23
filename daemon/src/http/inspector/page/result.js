// One result: what the agent saw, beside the original.

import { ask, headerOf } from "./api.js";
import { count, dim, h, percent, size, when } from "./dom.js";
import { goTo } from "./place.js";
import { readItem, sizeTimes } from "./reads.js";
import { replyLines } from "./reply.js";
import { Tree } from "./tree.js";
import { Viewer } from "./viewer.js";

/**
 * @typedef {import("./api.js").Report} Report
 * @typedef {import("./place.js").Place} Place
 */

export class ResultView {
  #header = h("header");
  #outlineHeader = h("header");
  #outline = h("pre", { class: "outline", tabindex: 0, "aria-label": "Outline" });
  #readsHeader = h("header");
  #reads = h("ol", { class: "reads" });
  #noReads = h("p", { class: "note none-yet" }, "Nothing so far.");
  #search = h("input", {
    type: "search",
    id: "search",
    "aria-label": "Search the original",
    placeholder: 'Search: words, "a phrase" or /regex/',
  });
  element = h("article", { class: "result" });

  handle;
  #report;
  #tree;
  #viewer;
  /** @type {Place} */
  #place = {};

  /** @param {string} handle */
  static async load(handle) {
    const report = /** @type {Report} */ (await ask("result", { result: handle }));
    const view = new ResultView(handle, report);
    await view.#tree.start();
    return view;
  }

  /** @param {string} handle @param {Report} report */
  constructor(handle, report) {
    this.handle = handle;
    this.#report = report;
    this.#tree = new Tree(handle, (section) => goTo(handle, { section }));
    this.#viewer = new Viewer(handle);
    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      goTo(handle, { search: this.#search.value.trim() });
    };
    this.element.append(
      this.#header,
      h("section", { class: "card seen" }, this.#outlineHeader, this.#outline, this.#readsHeader, this.#reads, this.#noReads),
      h(
        "section",
        { class: "card original" },
        h("header", {}, h("h2", {}, "The original"), h("form", { role: "search", submit }, this.#search)),
        this.#tree.element,
        this.#viewer.element,
      ),
    );
    this.#draw();
  }

  /** Shows `place` in the viewer and the tree. @param {Place} place */
  async show(place) {
    this.#place = place;
    if (place.search) this.#search.value = place.search;
    const read = this.#chosenRead();
    const name = place.section ?? read?.shown[0] ?? "";
    await Promise.all([this.#viewer.show(place, read), this.#tree.reveal(this.#report.places[name] ?? name)]);
  }

  /** Brings what is shown into sight. In a narrow window, the viewer is below the outline. */
  scroll() {
    this.#viewer.scroll();
    if (Object.keys(this.#place).length) this.#viewer.element.scrollIntoView({ block: "nearest" });
  }

  /** Takes in new reads, and fetches what was missed while the daemon was away. */
  async refresh() {
    const report = await ask("result", { result: this.handle, known: this.#report.version });
    if (report) await this.#tree.refreshMarks();
    await this.#tree.retry();
    if (report) {
      this.#report = report;
      this.#draw();
    }
    const showsText = !this.#place.read && !this.#place.search;
    if (this.#viewer.isCutOff || (report && showsText)) {
      await this.#viewer.show(this.#place, this.#chosenRead());
      this.#viewer.scroll();
    }
  }

  /** The read that the place names, with its number in the list. */
  #chosenRead() {
    const at = this.#report.reads.findIndex((read) => String(read.record) === this.#place.read);
    return at < 0 ? undefined : { ...this.#report.reads[at], number: at + 1 };
  }

  #draw() {
    const { call, outline, outlineReply, outlineTimes, reads } = this.#report;
    const isOnRecord = call !== null || reads.length > 0;
    this.#header.replaceChildren(origin(this.handle, this.#report), isOnRecord ? share(this.#report) : "");
    const title = call ? "What the agent saw" : "Its outline now; no call is on record";
    this.#outlineHeader.replaceChildren(h("h2", {}, title), dim(sizeTimes(new Blob([outline]).size, outlineTimes)));
    if (this.#outline.textContent !== outline) {
      const find = reads.find((read) => read.reply === outlineReply)?.find;
      this.#outline.replaceChildren(...replyLines(outline, find));
    }

    const total = reads.reduce((sum, read) => sum + read.times, 0);
    this.#readsHeader.replaceChildren(h("h2", {}, "What it asked for"), dim(count(total, "read")));
    const focused = [...this.#reads.children].findIndex((item) => item.contains(document.activeElement));
    const items = reads.map((read) => readItem(read, () => goTo(this.handle, { read: String(read.record) })));
    this.#reads.replaceChildren(...items);
    items[focused]?.querySelector("button")?.focus();
    this.#reads.hidden = reads.length === 0;
    this.#noReads.hidden = reads.length > 0;
  }
}

/** The call that gave the result. @param {string} handle @param {Report} report */
function origin(handle, { call, outline }) {
  const given = call?.arguments ?? "";
  const facts = [call?.server, headerOf(outline).type, call && when(call.time), handle];
  const source = call?.source && h("a", { href: `#results/${call.source}` }, call.source);
  return h(
    "div",
    {},
    h("div", { class: "call" }, h("h1", {}, call?.tool ?? "Result"), h("code", { title: given }, given)),
    h("p", { class: "dim" }, facts.filter(Boolean).join(" · "), source && " · a jq answer from ", source),
  );
}

/** @param {Report} report */
function share({ bytes, seenBytes, replies, replyBytes }) {
  return h(
    "div",
    { class: "share" },
    h(
      "p",
      { title: "Bytes of the original, with its escapes and colour codes." },
      h("strong", {}, size(seenBytes)),
      ` of ${size(bytes)} read or quoted `,
      dim(`(${percent(seenBytes, bytes || 1)})`),
    ),
    h("progress", { value: seenBytes, max: bytes, "aria-label": "Share that was read or quoted" }),
    h("p", { class: "dim" }, `${size(replyBytes)} reached the agent, in ${replies === 1 ? "1 reply" : `${replies} replies`}`),
  );
}
