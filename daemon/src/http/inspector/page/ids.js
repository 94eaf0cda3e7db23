// Ids, and how the sections that they stand for nest.

/**
 * Siblings `first` to `last` under the section at `parent`. A single section is a run of one.
 * @typedef {{parent: number[], first: number, last: number}} Run
 */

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
