// The form that asks for a token.

import { hasToken, signIn } from "./api.js";
import { h } from "./dom.js";

/** @param {() => unknown} proceed Called once there is a token to try. */
export function signInForm(proceed) {
  const field = h("input", { type: "password", id: "token", autocomplete: "off", required: true });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    signIn(tokenIn(field.value));
    return proceed();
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
      " for a link that signs you in. You can paste it here, or one of the daemon's tokens.",
    ),
    hasToken() && h("p", { class: "bad", role: "alert" }, "The daemon does not accept that token."),
    h("label", { for: "token" }, "Token or link"),
    field,
    h("button", {}, "Open the inspector"),
  );
}

/** The token of a link from `foldout ui`. Any other text is a token itself. @param {string} text */
function tokenIn(text) {
  const fragment = /^\s*https?:\/\/[^#]*#(\S*)/.exec(text)?.[1];
  return new URLSearchParams(fragment).get("token") ?? text;
}
