// Chromium, for a file of tests. A test fails if a page throws, breaks its content security policy, or
// asks any other origin for anything.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, afterEach } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContextOptions} Options */

const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
/** @type {string[]} */
const complaints = [];

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(complaints.splice(0), []);
});

after(() => browser.close());

/** A blank page that may ask the daemon of `link`. @param {string} link @param {Options} options */
export async function newPage(link, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on(
    "console",
    (message) => /Content Security|Trusted/.test(message.text()) && complaints.push(message.text()),
  );
  page.on("request", (request) => {
    const url = new URL(request.url());
    if (url.protocol !== "file:" && url.origin !== new URL(link).origin) complaints.push(url.href);
  });
  return page;
}

/** Signs in with `link`, and goes to `view`. @param {string} link @param {string} view @param {Options} options */
export async function open(link, view, options = {}) {
  const page = await newPage(link, options);
  await page.goto(link);
  await page.locator(".result, .empty").waitFor();
  await go(page, view);
  return page;
}

/** @param {Page} page @param {string} view */
export async function go(page, view) {
  if (new URL(page.url()).hash === `#${view}`) return;
  await page.evaluate(
    (hash) =>
      new Promise((changed) => {
        addEventListener("hashchange", () => setTimeout(changed), { once: true });
        location.hash = hash;
      }),
    view,
  );
  await settled(page);
}

/** @param {Page} page */
export function settled(page) {
  return page.locator("[aria-busy]").first().waitFor({ state: "detached" });
}

/** What axe finds wrong with the page as it is. @param {Page} page */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run()"));
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
