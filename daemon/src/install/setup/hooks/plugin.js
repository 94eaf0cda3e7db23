// Written by `foldout setup --hooks`. `foldout setup --undo` removes it.
// Folds long output of built-in tools. On any fault, the output stays as it was.

import { execFile } from "node:child_process";

const PROGRAM = "foldout";
const TOOLS = ["bash"];
const TIMEOUT_MS = 60_000;
// What opencode says after a command's output, such as that it timed out. The saved output lacks it.
const REMARKS = /\n{0,2}<shell_metadata>[^<]*<\/shell_metadata>$/;

/** @typedef {{tool: string, args: unknown}} Call */
/** @typedef {{output?: string, metadata?: {outputPath?: string}}} Result */

/** @param {object} event @param {string} cwd @returns {Promise<string>} */
function runHook(event, cwd) {
  return new Promise((resolve, reject) => {
    const child = execFile(PROGRAM, ["hook"], { cwd, timeout: TIMEOUT_MS }, (error, answer) =>
      error ? reject(error) : resolve(answer),
    );
    child.stdin?.on("error", reject).end(JSON.stringify(event));
  });
}

/** @param {{directory: string}} project */
export const Foldout = async ({ directory }) => ({
  /** @param {Call} call @param {Result} result */
  "tool.execute.after": async ({ tool, args }, result) => {
    if (!TOOLS.includes(tool) || typeof result?.output !== "string") return;
    const [remarks = ""] = REMARKS.exec(result.output) ?? [];
    const output = result.output.slice(0, result.output.length - remarks.length);
    const event = {
      hook_event_name: "tool.execute.after",
      tool_name: tool,
      tool_input: args,
      tool_response: { output, outputPath: result.metadata?.outputPath },
    };
    try {
      const answer = await runHook(event, directory);
      if (answer) result.output = JSON.parse(answer).hookSpecificOutput.updatedToolOutput.output + remarks;
    } catch {
      // The output stays as it was.
    }
  },
});
