#!/usr/bin/env node
// Starts this platform's binary on this process's own stdio, and ends as it does.

import { spawn } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const IS_WINDOWS = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const SIGNALS = IS_WINDOWS
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGUSR1", "SIGUSR2"];
/** A shell gives this plus the number of the signal that ended a command. */
const SIGNALLED = 128;
const WAY_OUT = "Use a package for this system, or build foldout with `cargo install`.";

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function findBinary() {
  const directory = dirname(fileURLToPath(import.meta.url));
  const platform = `${process.platform}-${process.arch}`;
  const binary = join(directory, platform, IS_WINDOWS ? "foldout.exe" : "foldout");
  if (existsSync(binary)) return binary;
  const others = readdirSync(directory, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const names = others.map((entry) => entry.name).join(", ");
  return fail(`this package has no foldout for ${platform}, only for ${names}. ${WAY_OUT}`);
}

/**
 * Starts a shell that reads a process id, and ends that process if this one is killed outright.
 * It waits on a pipe that only this one holds open. On Windows, Node's job object does that.
 * @returns {import("node:child_process").ChildProcess}
 */
function startWatchdog() {
  const script = `trap '' TERM HUP; read -r pid || exit; read -r _; kill -s TERM "$pid"`;
  const shell = spawn("/bin/sh", ["-c", script, "foldout-watchdog"], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  /** @param {Error} error */
  const warn = (error) => console.error(`warning: foldout may outlive a kill: ${error.message}`);
  shell.stdin?.on("error", warn);
  return shell.on("error", warn);
}

/** @param {number | null} code @param {NodeJS.Signals | null} signal */
function exitLike(code, signal) {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(signal ? SIGNALLED + constants.signals[signal] : code);
}

const binary = findBinary();
for (const signal of SIGNALS) {
  // A Windows console signals the binary too, and `kill` would end it at once.
  process.on(signal, () => IS_WINDOWS || foldout.kill(signal));
}
// The watchdog starts first, so that the binary is unwatched only until its id is written.
// A shell between the two could close that gap, but may change the environment that servers inherit.
const watchdog = IS_WINDOWS ? undefined : startWatchdog();
const foldout = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
if (foldout.pid) watchdog?.stdin?.write(`${foldout.pid}\n`);

foldout.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
  // The file is there, so what is missing is its loader.
  const cause = error.code === "ENOENT" ? "it needs glibc, which this system lacks" : error.message;
  fail(`cannot start ${binary}: ${cause}. ${WAY_OUT}`);
});
foldout.on("exit", (code, signal) => {
  // The id may soon be another process's.
  watchdog?.kill("SIGKILL");
  exitLike(code, signal);
});
