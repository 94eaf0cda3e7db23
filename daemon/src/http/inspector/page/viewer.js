// The text of a section, the hits of a search or a reply that the agent got, a page at a time.

import { Unreachable, ask, pageOf } from "./api.js";
import { dim, h, load, size, whole } from "./dom.js";
import { goTo } from "./place.js";
import { replyLines } from "./reply.js";

/**
 * @typedef {import("./place.js").Place} Place
 * @typedef {import("./api.js").Read & {number: number}} Read
 * @typedef {{facts?: string, page?: number, pages?: number, content: (Node | string)[]}} Sheet
 */

export class Viewer {
  #title = h("span", { class: "title", role: "status" });
  #previous = h("button", { click: () => this.#turn(-1) }, "Previous");
  #next = h("button", { click: () => this.#turn(1) }, "Next");
  #position = h("span", { class: "dim" });
  #pager = h("span", { class: "pager", hidden: true }, this.#position, this.#previous, this.#next);
  #body = h("div", { class: "text", tabindex: 0, role: "region", "aria-label": "Text" });
  element = h("div", { class: "viewer" }, h("header", {}, this.#title, this.#pager), this.#body);

  #handle;
  /** @type {Place} */
  #place = {};
  #paging = { page: 1, pages: 1 };
  /** How far each list of hits was scrolled, for the way back to it. @type {Map<string, number>} */
  #scrolled = new Map();
  /** The daemon could not be reached for what is to be shown. */
  isCutOff = false;

  /** @param {string} handle */
  constructor(handle) {
    this.#handle = handle;
  }

  /** @param {Place} place @param {Read} [read] The one that `place` names. */
  async show(place, read) {
    if (this.#body.querySelector("pre")) this.#scrolled.set(JSON.stringify(this.#place), this.#body.scrollTop);
    this.#place = place;
    this.isCutOff = false;
    const hadFocus = this.#body.contains(document.activeElement);
    await load(this.#body, async () => {
      const sheet = await this.#fetch(place, read).catch((error) => {
        this.#describe(place, read, { content: [] });
        this.isCutOff = error instanceof Unreachable;
        throw error;
      });
      this.#describe(place, read, sheet);
      return h("pre", {}, ...sheet.content);
    });
    if (place === this.#place && hadFocus) this.#body.focus({ preventScroll: true });
  }

  /** Goes to where the reader was in this text, or else to its best match. It needs the page's layout. */
  scroll() {
    const best = this.#body.querySelector("mark.best");
    const toBest = best instanceof HTMLElement ? best.offsetTop - this.#body.clientHeight / 3 : 0;
    this.#body.scrollTop = this.#scrolled.get(JSON.stringify(this.#place)) ?? toBest;
  }

  /** @param {Place} place @param {Read} [read] @returns {Promise<Sheet>} */
  async #fetch({ section, match, search, page, read: record }, read) {
    if (record && !read) throw new Error("That read is not in the list.");
    if (read?.reply) {
      const { text } = await ask("reply", { key: read.reply });
      return { facts: size(read.bytes), content: replyLines(text, read.search ?? read.find) };
    }
    if (read) {
      // Without a page, a long text would come as its outline, and a long jq answer be stored.
      const query = { section: read.section, search: read.search, jq: read.jq, page: page ?? "1" };
      const sheet = await this.#reply({ ...query, raw: read.passed && "true" });
      return { ...sheet, facts: "made again, since its text is not on record" };
    }
    if (search) return this.#reply({ search, page });

    const text = await ask("text", { result: this.#handle, section, match, page });
    const [first, last, total] = text.lines;
    const facts = [size(text.bytes), `lines ${first}-${last} of ${total}`, text.isDecoded && "unescaped"];
    return { ...text, facts: facts.filter(Boolean).join(" · "), content: text.pieces.map(marked) };
  }

  /** @param {{section?: ?string, search: ?string, jq?: ?string, page?: string, raw?: string}} query @returns {Promise<Sheet>} */
  async #reply(query) {
    const { header, body } = await ask("read", { result: this.#handle, ...query });
    return { ...pageOf(header), content: replyLines(`${header}\n${body}`, query.search).slice(1) };
  }

  /** @param {Place} place @param {Read | undefined} read @param {Sheet} sheet */
  #describe(place, read, { facts = "", page = 1, pages = 1 }) {
    if (place !== this.#place) return;
    this.#title.replaceChildren(h("b", {}, read ? `Read ${read.number}` : nameOf(place)), dim(facts));
    this.#paging = { page, pages };
    this.#pager.hidden = pages === 1;
    this.#position.textContent = `page ${whole(page)} of ${whole(pages)}`;
    // A button that is really disabled would drop the focus.
    this.#previous.ariaDisabled = String(page === 1);
    this.#next.ariaDisabled = String(page === pages);
  }

  /** @param {number} step */
  #turn(step) {
    const page = this.#paging.page + step;
    if (page >= 1 && page <= this.#paging.pages) goTo(this.#handle, { ...this.#place, page: String(page) });
  }
}

/** @param {Place} place */
function nameOf({ section, search, read }) {
  if (read) return "Read";
  if (search) return `Search: ${search}`;
  return !section || section === "raw" ? "Whole text" : `Section ${section}`;
}

/** @param {import("./api.js").Piece} piece */
function marked({ text, isSeen, isMatch, isBestMatch }) {
  const content = isMatch ? h("mark", { class: isBestMatch && "best" }, text) : text;
  return isSeen ? h("span", { class: "shown", title: "The agent saw this." }, content) : content;
}
