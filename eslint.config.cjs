// `./dev lint` puts these two on NODE_PATH.
const {configs} = require("@eslint/js");
const globals = require("globals");

module.exports = [
  {ignores: ["build/", "aid-data/"]},
  configs.recommended,
  {rules: {eqeqeq: "error", "no-shadow": "error", "prefer-const": "error", "max-len": ["error", 130]}},
  {files: ["**/*.js"], languageOptions: {globals: globals.browser}},
  {files: ["**/*.mjs"], languageOptions: {globals: globals.nodeBuiltin}},
];
