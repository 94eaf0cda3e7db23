// Which sections the agent read.

import { pageOf } from "./api.js";

/**
 * Siblings `first` to `last` under the section at `parent`. A single section is a run of one.
 * @typedef {{parent: number[], first: number, last: number}} Run
 */

/** @type {Run} */
const EVERYTHING = { parent: [], first: 1, last: Infinity };

/** The run that an id such as `3.2` or `3.1-400` stands for. @param {string} id @returns {Run | undefined} */
export function parseId(id) {
  const match = /^((?:\d+\.)*)(\d+)(?:-(\d+))?$/.exec(id);
  if (!match) return undefined;
  const parent = match[1].split(".").filter(Boolean).map(Number);
  return { parent, first: Number(match[2]), last: Number(match[3] ?? match[2]) };
}

/** The positions that `run` spans at `depth` on its way down. @param {Run} run @param {number} depth */
function spanAt({ parent, first, last }, depth) {
  return depth < parent.length ? [parent[depth], parent[depth]] : [first, last];
}

/** Whether `inner` lies wholly in `outer`. @param {Run} outer @param {Run} inner */
export function contains(outer, inner) {
  const [first, last] = spanAt(inner, outer.parent.length);
  return (
    outer.parent.every((step, at) => step === inner.parent[at]) && outer.first <= first && last <= outer.last
  );
}

/** Whether `run` has a part that lies within `outer`. @param {Run} outer @param {Run} run */
export function reachesInto(outer, run) {
  const [first, last] = spanAt(run, outer.parent.length);
  return (
    outer.parent.every((step, at) => step === run.parent[at]) && first <= outer.last && outer.first <= last
  );
}

export class Marks {
  /** @type {Run[]} */
  #whole = [];
  /** @type {Run[]} */
  #touched = [];

  /** @param {import("./api.js").Read[]} reads @param {import("./api.js").Places} places */
  constructor(reads, places) {
    /** @type {Map<string, Set<number>>} */
    const pagesSeen = new Map();
    for (const { shown, header } of reads) {
      const { page, pages } = pageOf(header);
      for (const name of shown) {
        const seen = pagesSeen.get(`${name}/${pages}`) ?? new Set();
        pagesSeen.set(`${name}/${pages}`, seen.add(page));
        this.#add(name, places[name], seen.size === pages);
      }
    }
  }

  /** @param {string} name @param {string | undefined} place Set for lines. @param {boolean} isWhole */
  #add(name, place, isWhole) {
    if (name === "raw" && isWhole) this.#whole.push(EVERYTHING);
    const run = parseId(place ?? name);
    if (!run) return;
    this.#touched.push(run);
    // Lines may begin and end in the middle of a section.
    if (isWhole) this.#whole.push(place ? { ...run, first: run.first + 1, last: run.last - 1 } : run);
  }

  /** @param {Run} run */
  of(run) {
    if (this.#whole.some((read) => contains(read, run))) return "read";
    return this.#touched.some((read) => reachesInto(run, read)) ? "partly read" : undefined;
  }
}
