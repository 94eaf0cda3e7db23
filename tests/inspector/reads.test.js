// What the inspector says that the agent saw, checked against the replies that the agent really got.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { accessibilityFaults, go, open, settled } from "./browser.js";
import { Scene, buildLog, handleOf, issues } from "./scene.js";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {Awaited<ReturnType<Scene["agent"]>>} Agent
 */

const scene = new Scene();
let link = "";
let files = 0;

before(async () => {
  link = await scene.serve({});
});

after(() => scene.close());

/**
 * Lets an agent do `work` with a file that holds `text`, and gives what that gives once it is on record.
 * @template T
 * @param {string} text
 * @param {(agent: Agent, path: string) => Promise<T>} work
 */
async function asAgent(text, work) {
  const agent = await scene.agent("files", "get_file");
  try {
    return await work(agent, scene.put(`file-${++files}`, text));
  } finally {
    await agent.close();
  }
}

/** Folds `text`, makes `reads` of it, and opens it. @param {string} text @param {object[]} reads */
async function afterReading(text, reads) {
  const { handle, outline, replies } = await asAgent(text, async (agent, path) => {
    const outline = await agent.call({ path });
    const replies = [];
    for (const read of reads) replies.push(await agent.read({ result: handleOf(outline), ...read }));
    return { handle: handleOf(outline), outline, replies };
  });
  return { handle, outline, replies, page: await open(link, `results/${handle}`) };
}

/** The mark of every row that has one, by its id. @param {Page} page */
async function marksOf(page) {
  const marks = await page
    .locator("[data-mark]")
    .evaluateAll((rows) => rows.map((row) => [row.getAttribute("data-id"), row.getAttribute("data-mark")]));
  return /** @type {Record<string, string>} */ (Object.fromEntries(marks));
}

/** The ids of the rows that are read or partly read. @param {Page} page */
async function readRows(page) {
  return Object.fromEntries(Object.entries(await marksOf(page)).filter(([, mark]) => mark.endsWith("read")));
}

/** Opens a branch of the tree. @param {Page} page @param {string} id */
async function expand(page, id) {
  const row = page.locator(`[data-id="${id}"]`);
  if ((await row.getAttribute("aria-expanded")) === "false") await row.locator(".twisty").first().click();
  await row.locator("li").first().waitFor();
}

/** What the viewer shows once its title is `title`. @param {Page} page @param {string | RegExp} title */
async function viewed(page, title) {
  await page.locator(".viewer .title b", { hasText: title }).waitFor();
  await settled(page);
  return (await page.locator(".viewer .text").textContent()) ?? "";
}

/** @param {string} reply */
function bodyOf(reply) {
  return reply.slice(reply.indexOf("\n") + 1);
}

/** Records of about 28 KB, of which the second has `needle` far from its start. @param {string} needle */
function largeRecords(needle) {
  /** @param {number} n */
  const record = (n) => {
    const sentences = Array.from({ length: 560 }, (_, line) => `Check ${line} of batch ${n} found "nothing" to report.`);
    if (n === 1) sentences[500] = `The ${needle} was left open.`;
    return { id: n, title: `Report ${n}`, body: sentences.join("\n") };
  };
  return JSON.stringify(Array.from({ length: 6 }, (_, n) => record(n)));
}

test("a search marks no section as read, and counts only the bytes that it quoted", async () => {
  const { page, outline, replies } = await afterReading(largeRecords("relief valve"), [{ search: "relief valve" }]);
  assert.deepEqual(await readRows(page), {});
  assert.equal((await marksOf(page))["2"], "partly quoted");
  const share = (await page.locator(".share").textContent()) ?? "";
  const quoted = Number(/^(\d+) B of/.exec(share)?.[1]);
  assert.ok(quoted >= "The relief valve was left open.".length && quoted < replies[0].length, share);
  const bytes = Buffer.byteLength(outline + replies[0]);
  assert.ok(share.endsWith(`${bytes < 1000 ? `${bytes} B` : `${Math.round(bytes / 1000)} KB`} reached the agent, in 2 replies`), share);
});

test("one page of a range of a log marks only the lines that it showed", async () => {
  const log = buildLog(1900);
  const { page, replies } = await afterReading(log, [{ section: "501-1500", page: 1 }]);
  const last = 500 + bodyOf(replies[0]).trimEnd().split("\n").length;
  assert.ok(last > 700 && last < 900 && last % 100 > 0, `the page ends at line ${last}`);
  const group = `${last - (last % 100) + 1}-${last - (last % 100) + 100}`;
  await expand(page, group);

  /** @type {Record<string, string>} */
  const expected = { [group]: "partly read" };
  for (let first = 501; first + 99 <= last; first += 100) expected[`${first}-${first + 99}`] = "read";
  for (let line = last - (last % 100) + 1; line <= last; line++) expected[line] = "read";
  assert.deepEqual(await readRows(page), expected);

  await page.locator(`[data-id="${group}"] > .row`).click();
  await viewed(page, `Section ${group}`);
  const shown = (await page.locator(".viewer .shown").allTextContents()).join("");
  assert.equal(shown, log.split(/(?<=\n)/).slice(last - (last % 100), last).join(""));
});

test("one line marks its entry as read", async () => {
  const { page } = await afterReading(buildLog(1800), [{ section: "L30" }]);
  assert.deepEqual(await readRows(page), { "1-100": "partly read", 30: "read" });
});

test("all children of a section mark it as read", async () => {
  const fields = Array.from({ length: 7 }, (_, n) => ({ section: `3.2.${n + 1}` }));
  const { page } = await afterReading(issues(90), [...fields, { section: "3.4.1" }]);
  assert.deepEqual(await readRows(page), { 3: "partly read", 3.2: "read", 3.4: "partly read", "3.4.1": "read" });
});

test("three pages of raw mark as read what they had whole, also inside a string", async () => {
  const chapters = Array.from({ length: 40 }, (_, n) => `## Step ${n + 1}\n\n${'Check the "gauge". '.repeat(130)}Done ${n + 1}.`);
  const manual = chapters.join("\n\n");
  for (const [text, parent] of [[manual, ""], [JSON.stringify({ status: "ok", text: manual }), "2."]]) {
    const { page, replies } = await afterReading(text, [1, 2, 3].map((page) => ({ section: "raw", page })));
    const delivered = replies.map(bodyOf).join("");
    const marks = await readRows(page);
    const expected = chapters.map((_, n) => {
      if (delivered.includes(`Done ${n + 1}.`)) return "read";
      return delivered.includes(`## Step ${n + 1}`) ? "partly read" : undefined;
    });
    assert.ok(expected.includes("read") && expected.includes(undefined));
    assert.deepEqual(chapters.map((_, n) => marks[`${parent}${n + 1}`]), expected);
  }
});

test("a read shows what the agent got, whatever its page size", async () => {
  const reads = [{ section: "raw", page: 9, max_bytes: 2000 }, { search: "compiled", page: 2 }, { section: "no such name" }];
  const { page, replies } = await afterReading(buildLog(1700), reads);
  for (const [at, reply] of replies.entries()) {
    await page.locator(".reads button").nth(at).click();
    assert.equal(await viewed(page, `Read ${at + 1}`), reply);
  }
  assert.match((await page.locator(".reads li").last().textContent()) ?? "", /no such name failed/);
});

test("an id in a long jq answer leads to that answer's rows, whose reads are charged to the tool", async () => {
  const jq = '[.items[] | select(.state == "closed")]';
  const { handle, answer } = await asAgent(issues(1100), async (agent, path) => {
    const handle = handleOf(await agent.call({ path }));
    const answer = handleOf(await agent.read({ result: handle, jq }));
    await agent.read({ result: answer, section: "2" });
    return { handle, answer };
  });
  const page = await open(link, `results/${handle}`);
  await page.getByRole("button", { name: /^jq/ }).click();
  await viewed(page, "Read 1");
  await page.locator(".viewer .link").first().click();
  const rows = await viewed(page, /^Section 1-/);
  assert.ok(rows.includes('"state":"closed"') && !rows.includes('"open"'), rows);
  assert.ok(page.url().includes(answer));
  assert.equal((await marksOf(page))["2"], "read");
  await page.getByRole("link", { name: handle }).waitFor();

  const { servers } = JSON.parse(scene.run("stats", "--json"));
  assert.ok(servers.every((/** @type {{server: string}} */ { server }) => server !== "(other)"));
});

test("a call with `section` or `find` keeps the outline, and is listed and marked as a read", async () => {
  const [outline, section, found] = await asAgent(issues(91), async (agent, path) => [
    await agent.call({ path }),
    await agent.call({ path, section: "/items/4" }),
    await agent.call({ path, find: "/\"number\": 4390/" }),
  ]);
  const page = await open(link, `results/${handleOf(outline)}`);
  assert.equal(await page.locator(".outline").textContent(), outline);
  const marks = await marksOf(page);
  assert.deepEqual([marks["3.5"], marks["3.10"]], ["read", "quoted"]);
  await page.getByRole("button", { name: "section /items/4 in a call" }).click();
  assert.equal(await viewed(page, "Read 1"), section);
  await page.getByRole("button", { name: /^find .*4390.* in a call/ }).click();
  assert.equal(await viewed(page, "Read 2"), found);
});

test("a result whose only call had `section` shows that reply", async () => {
  const reply = await asAgent(issues(92), (agent, path) => agent.call({ path, section: "3.2" }));
  const page = await open(link, `results/${handleOf(reply)}`);
  assert.equal(await page.locator(".outline").textContent(), reply);
  assert.equal(await page.locator(".reads li").count(), 1);
  assert.deepEqual(await readRows(page), { 3: "partly read", 3.2: "read" });
  await page.getByText("in 1 reply").waitFor();
});

test("a search of several results is listed under each, and its ids lead to their own", async () => {
  const handles = await asAgent(largeRecords("bilge pump"), async (agent, path) => {
    const other = scene.put("other.log", `${buildLog(700)}2026-11-02T10:00:00.000Z ERROR the bilge pump stalled\n`);
    const handles = [handleOf(await agent.call({ path })), handleOf(await agent.call({ path: other }))];
    await agent.read({ result: handles.join(","), search: '"bilge pump"' });
    return handles;
  });
  for (const handle of handles) {
    const page = await open(link, `results/${handle}`);
    await page.getByRole("button", { name: /bilge pump.* in several results/ }).click();
    await viewed(page, "Read 1");
    await page.locator(".viewer .link", { hasText: /701/ }).click();
    assert.match(await viewed(page, /701/), /the bilge pump stalled/);
    assert.equal((await marksOf(page))["701"], "quoted");
  }
});

test("a read that is made again is counted again, and one into a pipe is not seen", async () => {
  const { page, handle } = await afterReading(buildLog(1600), [{ section: "7" }, { section: "7" }]);
  scene.run("read", handle, "raw", "--all");
  await page.getByRole("button", { name: /raw into a pipe.*not counted as seen/ }).waitFor();
  await page.getByRole("button", { name: /^section 7 \d+ B × 2$/ }).waitFor();
  await page.getByText("in 3 replies").waitFor();
  assert.deepEqual(await readRows(page), { "1-100": "partly read", 7: "read" });
});

test("a read keeps its address when the call is repeated", async () => {
  const agent = await scene.agent("files", "get_file");
  const path = scene.put("repeated.json", issues(95));
  const result = handleOf(await agent.call({ path }));
  const reply = await agent.read({ result, section: "3.2" });
  const page = await open(link, `results/${result}`);
  await page.getByRole("button", { name: /^section 3\.2/ }).click();
  await viewed(page, "Read 1");
  await agent.call({ path });
  await agent.call({ path });
  await agent.close();
  await page.reload();
  assert.equal(await viewed(page, "Read 2"), reply);
  await page.locator(".seen header", { hasText: "× 2" }).waitFor();
});

test("in a reply to several ids, those of an outline that follows a text are links", async () => {
  const { page, replies } = await afterReading(issues(200), [{ section: "3.1,3" }]);
  await page.locator(".reads button").click();
  assert.equal(await viewed(page, "Read 1"), replies[0]);
  await page.locator(".viewer .link").first().click();
  await viewed(page, /^Section 3\./);
});

test("a reference to a jq answer shows the text that was passed", async () => {
  const result = await asAgent(issues(96), async (agent, path) => {
    const result = handleOf(await agent.call({ path }));
    await agent.call({ path: scene.put("short", "ok"), note: `{{foldout ${result} jq .items[0] | [.number, .state] | @csv}}` });
    return result;
  });
  const page = await open(link, `results/${result}`);
  await page.getByRole("button", { name: /passed to/ }).click();
  assert.equal((await viewed(page, "Read 1")).trim(), '4404,"open"');
});

test("the page follows new reads, says when the daemon has stopped, and recovers when it is back", async () => {
  const { page, handle } = await afterReading(issues(93), []);
  await page.getByText("Nothing so far.").waitFor();
  await expand(page, "3");
  await scene.stop();
  await page.getByRole("alert").getByText("This page is not up to date").waitFor();
  assert.equal(await page.getByText("Nothing so far.").isVisible(), false);
  await page.locator('[data-id="3.2"] > .row').click();
  await page.locator('[data-id="3.2"]').getByText("does not answer").waitFor();

  await scene.serve({ listen: new URL(link).host });
  await page.locator('[data-id="3.2.1"]').waitFor();
  await page.locator(".viewer .text", { hasText: '"number": 4400' }).waitFor();
  await page.getByRole("alert").waitFor({ state: "hidden" });

  scene.run("read", handle, "3.2.2");
  await page.getByRole("button", { name: /section 3\.2\.2/ }).waitFor();
  assert.deepEqual(await readRows(page), { 3: "partly read", 3.2: "partly read", "3.2.2": "read" });
  await page.locator(".viewer .shown", { hasText: "after upgrade" }).waitFor();
});

test("a hit in a large record opens at its match, highlighted, and Back returns to the hits", async () => {
  const { page } = await afterReading(largeRecords("cellar door"), []);
  await page.getByLabel("Search the original").fill('"cellar door"');
  await page.keyboard.press("Enter");
  const hits = await viewed(page, "Search:");
  await page.locator(".viewer .link").first().click();
  await viewed(page, /^Section 2/);
  const match = page.locator(".viewer mark.best");
  assert.equal(await match.textContent(), "cellar door");
  assert.ok(await isInSight(match));
  assert.deepEqual(await accessibilityFaults(page), []);

  await page.goBack();
  assert.equal(await viewed(page, "Search:"), hits);

  // The record itself has two pages, and the match is on the second.
  await page.evaluate(() => (location.hash = `${location.hash.split("?")[0]}?section=2&match=cellar`));
  await page.getByText("page 2 of 2").waitFor();
  await settled(page);
  assert.ok(await isInSight(match));
});

/** Whether the middle of `element` can be seen without scrolling. @param {import("playwright-core").Locator} element */
function isInSight(element) {
  return element.evaluate((element) => {
    const { left, top, width, height } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  });
}

test("a reload keeps the section and its page", async () => {
  const { page } = await afterReading(issues(150), []);
  await page.locator('[data-id="3"] > .row').click();
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("page 2 of 3").waitFor();
  const text = await viewed(page, "Section 3");
  await page.reload();
  assert.equal(await viewed(page, "Section 3"), text);
  await page.locator('[data-id="3"][aria-selected=true]').waitFor();
});

test("in a narrow window the text opens in sight", async () => {
  const outline = await asAgent(issues(94), (agent, path) => agent.call({ path }));
  for (const width of [800, 380]) {
    const page = await open(link, `results/${handleOf(outline)}`, { viewport: { width, height: 700 } });
    await page.locator(".outline .link", { hasText: "[2]" }).click();
    await viewed(page, "Section 2");
    assert.ok(await isInSight(page.locator(".viewer .text pre")));
    assert.ok(await page.locator("main").evaluate((main) => main.scrollWidth <= main.clientWidth));
    await go(page, "savings");
    assert.ok(await isInSight(page.locator("h1")));
  }
});

test("a result from the shell goes by its file's name, and one past the 200th can be found", async () => {
  const oldest = handleOf(scene.run("outline", join(scene.home, scene.put("nightly.log", buildLog(400)))));
  await asAgent("", async (agent) => {
    for (let n = 0; n < 205; n++) await agent.call({ path: scene.put("filler", `${n} ${"word ".repeat(4100)}`) });
  });
  const page = await open(link, "results");
  const found = page.locator(`nav a[href="#results/${oldest}"]`);
  assert.equal(await found.count(), 0);
  await page.getByLabel("Filter results").fill("nightly");
  assert.match((await found.textContent()) ?? "", /\(shell\) · nightly\.log/);

  await page.getByLabel("Filter results").fill("");
  await page.getByRole("button", { name: "Show more" }).click();
  await page.locator(".results > nav a").nth(205).waitFor();
  await found.click();
  await page.locator(".call", { hasText: "nightly.log" }).waitFor();
});

test("a result that another process has removed is said to be gone", async () => {
  const { page } = await afterReading(issues(97), [{ section: "3.1" }]);
  scene.run("cache", "clear", "--yes");
  await page.getByRole("alert").getByText("No stored result").waitFor();
});
