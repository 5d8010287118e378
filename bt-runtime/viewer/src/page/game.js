// All that the page holds: the last few runs of the program, their agents, and each agent's history.

import { Recording } from "./recording.js";

/** @import { Batch } from "./recording.js" */
/** @import { Described } from "./tree.js" */

/**
 * @typedef {object} Summary An agent as `agent.rs` sums it up.
 * @property {number} id
 * @property {string} name
 * @property {string} tree
 * @property {"traced" | "stopped" | "gone"} presence
 * @property {number} [successor] The id of the same agent with its next tree.
 * @property {string} doing
 * @property {number} errors
 * @property {number} aborts
 * @property {boolean} abortsConstantly
 * @property {boolean} hasAbortedConstantly
 */
/**
 * @typedef {object} Update What `update.rs` sends.
 * @property {string} run
 * @property {boolean} hasEnded
 * @property {Summary[] | null} agents
 * @property {Described[][]} trees
 * @property {Batch[]} batches
 */

const MOST_RUNS = 4;
/** About what the program spends on a record. */
const RECORD_BYTES = 48;

export class Agent {
  /** @type {Batch[]} The first has a start. */
  batches = [];
  /** @type {Described[]} The same array for all agents of one tree. */
  tree = [];
  /** What its history would take in the program. */
  bytes = 0;
  /** @type {Recording | undefined} */
  #recording;

  /** @param {Run} run @param {Summary} summary */
  constructor(run, summary) {
    this.run = run;
    this.summary = summary;
  }

  /** @param {Batch} batch @param {Described[][]} trees */
  add(batch, trees) {
    if (batch.start) {
      this.forget();
      this.tree = trees[batch.start.tree];
    } else if (!this.batches.length) return;
    if (this.batches.length > 1 && !this.batches.at(-1)?.moments.length) this.batches.pop();
    this.batches.push(batch);
    for (const [, , records] of batch.moments) this.bytes += records.length * RECORD_BYTES;
    for (const text of batch.texts) this.bytes += text.length;
    this.#recording?.add(batch);
  }

  /** Indexed only when it is asked for, since few agents are looked at. */
  get recording() {
    const start = this.batches[0]?.start;
    if (start && !this.#recording) {
      this.#recording = new Recording(this.tree, start.first);
      for (const batch of this.batches) this.#recording.add(batch);
    }
    return this.#recording;
  }

  dropIndex() {
    this.#recording = undefined;
  }

  forget() {
    [this.batches, this.bytes] = [[], 0];
    this.dropIndex();
  }

  /** @returns {Agent} The same agent, after the last edit of its tree. */
  get latest() {
    return this.run.agents.get(this.summary.successor ?? -1)?.latest ?? this;
  }

  /** Lower for one that needs a look sooner. */
  get rank() {
    const { errors, abortsConstantly, hasAbortedConstantly, presence } = this.summary;
    const isAbsent = presence === "stopped" || (presence === "gone" && !this.run.hasEnded);
    return [errors > 0, abortsConstantly, hasAbortedConstantly, !isAbsent, true].indexOf(true);
  }
}

export class Run {
  /** @type {Map<number, Agent>} */
  agents = new Map();
  hasEnded = false;

  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  /** Those in trouble first. */
  ranked() {
    return [...this.agents.values()].sort((a, b) => a.rank - b.rank || a.summary.id - b.summary.id);
  }
}

export class Game {
  /** @type {Run[]} Newest first. */
  runs = [];
  /** @type {Map<string, Described[]>} */
  #trees = new Map();

  /** @param {Update} update @param {Agent} [shown] It stays, even if the program has forgotten it. */
  receive({ run: id, hasEnded, agents, trees, batches }, shown) {
    if (this.runs[0]?.id !== id) {
      const earlier = this.runs.filter((run, age) => run.agents.size && (age < MOST_RUNS - 1 || run === shown?.run));
      this.runs = [new Run(id), ...earlier];
    }
    const [run] = this.runs;
    run.hasEnded = hasEnded;
    if (agents) {
      const known = run.agents;
      run.agents = new Map(shown?.run === run ? [[shown.summary.id, shown]] : []);
      for (const summary of agents) {
        run.agents.set(summary.id, Object.assign(known.get(summary.id) ?? new Agent(run, summary), { summary }));
      }
    }
    const shared = trees.map((tree) => this.#shared(tree));
    for (const batch of batches) run.agents.get(batch.agent)?.add(batch, shared);
  }

  /** @param {Described[]} tree */
  #shared(tree) {
    const key = JSON.stringify(tree);
    const known = this.#trees.get(key) ?? tree;
    this.#trees.set(key, known);
    return known;
  }

  /** @returns {Update[]} What makes the same game again. */
  toUpdates() {
    return this.runs.toReversed().map((run) => {
      const agents = [...run.agents.values()];
      const trees = [...new Set(agents.map(({ tree }) => tree))];
      const batches = agents.flatMap(({ batches, tree }) =>
        batches.map((batch) => ({ ...batch, start: batch.start && { ...batch.start, tree: trees.indexOf(tree) } })),
      );
      return { run: run.id, hasEnded: run.hasEnded, agents: agents.map(({ summary }) => summary), trees, batches };
    });
  }
}
