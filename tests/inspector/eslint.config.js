// For all JavaScript in the repository. Run it from the root.

import js from "@eslint/js";
import globals from "globals";

const PAGE = "daemon/src/http/inspector/page/**";

export default [
  { ignores: ["**/target/", "**/node_modules/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: [PAGE], languageOptions: { globals: globals.node } },
  { files: [PAGE, "tests/inspector/*.js"], languageOptions: { globals: globals.browser } },
];
