// Holds the page's reasons against what the reference interpreter did, for every node in every tick of random trees.
// `tests/random/explained.rs` writes both sides.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Game } from "../../../bt-runtime/viewer/src/page/game.js";
import { whyIncident, whyStanding, whyWaiting } from "../../../bt-runtime/viewer/src/page/reasons.js";
import { Code } from "../../../bt-runtime/viewer/src/page/recording.js";
import { fileUrl, fixture, open, press } from "./harness.js";
import { Truth } from "./truth.js";

const same = assert.equal;
const holds = assert.ok;

/** For each kind of reason, what must be so. `turn` is the interpreter's run of the node that it is about. */
const CLAIMS = {
  running: ({ since }, { turn }) => assert.deepEqual([turn.status, turn.enteredIn], ["running", since]),
  over({ status, tick, why }, at) {
    assert.deepEqual([at.turn.status, at.turn.overIn], [status, tick]);
    if (why) check(why, at);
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
  notStarted: (_, { truth }) => same(truth.tick, 0),
  at: ({ node, why }, at) => check(why, { ...at, node }),
  elsewhere({ child, isRunning }, { turn, target }) {
    holds(turn.children.some(({ node }) => node === child) && !turn.children.some(({ node }) => node.contains(target)));
    same(isRunning, turn.children.findLast(({ node }) => node === child).status === "running");
  },

  tested: (facts, { turn }) => assert.deepEqual([turn.node, turn.tested], [facts.node, facts.holds]),
  refused({ node }, { turn }) {
    assert.deepEqual([turn.children.length, turn.hasRaised], [0, false]);
    same(turn.tested, node.attribute("invert") !== undefined);
  },
  coolingDown: (_, { turn }) => holds(turn.node.isCooldown && !turn.children.length && !turn.hasRaised),
  noIterations: (_, { turn }) => holds(!turn.children.length && !turn.hasRaised),
  erred: ({ node }, { turn }) => holds(turn.node === node && turn.hasRaised),
  childEnded({ child, status, origin }, at) {
    let { turn } = at;
    assert.deepEqual([turn.lastEnded.node, turn.lastEnded.status], [child, status]);
    if (!origin) return;
    while (turn.node !== origin.node) turn = turn.lastEnded;
    check(origin, { ...at, turn });
  },

  withControl({ node, why }, at) {
    let control = at.turn;
    while (control.node !== node) control = control.parent;
    assert.deepEqual([control.status, control.overIn], ["halted", at.turn.overIn]);
    check(why, { ...at, turn: control });
  },
  haltedFromOutside: (_, { turn }) => same(turn.halt.by, undefined),
  haltedBy: ({ node }, { turn }) => holds(turn.halt.by.node === node && node.isUserCode),
  decided: ({ node, child }, { turn }) => assert.deepEqual([turn.halt.by.node, turn.halt.after.node], [node, child]),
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
  turnedTrue: (_, { abort }) => assert.deepEqual(abort.armed, { held: false, pendingSince: undefined }),
  renewed: (_, { abort }) => assert.deepEqual(abort.armed, { held: true, pendingSince: undefined }),
  gatesOpened: ({ since }, { abort }) => same(abort.armed.pendingSince, since),
  tookOver: (_, { abort }) => holds(abort.reached.enteredIn === abort.tick && abort.reached.children.length > 0),
  refusedAfterAll: (_, { abort }) => same(abort.reached.children.length, 0),
  onItsWay({ tick, branch }, { abort }) {
    assert.deepEqual([abort.branch.node, abort.reached?.enteredIn], [branch, tick]);
    holds(tick ? tick > abort.tick : abort.branch.status === "running");
  },
  neverReached({ branch, end }, at) {
    assert.deepEqual([at.abort.branch.node, at.abort.reached], [branch, undefined]);
    check(end, { ...at, turn: at.abort.branch, abort: undefined });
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
  assert.deepEqual(truth.armed.get(node), expected);
  const selector = node.ancestors().find((above) => truth.runs(above));
  holds(selector.children.some((branch) => truth.runs(branch) && branch.index > node.index));
  // If its selector asks any observer after it, it has asked this one.
  const later = [...truth.askedNext].filter(([other, by]) => by === selector && other.index > node.index);
  holds(selector.isSelector && (!later.length || truth.askedNext.has(node)));
}

/** The interpreter's abort that halted the node, or that the node carried out, is the one that the page tells of. */
function checkAbort({ kind, node, victims }, { turn, abort = turn.halt?.abort ?? turn.abort }) {
  assert.deepEqual([abort.kind, abort.node], [kind, node]);
  if (victims) same(victims.branch, abort.victim);
  return abort;
}

const seen = new Map();

function check(reason, at) {
  seen.set(reason.kind, (seen.get(reason.kind) ?? 0) + 1);
  CLAIMS[reason.kind](reason, at);
}

function checkTick(recording, truth) {
  const { tick } = truth;
  const standings = recording.standings(tick);
  const aborts = recording.during(recording.aborts, tick).map((record) => whyIncident(recording, record));
  same(aborts.length, truth.aborts.length, "the number of aborts");
  const questions = aborts.map((reason, order) => [reason, { abort: truth.aborts[order] }]);
  for (const node of recording.nodes) {
    const at = { node, turn: truth.turnOf(node) };
    same(standings[node.index].status === "running", truth.runs(node));
    questions.push([whyStanding(recording, standings, tick, node), at]);
    const isWaiting = node.mode && node.mode !== "self" && !truth.runs(node);
    // The interpreter does not disarm a guard whose binding has ended, or on a reset. It just never lets it look.
    const isMoot =
      standings[node.index].arming === Code.unarmed && (truth.wasReset || /\bv\d/.test(node.about.heading));
    if (isWaiting && !isMoot) questions.push([whyWaiting(recording, standings, tick, node), at]);
  }
  for (const [reason, at] of questions) {
    try {
      check(reason, { ...at, truth, firstKept: recording.first });
    } catch (error) {
      const said = JSON.stringify(reason, (_, value) => (value?.about ? `#${value.index} ${value.label}` : value));
      const line = error.stack.split("\n").find((frame) => frame.includes("reasons.test"));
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
  const rare = ["notStarted", "refusedAfterAll", "onItsWay"];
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
        return [...document.querySelectorAll("#standing, #arming, .incident")].map((part) => part.textContent);
      });
    });
    assert.ok(sentences.length > 0);
    for (const sentence of sentences) assert.doesNotMatch(sentence, /^$|undefined|NaN|\[object|\.\.$/);
  }
});
