// The inspector in Chromium, on the real binary. `.ci/inspector.sh` runs this.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { accessibilityFaults, go, open, settled } from "./browser.js";
import { MARKUP, ROOT, Scene, buildLog, handleOf, issues } from "./scene.js";

/** @typedef {import("playwright-core").Page} Page */

const scene = new Scene();
let link = "";
const handles = { issues: "", markup: "", huge: "", log: "", manual: "", shell: "" };

before(async () => {
  const manual = Array.from(
    { length: 12 },
    (_, n) => `## Step ${n + 1}\n\n${"Check the gauge, then open the valve. ".repeat(60)}\n\n`,
  );
  const rows = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`${MARKUP} ${n}`, MARKUP]));
  handles.shell = handleOf(scene.run("outline", scene.put("old.log", buildLog(900))));
  handles.markup = await scene.call({
    server: "web",
    tool: MARKUP,
    path: scene.put("m.json", JSON.stringify(rows)),
    reads: [{ search: MARKUP }],
  });
  handles.huge = await scene.call({
    server: "tracker",
    tool: "export_all",
    path: scene.put("all.json", issues(170_000)),
    reads: [{ section: "3.123456" }],
  });
  handles.manual = await scene.call({
    server: "docs",
    tool: "get_page",
    path: scene.put("manual.md", manual.join("")),
    reads: [{ section: "1-6" }, { section: "7-11" }],
    passes: true,
  });
  handles.log = await scene.call({
    server: "ci",
    tool: "get_build_log",
    path: scene.put("build.log", buildLog(30_000)),
    reads: [{ search: "ERROR" }, { section: "L495-505" }],
  });
  handles.issues = await scene.call({
    server: "tracker",
    tool: "search_issues",
    path: scene.put("issues.json", issues(1204)),
    reads: [
      { search: '"Lost draft in export"' },
      { section: "3.3-4" },
      { jq: "[.items[] | select(.comments > 20)] | length" },
    ],
  });
  const [command, ...args] = scene.server();
  const servers = { docs: { command, args }, broken: { command: "no-such-server" } };
  link = await scene.serve({ servers, llm: { baseUrl: await scene.refusingLlm(), model: "mock" } });
});

after(() => scene.close());

/** @param {Page} page @param {string} id */
function section(page, id) {
  return page.locator(`[data-id="${id}"]`);
}

/** @param {Page} page @param {string | RegExp} text */
function viewerShows(page, text) {
  return page.locator(".viewer .text", { hasText: text }).waitFor();
}

test("lists the results of every process, and marks what the agent read", async () => {
  const page = await open(link, `results/${handles.issues}`);
  const tools = await page.locator(".results > nav strong").allTextContents();
  assert.deepEqual(tools, ["search_issues", "get_build_log", "get_page", "export_all", MARKUP, "outline"]);
  assert.match(
    (await page.locator(".outline").textContent()) ?? "",
    /^\[foldout result=.*Use section parameter/s,
  );
  const marks = ["1", "3", "3.2", "3.3", "3.4", "3.5"].map((id) =>
    section(page, id).getAttribute("data-mark"),
  );
  assert.deepEqual(await Promise.all(marks), ["quoted", "partly read", null, "read", "read", null]);
  assert.equal(await page.locator(".reads li").count(), 3);

  await page.getByRole("button", { name: /jq/ }).click();
  await viewerShows(page, /view=values]\s105\s*$/);
  await page.getByLabel("Filter results").fill("tracker json");
  await page.locator(".results > nav a").nth(2).waitFor({ state: "detached" });
  assert.deepEqual(await page.locator(".results > nav strong").allTextContents(), ["search_issues", "export_all"]);
});

test("marks the section that lines were read from", async () => {
  const page = await open(link, `results/${handles.log}`);
  await page.getByRole("button", { name: /L495-505/ }).click();
  await viewerShows(page, "compiled unit 494 ");
  await page.locator("[aria-selected=true][data-mark='partly read'] > .row").click();
  await page.locator(".viewer .title", { hasText: /^Section \d/ }).waitFor();
  const [, first, last] =
    /lines (\d+)-(\d+)/.exec((await page.locator(".viewer .title").textContent()) ?? "") ?? [];
  assert.ok(Number(first) <= 495 && Number(last) >= 495, `${first}-${last}`);
});

test("shows where a reference went, and does not count it as read", async () => {
  const page = await open(link, `results/${handles.manual}`);
  const passed = page.getByRole("button", { name: /passed to/ });
  const label = (await passed.textContent()) ?? "";
  assert.match(label, /section 2 passed to docs get_page as note.*not seen by the agent/);
  await passed.click();
  await viewerShows(page, /^## Step 2\b/);
});

test("works by keyboard alone", async () => {
  const page = await open(link, `results/${handles.shell}`);
  /** @param {string} selector */
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 80; presses++) {
      await page.keyboard.press("Tab");
      if (await page.locator(`${selector}:focus`).count()) return;
    }
    assert.fail(`Tab never reaches ${selector}`);
  };
  /** @param {string[]} keys */
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await tabTo(".results > nav a");
  await press("Home", "Enter");
  await page.getByRole("heading", { name: "search_issues" }).waitFor();

  await tabTo("[role=treeitem]");
  await press("ArrowDown", "Enter");
  await viewerShows(page, /^"?Y3Vyc29yOjEyMDQ="?$/);
  await press("ArrowDown", "ArrowLeft");
  assert.equal(await section(page, "3.3").isVisible(), false);
  await press("ArrowRight");
  await section(page, "3.3").waitFor();

  await press("/");
  await page.keyboard.type("/4400/\n");
  await page.locator(".viewer .link").first().waitFor();
  await tabTo(".viewer .link");
  await press("Enter");
  await page.locator('[aria-selected=true][data-id^="3.1113"]').waitFor();
});

test("browses and searches a 50 MB result with a few hundred rows", async () => {
  const page = await open(link, `results/${handles.huge}`);
  assert.match((await page.locator(".share").textContent()) ?? "", /of 5\d\.\d MB/);
  assert.equal(await section(page, "3.123456").getAttribute("data-mark"), "read");
  await section(page, "3.123456").locator(".row").first().click();
  await viewerShows(page, '"number": 50853');

  await page.getByLabel("Search the original").fill('/"number": 4309,/');
  await page.keyboard.press("Enter");
  await page.locator(".viewer .link").first().click();
  await page.locator('[aria-selected=true][data-id^="3.170000"]').waitFor();
  assert.ok((await page.getByRole("treeitem").count()) < 500);

  await section(page, "3").locator(".row").first().click();
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText(/^page 2 of 2,\d+$/).waitFor();
});

test("tool output and tool names stay text", async () => {
  const page = await open(link, `results/${handles.markup}`);
  await section(page, "2").getByText(MARKUP).first().waitFor();
  await page.locator(".reads button").click();
  await settled(page);
  for (const view of ["savings", "health"]) {
    assert.equal(await page.locator("main img, main script").count(), 0);
    await page.getByText(MARKUP).first().waitFor();
    await go(page, view);
  }
  assert.equal(await page.title(), "foldout");
});

test("says that a result is gone", async () => {
  const page = await open(link, "results/aaaaaaaaaaaaa");
  await page.getByRole("alert").getByText("aaaaaaaaaaaaa").waitFor();
});

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`every view passes axe in ${colorScheme}`, async () => {
    const page = await open(link, "health", { colorScheme });
    for (const view of [`results/${handles.issues}`, "savings/1", "health"]) {
      await go(page, view);
      if (view.startsWith("results")) {
        await page.getByRole("button", { name: /section 3\.3-4/ }).click();
        await viewerShows(page, /\]\s*\{\s*"number": 5510/);
        // This picture goes in the manual.
        await page.locator(".results > nav li", { hasText: MARKUP }).evaluate((item) => item.remove());
      }
      const path = join(ROOT, `target/screenshots/${view.split("/")[0]}-${colorScheme}.png`);
      await page.screenshot({ path, animations: "disabled" });
      assert.deepEqual(await accessibilityFaults(page), [], view);
    }
  });
}
