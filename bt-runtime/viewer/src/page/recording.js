// What happened, indexed so that any tick is found by bisection and none needs a replay.

import { TreeNode } from "./tree.js";

/**
 * @typedef {object} Batch What `batch.rs` sends.
 * @property {number} agent
 * @property {number} bookmark
 * @property {{ tree: number, first: number } | null} start
 * @property {number} capacity
 * @property {[number, number]} last
 * @property {[number, number, number[]][]} moments
 * @property {number[]} said
 * @property {string[]} texts
 */
/** @typedef {"idle" | "running" | "success" | "failure" | "halted"} Status */
/**
 * @typedef {object} Standing How a node stands at the end of a tick.
 * @property {Status} status Idle, too, if its result is from before its parent was last entered.
 * @property {number} record Its last entry, end or halt, or -1.
 * @property {number} entry Its last entry, or -1.
 * @property {boolean} isRecent Whether `record` is of this tick.
 * @property {number} arming
 */

/** The numbers are those of `batch.rs`. */
export const Code = {
  entered: 0,
  underWay: 1,
  succeeded: 2,
  failed: 3,
  timedOut: 4,
  halted: 5,
  abortsSelf: 6,
  abortsLower: 7,
  retriggers: 8,
  erred: 9,
  missedSignal: 10,
  unarmed: 11,
  armedWhileFalse: 12,
  armedWhileTrue: 13,
  pending: 14,
  read: 15,
  binding: 16,
  argument: 17,
  score: 18,
  shut: 19,
  stopped: 20,
  restarted: 21,
  switched: 22,
  passedOver: 23,
  paused: 24,
  resumed: 25,
  waited: 26,
  usedEvent: 27,
  stopping: 28,
};
const CODES = 32;

/** @type {Status[]} By code. */
export const STATUSES = ["running", "running", "success", "failure", "failure", "halted"];

/**
 * How many of the sorted numbers are less than the limit.
 * @param {number[]} sorted @param {number} limit
 */
export function countBelow(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A record is known by its position, and every list of records is sorted. */
export class Recording {
  /** @type {number[]} */
  #packed = [];
  /** @type {number[]} The ticks that have records. */
  #ticks = [];
  /** @type {number[]} */
  #times = [];
  /** @type {number[]} The first record of each of those ticks. */
  #starts = [];
  /** @type {Map<number, string>} The text of each error, and of each set of values. */
  texts = new Map();
  /** @type {Map<number, number[]>} The records of values and of remarks, by node and code. */
  #byCode = new Map();
  /** @type {number[]} */
  shuts = [];
  /** @type {number[]} Where tracing stopped or started again. Each holds from the next tick on. */
  switches = [];
  /** @type {number[]} Aborts, timeouts, and the changes of mind of reactive nodes. */
  aborts = [];
  /** @type {number[]} Errors and missed signals. */
  errors = [];
  last = 0;
  #lastTime = 0;
  /** The first tick of which nothing was dropped. */
  #firstWhole;

  /** @param {import("./tree.js").Described[]} nodes @param {number} firstWhole */
  constructor(nodes, firstWhole) {
    this.nodes = TreeNode.all(nodes);
    this.#firstWhole = firstWhole;
    /** @type {number[][]} Each node's entries, ends and halts. */
    this.histories = nodes.map(() => []);
    /** @type {number[][]} */
    this.armings = nodes.map(() => []);
  }

  /** @param {Batch} batch */
  add({ last, moments, said, texts }) {
    [this.last, this.#lastTime] = last;
    let text = 0;
    for (const [tick, time, records] of moments) {
      if (tick !== this.#ticks.at(-1)) {
        this.#ticks.push(tick);
        this.#times.push(time);
        this.#starts.push(this.length);
      }
      for (const packed of records) {
        const record = this.#packed.push(packed) - 1;
        this.#index(record);
        if (this.code(record) === Code.erred || this.isValues(record)) this.texts.set(record, texts[said[text++]]);
      }
    }
  }

  /** @param {number} record */
  #index(record) {
    const [{ index }, code] = [this.node(record), this.code(record)];
    if (code <= Code.halted) this.histories[index].push(record);
    else if (code <= Code.retriggers || code === Code.switched) this.aborts.push(record);
    else if (code <= Code.missedSignal) this.errors.push(record);
    else if (code <= Code.pending) this.armings[index].push(record);
    else if (code <= Code.score || code > Code.switched) this.#recordsOf(index, code).push(record);
    else if (code === Code.shut) this.shuts.push(record);
    else this.switches.push(record);
    if (this.isTimeout(record)) this.aborts.push(record);
  }

  /** @param {number} index @param {number} code */
  #recordsOf(index, code) {
    const records = this.#byCode.get(index * CODES + code) ?? [];
    this.#byCode.set(index * CODES + code, records);
    return records;
  }

  get first() {
    return Math.min(this.#firstWhole, this.last);
  }

  get length() {
    return this.#packed.length;
  }

  /** @param {number} record */
  node(record) {
    return this.nodes[Math.floor(this.#packed[record] / CODES)];
  }

  /** @param {number} record One that does not exist has the code -1. */
  code(record) {
    return (this.#packed[record] ?? -1) % CODES;
  }

  /** @param {number} record */
  tick(record) {
    return this.#ticks[countBelow(this.#starts, record + 1) - 1];
  }

  /** @param {number} record Whether all that happened in its tick is here. */
  isWhole(record) {
    return this.tick(record) >= this.#firstWhole;
  }

  /** @param {number} record Whether it is a success or a failure. */
  isEnd(record) {
    return Code.succeeded <= this.code(record) && this.code(record) <= Code.timedOut;
  }

  /** @param {number} record */
  isValues(record) {
    return Code.read <= this.code(record) && this.code(record) <= Code.score;
  }

  /** @param {number} tick */
  isTraced(tick) {
    return this.code(this.#horizon(tick)) !== Code.stopped;
  }

  /** @param {number} tick The record before which nothing says how things stand in it, or -1. */
  #horizon(tick) {
    return this.lastBefore(this.switches, this.end(tick - 1));
  }

  /** @param {TreeNode} node @param {number} limit Its last entry, or -1. */
  entryBefore(node, limit) {
    const history = this.histories[node.index];
    const record = this.lastBefore(history, limit);
    return STATUSES[this.code(record)] === "running" ? record : this.lastBefore(history, record);
  }

  /** @param {TreeNode} node @param {number} limit Whether it was running just before that record. */
  wasRunning(node, limit) {
    return STATUSES[this.code(this.lastBefore(this.histories[node.index], limit))] === "running";
  }

  /** @param {TreeNode} node @param {number} record Its next entry, end or halt, or `Infinity`. */
  changeAfter(node, record) {
    const history = this.histories[node.index];
    return history[countBelow(history, record + 1)] ?? Infinity;
  }

  /** @param {TreeNode} node @param {number} code Of values or of a remark. @param {number} limit Gives -1 if it has none. */
  lastWithCode(node, code, limit) {
    return this.lastBefore(this.#recordsOf(node.index, code), limit);
  }

  /** @param {TreeNode} node @param {number} code @param {number} limit Its last values of that kind, if any. */
  valuesBefore(node, code, limit) {
    const record = this.lastWithCode(node, code, limit);
    const restart = this.switches.findLast((found) => found < limit && this.code(found) === Code.restarted) ?? -1;
    return (record > restart && this.texts.get(record)) || "";
  }

  /** @param {number[]} records @param {TreeNode} node @param {number} after @param {number} limit Gives -1 if it has none. */
  lastOf(records, node, after, limit) {
    const between = records.slice(countBelow(records, after + 1), countBelow(records, limit));
    return between.findLast((record) => this.node(record) === node) ?? -1;
  }

  /**
   * Whether it is a `timeout` that ran out, as opposed to a node that passes such a failure on.
   * @param {number} record
   */
  isTimeout(record) {
    if (this.code(record) !== Code.timedOut) return false;
    const node = this.node(record);
    return (
      node.is("timeout") &&
      this.code(this.lastBefore(this.histories[node.children[0]?.index] ?? [], record)) === Code.halted
    );
  }

  /** @param {number} tick The number of records up to its end. */
  end(tick) {
    return this.#starts[countBelow(this.#ticks, tick + 1)] ?? this.length;
  }

  /** @param {number[]} records @param {number} limit Gives -1 if there is none. */
  lastBefore(records, limit) {
    return records[countBelow(records, limit) - 1] ?? -1;
  }

  /** @param {number[]} records @param {number} from @param {number} to Ticks, both included. */
  during(records, from, to = from) {
    return records.slice(countBelow(records, this.end(from - 1)), countBelow(records, this.end(to)));
  }

  /**
   * The nearest tick before or after this one that has a record from one of the lists, or any record.
   * @param {number} tick @param {-1 | 1} direction @param {number[][]} lists
   */
  neighbour(tick, direction, lists = [this.#starts]) {
    const nearest = lists.map((records) =>
      direction < 0
        ? records[countBelow(records, this.end(tick - 1)) - 1]
        : records[countBelow(records, this.end(tick))],
    );
    const ticks = nearest.filter((record) => record !== undefined).map((record) => this.tick(record));
    const found = direction < 0 ? Math.max(...ticks) : Math.min(...ticks);
    return this.first <= found && found <= this.last ? found : undefined;
  }

  /** @param {number} tick Only ticks with records keep their time, so that of another is an estimate. */
  time(tick) {
    const next = countBelow(this.#ticks, tick);
    const [after, afterTime] = [this.#ticks[next] ?? this.last, this.#times[next] ?? this.#lastTime];
    if (after === tick || next === 0) return { millis: afterTime, isExact: after === tick };
    const [before, beforeTime] = [this.#ticks[next - 1], this.#times[next - 1]];
    return { millis: beforeTime + ((afterTime - beforeTime) * (tick - before)) / (after - before), isExact: false };
  }

  /** @param {number} millis The last tick that is not later, or else the first. */
  tickAt(millis) {
    let [low, high] = [this.first, this.last];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.time(middle).millis <= millis + 1e-6) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** @param {number} tick @returns {Standing[]} */
  standings(tick) {
    const [start, end] = [this.end(tick - 1), this.end(tick)];
    /** @type {Standing[]} */
    const standings = [];
    const horizon = this.isTraced(tick) ? this.#horizon(tick) : Infinity;
    const known = (/** @type {number} */ record) => (record > horizon ? record : -1);
    for (const node of this.nodes) {
      const { index, parent } = node;
      const record = known(this.lastBefore(this.histories[index], end));
      const entry = known(this.entryBefore(node, end));
      const above = parent && standings[parent.index];
      const isCurrent = !above || (above.status !== "idle" && record > above.entry);
      const status = record >= 0 && (isCurrent || record >= start) ? STATUSES[this.code(record)] : "idle";
      const arming = Math.max(Code.unarmed, this.code(known(this.lastBefore(this.armings[index], end))));
      standings.push({ status, record, entry, isRecent: record >= start, arming });
    }
    return standings;
  }
}
