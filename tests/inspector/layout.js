// Checks of how a whole view is laid out.

import assert from "node:assert/strict";
import { join } from "node:path";

import { accessibilityFaults } from "./browser.js";
import { ROOT } from "./scene.js";

/** @typedef {import("playwright-core").Page} Page */

/** The texts that reach past the window or past their card, or out of their own box. @param {Page} page */
function textsCutOff(page) {
  return page.locator("main :is(h1, h2, h3, p, a, strong, code, pre, th, td, button, text)").evaluateAll((all) =>
    all
      .filter((element) => {
        const { left, right, width } = element.getBoundingClientRect();
        const frame = (element.closest(".card") ?? document.body).getBoundingClientRect();
        const overflows = element instanceof HTMLElement && element.scrollWidth > element.clientWidth + 1;
        return width > 0 && (left < frame.left || right > Math.min(frame.right, innerWidth) || overflows);
      })
      .map((element) => element.textContent),
  );
}

/** The texts of the cards that lie over an earlier one. @param {Page} page */
function cardsOverlapping(page) {
  return page.locator("main .card").evaluateAll((cards) => {
    const boxes = cards.map((card) => card.getBoundingClientRect());
    /** @param {DOMRect} a @param {DOMRect} b */
    const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return cards
      .filter((_, at) => boxes.slice(0, at).some((earlier) => overlap(earlier, boxes[at])))
      .map((card) => card.textContent);
  });
}

/**
 * Asserts that the open view is whole and passes axe, at several widths, in light and dark.
 * Pictures land in `target/screenshots`.
 * @param {Page} page @param {string} name
 */
export async function assertWholeAndAccessible(page, name) {
  for (const width of [1280, 800, 380]) {
    await page.setViewportSize({ width, height: 720 });
    // A chart is drawn for the width that it opens at.
    await page.reload();
    await page.locator(".page").waitFor();
    assert.deepEqual(await textsCutOff(page), [], `${width} px`);
    assert.deepEqual(await cardsOverlapping(page), [], `${width} px`);
    const height = await page.locator("main").evaluate((main) => main.getBoundingClientRect().top + main.scrollHeight);
    await page.setViewportSize({ width, height: Math.ceil(height) });
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(ROOT, `target/screenshots/${name}-${width}-${colorScheme}.png`) });
      assert.deepEqual(await accessibilityFaults(page), [], `${width} px, ${colorScheme}`);
    }
  }
}
