// Routing by the URL's fragment, and signing in.

import { Unauthorized, hasToken, signIn } from "./api.js";
import { h, isTyping, load } from "./dom.js";
import { healthView } from "./health.js";
import { resultsView, showResult } from "./results.js";
import { savingsView } from "./savings.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {Map<string, (detail: string) => Promise<Node>>} */
const views = new Map([
  ["results", resultsView],
  ["savings", savingsView],
  ["health", healthView],
]);

async function route() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) {
    signIn(token);
    history.replaceState(null, "", "#results");
  }
  const [asked, detail = ""] = location.hash.slice(1).split("/");
  const name = views.has(asked) ? asked : "results";
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${name}` ? "page" : null;
  }
  // Going from one result to the next leaves the list, and the focus in it, where it is.
  if (name === "results" && showResult(detail)) return;

  const focused = main.contains(document.activeElement) && document.activeElement?.getAttribute("href");
  await load(main, () =>
    (views.get(name) ?? resultsView)(detail).catch((error) => {
      if (error instanceof Unauthorized) return signInForm();
      throw error;
    }),
  );
  const successor = main.querySelector(focused ? `a[href="${CSS.escape(focused)}"]` : "[type=password]");
  if (successor instanceof HTMLElement) successor.focus();
}

function signInForm() {
  const field = h("input", { type: "password", id: "token", autocomplete: "off", required: true });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    signIn(field.value);
    return route();
  };
  return h(
    "form",
    { class: "card sign-in", submit },
    h("h1", {}, "Sign in"),
    h(
      "p",
      {},
      "Run ",
      h("code", {}, "foldout ui"),
      " for a link that signs you in, or paste one of the daemon's tokens.",
    ),
    hasToken() && h("p", { class: "bad", role: "alert" }, "The daemon does not accept that token."),
    h("label", { for: "token" }, "Token"),
    field,
    h("button", {}, "Open the inspector"),
  );
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key === "/" && search && !isTyping(event)) {
    event.preventDefault();
    search.focus();
  }
});
await route();
