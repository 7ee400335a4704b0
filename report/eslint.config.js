import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import tsconfig from "./tsconfig.json" with { type: "json" };

export default defineConfig([
  globalIgnores(tsconfig.exclude), // the scripts that have no types
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    // These are joined into one module, so each uses names of the others. It is tsc that checks those.
    files: ["assets/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
]);
