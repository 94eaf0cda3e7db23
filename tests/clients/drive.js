// Drives a server with an official TypeScript client: lists its tools, makes the calls of a plan, and
// prints all that it got. In a call, "$HANDLE" stands for the handle of the last folded result.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CreateMessageRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import process from "node:process";

/**
 * @typedef {object} Plan
 * @property {"v1" | "v2"} client
 * @property {{command: string, args: string[], env: Record<string, string>}} [stdio]
 * @property {string} url
 * @property {string} token
 * @property {{name: string, arguments: Record<string, unknown>}[]} calls
 */

/** @type {Plan} */
const plan = JSON.parse(process.argv[2] ?? "");
const info = { name: "typescript-tests", version: "1" };
const capabilities = { sampling: {} };
const http = { requestInit: { headers: { Authorization: `Bearer ${plan.token}` } } };

function sample() {
  return /** @type {const} */ ({
    role: "assistant",
    model: "none",
    content: { type: "text", text: "sampled by the client" },
  });
}

async function connectV1() {
  const client = new ClientV1(info, { capabilities });
  client.setRequestHandler(CreateMessageRequestSchema, sample);
  await client.connect(plan.stdio ? new StdioV1(plan.stdio) : new HttpV1(new URL(plan.url), http));
  return client;
}

async function connectV2() {
  const client = new Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  client.setRequestHandler("sampling/createMessage", sample);
  await client.connect(
    plan.stdio
      ? new StdioClientTransport(plan.stdio)
      : new StreamableHTTPClientTransport(new URL(plan.url), http),
  );
  return client;
}

const client = await (plan.client === "v1" ? connectV1() : connectV2());
const { tools } = await client.listTools();
const results = [];
let handle = "";
for (const call of plan.calls) {
  const result = await client.callTool(JSON.parse(JSON.stringify(call).replace("$HANDLE", handle)));
  handle = /\[foldout result=(\w+)/.exec(JSON.stringify(result))?.[1] ?? handle;
  results.push(result);
}
await client.close();
process.stdout.write(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
