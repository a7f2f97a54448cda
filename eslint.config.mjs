// The scripts may use no global but these of the browser's. Everything else must be imported.
const BROWSER = `cancelAnimationFrame clearTimeout crypto document Element fetch getComputedStyle history
  localStorage location matchMedia Option performance PerformanceObserver Range requestAnimationFrame ResizeObserver setTimeout
  URL URLSearchParams window XMLHttpRequest`;
const RULES = `eqeqeq no-const-assign no-dupe-class-members no-dupe-keys no-duplicate-imports no-import-assign
  no-self-assign no-undef no-unreachable no-unsafe-optional-chaining no-unused-vars no-var prefer-const`;
const each = (names, value) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

export default [
  {
    languageOptions: { sourceType: "module", globals: each(BROWSER, "readonly") },
    rules: { ...each(RULES, "error"), "no-underscore-dangle": ["error", { enforceInMethodNames: true }] },
  },
  { files: ["**/leaflet_private.js"], rules: { "no-underscore-dangle": "off" } },
];
