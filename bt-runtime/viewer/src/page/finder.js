// Finds nodes by what their headings say.

import { byId, element, update } from "./dom.js";

/** @import { Session } from "./session.js" */

const MOST_MATCHES_LISTED = 12;

export class Finder {
  #input = /** @type {HTMLInputElement} */ (byId("search"));
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    for (const type of ["input", "focus", "blur"]) this.#input.addEventListener(type, () => this.draw());
    this.#input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") this.step(1);
      // The keys are shortcuts again.
      if (key === "Escape" || (key === "Enter" && this.#matches().length)) this.#input.blur();
    });
    // On the press, since that takes the focus away, and the list with it.
    byId("matches").addEventListener("pointerdown", ({ target }) => {
      const match = target instanceof Element && target.closest("[data-match]");
      if (match) session.zoomTo(session.recording.nodes[Number(match.getAttribute("data-match"))]);
    });
  }

  #matches() {
    const sought = this.#input.value.trim().toLowerCase();
    return sought
      ? this.#session.recording.nodes.filter(({ about }) => about.heading.toLowerCase().includes(sought))
      : [];
  }

  open() {
    this.#input.select();
  }

  /** @param {-1 | 1} direction To the next match from the selected node, and round at the end. */
  step(direction) {
    const matches = direction > 0 ? this.#matches() : this.#matches().reverse();
    const from = this.#session.selected?.index ?? -1;
    if (matches.length) this.#session.zoomTo(matches.find(({ index }) => (index - from) * direction > 0) ?? matches[0]);
  }

  draw() {
    const [matches, isSought] = [this.#matches(), this.#input.value.trim() !== ""];
    const position = matches.findIndex((node) => node === this.#session.selected) + 1;
    const count = position ? `${position} of ${matches.length}` : `${matches.length} found`;
    byId("match-count").textContent = isSought ? count : "";
    this.#input.setCustomValidity(isSought && !matches.length ? "No node has that in its heading." : "");
    byId("matches").hidden = document.activeElement !== this.#input || !matches.length;
    const rows = matches
      .slice(0, MOST_MATCHES_LISTED)
      .map((node) =>
        element("li", { "data-match": node.index }, element("b", {}, node.label), element("small", {}, node.path)),
      );
    update(byId("matches"), rows);
  }
}
