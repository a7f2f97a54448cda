// Sends the files that are dropped on a page, or chosen, to the server. It is the only transport outside Dash.
import { byId, element, NO_ANSWER, root } from "../dom.js";
import { refuse } from "./readout.js";

export class Uploads {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.queue = Promise.resolve();
    this.pending = 0;
    this.chooser = element("input", { id: "files", type: "file", multiple: true, hidden: true });
    this.bar = element("progress", { id: "uploading", max: 1, hidden: true, ariaLabel: "Upload" });
    document.body.append(this.chooser, this.bar);
    this.chooser.onchange = () => {
      this.upload([...this.chooser.files]);
      this.chooser.value = "";
    };
    const setDropping = (on) => byId("app").classList.toggle("dropping", on);
    document.addEventListener("click", ({ target }) => target.closest("[data-upload]") && this.chooser.click());
    document.addEventListener("dragleave", () => setDropping(false));
    document.addEventListener("dragover", (event) => {
      event.preventDefault();
      setDropping(true);
    });
    document.addEventListener("drop", (event) => {
      event.preventDefault();
      setDropping(false);
      this.upload([...event.dataTransfer.files]);
    });
  }

  async upload(files) {
    await this.dashboard.settled;
    const { view, most_upload_bytes: mostBytes } = this.dashboard.scene;
    refuse("");
    for (const file of files) {
      if (!mostBytes) return refuse("This page takes no files.");
      if (file.size > mostBytes) return refuse(`${file.name} is over the limit of ${(mostBytes / 2 ** 20).toLocaleString("en")} MB.`);
      this.pending++;
      this.queue = this.queue.then(() => this.send(view.page, file));
    }
  }

  // XMLHttpRequest streams a file from the disk, and unlike fetch it reports the progress.
  async send(page, file) {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => Object.assign(this.bar, { hidden: false, value: loaded / (total || 1) });
    request.open("PUT", `${root}${page}/upload?${new URLSearchParams({ ...this.dashboard.visit, name: file.name })}`);
    request.send(file);
    await new Promise((resolve) => (request.onloadend = resolve));
    this.bar.hidden = !--this.pending;
    if (request.status === 200) this.dashboard.change(JSON.parse(request.responseText));
    else if (request.status === 413) refuse(`${file.name} is larger than the server, or a proxy before it, takes.`);
    else refuse(`${file.name}: ${request.status === 409 ? request.responseText : NO_ANSWER}`);
  }
}
