// Sends the Data page's files and form to the server, and shows the contents that come back.
"use strict";

const desk = document.getElementById("desk");
const POLL_MS = 400;
let queue = Promise.resolve(); // one request at a time, in order
let pending = 0;

function say(mistake) {
  document.getElementById("mistake").textContent = mistake;
}

// The server has escaped everything in it. What is being typed, and the focus, are kept.
function show(contents) {
  const { id, value, tagName, type } = document.activeElement;
  desk.innerHTML = contents;
  const focused = id && document.getElementById(id);
  if (focused && tagName === "INPUT" && type !== "file") focused.value = value;
  (focused || document.getElementById("land"))?.focus();
  watch();
}

function watch() {
  clearTimeout(watch.timer);
  if (desk.querySelector("[data-running]")) watch.timer = setTimeout(() => send("GET", "contents"), POLL_MS);
}

// XMLHttpRequest streams a file from the disk, and unlike fetch it reports the progress.
function send(method, path, body) {
  desk.ariaBusy = String(++pending > 0);
  return (queue = queue.then(() => new Promise((resolve) => {
    const request = new XMLHttpRequest();
    const bar = body instanceof File && desk.querySelector("#drop progress");
    if (bar) request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { hidden: false, value: loaded / (total || 1) });
    request.onloadend = async () => {
      await released;
      const isContents = request.getResponseHeader("Content-Type")?.startsWith("text/html") && request.status <= 400;
      if (isContents) show(request.responseText);
      else say(request.status ? `The server refused that (${request.status}).` : "No answer. Is urmove still running, and is that a file?");
      desk.ariaBusy = String(--pending > 0);
      resolve(isContents);
    };
    request.open(method, `${desk.dataset.root}/${path}`);
    request.send(body);
  })));
}

// A button that is replaced between press and release would lose its click.
let released = Promise.resolve();
desk.onpointerdown = ({ target }) => {
  if (!target.closest("button, a")) return;
  released = new Promise((resolve) => {
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => setTimeout(resolve), { once: true });
  });
};

function upload(files) {
  for (const file of files) {
    if (file.size > desk.dataset.mostBytes) return say(`${file.name} is over the limit of ${desk.dataset.mostBytes / 2 ** 30} GB.`);
    send("PUT", `upload?${new URLSearchParams({ name: file.name })}`, file);
  }
}

desk.onchange = ({ target }) => {
  if (target.type === "file") upload([...target.files]);
  else send("POST", "form", new URLSearchParams({ [target.name]: target.type === "checkbox" && !target.checked ? "" : target.value }));
};
desk.onkeydown = (event) => {
  if (event.key !== "Enter" || event.target.matches("button, a, [type=file]")) return;
  event.preventDefault(); // or the form's first button would be pressed
  event.target.dispatchEvent(new Event("change", { bubbles: true }));
};
desk.onsubmit = async (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  await send("POST", "form", new URLSearchParams({ [name]: value }));
  if (name === "open" && !document.getElementById("mistake").textContent) location = `${desk.dataset.root}/..`;
};
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.ondragleave();
  upload([...event.dataTransfer.files]);
};
document.getElementById("theme").onclick = switchTheme;
history.replaceState(null, "", location.pathname); // no token in the address
watch();
