// Light or dark: the viewer's choice, or else the system's.

const { dataset } = document.documentElement;
dataset.theme = localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function switchTheme() {
  localStorage.theme = dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}
