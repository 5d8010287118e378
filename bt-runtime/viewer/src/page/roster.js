// The list of agents. Only the rows in sight exist, so its cost does not grow with the game.

import { byId, clamp, counted, element, update } from "./dom.js";

/** @import { Agent, Game } from "./game.js" */
/** @import { Session } from "./session.js" */

/** As in the style sheet. */
const ROW_PIXELS = 42;

export class Roster {
  #filter = /** @type {HTMLInputElement} */ (byId("agent-search"));
  #scroller = byId("agent-scroller");
  /** @type {Agent[]} */
  #listed = [];
  #isFolded = false;
  #game;
  #session;

  /** @param {Game} game @param {Session} session */
  constructor(game, session) {
    this.#game = game;
    this.#session = session;
    this.#scroller.addEventListener("scroll", () => this.#drawRows());
    // On the press, since a live row may be replaced before the release.
    this.#scroller.addEventListener("pointerdown", ({ target }) => {
      const row = target instanceof Element && target.closest("[data-position]");
      if (row) this.#choose(this.#listed[Number(row.getAttribute("data-position"))]);
    });
    this.#scroller.addEventListener("pointerleave", () => this.draw(true));
    this.#filter.addEventListener("input", () => {
      this.#scroller.scrollTop = 0;
      this.draw(true);
    });
    this.#filter.addEventListener("keydown", ({ key }) => {
      const isExact = (/** @type {Agent} */ { summary }) => summary.name.toLowerCase() === this.#sought;
      if (key === "Enter") this.#choose(this.#listed.find(isExact) ?? this.#listed[0]);
      if (key === "Enter" || key === "Escape") this.#filter.blur();
    });
  }

  get #sought() {
    return this.#filter.value.trim().toLowerCase();
  }

  /** @param {boolean} mayReorder Even under the pointer, which otherwise holds the order still. */
  draw(mayReorder = false) {
    const all = this.#game.runs.flatMap((run) => run.ranked());
    byId("roster").hidden = all.length < 2 || this.#isFolded;
    byId("toggle-roster").hidden = all.length < 2;
    byId("toggle-roster").ariaPressed = String(!this.#isFolded);
    const sought = this.#sought;
    const found = all.filter(({ summary }) => `${summary.name}\n${summary.tree}`.toLowerCase().includes(sought));
    if (mayReorder || !this.#scroller.matches(":hover")) this.#listed = found;
    else this.#listed = [...new Set([...this.#listed, ...found])];

    const current = all.filter(({ run }) => run === this.#game.runs[0]);
    const troubled = current.filter(({ summary }) => summary.errors > 0 || summary.hasAbortedConstantly).length;
    const census = counted(current.length, "agent") + (troubled ? `, ${troubled} in trouble` : "");
    byId("census").textContent = sought ? `${found.length} found` : census;
    byId("agents").style.height = `${this.#listed.length * ROW_PIXELS}px`;
    this.#drawRows();
  }

  #drawRows() {
    const from = Math.floor(this.#scroller.scrollTop / ROW_PIXELS);
    const inSight = this.#listed.slice(from, from + Math.ceil(innerHeight / ROW_PIXELS) + 1);
    byId("agents").style.paddingTop = `${from * ROW_PIXELS}px`;
    update(
      byId("agents"),
      inSight.map((agent, offset) => this.#row(agent, from + offset)),
    );
  }

  /** @param {Agent} agent @param {number} position */
  #row(agent, position) {
    const { name, tree, presence, doing, errors, aborts, abortsConstantly, hasAbortedConstantly } = agent.summary;
    const thrashing = abortsConstantly ? "keeps aborting" : hasAbortedConstantly ? "kept aborting" : "";
    const [status, badge] = errors ? ["error", counted(errors, "error")] : ["abort", thrashing];
    const notes = [
      this.#game.runs[0] !== agent.run && "earlier run",
      presence === "stopped" && "not traced",
      presence === "gone" && !agent.run.hasEnded && agent.latest === agent && "gone",
      agent.latest !== agent && "earlier tree",
      doing,
    ];
    const attributes = {
      role: "option",
      "data-position": position,
      "aria-selected": String(agent === this.#session.agent),
      title: `${name}\n${tree}: ${counted(errors, "error")}, ${counted(aborts, "abort")}\n${doing}`,
    };
    return element(
      "li",
      attributes,
      element("b", {}, name),
      badge ? element("span", { class: "pill", "data-status": status }, badge) : element("i", {}, tree),
      element("small", {}, notes.filter(Boolean).join(" · ")),
    );
  }

  /** @param {Agent | undefined} agent */
  #choose(agent) {
    if (!agent) return;
    this.#session.show(agent, agent.run === this.#game.runs[0]);
    this.#drawRows();
  }

  /** @param {-1 | 1} direction */
  step(direction) {
    const shown = this.#listed.findIndex((agent) => agent === this.#session.agent);
    const position = clamp(shown + direction, 0, this.#listed.length - 1);
    const { scrollTop, clientHeight } = this.#scroller;
    this.#scroller.scrollTop = clamp(scrollTop, (position + 1) * ROW_PIXELS - clientHeight, position * ROW_PIXELS);
    this.#choose(this.#listed[position]);
  }

  find() {
    if (this.#isFolded) this.toggle();
    this.#filter.select();
  }

  toggle() {
    this.#isFolded = !this.#isFolded;
    this.draw();
  }
}
