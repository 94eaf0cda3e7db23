// The text of a section, or the hits of a search, a page at a time.

import { ask, headerOf, pageOf } from "./api.js";
import { h, load, size, whole } from "./dom.js";

/** @typedef {(id: string) => unknown} Follow */

/**
 * `text` with the `[id]` that starts a line made into a button. Only for outlines and hits, in which
 * content cannot start a line.
 * @param {string} text
 * @param {Follow} follow
 */
export function withLinks(text, follow) {
  return text.split(/(?<=\n)/).map((line) => {
    const [, indent = "", id, rest] = /^( *)\[(\d[\d.-]*)\](.*)$/s.exec(line) ?? [];
    if (!id) return h("span", { class: line.startsWith("[foldout ") ? "line dim" : "line" }, line);
    return h(
      "span",
      { class: "line" },
      indent,
      h("button", { class: "link", click: () => follow(id) }, `[${id}]`),
      rest,
    );
  });
}

export class Viewer {
  #title = h("span", { class: "title", role: "status" });
  #previous = h("button", { click: () => this.#turn(-1) }, "Previous");
  #next = h("button", { click: () => this.#turn(1) }, "Next");
  #position = h("span", { class: "dim" });
  #pager = h("span", { class: "pager", hidden: true }, this.#position, this.#previous, this.#next);
  #body = h("div", { class: "text", tabindex: 0, role: "region", "aria-label": "Text" });
  element = h("div", { class: "viewer" }, h("header", {}, this.#title, this.#pager), this.#body);

  #handle;
  #follow;
  /** @type {import("./api.js").Query} */
  #query = {};
  #paging = { page: 1, pages: 1 };

  /** @param {string} handle @param {Follow} follow */
  constructor(handle, follow) {
    this.#handle = handle;
    this.#follow = follow;
  }

  /** @param {import("./api.js").Query} query */
  async show(query) {
    this.#query = query;
    const hadFocus = this.#body.contains(document.activeElement);
    await load(this.#body, async () => {
      const reply = await ask("read", { result: this.#handle, ...query }).catch((error) => {
        this.#describe(query, "");
        throw error;
      });
      this.#describe(query, reply.header);
      const { view } = headerOf(reply.header);
      const hasIds = view === "matches" || view === "outline";
      return h("pre", {}, ...(hasIds ? withLinks(reply.body, this.#follow) : [reply.body]));
    });
    this.#body.scrollTop = 0;
    if (hadFocus) this.#body.focus();
  }

  /** @param {import("./api.js").Query} query @param {string} header */
  #describe(query, header) {
    if (query !== this.#query) return;
    const { section, search, jq } = query;
    const { bytes, lines, decoded } = headerOf(header);
    const place = !section || section === "raw" ? "Whole text" : `Section ${section}`;
    const name = (search && `Search: ${search}`) || (jq && `jq: ${jq}`) || place;
    const facts = [
      bytes && size(Number(bytes)),
      lines && `lines ${lines.replace("/", " of ")}`,
      decoded && "unescaped",
    ];
    this.#title.replaceChildren(
      h("b", {}, name),
      h("span", { class: "dim" }, facts.filter(Boolean).join(" · ")),
    );

    const { page, pages } = (this.#paging = pageOf(header));
    this.#pager.hidden = pages === 1;
    this.#position.textContent = `page ${whole(page)} of ${whole(pages)}`;
    // A button that is really disabled would drop the focus.
    this.#previous.ariaDisabled = String(page === 1);
    this.#next.ariaDisabled = String(page === pages);
  }

  /** @param {number} step */
  async #turn(step) {
    const page = this.#paging.page + step;
    if (page >= 1 && page <= this.#paging.pages) await this.show({ ...this.#query, page });
  }
}
