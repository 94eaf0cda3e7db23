// The Savings view in Chromium, and the advice that it gives.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";

import { open } from "./browser.js";
import { assertWholeAndAccessible } from "./layout.js";
import { Scene, buildLog, issues } from "./scene.js";

/** @typedef {import("playwright-core").Page} Page */

const CLIENT = "Against what the client would have shown";
const SERVERS = "Against all that servers sent";
const READ_BACK = [{ section: "raw", max_bytes: 200_000 }];

/** @type {Scene} */
let scene;

beforeEach(() => {
  scene = new Scene();
});

afterEach(() => scene.close());

/** @param {Page} page @param {string} part @param {string} name */
function cells(page, part, name) {
  return page.getByRole("region", { name: part }).getByRole("row", { name }).locator("td").allTextContents();
}

/** @param {number[]} numbers */
function written(...numbers) {
  return numbers.map((number) => number.toLocaleString("en"));
}

/** Calls a tool with a long result of its own. Gives a handle if that was folded. @param {string} name @param {object[]} reads */
function call(name, reads = []) {
  const [server, tool] = name.split(" ");
  return scene.call({ server, tool, path: scene.put("long.log", `${name}\n${buildLog(500)}`), reads });
}

/** `config`, in block style, edited as `instruction` says. @param {string} config @param {string} instruction @param {string} line */
function pasted(config, instruction, line) {
  const server = /under servers\.(\S+) in config\.yaml/.exec(instruction)?.[1];
  assert.ok(server || instruction.includes("at the top level of config.yaml"), instruction);
  const indent = server ? "    " : "";
  const start = server ? config.indexOf(`  ${server}:\n`) + `  ${server}:\n`.length : 0;
  const key = new RegExp(`^${indent}tools:.*\n(${indent} .*\n)*`, "m");
  const rest = config.slice(start);
  const isReplacement = instruction.includes("in place of the whole `tools` key");
  return `${config.slice(0, start)}${indent}${line}\n${isReplacement ? rest.replace(key, "") : rest}`;
}

test("leads with the saving against the client, and matches `foldout stats`", async () => {
  const path = scene.put("issues.json", issues(1204));
  const reads = [{ search: "Crash" }, { section: "3.3" }, { section: "3.4" }];
  await scene.call({ server: "tracker", tool: "search_issues", path, reads, client: "gemini-cli-mcp-client" });
  await scene.call({ server: "ci", tool: "get_build_log", path: scene.put("build.log", buildLog(3000)) });
  const page = await open(await scene.serve({}), "savings/1");

  const { total, servers } = JSON.parse(scene.run("stats", "--json"));
  const { estimatedTokens: tokens } = servers[0].tools[0];
  assert.deepEqual(await cells(page, CLIENT, "search_issues"), [
    ...written(39_000 / 4, tokens.out, 39_000 / 4 - tokens.out),
    "3.0",
  ]);
  assert.deepEqual(await cells(page, SERVERS, "search_issues"), written(1, 1, 3, tokens.in, tokens.out, tokens.saved));
  const [saving, followUps] = await page.locator(".figures .card").allInnerTexts();
  assert.match(saving, new RegExp(`^Tokens saved\\s+≈ ${Number((total.againstClient.saved / 1000).toFixed(1))}K`));
  assert.match(followUps, /1\.5\s+3 reads of 2 folded results/);
  await page.getByText("For 1 call the client's limit is not known, and is taken to be 50 KB").waitFor();
  await page.getByText("Token counts are estimates").waitFor();
  const bars = page.getByRole("region", { name: CLIENT }).locator(".chart rect.in");
  assert.equal(await bars.count(), 24);
  assert.ok((await bars.and(page.locator(":not([height='0'])")).count()) > 0);
});

test("says so when the client alone would have shown less", async () => {
  const path = scene.put("issues.json", issues(1204));
  await scene.call({ server: "tracker", tool: "search_issues", path, reads: [{ section: "3.1-20" }], client: "claude-code" });
  const page = await open(await scene.serve({}), "savings/1");
  assert.match(await page.locator(".figures .card").first().innerText(), /^Extra tokens.* 500 without: .* more$/s);
  assert.match((await cells(page, CLIENT, "search_issues"))[2], /^-\d/);
});

const PASTES = {
  "two tools of one server": { config: "", flagged: ["docs get_page", "docs search"], edits: 1 },
  "tools of two servers": { config: "", flagged: ["docs get_page", "wiki get_page", "wiki list[1]"], edits: 1 },
  "a config that has `tools`": {
    config: 'tools:\n  "get_*": {model: pages}\n  search:\n    maxReplyBytes: 9000\n  dump: {model: passthrough}\n',
    flagged: ["docs get_page", "docs search"],
    unfolded: ["docs dump"],
    edits: 1,
  },
  "servers that the config has": {
    config: [
      "servers:",
      "  docs:\n    command: docs",
      "  wiki:\n    model: pages\n    tools:\n      dump: {model: passthrough}",
      "  blog:\n    command: blog\n    tools: [get_page]",
      "  mail:\n    command: mail\n",
    ].join("\n"),
    flagged: ["docs get_page", "docs search", "wiki get_page", "blog get_page", "other export"],
    unfolded: ["wiki dump"],
    folded: ["mail get_page"],
    edits: 4,
  },
};

for (const [name, paste] of Object.entries(PASTES)) {
  test(`the pasted advice stops the folding, and \`wrap\` starts: ${name}`, async () => {
    const { config, flagged, edits, unfolded, folded } = { unfolded: [], folded: [], ...paste };
    const link = await scene.serve(config);
    for (const tool of flagged) assert.ok(await call(tool, READ_BACK), tool);
    const page = await open(link, "savings/1");
    const cards = await page.locator(".advice").all();
    assert.equal(cards.length, edits);

    const stats = scene.run("stats");
    let text = readFileSync(join(scene.home, "config.yaml"), "utf8");
    for (const card of cards) {
      const [instruction, line] = [await card.locator("p").last().innerText(), await card.locator("code").innerText()];
      assert.equal(stats.split(`${instruction}\n  ${line}\n`).length, 2, `${stats} has this edit once: ${line}`);
      text = pasted(text, instruction, line);
    }
    scene.put("config.yaml", text);
    for (const tool of [...flagged, ...unfolded]) assert.equal(await call(tool), "", `${tool} under\n${text}`);
    for (const tool of ["docs unflagged", ...folded]) assert.ok(await call(tool), tool);
    assert.deepEqual(JSON.parse(scene.run("stats", "--json")).advice, []);
  });
}

test("is whole at 800 and 380 px, and passes axe", async () => {
  const tool = "export_all_issues_of_every_project_in_the_workspace";
  await scene.call({ server: "tracker", tool, path: scene.put("all.json", issues(20_000)), reads: [{ section: "3.7" }] });
  await call("docs get_page", READ_BACK);
  await call("docs search_pages_by_title_and_content", READ_BACK);
  await assertWholeAndAccessible(await open(await scene.serve({}), "savings/1"), "savings");
});
