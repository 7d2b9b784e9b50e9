// For the JavaScript of both editors' suites, and the tree-sitter grammar.

import js from "@eslint/js";

const known = (names) => ({ globals: Object.fromEntries(names.split(" ").map((name) => [name, "readonly"])) });

export default [
  js.configs.recommended,
  { languageOptions: known("fetch process"), rules: { eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["editors/helix/**"],
    languageOptions: known("alias choice field grammar optional prec repeat repeat1 seq token"),
  },
];
