// Replays the reference interpreter's facts. It knows nothing of the viewer's records.

/** One run of a node, from its entry to its end or halt. */
class Turn {
  children = [];
  /** The last value of its own condition, and whether its own code erred in the tick in which it last ran. */
  tested;
  hasRaised = false;
  status = "running";
  #clock;

  constructor(node, parent, clock) {
    Object.assign(this, { node, parent, enteredIn: clock.tick });
    this.#clock = clock;
    parent?.children.push(this);
  }

  finish(status) {
    [this.status, this.overIn] = [status, this.#clock.tick];
    if (this.parent && status !== "halted") this.parent.lastEnded = this;
  }
}

export class Truth {
  tick = 0;
  /** Each armed observer, with its condition when last seen, and since when its abort is pending. */
  armed = new Map();
  /** Those of this tick, in order. */
  aborts = [];
  /** The observers that get a chance to look, with the selectors that give it. */
  asked = new Map();
  wasReset = false;
  #nodes;
  #turns = new Map();
  /** The aborts whose branches have yet to reach their observers. */
  #underWay = [];

  constructor(nodes) {
    this.#nodes = nodes;
  }

  /** How things stand after each tick, and after the halt or reset that may follow it. */
  static *byTick(nodes, calls) {
    const [present, whole] = [new Truth(nodes), new Truth(nodes)];
    const ticks = [];
    for (const call of calls) {
      whole.#play(call);
      if (call.isTick) ticks[whole.tick] = { aborts: whole.aborts, asked: whole.asked };
    }
    for (const [position, call] of calls.entries()) {
      present.#play(call);
      if (!present.tick || calls[position + 1]?.isTick === false) continue;
      // What came of an abort may lie in the future.
      for (const [order, abort] of present.aborts.entries()) {
        const { branch, reached } = ticks[present.tick].aborts[order];
        Object.assign(abort, { branch, reached });
      }
      present.askedNext = ticks[present.tick + 1]?.asked ?? new Map();
      yield present;
    }
  }

  turnOf(node) {
    return this.#turns.get(node);
  }

  runs(node) {
    return this.turnOf(node)?.status === "running";
  }

  /** Whether it has run since the nodes around it were last entered. */
  isCurrent(node) {
    const turn = this.turnOf(node);
    return (
      turn !== undefined && (!node.parent || (turn.parent === this.turnOf(node.parent) && this.isCurrent(node.parent)))
    );
  }

  #play({ isTick, isReset, facts, armed }) {
    const [root] = this.#nodes;
    if (isTick) [this.tick, this.aborts, this.asked] = [this.tick + 1, [], new Map()];
    if (isTick && !this.runs(root)) this.#turns.set(root, new Turn(root, undefined, this));
    this.wasReset ||= isReset;
    // What happens inside a `dyn` has no node, and counts as the doing of the `dyn`.
    const [stack, tree] = [[], this.turnOf(root)];
    let fired;
    for (const [fact, first, isEntering] of facts) {
      const [node, doer, isHidden] = [this.#nodes[first], stack.findLast(Boolean), stack.at(-1) === null];
      if (fact === "begins") stack.push(node ? this.#begin(node, isEntering, doer ?? tree) : null);
      else if (fact === "returns") this.#return(stack.pop(), first);
      else if (fact === "raises" && doer) doer.hasRaised = true;
      else if (fact === "tests" && !isHidden) doer.tested = first;
      else if (fact === "asks" && node) this.asked.set(node, doer.node);
      else if (fact === "fires") fired = node;
      else if (fact === "halts" && node) this.#halt(this.turnOf(node), doer, fired);
    }
    const body = this.turnOf(this.#nodes[1]);
    if (tree?.status === "running" && body.status !== "running") {
      tree.finish(body.status);
      tree.halt = body.halt;
    }
    const entries = armed.map(([index, held, isPending]) => {
      const node = this.#nodes[index];
      return [node, { held, pendingSince: isPending ? (this.armed.get(node)?.pendingSince ?? this.tick) : undefined }];
    });
    this.armed = new Map(entries);
  }

  #begin(node, isEntering, parent) {
    if (isEntering) {
      const turn = new Turn(node, parent, this);
      this.#turns.set(node, turn);
      if (parent.abort?.kind === "abortsSelf") parent.abort.kind = "retriggers";
      for (const abort of this.#underWay) {
        abort.branch ??= turn;
        if (abort.node === node && abort.branch.status === "running") abort.reached ??= turn;
      }
    }
    return Object.assign(this.turnOf(node), { hasRaised: false, halting: undefined });
  }

  #return(turn, hasSucceeded) {
    if (turn && hasSucceeded !== null) turn.finish(hasSucceeded ? "success" : "failure");
  }

  #halt(turn, by, fired) {
    turn.finish("halted");
    if (by && !by.halting) {
      const { node, tested, hasRaised } = by;
      const kind = node.isSelector ? "abortsLower" : node.isGate ? "abortsSelf" : node.is("timeout") && "timedOut";
      by.halting = kind && { kind, tick: this.tick, tested, hasRaised, node: node.isSelector ? fired : node };
      if (kind) this.aborts.push(by.halting);
      if (node.isSelector) this.#underWay.push(Object.assign(by.halting, { armed: this.armed.get(fired) }));
      else by.abort = by.halting;
    }
    if (by?.halting) by.halting.victim = turn.node;
    turn.halt = { by, after: by?.lastEnded, abort: by?.halting };
  }
}
