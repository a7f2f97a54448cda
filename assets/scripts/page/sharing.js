// The owner's Share panel: the read-only link to this view, its QR code, a preview, and revoking the link.
import { byId, element, replaceIfChanged, request, root } from "../dom.js";

export class Sharing {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.panel = byId("share-panel");
    this.asked = 0;
    this.network = 0; // It says which link is shown, if the server is on several networks.
    document.addEventListener("click", async ({ target }) => {
      if (target.id !== "open-share" || this.panel.hidden) return;
      replaceIfChanged(this.panel, null); // The last link may be of another view.
      if (dashboard.player.playing) dashboard.player.pause();
      await dashboard.settled;
      await this.follow();
      this.panel.querySelector("button, a")?.focus();
    });
  }

  // While the panel is open, its link keeps to the view.
  async follow() {
    if (this.panel.hidden) return;
    const { connection, stage } = this.dashboard;
    const asked = ++this.asked;
    const body = JSON.stringify({ root: location.origin + root, state: connection.state, stage });
    const shared = await request("share/link", { method: "POST", headers: { "Content-Type": "application/json" }, body })
      .then((response) => response.json(), (error) => ({ links: [], notes: [error.message] }));
    if (asked === this.asked) this.show(shared);
  }

  show(shared) {
    const { links, notes, preview } = shared;
    const link = links[this.network] ?? links[0];
    replaceIfChanged(this.panel, [shared, this.network], () => [
      element("h2", {}, "Share this view"),
      ...(link ? linkParts(link) : []),
      ...(links.length > 1 ? [this.networkChoice(shared)] : []),
      ...notes.map((note) => element("p", { className: "note" }, note)),
      element("div", { className: "chips" },
        ...(link ? [chip("Copy link", () => this.copy(link.address))] : []),
        ...(preview ? [element("a", { className: "chip", href: root + preview, target: "_blank" }, "Preview as the audience")] : []),
        ...(link ? [chip("Revoke…", () => this.askToRevoke())] : [])),
      element("div", { id: "share-status", role: "status" }),
    ]);
  }

  networkChoice(shared) {
    const options = shared.links.map(({ address }, index) => element("option", { selected: index === this.network }, new URL(address).host));
    const onchange = ({ target }) => {
      this.network = target.selectedIndex;
      this.show(shared);
    };
    return element("label", { className: "line" }, "Network", element("select", { onchange }, ...options));
  }

  // A page on plain HTTP has no clipboard, unless it is on this machine.
  async copy(address) {
    byId("share-link").select();
    const isCopied = await window.navigator.clipboard?.writeText(address).then(() => true, () => false);
    say(isCopied ? "Copied." : "The link is selected. Copy it with your keyboard.");
  }

  askToRevoke() {
    const keep = chip("Keep it", () => say());
    say(element("p", {}, "Everyone who has the link, to any view, loses it at once. You get a new one."),
      element("div", { className: "chips" }, chip("Revoke the link", () => this.revoke()), keep));
    keep.focus();
  }

  async revoke() {
    const outcome = await request("share/revoke", { method: "POST" }).then(() => "The old link no longer works. This is the new one.", (error) => error.message);
    await this.follow();
    say(outcome);
  }
}

function linkParts({ address, qr_code: qrCode }) {
  return [
    element("p", { className: "hint" }, "Anyone with this link can look, and can change nothing."),
    ...(qrCode ? [element("img", { src: qrCode, alt: "The link as a QR code" })] : []),
    element("input", { id: "share-link", value: address, readOnly: true, ariaLabel: "The read-only link", onfocus: ({ target }) => target.select() }),
  ];
}

function chip(label, onclick) {
  return element("button", { className: "chip", onclick }, label);
}

function say(...parts) {
  byId("share-status").replaceChildren(...parts);
}
