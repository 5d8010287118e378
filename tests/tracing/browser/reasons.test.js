// Holds the page's reasons against what the reference interpreter did, for every node in every tick of random trees.
// `tests/random/explained.rs` writes both sides.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Game } from "../../../bt-runtime/viewer/src/page/game.js";
import { remarksOn, whyIncident, whyStanding, whyWaiting } from "../../../bt-runtime/viewer/src/page/reasons.js";
import { Code } from "../../../bt-runtime/viewer/src/page/recording.js";
import { fileUrl, fixture, open, press } from "./harness.js";
import { Truth } from "./truth.js";

// `assert` would print and diff whole trees for each claim that fails.
function holds(isTrue, message = "it is not so") {
  if (!isTrue) throw new Error(message);
}
const brief = (value) => String(value?.about ? `#${value.index}` : value);
function same(actual, expected, what = "a fact") {
  if (actual !== expected) throw new Error(`${what}: ${brief(actual)} is not ${brief(expected)}`);
}
const sameEach = (actual, expected) => Object.keys(expected).forEach((key) => same(actual[key], expected[key], key));

/** For each kind of reason, what must be so. `turn` is the interpreter's run of the node that it is about. */
const CLAIMS = {
  running: ({ since }, { turn }) => sameEach([turn.status, turn.enteredIn], ["running", since]),
  over({ status, tick, why }, at) {
    sameEach([at.turn.status, at.turn.overIn], [status, tick]);
    if (why) checkEnd(why, at);
    else
      holds(
        tick < at.firstKept || (status !== "halted" && !at.turn.node.isGate) || status === "success",
        "a reason is missing",
      );
  },
  outranked({ by, before }, at) {
    holds(at.truth.runs(by) && by.parent.isSelector && by.parent.contains(at.node) && by.end <= at.node.index);
    if (before) check(before, at);
  },
  notReached({ why }, at) {
    const { node, truth } = at;
    holds(!truth.isCurrent(node));
    check(why, { ...at, turn: truth.turnOf(why.node), target: node });
  },
  notStarted: (_, { truth, node }) => holds(!truth.turnOf(node) && !truth.runs(node.ancestors().at(-1) ?? node)),
  at: ({ node, why }, at) => check(why, { ...at, node }),
  elsewhere({ child, isRunning }, { turn, target }) {
    holds(turn.children.some(({ node }) => node === child) && !turn.children.some(({ node }) => node.contains(target)));
    same(isRunning, turn.children.findLast(({ node }) => node === child).status === "running");
  },

  tested: (facts, { turn }) => sameEach([turn.node, turn.tested], [facts.node, facts.holds]),
  refused({ node }, { turn }) {
    sameEach([turn.children.length, turn.hasRaised], [0, false]);
    same(turn.tested, node.attribute("invert") !== undefined);
  },
  coolingDown: (_, { turn }) => holds(turn.node.isCooldown && !turn.children.length && !turn.hasRaised),
  noIterations: (_, { turn }) => holds(!turn.children.length && !turn.hasRaised),
  erred: ({ node }, { turn }) => holds(turn.node === node && turn.hasRaised),
  childEnded({ child, status, origin }, at) {
    let { turn } = at;
    const causeOf = ({ node, children, lastEnded }) => (node.is("try") ? children[0] : lastEnded);
    sameEach([causeOf(turn).node, causeOf(turn).status], [child, status]);
    if (!origin) return;
    while (turn.node !== origin.node) turn = causeOf(turn);
    check(origin, { ...at, turn });
  },

  withControl({ node, why }, at) {
    let control = at.turn;
    while (control.node !== node) control = control.parent;
    sameEach([control.status, control.overIn], ["halted", at.turn.overIn]);
    checkEnd(why, { ...at, turn: control });
  },
  haltedFromOutside: (_, { turn }) => same(turn.halt.by, undefined),
  haltedBy: ({ node }, { turn }) => same(turn.halt.by.node, node),
  haltedFromAround: ({ node }, { turn }) => holds(!turn.halt.by || turn.halt.by.node.contains(node)),
  opened: (facts, at) => checkAbort(facts, at),
  outscored: (facts, at) => checkAbort(facts, at),
  armChanged: (facts, at) => checkAbort(facts, at),
  brokeOff(facts, at) {
    const { node, status } = checkAbort(facts, at).lastEnded;
    sameEach([node, status], [facts.child, "failure"]);
  },
  decided: ({ node, child }, { turn }) => sameEach([turn.halt.by.node, turn.halt.after.node], [node, child]),
  timedOut: (facts, at) => checkAbort(facts, at),
  abortsSelf(facts, at) {
    const { tested, hasRaised } = checkAbort(facts, at);
    if (facts.error) holds(hasRaised);
    else same(tested, facts.node.attribute("invert") !== undefined);
  },
  retriggers: (facts, at) => same(checkAbort(facts, at).tested, facts.node.attribute("invert") === undefined),
  abortsLower({ cause, outcome }, at) {
    const abort = checkAbort({ ...outcome, kind: "abortsLower" }, at);
    for (const part of [cause, outcome]) check(part, { ...at, abort });
  },
  turnedTrue: (_, { abort }) => sameEach(abort.armed, { held: false, pendingSince: undefined }),
  renewed: (_, { abort }) => sameEach(abort.armed, { held: true, pendingSince: undefined }),
  gatesOpened: ({ since }, { abort }) => same(abort.armed.pendingSince, since),
  tookOver: (_, { abort }) => holds(abort.reached.enteredIn === abort.tick && abort.reached.children.length > 0),
  refusedAfterAll: (_, { abort }) => same(abort.reached.children.length, 0),
  onItsWay({ tick, branch }, { abort }) {
    sameEach([abort.branch.node, abort.reached?.enteredIn], [branch, tick]);
    holds(tick ? tick > abort.tick : abort.branch.status === "running");
  },
  neverReached({ branch, end }, at) {
    sameEach([at.abort.branch.node, at.abort.reached], [branch, undefined]);
    check(end, { ...at, turn: at.abort.branch, abort: undefined });
  },
  notEntered: ({ branch }, { abort }) => holds(abort.branch === undefined && branch.parent === abort.selector.node),

  stopping: (_, { truth, node }) => holds(truth.is(node, "Stopping")),
  heldUp: ({ tick }, { turn }) => holds(turn.sections.has(tick - 1) || turn.sections.has(tick)),
  resumed: (_, { turn }) => holds(turn.isResumed),
  keptPlace: (_, { truth, node, turn }) =>
    holds(turn.status === "halted" && (truth.is(node, "Paused") || truth.wasReset)),
  usedEvent: (_, { turn }) => holds(turn.hasUsedEvent),
  passedOver: (_, { turn }) => holds(turn.wasPassedOver),
  closed({ shut }, { truth, node }) {
    holds(node.parent.isReactive && truth.runs(node.parent) && !truth.runs(node));
    holds(shut.length > 0 && shut.every((gate) => node.contains(gate.node)) && !truth.is(node, "PassedOver"));
  },

  unarmed: (_, { truth, node }) => same(truth.armed.get(node), undefined),
  asleepOutranked(facts, at) {
    CLAIMS.outranked(facts, at);
    CLAIMS.asleep({ under: facts.by.parent }, at);
  },
  asleep({ under }, { truth, node }) {
    holds(truth.armed.has(node) && !truth.askedNext.has(node));
    same(
      under,
      node.ancestors().find((above) => truth.runs(above)),
    );
  },
  awaitsTrue: (_, at) => checkWatching(at, { held: false, pendingSince: undefined }),
  stillTrue: (_, at) => checkWatching(at, { held: true, pendingSince: undefined }),
  pending({ since, shut, gates }, at) {
    checkWatching(at, { held: true, pendingSince: since });
    holds(shut.every(({ node }) => gates.includes(node) || !node.isGate));
  },
};

function checkWatching({ truth, node }, expected) {
  sameEach(truth.armed.get(node), expected);
  const selector = node.ancestors().find((above) => truth.runs(above));
  holds(selector.children.some((branch) => truth.runs(branch) && branch.index > node.index));
  // If its selector asks any observer after it, it has asked this one.
  const later = [...truth.askedNext].filter(([other, by]) => by === selector && other.index > node.index);
  holds(selector.isSelector && (!later.length || truth.askedNext.has(node)));
}

/** The interpreter's abort that halted the node, or that the node carried out, is the one that the page tells of. */
function checkAbort({ kind, node, victims }, { turn, abort = turn.halt?.abort ?? turn.abort }) {
  sameEach([abort.kind, abort.node], [kind, node]);
  if (victims) same(victims.branch, abort.victim);
  return abort;
}

const seen = new Map();

function check(reason, at) {
  seen.set(reason.kind, (seen.get(reason.kind) ?? 0) + 1);
  CLAIMS[reason.kind](reason, at);
}

/** A node that several halts have reached was halted by each of them. */
function checkEnd(reason, at) {
  if (at.turn.status !== "halted") return check(reason, at);
  const errors = at.turn.halts.flatMap((halt) => {
    try {
      return (check(reason, { ...at, turn: Object.assign(Object.create(at.turn), { halt }) }), []);
    } catch (error) {
      return [error];
    }
  });
  if (errors.length === at.turn.halts.length) throw errors[0] ?? new Error("no halt has reached it");
}

function checkTick(recording, truth) {
  const { tick } = truth;
  const standings = recording.standings(tick);
  const aborts = recording.during(recording.aborts, tick).map((record) => whyIncident(recording, record));
  same(aborts.length, truth.aborts.length, `the number of aborts in tick ${tick}`);
  const questions = aborts.map((reason, order) => [reason, { abort: truth.aborts[order] }]);
  for (const node of recording.nodes) {
    const at = { node, turn: truth.turnOf(node) };
    same(standings[node.index].status === "running", truth.runs(node));
    questions.push([whyStanding(recording, standings, tick, node), at]);
    questions.push(...remarksOn(recording, standings, tick, node).map((remark) => [remark, at]));
    const isWaiting = node.mode && node.mode !== "self" && !truth.runs(node);
    // The interpreter does not disarm a guard whose binding has ended, or on a reset. It just never lets it look.
    const mayDiffer = () => truth.wasReset || /\bv\d/.test(node.about.heading);
    const isMoot = isWaiting && standings[node.index].arming === Code.unarmed && mayDiffer();
    if (isWaiting && !isMoot) questions.push([whyWaiting(recording, standings, tick, node), at]);
  }
  for (const [reason, at] of questions) {
    try {
      check(reason, { ...at, truth, firstKept: recording.first });
    } catch (error) {
      const said = JSON.stringify(reason, (_, value) => (value?.about ? `#${value.index} ${value.label}` : value));
      const line = error.stack
        .split("\n")
        .find((frame) => frame.includes("reasons.test") && !/ (holds|same|sameEach) /.test(frame));
      throw new Error(`tick ${tick}, node ${at.node?.index}: ${said}\n${line}\n${error.message.slice(0, 300)}`, {
        cause: error,
      });
    }
  }
}

test("every reason is true", (t) => {
  const [game, truths] = [new Game(), JSON.parse(fixture("random.json"))];
  for (const update of JSON.parse(/id="recording">(.*?)<\/script>/.exec(fixture("random.html"))[1]))
    game.receive(update);
  const failures = [];
  for (const { recording, summary } of game.runs[0].agents.values()) {
    const { nodes, calls } = truths[summary.id];
    // The interpreter follows every draw from a range that fits the log, so its facts may be those of another.
    const isTimed = ({ kind, heading }) => kind !== "Action" || heading.startsWith("wait(");
    if (recording.nodes.some(({ about }) => isTimed(about) && /(ms|\))\.\./.test(about.heading))) continue;
    try {
      same(recording.nodes.length, nodes, "the number of nodes");
      for (const truth of Truth.byTick(recording.nodes, calls)) {
        if (truth.tick >= recording.first) checkTick(recording, truth);
      }
    } catch (error) {
      failures.push(`${summary.name}, ${error.message}`);
    }
  }
  t.diagnostic(`${truths.length} runs; claims checked: ${JSON.stringify(Object.fromEntries(seen))}`);
  assert.ok(!failures.length, `${failures.length} runs have a false reason:\n${failures.slice(0, 8).join("\n\n")}`);
  // The quick set of trees may have none of these.
  const rare = ["notStarted", "refusedAfterAll", "onItsWay", "notEntered", "armChanged"];
  assert.deepEqual(
    Object.keys(CLAIMS).filter((kind) => !seen.has(kind) && !rare.includes(kind)),
    [],
    "never checked",
  );
});

test("every reason has words", async (t) => {
  const page = await open(t, fileUrl("random.html"));
  for (let tree = 0; tree < 12; tree++) {
    await press(page, "a", ...`seed ${tree},`, "Enter", "u");
    const sentences = await page.evaluate(() => {
      const key = (key) => dispatchEvent(new KeyboardEvent("keydown", { key }));
      return [...document.querySelectorAll(".node")].flatMap((row) => {
        row.click();
        key("[");
        return [...document.querySelectorAll("#standing, #arming, .remark, .incident")].map((part) => part.textContent);
      });
    });
    assert.ok(sentences.length > 0);
    for (const sentence of sentences) assert.doesNotMatch(sentence, /^$|undefined|NaN|\[object|\.\.$/);
  }
});
