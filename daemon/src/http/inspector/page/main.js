// Routing by the URL's fragment, and signing in.

import { Unauthorized, signIn } from "./api.js";
import { isTyping, load } from "./dom.js";
import { healthView } from "./health.js";
import { resultsView, showResult } from "./results.js";
import { savingsView } from "./savings.js";
import { signInForm } from "./sign-in.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {Map<string, (detail: string) => Promise<Node>>} */
const views = new Map([
  ["results", resultsView],
  ["savings", savingsView],
  ["health", healthView],
]);
let shownView = "";

async function route() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) {
    signIn(token);
    history.replaceState(null, "", "#results");
  }
  const [asked, detail = ""] = location.hash.slice(1).split("?")[0].split("/");
  const name = views.has(asked) ? asked : "results";
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${name}` ? "page" : null;
  }
  // Going from one result to the next leaves the list, and the focus in it, where it is.
  if (name === "results" && showResult(detail)) return;

  const focused = main.contains(document.activeElement) && document.activeElement?.getAttribute("href");
  await load(main, () =>
    (views.get(name) ?? resultsView)(detail).catch((error) => {
      if (error instanceof Unauthorized) return signInForm(route);
      throw error;
    }),
  );
  if (name !== shownView) main.scrollTop = 0;
  shownView = name;
  const successor = main.querySelector(focused ? `a[href="${CSS.escape(focused)}"]` : "[type=password]");
  if (successor instanceof HTMLElement) successor.focus();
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
