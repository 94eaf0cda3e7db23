// The conformance suite cannot send a token. This adds one, and passes all else on as it is, Host and
// Origin included. Usage: forward.js HOME, where HOME is the daemon's. It prints its own port.
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import process from "node:process";

/** @param {string} name */
const read = (name) => readFileSync(`${process.argv[2]}/${name}`, "utf8").trim();
const { hostname, port } = new URL(`http://${JSON.parse(read("daemon.json")).address}`);
const authorization = `Bearer ${read("token")}`;

const server = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization };
  const onward = request({ hostname, port, path: incoming.url, method: incoming.method, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    answer.pipe(outgoing);
  });
  onward.on("error", () => outgoing.destroy());
  outgoing.on("close", () => outgoing.writableFinished || onward.destroy());
  incoming.pipe(onward);
});
server.listen(0, "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  process.stdout.write(`${address.port}\n`);
});
