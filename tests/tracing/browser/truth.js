// Replays the reference interpreter's facts. It knows nothing of the viewer's records.

/** One run of a node, from its entry to its end or halt. */
class Turn {
  children = [];
  /** The last value of its own condition, and whether its own code erred in the tick in which it last ran. */
  tested;
  hasRaised = false;
  status = "running";
  /** Each halt that has reached it. A further one may take over from one that waits. */
  halts = [];
  /** The ticks at whose end an uninterruptible section ran in it. */
  sections = new Set();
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
  #states = new Set();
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

  /** `state` is one of the interpreter's, such as "Stopping". */
  is(node, state) {
    return this.#states.has(`${node.index},${state}`);
  }

  /** Whether it has run since the nodes around it were last entered. */
  isCurrent(node) {
    const turn = this.turnOf(node);
    return (
      turn !== undefined && (!node.parent || (turn.parent === this.turnOf(node.parent) && this.isCurrent(node.parent)))
    );
  }

  #play({ isTick, isReset, facts, armed, states }) {
    const [root] = this.#nodes;
    if (isTick) [this.tick, this.aborts, this.asked] = [this.tick + 1, [], new Map()];
    // A `stop` may find no run, and starts none.
    if (isTick && facts.length && !this.runs(root)) this.#turns.set(root, new Turn(root, undefined, this));
    this.wasReset ||= isReset;
    // What happens inside a `dyn` has no node, and counts as the doing of the `dyn`.
    const [stack, tree] = [[], this.turnOf(root)];
    let fired;
    for (const [fact, first, isEntering] of facts) {
      const [node, doer, isHidden] = [this.#nodes[first], stack.findLast(Boolean), stack.at(-1) === null];
      if (fact === "begins") stack.push(node ? this.#begin(node, isEntering) : null);
      else if (fact === "returns") this.#return(stack.pop(), first);
      else if (fact === "raises" && doer) doer.hasRaised = true;
      else if (fact === "fires") fired = node;
      else if (fact === "halts" && node) this.turnOf(node).finish("halted");
      else if (fact === "stops" && node) this.#stop(this.turnOf(node), doer);
      else if (fact === "asks" && node) this.asked.set(node, doer.node);
      else if (isHidden) continue;
      else if (fact === "tests") doer.tested = first;
      else if (fact === "goesOn") Object.assign(doer, { isResumed: true, tested: doer.before.tested });
      else if (fact === "decides") doer.hasDecided = true;
      else if (fact === "usesEvent") doer.hasUsedEvent = true;
      else if (fact === "chooses") [fired] = [undefined, this.#choose(doer, node, fired)];
    }
    const body = this.turnOf(this.#nodes[1]);
    if (tree?.status === "running" && body.status !== "running") {
      tree.finish(body.status);
      tree.halts = body.halts;
    }
    this.#states = new Set(states.map(String));
    for (const [index, state] of states) {
      if (index && state === "HasSection") this.turnOf(this.#nodes[index]).sections.add(this.tick);
      if (index && state === "PassedOver") this.turnOf(this.#nodes[index]).wasPassedOver = true;
    }
    const entries = armed.map(([index, held, isPending]) => {
      const node = this.#nodes[index];
      return [node, { held, pendingSince: isPending ? (this.armed.get(node)?.pendingSince ?? this.tick) : undefined }];
    });
    this.armed = new Map(entries);
  }

  #begin(node, isEntering) {
    if (isEntering) {
      const parent = this.turnOf(node.parent);
      const turn = Object.assign(new Turn(node, parent, this), { before: this.turnOf(node) });
      this.#turns.set(node, turn);
      for (const abort of this.#underWay) {
        if (abort.selector === parent && node.contains(abort.node)) abort.branch ??= turn;
        if (abort.node === node && abort.branch?.status === "running") abort.reached ??= turn;
      }
    }
    return Object.assign(this.turnOf(node), { hasRaised: false });
  }

  #return(turn, hasSucceeded) {
    if (!turn || hasSucceeded === null) return;
    turn.finish(hasSucceeded ? "success" : "failure");
    if (turn.abort?.kind === "timedOut") this.aborts.push(turn.abort);
  }

  #choose(selector, branch, fired) {
    const kind = fired ? "abortsLower" : selector.node.isSelector ? "opened" : "outscored";
    const abort = this.#abort(selector, kind, fired ?? branch);
    if (fired) this.#underWay.push(Object.assign(abort, { selector, armed: this.armed.get(fired) }));
  }

  #abort(by, kind, node) {
    const { tested, hasRaised, lastEnded } = by;
    const victimTurn = by.children.find(({ status }) => status === "running");
    by.abort = { kind, node, tick: this.tick, tested, hasRaised, lastEnded, victimTurn, victim: victimTurn?.node };
    // A timeout is told of when it fails.
    if (kind !== "timedOut") this.aborts.push(by.abort);
    return by.abort;
  }

  #stop(turn, by) {
    if (by && by === turn.parent && by.abort?.victimTurn !== turn) {
      const kind = abortBy(by);
      by.abort = kind ? this.#abort(by, kind, by.node) : undefined;
    }
    turn.halts.push({ by, after: by?.lastEnded, abort: by?.abort });
  }
}

/** What it is called when a node other than a selector halts its child, if that is an abort. */
function abortBy({ node, hasDecided }) {
  if (node.isGate) return hasDecided ? "abortsSelf" : "retriggers";
  if (node.is("timeout")) return "timedOut";
  if (node.is("switch")) return !hasDecided && "armChanged";
  return node.is("sequence") && node.isReactive && "brokeOff";
}
