// Asks a running program for what is new. The server holds each request until the next update is due.

/** @import { Agent, Game, Update } from "./game.js" */
/** @import { Session } from "./session.js" */

const RETRY_MILLIS = 500;
const PATIENCE_MILLIS = 15000;
const LIST_MILLIS = 500;
/** The histories of this many agents come as they are made, so the page has them even if the program is killed. */
const MOST_FOLLOWED = 32;

export class Link {
  isConnected = false;
  #page = Math.floor(Math.random() * 2 ** 48);
  #listedAt = -Infinity;
  /** @type {(() => void)[]} */
  #awaitingAll = [];
  #game;
  #session;

  /** @param {Game} game @param {Session} session */
  constructor(game, session) {
    this.#game = game;
    this.#session = session;
  }

  /** @param {(update: Update | undefined) => void} receive It gets nothing if the program is not there. */
  async follow(receive) {
    for (;;) {
      const awaiting = this.#awaitingAll.splice(0);
      const signal = AbortSignal.timeout(PATIENCE_MILLIS);
      /** @type {Update | undefined} */
      const update = await fetch(`changes?${this.#query(awaiting.length > 0)}`, { signal })
        .then((answer) => answer.json())
        .catch(() => undefined);
      this.isConnected = update !== undefined && !update.hasEnded;
      receive(update);
      for (const use of awaiting) use();
      if (!this.isConnected) await new Promise((resolve) => setTimeout(resolve, RETRY_MILLIS));
    }
  }

  /** @param {() => void} use It is called while the page has every agent's history that it can still get. */
  withAll(use) {
    if (this.isConnected) this.#awaitingAll.push(use);
    else use();
  }

  /** @param {boolean} wantsAll */
  #query(wantsAll) {
    const query = new URLSearchParams({ page: String(this.#page), run: this.#game.runs[0]?.id ?? "" });
    if (wantsAll) query.set("all", "");
    if (wantsAll || performance.now() > this.#listedAt + LIST_MILLIS) {
      query.set("list", "");
      this.#listedAt = performance.now();
    }
    for (const agent of this.#followed()) query.set(String(agent.summary.id), this.#bookmark(agent));
    return query;
  }

  /** The agent that is shown, and the first of the list. The others' histories are let go, lest they go stale. */
  #followed() {
    const [[run], shown] = [this.#game.runs, this.#session.agent];
    const ranked = run?.ranked() ?? [];
    const followed = new Set([...(shown && shown.run === run ? [shown] : []), ...ranked.slice(0, MOST_FOLLOWED)]);
    if (this.isConnected) for (const agent of ranked) if (agent.bytes && !followed.has(agent)) agent.forget();
    return followed;
  }

  /** @param {Agent} agent The page's memory is bounded as the program's is, but what is being studied lasts longer. */
  #bookmark(agent) {
    const [latest, isStudied] = [agent.batches.at(-1), agent === this.#session.agent && !this.#session.isFollowing];
    const most = Math.max(latest?.capacity ?? 0, agent.tree.length * 1024) * (isStudied ? 8 : 2);
    return latest && agent.bytes <= most ? String(latest.bookmark) : "";
  }
}
