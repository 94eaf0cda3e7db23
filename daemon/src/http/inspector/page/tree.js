// The original as a collapsible tree. Only open branches are fetched, and a long run of siblings is
// shown as groups, so a result of any size costs the page a few hundred rows.

import { Unreachable, ask } from "./api.js";
import { count, h, problem, size } from "./dom.js";
import { contains, parseId, reachesInto } from "./ids.js";

/** @typedef {import("./ids.js").Run} Run */

/** As many as the daemon sends at once. */
const MOST_ROWS = 100;
/** A shorter section is taken in at a glance, and opens only if the agent saw a part of it. */
const WORTH_OPENING = 120;
/** @type {Record<string, string | undefined>} */
const MEANINGS = {
  read: "The agent got all of this text.",
  "partly read": "The agent read a part of this text.",
  quoted: "Hits or outlines quoted all of this.",
  "partly quoted": "Hits or outlines quoted a part of this.",
};

export class Tree {
  element = h("ul", { class: "tree", role: "tree", "aria-label": "Sections of the original" });
  #handle;
  #onSelect;
  /** @type {WeakMap<Element, {run: Run, loading?: Promise<void>, isCutOff?: boolean}>} */
  #items = new WeakMap();

  /** @param {string} handle @param {(id: string) => unknown} onSelect */
  constructor(handle, onSelect) {
    this.#handle = handle;
    this.#onSelect = onSelect;
    this.element.addEventListener("keydown", (event) => this.#press(event));
    this.element.addEventListener("click", (event) => this.#click(event));
  }

  /** Shows the top level, and opens the way to the first thing that the agent read, or else was quoted. */
  async start() {
    this.element.append(...(await this.#marked(await this.#rowsUnder([]))));
    this.element.firstElementChild?.setAttribute("tabindex", "0");
    const mark = this.element.querySelector("[data-mark$='read']") ? "partly read" : "partly quoted";
    let level = /** @type {Element | null} */ (this.element);
    while (level) {
      const item = level.querySelector(`:scope > [data-mark='${mark}']`);
      if (item) await this.#open(item);
      level = item?.querySelector("ul") ?? null;
    }
  }

  /** Marks every row anew. */
  async refreshMarks() {
    await this.#marked([...this.element.querySelectorAll("[role=treeitem]")]);
  }

  /** Fetches the open branches for which the daemon could not be reached. */
  async retry() {
    const open = [...this.element.querySelectorAll("[aria-expanded=true]")];
    await Promise.all(open.filter((item) => this.#items.get(item)?.isCutOff).map((item) => this.#open(item)));
  }

  /** Opens the way to a section or range, and selects it. @param {string} id */
  async reveal(id) {
    const wanted = parseId(id);
    let level = /** @type {Element | null} */ (this.element);
    while (wanted && level) {
      const item = [...level.children].find((item) => this.#reaches(item, wanted));
      const run = item && this.#items.get(item)?.run;
      if (!item || !run) return;
      this.#select(item);
      if (!contains(run, wanted) || contains(wanted, run)) return;
      await this.#open(item);
      level = item.querySelector("ul");
    }
  }

  /** @param {Element} item @param {Run} wanted */
  #reaches(item, wanted) {
    const run = this.#items.get(item)?.run;
    return run !== undefined && reachesInto(run, wanted);
  }

  /** @param {number[]} parent @param {number} from */
  #fetch(parent, from) {
    return ask("children", { result: this.#handle, section: parent.join("."), from });
  }

  /** @param {number[]} parent */
  async #rowsUnder(parent) {
    const { count: last, children } = await this.#fetch(parent, 0);
    return last > MOST_ROWS ? this.#groups({ parent, first: 1, last }) : this.#sections(parent, 1, children);
  }

  /** @param {Run} run */
  async #rowsIn(run) {
    const { parent, first, last } = run;
    if (first === last) return this.#rowsUnder([...parent, first]);
    if (last - first >= MOST_ROWS) return this.#groups(run);
    return this.#sections(parent, first, (await this.#fetch(parent, first - 1)).children);
  }

  /** @param {number[]} parent @param {number} first @param {import("./api.js").Child[]} children */
  #sections(parent, first, children) {
    return children.map((child, at) => this.#row({ parent, first: first + at, last: first + at }, child));
  }

  /** @param {Run} run */
  #groups({ parent, first, last }) {
    let step = MOST_ROWS;
    while (step * 20 <= last - first) step *= 10;
    const rows = [];
    for (let start = first; start <= last; start += step) {
      const end = Math.min(start + step - 1, last);
      rows.push(
        this.#row({ parent, first: start, last: end }, { summary: count(end - start + 1, "section") }),
      );
    }
    return rows;
  }

  /** @param {Run} run @param {{title?: string, summary: string, bytes?: number}} section */
  #row(run, { title, summary, bytes }) {
    const id = [...run.parent, run.first].join(".") + (run.last > run.first ? `-${run.last}` : "");
    const opens = bytes === undefined || bytes >= WORTH_OPENING;
    const item = h(
      "li",
      { role: "treeitem", tabindex: -1, "data-id": id, "aria-expanded": opens && "false" },
      h(
        "div",
        { class: "row" },
        h("span", { class: "twisty" }),
        h("code", {}, id),
        h("span", { class: "label", title: summary }, title && h("b", {}, `${title} `), summary),
        h("span", { class: "mark" }),
        bytes !== undefined && h("small", {}, size(bytes)),
      ),
    );
    this.#items.set(item, { run });
    return item;
  }

  /** Gives `items` back, each with its mark. @param {Element[]} items */
  async #marked(items) {
    for (let from = 0; from < items.length; from += MOST_ROWS) {
      const some = items.slice(from, from + MOST_ROWS);
      const ids = some.map((item) => item.getAttribute("data-id")).join(",");
      const marks = await ask("marks", { result: this.#handle, ids });
      some.forEach((item, at) => this.#setMark(item, marks[at]));
    }
    return items;
  }

  /** @param {Element} item @param {?string} mark */
  #setMark(item, mark) {
    if (mark) item.setAttribute("data-mark", mark);
    else item.removeAttribute("data-mark");
    item.querySelector(".mark")?.replaceWith(h("span", { class: "mark", title: MEANINGS[mark ?? ""] }, mark));
    if (mark?.startsWith("partly") && !this.#items.get(item)?.loading) item.ariaExpanded ??= "false";
  }

  /** @param {Element} item */
  async #open(item) {
    const state = this.#items.get(item);
    if (!state) return;
    /** @param {Element} content */
    const show = (content) => {
      item.querySelector("ul")?.remove();
      if (content.childElementCount) item.append(content);
    };
    state.isCutOff = false;
    state.loading ??= this.#rowsIn(state.run)
      .then((rows) => this.#marked(rows))
      .then(
        (rows) => show(h("ul", { role: "group" }, ...rows)),
        (error) => {
          Object.assign(state, { loading: undefined, isCutOff: error instanceof Unreachable });
          show(h("ul", { role: "none" }, h("li", { role: "none" }, problem(error))));
        },
      );
    await state.loading;
    item.ariaExpanded = item.querySelector("ul") ? "true" : null;
  }

  /** @param {Element} item */
  async #toggle(item) {
    if (item.ariaExpanded === "true") item.ariaExpanded = "false";
    else if (item.ariaExpanded === "false") await this.#open(item);
  }

  /** @param {Element} item */
  #select(item) {
    this.element.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    item.ariaSelected = "true";
    this.#moveTabStop(item);
  }

  /** @param {Element} item */
  #moveTabStop(item) {
    this.element.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
    item.setAttribute("tabindex", "0");
    item.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Element} item */
  #activate(item) {
    this.#select(item);
    this.#onSelect(item.getAttribute("data-id") ?? "");
  }

  /** @param {MouseEvent} event */
  async #click({ target }) {
    const item = target instanceof Element && target.closest("[role=treeitem]");
    if (!item) return;
    if (target.matches(".twisty")) this.#moveTabStop(item);
    else this.#activate(item);
    if (target.matches(".twisty") || item.ariaExpanded === "false") await this.#toggle(item);
  }

  /** The keys of the WAI-ARIA tree pattern. @param {KeyboardEvent} event */
  #press(event) {
    const items = [...this.element.querySelectorAll("[role=treeitem]")];
    const visible = items.filter((item) => !item.parentElement?.closest("[aria-expanded=false]"));
    const at = visible.findIndex((item) => item === event.target);
    const item = visible[at];
    /** @param {Element | null | undefined} next */
    const go = (next) => {
      if (!(next instanceof HTMLElement)) return;
      next.focus({ preventScroll: true });
      this.#moveTabStop(next);
    };
    const isOpen = item?.ariaExpanded === "true";
    const action = {
      ArrowDown: () => go(visible[at + 1]),
      ArrowUp: () => go(visible[at - 1]),
      Home: () => go(visible[0]),
      End: () => go(visible.at(-1)),
      ArrowRight: () => (isOpen ? go(visible[at + 1]) : this.#toggle(item)),
      ArrowLeft: () => (isOpen ? this.#toggle(item) : go(item.parentElement?.closest("[role=treeitem]"))),
      Enter: () => this.#activate(item),
      " ": () => this.#activate(item),
    }[event.key];
    if (!item || !action || event.altKey || event.metaKey) return;
    event.preventDefault();
    void action();
  }
}
