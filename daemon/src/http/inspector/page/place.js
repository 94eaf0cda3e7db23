// Where the reader is in a result. It lives in the address, so that a reload and Back keep it.

/**
 * @typedef {object} Place With none of these, the whole text.
 * @property {string} [section] The text of this section,
 * @property {string} [match] with the matches of this search highlighted.
 * @property {string} [search] The hits of the reader's own search.
 * @property {string} [read] The agent's read with this record.
 * @property {string} [page]
 */

/** @returns {Place} */
export function currentPlace() {
  const start = location.hash.indexOf("?");
  return start < 0 ? {} : Object.fromEntries(new URLSearchParams(location.hash.slice(start)));
}

/** @param {string} handle @param {Place} place */
export function goTo(handle, place) {
  const query = String(new URLSearchParams(Object.entries(place).filter(([, value]) => value)));
  location.hash = `results/${handle}${query && `?${query}`}`;
}
