// Works out why things happened. A reason is data: `wording.js` has a sentence for each kind, and the tests hold
// each kind against the reference interpreter.

import { Code, countBelow, STATUSES } from "./recording.js";
import { innermost } from "./tree.js";

/** @import { Recording, Standing, Status } from "./recording.js" */
/** @import { TreeNode } from "./tree.js" */

/** @typedef {{ branch: TreeNode, leaves: TreeNode[] }} Victims */
/** @typedef {{ since: number, isInherited: boolean }} Since A tick, and whether it was so before tracing started then. */
/** @typedef {{ node: TreeNode, values: string }} Reading A node with a condition, and what that read. */
/**
 * @typedef {object} Facts What each kind of reason knows.
 *
 * Aborts and errors
 * @property {{ cause: Reason, outcome: Reason }} abortsLower
 * @property {Reading & { error: string | undefined, victims: Victims | undefined }} abortsSelf
 * @property {Reading & { victims: Victims | undefined }} retriggers
 * @property {{ node: TreeNode, victims: Victims | undefined }} timedOut
 * @property {{ node: TreeNode, victims: Victims | undefined }} opened
 * @property {Reading & { victims: Victims | undefined }} outscored
 * @property {Reading & { victims: Victims | undefined }} armChanged
 * @property {{ node: TreeNode, child: TreeNode, victims: Victims | undefined }} brokeOff
 * @property {{ node: TreeNode, error: string }} erred
 * @property {{ node: TreeNode }} missedSignal
 *
 * Why an observer fired, and what came of it
 * @property {Reading} turnedTrue
 * @property {Reading} renewed
 * @property {Reading & Since} gatesOpened
 * @property {{ node: TreeNode, victims: Victims | undefined }} tookOver
 * @property {{ node: TreeNode, victims: Victims | undefined }} refusedAfterAll
 * @property {{ node: TreeNode, victims: Victims | undefined, branch: TreeNode, tick: number | undefined }} onItsWay
 * @property {{ node: TreeNode, victims: Victims | undefined, branch: TreeNode, end: Reason }} neverReached
 * @property {{ node: TreeNode, victims: Victims | undefined, branch: TreeNode }} notEntered
 *
 * How a node stands
 * @property {Since} running
 * @property {{ status: Status, tick: number, why: Reason | undefined }} over
 * @property {{ by: TreeNode, before: Reason | undefined }} outranked
 * @property {{ why: Reason }} notReached
 * @property {{ node: TreeNode, why: Reason }} at
 * @property {{ node: TreeNode, child: TreeNode, isRunning: boolean }} elsewhere
 * @property {{}} notStarted
 * @property {{}} notRecorded
 *
 * What else there is to say of it
 * @property {{ tick: number }} stopping
 * @property {{ tick: number }} heldUp
 * @property {{ tick: number }} resumed
 * @property {{}} keptPlace
 * @property {{}} usedEvent
 * @property {{}} passedOver
 * @property {{ shut: Reading[] }} closed
 *
 * Why a node ended or was halted
 * @property {Reading & { holds: boolean }} tested
 * @property {Reading} refused
 * @property {{}} coolingDown
 * @property {{}} noIterations
 * @property {{ child: TreeNode, status: Status, origin: Reason | undefined }} childEnded
 * @property {{ node: TreeNode, child: TreeNode }} decided
 * @property {{ node: TreeNode }} haltedBy
 * @property {{ node: TreeNode }} haltedFromAround
 * @property {{ node: TreeNode, why: Reason }} withControl
 * @property {{ afterError: boolean }} haltedFromOutside
 *
 * How an observer stands
 * @property {{ hasEnded: boolean }} unarmed
 * @property {{ by: TreeNode }} asleepOutranked
 * @property {{ under: TreeNode | undefined }} asleep
 * @property {Reading} awaitsTrue
 * @property {Reading & { mayRetry: boolean }} stillTrue
 * @property {Since & { shut: Reading[], gates: TreeNode[] }} pending
 */
/** @typedef {{ [Kind in keyof Facts]: { kind: Kind } & Facts[Kind] }[keyof Facts]} Reason */

/** The loops that test a condition, and the result of it that ends them. */
const LOOP_ENDS = new Map([
  ["repeat_while", false],
  ["do_while", false],
  ["repeat_until", true],
]);

/** @param {Recording} recording @param {TreeNode} node @param {number} limit @returns {Reading} */
const reading = (recording, node, limit) => ({ node, values: recording.valuesBefore(node, Code.read, limit) });

/** @param {Recording} recording @param {number} record An entry or an arming. @returns {Since} */
function sinceOf(recording, record) {
  // When tracing starts, the running nodes are told of, and then the armed ones.
  const isArming = (/** @type {number} */ at) =>
    Code.unarmed <= recording.code(at) && recording.code(at) <= Code.pending;
  let first = record;
  // An earlier arming of the same node was the inherited one, and this one is the tick's own.
  while (isArming(first) && (first === record || recording.node(first) !== recording.node(record))) first--;
  return { since: recording.tick(record), isInherited: recording.code(first) === Code.underWay };
}

/**
 * The halts that follow one another from this record on, forwards or backwards. Their hooks may err.
 * @param {Recording} recording @param {number} from @param {-1 | 1} direction
 */
function haltsFrom(recording, from, direction) {
  const [halts, tick] = [/** @type {number[]} */ ([]), recording.tick(from)];
  for (let record = from; recording.tick(record) === tick; record += direction) {
    if (recording.code(record) === Code.halted) halts.push(record);
    else if (![Code.erred, Code.paused].includes(recording.code(record)) && !recording.isValues(record)) break;
  }
  return halts;
}

/** @param {Recording} recording @param {number | undefined} top The halt of a branch. @returns {Victims | undefined} */
function victimsUnder(recording, top) {
  if (top === undefined) return undefined;
  const branch = recording.node(top);
  const halted = haltsFrom(recording, top, -1).map((record) => recording.node(record));
  return { branch, leaves: innermost(halted.filter((node) => branch.contains(node))) };
}

/**
 * The node that carries an abort out: the one that it is told of, or else the nearest around that which runs.
 * @param {Recording} recording @param {number} abort
 */
function halterOf(recording, abort) {
  const node = recording.node(abort);
  return [node, ...node.ancestors()].find((candidate) => recording.wasRunning(candidate, abort));
}

/**
 * What runs under the halter when an abort begins. The halts may come many ticks later.
 * @param {Recording} recording @param {number} abort @returns {Victims | undefined}
 */
function victimsOf(recording, abort) {
  const runs = (/** @type {TreeNode} */ node) => recording.wasRunning(node, abort);
  const branch = halterOf(recording, abort)?.children.find(runs);
  return branch && { branch, leaves: innermost(recording.nodes.slice(branch.index, branch.end).filter(runs)) };
}

/** @param {Recording} recording @param {TreeNode} node @param {number} limit Its children's last records since its entry. */
function childRecords(recording, node, limit) {
  const entry = recording.entryBefore(node, limit);
  const records = node.children.map(({ index }) => recording.lastBefore(recording.histories[index], limit));
  return records.filter((record) => record > entry).sort((a, b) => a - b);
}

/** @param {Recording} recording @param {TreeNode} node @param {number} limit */
const lastChildEnd = (recording, node, limit) =>
  childRecords(recording, node, limit).findLast((record) => recording.isEnd(record));

/** @param {Recording} recording @param {number} record The error that its node raised just before it, if any. */
function errorBefore(recording, record) {
  let before = record - 1;
  while (recording.isValues(before)) before--;
  const isOwn = recording.node(before) === recording.node(record) && recording.tick(before) === recording.tick(record);
  return isOwn && recording.code(before) === Code.erred ? recording.texts.get(before) : undefined;
}

/**
 * An abort, a change of mind, a timeout, an error or a missed signal.
 * @param {Recording} recording @param {number} record @returns {Reason}
 */
export function whyIncident(recording, record) {
  const [node, code] = [recording.node(record), recording.code(record)];
  if (code === Code.erred) return { kind: "erred", node, error: recording.texts.get(record) ?? "" };
  if (code === Code.missedSignal) return { kind: "missedSignal", node };
  if (code === Code.timedOut) {
    return { kind: "timedOut", node, victims: victimsUnder(recording, childRecords(recording, node, record).at(-1)) };
  }
  const [read, victims] = [reading(recording, node, record), victimsOf(recording, record)];
  if (code === Code.switched) return whySwitched(recording, record, victims);
  if (code === Code.abortsSelf) return { kind: "abortsSelf", ...read, error: errorBefore(recording, record), victims };
  if (code === Code.retriggers) return { kind: "retriggers", ...read, victims };
  return { kind: "abortsLower", cause: whyFired(recording, record, read), outcome: sequel(recording, record, victims) };
}

/** @param {Recording} recording @param {number} record @param {Victims | undefined} victims @returns {Reason} */
function whySwitched(recording, record, victims) {
  const node = recording.node(record);
  if (!recording.wasRunning(node, record)) {
    if (node.parent?.isSelector) return { kind: "opened", node, victims };
    return { kind: "outscored", node, values: recording.valuesBefore(node, Code.score, record), victims };
  }
  const end = node.is("switch") ? undefined : lastChildEnd(recording, node, record);
  if (end === undefined) return { kind: "armChanged", ...reading(recording, node, record), victims };
  return { kind: "brokeOff", node, child: recording.node(end), victims };
}

/** @param {Recording} recording @param {number} abort @param {Reading} read @returns {Reason} */
function whyFired(recording, abort, read) {
  const armed = recording.lastBefore(recording.armings[read.node.index], abort);
  if (recording.code(armed) === Code.pending) return { kind: "gatesOpened", ...read, ...sinceOf(recording, armed) };
  return { kind: recording.code(armed) === Code.armedWhileTrue ? "renewed" : "turnedTrue", ...read };
}

/**
 * A selector enters the observer's branch from its start, which need not lead to the observer.
 * @param {Recording} recording @param {number} abort @param {Victims | undefined} victims @returns {Reason}
 */
function sequel(recording, abort, victims) {
  const node = recording.node(abort);
  const branch = victims?.branch.parent?.childTowards(node) ?? node;
  const gap = recording.switches.find((record) => record > abort) ?? Infinity;
  /** @param {TreeNode} of Its next entry and its next end. */
  const next = (of) => {
    const history = recording.histories[of.index];
    const from = countBelow(history, abort);
    return [history[from], history[from + 1]].map((record) => (record < gap ? record : Infinity));
  };
  const [[entry, end], [branchEntry, branchEnd]] = [next(node), next(branch)];
  if (branchEntry >= recording.changeAfter(branch.parent ?? branch, abort)) {
    return { kind: "notEntered", node, victims, branch };
  }
  if (branchEnd < entry) return { kind: "neverReached", node, victims, branch, end: over(recording, branchEnd) };
  if (entry === Infinity) return { kind: "onItsWay", node, victims, branch, tick: undefined };
  if (end < next(node.children[0])[0]) return { kind: "refusedAfterAll", node, victims };
  const tick = recording.tick(entry);
  if (tick > recording.tick(abort)) return { kind: "onItsWay", node, victims, branch, tick };
  return { kind: "tookOver", node, victims };
}

/**
 * Whether clean-up that takes time began in a branch, between two records.
 * @param {Recording} recording @param {TreeNode} branch @param {number} after @param {number} limit
 */
const wasStopping = (recording, branch, after, limit) =>
  recording.nodes
    .slice(branch.index, branch.end)
    .some((node) => recording.lastWithCode(node, Code.stopping, limit) > after);

/** @param {Recording} recording @param {number} record A halt. @returns {Reason} */
function whyHalted(recording, record) {
  const chain = [record];
  for (const halt of haltsFrom(recording, record, 1)) {
    const [inner, outer] = [recording.node(chain[0]), recording.node(halt)];
    if (outer !== inner.parent) continue;
    // It may have been waiting for another child, when a further halt came.
    const entry = recording.entryBefore(outer, halt);
    const others = outer.isParallel || outer.isUserCode ? outer.children.filter((child) => child !== inner) : [];
    if (others.some((child) => wasStopping(recording, child, entry, halt))) break;
    chain.unshift(halt);
  }
  const why = whyBranchHalted(recording, chain[0]);
  // Nothing says whether a control node had halted its child just before it was halted itself.
  const control = chain
    .slice(0, -1)
    .map((halt) => recording.node(halt))
    .find((node) => node.isUserCode);
  return control ? { kind: "withControl", node: control, why } : why;
}

/** @param {Recording} recording @param {number} top The halt of a node whose parent was not halted. @returns {Reason} */
function whyBranchHalted(recording, top) {
  const by = recording.node(top).parent;
  if (!by) {
    const afterError = recording.during(recording.errors, recording.tick(top)).length > 0;
    return { kind: "haltedFromOutside", afterError };
  }
  const since = recording.aborts.slice(
    countBelow(recording.aborts, recording.entryBefore(recording.node(top), top)),
    countBelow(recording.aborts, top),
  );
  const abort = since.findLast((found) => recording.code(found) !== Code.timedOut && halterOf(recording, found) === by);
  if (abort !== undefined) return whyIncident(recording, abort);
  if (by.is("timeout")) return { kind: "timedOut", node: by, victims: undefined };
  const end = by.isParallel ? lastChildEnd(recording, by, top) : undefined;
  if (end !== undefined && recording.isEnd(recording.changeAfter(by, top))) {
    return { kind: "decided", node: by, child: recording.node(end) };
  }
  // These outlast a halted child while other clean-up goes on, and nothing recorded says who began that.
  const [entry, limit] = [recording.entryBefore(by, top), recording.end(recording.tick(top))];
  const hasSection = recording.nodes
    .slice(by.index, by.end)
    .some((node) => node.attribute("uninterruptible") !== undefined);
  const mayOutlast = by.isParallel || by.is("try") || hasSection || wasStopping(recording, by, entry, limit);
  return { kind: mayOutlast ? "haltedFromAround" : "haltedBy", node: by };
}

/** @param {Recording} recording @param {number} record A success or a failure. @returns {Reason | undefined} */
function whyEnded(recording, record) {
  const node = recording.node(record);
  const [read, hasFailed] = [reading(recording, node, record), recording.code(record) !== Code.succeeded];
  const [end, hasRunChild] = [lastChildEnd(recording, node, record), childRecords(recording, node, record).length > 0];
  const abort = recording.lastOf(recording.aborts, node, recording.entryBefore(node, record), record + 1);
  const restarts = recording.code(abort) === Code.retriggers || node.is("switch");
  if (recording.code(abort) >= 0 && !restarts) return whyIncident(recording, abort);

  // What goes wrong in the hook of a guard or a decorator changes no result.
  const passesOn = end !== undefined && ["Guard", "Decorator"].includes(node.about.kind);
  const since = Math.max(recording.entryBefore(node, record), recording.end(recording.tick(record) - 1) - 1);
  const error = recording.lastOf(recording.errors, node, since, record);
  if (hasFailed && !passesOn && recording.code(error) === Code.erred) return whyIncident(recording, error);

  if (node.isGate && !hasRunChild) return node.isCooldown ? { kind: "coolingDown" } : { kind: "refused", ...read };
  if (node.is("condition") || node.is("wait_until")) return { kind: "tested", ...read, holds: !hasFailed };
  if (node.is("decision") && !hasRunChild) return { kind: "tested", ...read, holds: false };
  if (node.about.kind === "Loop") {
    const holds = LOOP_ENDS.get(node.about.keyword);
    if (holds !== undefined) return { kind: "tested", ...read, holds };
    if (!hasRunChild) return { kind: "noIterations" };
  }
  if (!hasFailed || end === undefined || node.isUserCode) return undefined;
  // A `try` has the result of its body, whatever its clauses did.
  const cause = node.is("try") ? childRecords(recording, node, record)[0] : end;
  const [child, status] = [recording.node(cause), STATUSES[recording.code(cause)]];
  const why = status === "failure" ? whyEndedIfKept(recording, cause) : undefined;
  const isPassedOn = why?.kind === "childEnded" && why.status === "failure";
  /** @type {Reason | undefined} */
  const origin = isPassedOn ? why.origin : { kind: "at", node: child, why: overWith(recording, cause, why) };
  return { kind: "childEnded", child, status, origin: status === "failure" ? origin : undefined };
}

/** @param {Recording} recording @param {number} record Of a tick that was dropped, only the bare result is left. */
const whyEndedIfKept = (recording, record) => (recording.isWhole(record) ? whyEnded(recording, record) : undefined);

/** @param {Recording} recording @param {number} record @param {Reason | undefined} why @returns {Reason} */
const overWith = (recording, record, why) => ({
  kind: "over",
  status: STATUSES[recording.code(record)],
  tick: recording.tick(record),
  why,
});

/** @param {Recording} recording @param {number} record An end or a halt. */
function over(recording, record) {
  const why = recording.code(record) === Code.halted ? whyHalted : whyEnded;
  return overWith(recording, record, recording.isWhole(record) ? why(recording, record) : undefined);
}

/** @param {Standing[]} standings @param {TreeNode} node Its nearest running ancestor, and that one's running child. */
function surroundings(standings, node) {
  const runs = (/** @type {TreeNode} */ { index }) => standings[index].status === "running";
  const above = node.ancestors().find(runs);
  const branch = above?.isSelector ? above.children.find(runs) : undefined;
  return { above, earlier: branch && branch.end <= node.index ? branch : undefined, branch };
}

/**
 * How a node stands at the end of a tick, also if it was not reached.
 * @param {Recording} recording @param {Standing[]} standings @param {number} tick @param {TreeNode} node
 * @returns {Reason}
 */
export function whyStanding(recording, standings, tick, node) {
  if (!recording.isTraced(tick)) return { kind: "notRecorded" };
  const { status, record } = standings[node.index];
  if (status === "running") {
    return { kind: "running", ...sinceOf(recording, record) };
  }
  const [{ earlier }, before] = [
    surroundings(standings, node),
    status === "idle" ? undefined : over(recording, record),
  ];
  if (earlier) return { kind: "outranked", by: earlier, before };
  return before ?? whyIdle(recording, standings, tick, node);
}

/** @param {Recording} recording @param {Standing[]} standings @param {number} tick @param {TreeNode} node @returns {Reason} */
function whyIdle(recording, standings, tick, node) {
  const reached = node.ancestors().find(({ index }) => standings[index].status !== "idle");
  if (!reached) return { kind: "notStarted" };
  const [{ status, entry }, limit] = [standings[reached.index], recording.end(tick)];
  const records = childRecords(recording, reached, limit);
  const latest = records.findLast((record) => recording.code(record) !== Code.halted) ?? records.at(-1);
  const child = latest === undefined ? undefined : recording.node(latest);
  /** @type {(why: Reason) => Reason} */
  const because = (why) => ({ kind: "notReached", why });

  if (child && reached.is("decision")) {
    return because({ kind: "tested", ...reading(recording, reached, limit), holds: child === reached.children[0] });
  }
  const isAhead = child && child.index < node.index && (reached.isSelector || reached.is("sequence"));
  if (recording.code(entry) === Code.underWay && !isAhead) return { kind: "notRecorded" };
  if (child)
    return because({
      kind: "elsewhere",
      node: reached,
      child,
      isRunning: standings[child.index].status === "running" && status === "running",
    });
  return because({ kind: "at", node: reached, why: whyStanding(recording, standings, tick, reached) });
}

/**
 * What else there is to say of a node's present or last run, at the end of a tick.
 * @param {Recording} recording @param {Standing[]} standings @param {number} tick @param {TreeNode} node
 * @returns {Reason[]}
 */
export function remarksOn(recording, standings, tick, node) {
  const [{ status, entry }, limit] = [standings[node.index], recording.end(tick)];
  if (status === "idle") return [];
  /** @param {number} code @returns {{ tick: number }[]} */
  const inThisRun = (code) =>
    [recording.lastWithCode(node, code, limit)]
      .filter((record) => record > entry)
      .map((record) => ({ tick: recording.tick(record) }));
  /** @type {(kind: "stopping" | "heldUp" | "resumed" | "keptPlace" | "usedEvent", code: number) => Reason[]} */
  const remark = (kind, code) => inThisRun(code).map((when) => ({ kind, ...when }));
  if (status === "running") {
    return [...remark("resumed", Code.resumed), ...remark("heldUp", Code.waited), ...remark("stopping", Code.stopping)];
  }
  return [
    ...remark("keptPlace", Code.paused),
    ...remark("usedEvent", Code.usedEvent),
    ...whyNotChosen(recording, standings, limit, node),
  ];
}

/**
 * What a reactive selector last found out about a branch that is over.
 * @param {Recording} recording @param {Standing[]} standings @param {number} limit @param {TreeNode} branch
 * @returns {Reason[]}
 */
function whyNotChosen(recording, standings, limit, branch) {
  const [{ parent }, { record: end }] = [branch, standings[branch.index]];
  if (!parent?.isReactive || standings[parent.index].status !== "running") return [];
  if (end < standings[parent.index].entry) return [];
  /** @param {number[]} records */
  const inside = (records) =>
    records
      .slice(countBelow(records, end), countBelow(records, limit))
      .filter((record) => branch.contains(recording.node(record)));
  const passedOver = recording.lastWithCode(branch, Code.passedOver, limit);
  const [shuts, error] = [inside(recording.shuts), inside(recording.errors).at(-1) ?? -1];
  const last = shuts.at(-1);
  // An error counts as shut. So does a branch that is recorded as that, unless another test in it opened it.
  if (last === undefined) return passedOver > Math.max(end, error) ? [{ kind: "passedOver" }] : [];
  if (passedOver > end && recording.tick(passedOver) === recording.tick(last)) return [];
  if (inside(recording.aborts).some((abort) => recording.tick(abort) >= recording.tick(last))) return [];
  const together = shuts.filter((record) => recording.tick(record) === recording.tick(last));
  return [{ kind: "closed", shut: together.map((record) => reading(recording, recording.node(record), limit)) }];
}

/**
 * What a `lower_priority` observer waits for at the end of a tick.
 * @param {Recording} recording @param {Standing[]} standings @param {number} tick @param {TreeNode} node
 * @returns {Reason}
 */
export function whyWaiting(recording, standings, tick, node) {
  const [{ arming, status }, limit] = [standings[node.index], recording.end(tick)];
  if (arming === Code.unarmed) {
    const { record } = standings[node.index];
    const isSinceEntries = node.ancestors().every(({ index }) => standings[index].entry < record);
    return { kind: "unarmed", hasEnded: recording.isEnd(record) && isSinceEntries };
  }
  const { above, earlier, branch } = surroundings(standings, node);
  if (earlier) return { kind: "asleepOutranked", by: earlier };
  if (!branch) return { kind: "asleep", under: above };
  const read = reading(recording, node, limit);
  if (arming === Code.armedWhileFalse) return { kind: "awaitsTrue", ...read };
  if (arming === Code.armedWhileTrue) {
    return {
      kind: "stillTrue",
      ...read,
      mayRetry: status === "failure" && node.attribute("retry_after") !== undefined,
    };
  }
  const start = sinceOf(recording, recording.lastBefore(recording.armings[node.index], limit));
  const gates = node.gatesUnder(above);
  const shut = lastFoundShut(recording, node, gates, start.since, limit).map((gate) => reading(recording, gate, limit));
  return { kind: "pending", ...start, shut, gates };
}

/**
 * @param {Recording} recording @param {TreeNode} observer @param {TreeNode[]} gates
 * @param {number} since A tick. @param {number} limit
 */
function lastFoundShut(recording, observer, gates, since, limit) {
  const branch = [observer, ...observer.ancestors()].findLast((node) => !recording.wasRunning(node, limit));
  /** @param {TreeNode} shut */
  const isInTheWay = (shut) =>
    gates.includes(shut) || (!shut.isGate && (observer.contains(shut) || branch?.contains(shut)));
  for (let position = countBelow(recording.shuts, limit) - 1; position >= 0; position--) {
    const record = recording.shuts[position];
    if (recording.tick(record) < since) break;
    if (!isInTheWay(recording.node(record))) continue;
    const together = recording.during(recording.shuts, recording.tick(record));
    return together.map((found) => recording.node(found)).filter(isInTheWay);
  }
  return [];
}
