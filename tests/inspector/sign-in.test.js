// Signing in to the inspector, in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { accessibilityFaults, newPage } from "./browser.js";
import { Scene } from "./scene.js";

// A link has it percent-encoded.
const TOKEN = "a+b&c=d#e";
const scene = new Scene();
let link = "";

before(async () => {
  link = await scene.serve({ tokens: { laptop: TOKEN } });
});

after(() => scene.close());

/** @param {import("playwright-core").Page} page @param {string} text */
async function paste(page, text) {
  await page.getByLabel("Token or link").fill(text);
  await page.keyboard.press("Enter");
}

for (const what of ["token", "link"]) {
  test(`shows nothing without the token, and takes a pasted ${what}`, async () => {
    const page = await newPage(link);
    await page.goto(new URL("#health", link).href);
    const text = what === "link" ? ` ${link}` : TOKEN;
    await paste(page, `${text}x`);
    await page.getByRole("alert").getByText("does not accept").waitFor();
    assert.equal(await page.getByText("store.db").count(), 0);
    assert.deepEqual(await accessibilityFaults(page), []);
    await paste(page, text);
    await page.getByText("store.db").waitFor();
  });
}

test("the file that `foldout ui` opens signs in, and the token leaves the address bar", async () => {
  scene.run("ui");
  const page = await newPage(link);
  await page.goto(pathToFileURL(join(scene.home, "inspector.html")).href, { waitUntil: "commit" });
  await page.locator(".empty").waitFor();
  assert.doesNotMatch(page.url(), /token/);
});
