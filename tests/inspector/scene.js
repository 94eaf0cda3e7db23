// A daemon with some history, made the way that users make it: by calling tools through foldout.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BINARY = process.env.FOLDOUT_BIN ?? join(ROOT, "target/debug/foldout");

export const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';

/** A page of an issue tracker's results. @param {number} count */
export function issues(count) {
  const faults = ["Crash", "Timeout", "Wrong total", "Slow start", "Memory leak", "Blank page", "Lost draft"];
  const places = ["on resume", "after upgrade", "in export", "behind a proxy", "with large files"];
  const items = Array.from({ length: count }, (_, n) => ({
    number: count + 4308 - n,
    title: `${faults[(n * 3) % 7]} ${places[n % 5]}`,
    state: n % 4 === 3 ? "closed" : "open",
    labels: [["bug"], ["bug", "regression"], ["performance"]][n % 3],
    comments: (n * 7) % 23,
    created: new Date(Date.UTC(2026, 10, 2) - n * 21_600_000).toISOString().slice(0, 10),
    body: `Seen in build ${9000 - (n % 613)}. It happens about ${(n % 9) + 1} times in ten, and goes away after a restart.`,
  }));
  return JSON.stringify({ total_count: count, next_cursor: "Y3Vyc29yOjEyMDQ=", items }, null, 2);
}

/** @param {number} lines */
export function buildLog(lines) {
  /** @param {number} n */
  const line = (n) => {
    const event =
      n % 997 === 500
        ? "ERROR upload failed: connection reset"
        : `INFO  compiled unit ${n} in ${(n * 37) % 900} ms`;
    return `${new Date(Date.UTC(2026, 10, 2, 9) + n * 400).toISOString()} ${event}\n`;
  };
  return Array.from({ length: lines }, (_, n) => line(n)).join("");
}

/** The handle in the header of `reply`. @param {string} reply */
export function handleOf(reply) {
  return /result=(\w+)/.exec(reply)?.[1] ?? "";
}

export class Scene {
  home = mkdtempSync(join(tmpdir(), "foldout-inspector-"));
  #options = {
    env: { PATH: process.env.PATH, HOME: this.home, FOLDOUT_HOME: this.home, BROWSER: "true" },
    cwd: this.home,
  };
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #daemon;
  #llm = createServer((_request, response) => response.writeHead(401).end("no such key"));

  /** The command line of a server whose `tools` each give the file at `path`. @param {string[]} tools */
  server(...tools) {
    const definitions = tools.map((name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }));
    return [
      "python3",
      "-B",
      join(ROOT, "tests/servers/fake.py"),
      this.home,
      "--tools",
      JSON.stringify(definitions),
    ];
  }

  /** @param {string} name @param {string} text */
  put(name, text) {
    writeFileSync(join(this.home, name), text);
    return name;
  }

  /** @param {string[]} args */
  run(...args) {
    return execFileSync(BINARY, args, { ...this.#options, encoding: "utf8" });
  }

  /** Starts foldout, with pipes for its stdin and stdout. @param {string[]} args */
  start(...args) {
    return spawn(BINARY, args, { ...this.#options, stdio: ["pipe", "pipe", "ignore"] });
  }

  /** An agent with a `foldout wrap` of its own, in front of `tool`. @param {string} server @param {string} tool */
  async agent(server, tool, client = "tests") {
    const args = ["wrap", "--name", server, "--", ...this.server(tool)];
    const proxy = spawn(BINARY, args, { ...this.#options, stdio: ["pipe", "pipe", "inherit"] });
    const lines = createInterface(proxy.stdout)[Symbol.asyncIterator]();
    let id = 0;
    /** @param {string} method @param {object} params */
    const request = async (method, params) => {
      proxy.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
      const reply = JSON.parse((await lines.next()).value);
      if (!reply.result) throw new Error(JSON.stringify(reply));
      return reply.result;
    };
    const clientInfo = { name: client, version: "1" };
    await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    await request("tools/list", {});
    /** @param {string} name @param {object} given @returns {Promise<string>} */
    const text = async (name, given) => (await request("tools/call", { name, arguments: given })).content[0].text;
    return {
      /** @param {object} given */
      call: (given) => text(tool, given),
      /** @param {object} given */
      read: (given) => text("read_section", given),
      /** Once it has ended, all that it did is on record. */
      async close() {
        proxy.stdin.end();
        await once(proxy, "exit");
      },
    };
  }

  /**
   * Calls `tool` as an agent, then makes `reads` of the result. Gives its handle.
   * With `passes`, it then makes a short call with a reference to a section.
   * @param {{server: string, tool: string, path: string, reads?: object[], passes?: boolean, client?: string}} call
   */
  async call({ server, tool, path, reads = [], passes = false, client }) {
    const agent = await this.agent(server, tool, client);
    try {
      const result = handleOf(await agent.call({ path }));
      for (const read of reads) assert.match(await agent.read({ result, ...read }), /^\[foldout /);
      if (passes) await agent.call({ path: this.put("short.txt", "ok"), note: `{{foldout ${result} 2}}` });
      return result;
    } finally {
      await agent.close();
    }
  }

  /** Starts a mock LLM that refuses every call, and gives its base URL. */
  async refusingLlm() {
    await once(this.#llm.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (this.#llm.address()).port}/v1`;
  }

  /** Starts the daemon, and gives the link from `foldout ui`. @param {object | string} config Or its text. */
  async serve(config) {
    const listen = "127.0.0.1:0";
    const isText = typeof config === "string";
    this.put("config.yaml", isText ? `listen: ${listen}\n${config}` : JSON.stringify({ listen, ...config }));
    this.#daemon = spawn(BINARY, ["serve"], { ...this.#options, stdio: "ignore" });
    while (!existsSync(join(this.home, "daemon.json"))) {
      if (this.#daemon.exitCode !== null) throw new Error("the daemon ended");
      await sleep(20);
    }
    return this.run("ui", "--no-browser").trim();
  }

  /** @param {NodeJS.Signals} signal */
  signalDaemon(signal) {
    this.#daemon?.kill(signal);
  }

  get token() {
    return readFileSync(join(this.home, "token"), "utf8").trim();
  }

  async stop() {
    if (this.#daemon?.kill()) await once(this.#daemon, "exit");
  }

  async close() {
    await this.stop();
    this.#llm.close();
    rmSync(this.home, { recursive: true, force: true });
  }
}
