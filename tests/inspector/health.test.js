// The Health view in Chromium, against servers and stores that really fail.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";

import { newPage } from "./browser.js";
import { assertWholeAndAccessible } from "./layout.js";
import { MARKUP, Scene } from "./scene.js";

/** @typedef {import("playwright-core").Page} Page */

const DAEMON = "Servers of the daemon";
const WRAPPED = "Servers behind foldout wrap";
const SECRET = "opaque-value-1234";
const HELLO = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "tests", version: "1" } },
});

/** @type {Scene} */
let scene;
/** @type {(() => unknown)[]} */
const endings = [];

beforeEach(() => {
  scene = new Scene();
});

afterEach(async () => {
  for (const end of endings.splice(0)) await end();
  await scene.close();
});

/** @param {string} link */
async function openHealth(link) {
  const page = await newPage(link);
  await page.goto(link);
  await page.waitForURL(/#results/);
  await page.getByRole("link", { name: "Health" }).click();
  await page.getByRole("heading", { name: "Health" }).waitFor();
  return page;
}

/** The row of `name`, once it has `state`. @param {Page} page @param {string} section @param {string} name @param {string} state */
async function rowIn(page, section, name, state) {
  const row = page
    .getByRole("region", { name: section })
    .getByRole("row")
    .filter({ has: page.getByRole("rowheader", { name }) });
  await row.locator(".state").getByText(state, { exact: true }).waitFor();
  return row;
}

/** A server that fails until there is a file `mended`, and says why on stderr. */
function fragileServer() {
  const script = 'test -e mended && exec "$@"; cat complaint >&2; exit 3';
  scene.put("complaint", `\x1b[31mcannot sign in with ${SECRET}\x1b[0m\n${MARKUP}\n`);
  return ["sh", "-c", script, "sh", ...scene.server()];
}

/** @param {string[]} line */
function entry([command, ...args]) {
  return { command, args };
}

/** Runs foldout for a client that sends `initialize`, and stays. @param {string[]} args */
function greet(...args) {
  const proxy = scene.start(...args);
  const exit = once(proxy, "exit");
  const leave = () => proxy.stdin.end() && exit;
  endings.push(leave);
  proxy.stdin.on("error", () => {}).write(`${HELLO}\n`);
  return { exit, leave };
}

/** The URL of a remote server that is down for maintenance. */
async function failingRemote() {
  const server = createServer((_request, response) => response.writeHead(503).end("down for maintenance"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  endings.push(() => server.close());
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/mcp`;
}

test("a server is not tried until the button starts it, and then fails with its last stderr", async () => {
  const servers = { tracker: { ...entry(fragileServer()), env: { SITE: SECRET } }, gone: { command: "no-such-server" } };
  const page = await openHealth(await scene.serve({ servers }));
  await (await rowIn(page, DAEMON, "gone", "not tried")).getByRole("button").click();
  assert.match(await (await rowIn(page, DAEMON, "gone", "failing")).innerText(), /`no-such-server` was not found/);

  await (await rowIn(page, DAEMON, "tracker", "not tried")).getByRole("button").click();
  const row = await rowIn(page, DAEMON, "tracker", "failing");
  assert.match(await row.innerText(), /1 start · 1 failure.*exit status: 3/s);
  assert.equal(await row.locator("pre").innerText(), `cannot sign in with ***\n${MARKUP}`);

  scene.put("mended", "");
  await row.getByRole("button", { name: "Try it" }).waitFor();
  // The button has kept the focus.
  await page.keyboard.press("Enter");
  assert.match(await (await rowIn(page, DAEMON, "tracker", "idle")).innerText(), /0 open · 2 starts.*Last failed/s);
});

test("a server that fails under `wrap` appears while the page is open, and then recovers", async () => {
  const page = await openHealth(await scene.serve({ llm: { apiKey: SECRET } }));
  const wrap = ["wrap", "--name", "tracker", "--", ...fragileServer()];
  await greet(...wrap).exit;
  const row = await rowIn(page, WRAPPED, "tracker", "failing");
  assert.equal(await row.locator("pre").innerText(), `cannot sign in with ***\n${MARKUP}`);

  scene.put("mended", "");
  greet(...wrap);
  await rowIn(page, WRAPPED, "tracker", "recovered");
});

test("a server behind `connect` fails, and runs once it is mended", async () => {
  const page = await openHealth(await scene.serve({ servers: { tracker: entry(fragileServer()) } }));
  greet("connect", "tracker");
  await (await rowIn(page, DAEMON, "tracker", "failing")).getByText("cannot sign in").waitFor();
  scene.put("mended", "");
  greet("connect", "tracker");
  await rowIn(page, DAEMON, "tracker", "running");
});

test("a hung server is never green, and is failing once its client has given up", async () => {
  const hung = ["sh", "-c", 'echo waiting for a lock >&2; exec "$@"', "sh", ...scene.server(), "--mute"];
  const page = await openHealth(await scene.serve({ servers: { stuck: entry(hung) } }));
  const clients = [greet("connect", "stuck"), greet("wrap", "--name", "stuck", "--", ...hung)];
  await page.getByText("1 open · 1 start").waitFor();
  assert.equal(await page.getByRole("region", { name: DAEMON }).locator(".good").count(), 0);
  for (const section of [DAEMON, WRAPPED]) {
    const row = await rowIn(page, section, "stuck", "not answering");
    assert.equal(await row.locator("pre").innerText(), "waiting for a lock");
    assert.equal(await row.locator(".good").count(), 0);
  }
  await Promise.all(clients.map(({ leave }) => leave()));
  for (const section of [DAEMON, WRAPPED]) {
    assert.match(await (await rowIn(page, section, "stuck", "failing")).innerText(), /never answered/);
  }
});

test("a remote server that fails says how, in the daemon and under `wrap`", async () => {
  const url = `${await failingRemote()}?key=${SECRET}`;
  const page = await openHealth(await scene.serve({ servers: { docs: { url } } }));
  greet("wrap", "--url", url);
  await page.getByRole("button", { name: "Try it" }).click();
  for (const section of [DAEMON, WRAPPED]) {
    assert.match(await (await rowIn(page, section, "docs", "failing")).innerText(), /503.*down for maintenance/);
  }
  assert.ok(!(await page.content()).includes(SECRET));
});

test("a store that cannot be opened is failing, until it can", async () => {
  const store = join(scene.home, "store.db");
  mkdirSync(store);
  const page = await openHealth(await scene.serve({}));
  assert.match(await (await rowIn(page, "Store", "store.db", "failing")).innerText(), /kept in memory/);
  await page.getByRole("region", { name: WRAPPED }).getByText("cannot be read").waitFor();
  rmSync(store, { recursive: true });
  assert.match(await (await rowIn(page, "Store", "store.db", "up")).innerText(), /0 results/);
});

test("a rejected config is mentioned with its error, until it is mended", async () => {
  const page = await openHealth(await scene.serve("servers: {old: {command: old}}\n"));
  const config = readFileSync(join(scene.home, "config.yaml"), "utf8");
  scene.put("config.yaml", `${config}maxReplyByte: 9000\n`);
  const alert = page.getByRole("alert").filter({ hasText: "The config was rejected" });
  assert.match(await alert.innerText(), /line 3: unknown key `maxReplyByte`/);
  await rowIn(page, DAEMON, "old", "not tried");
  scene.put("config.yaml", config.replaceAll("old", "new"));
  await rowIn(page, DAEMON, "new", "not tried");
  assert.equal(await alert.count(), 0);
});

test("says when the daemon is stuck or gone, and is then not green", async () => {
  const page = await openHealth(await scene.serve({}));
  const alert = page.getByRole("alert").getByText(/The daemon does not answer.*as it was at/);
  const colour = () => page.locator(".state").evaluate((state) => getComputedStyle(state).color);
  const green = await colour();
  scene.signalDaemon("SIGSTOP");
  await alert.waitFor().finally(() => scene.signalDaemon("SIGCONT"));
  await alert.waitFor({ state: "detached" });
  assert.equal(await colour(), green);
  scene.signalDaemon("SIGTERM");
  await alert.waitFor();
  assert.notEqual(await colour(), green);
});

test("shows a failing LLM, and with every kind of fault is whole and passes axe", async () => {
  const manual = `## Step\n\n${"Check the gauge, then open the valve. ".repeat(60)}\n\n`.repeat(12);
  const result = await scene.call({ server: "docs", tool: "get", path: scene.put("manual.md", manual) });
  await greet("wrap", "--", ...fragileServer()).exit;
  const servers = { tracker: entry(fragileServer()), docs: entry(scene.server()), spare: { command: "spare" } };
  const link = await scene.serve({ servers, llm: { baseUrl: await scene.refusingLlm(), model: "mock" } });
  greet("connect", "tracker");
  greet("connect", "docs");
  const headers = { Authorization: `Bearer ${scene.token}` };
  await (await fetch(new URL(`/ui/api/read?result=${result}`, link), { headers })).text();
  scene.put("config.yaml", "tools: {}\ntools: {}\n");

  const page = await openHealth(link);
  await page.getByRole("row", { name: /mock (failing|paused).*401/ }).waitFor();
  await rowIn(page, WRAPPED, "sh", "failing");
  await rowIn(page, DAEMON, "docs", "running");
  await rowIn(page, DAEMON, "tracker", "failing");
  await page.getByText("line 2: the key `tools` is there twice").waitFor();
  await assertWholeAndAccessible(page, "health");
});
