// The side panel: the latest aborts and errors, the selected node, and the events of a tick.

import { byId, element, grouped, update } from "./dom.js";
import { remarksOn, whyIncident, whyStanding, whyWaiting } from "./reasons.js";
import { Code, STATUSES } from "./recording.js";
import { inWords, nodeLink, nodeLinks, tickLink } from "./wording.js";

/** @import { Recording, Standing } from "./recording.js" */
/** @import { TreeNode } from "./tree.js" */

const MOST_INCIDENTS = 20;
const MOST_EVENTS = 200;

/** @type {Record<keyof typeof Code, string>} */
const VERBS = {
  entered: "entered",
  underWay: "was running already",
  succeeded: "succeeded",
  failed: "failed",
  timedOut: "timed out",
  halted: "halted",
  abortsSelf: "aborts itself",
  abortsLower: "aborts lower priority",
  retriggers: "retriggers",
  erred: "erred",
  missedSignal: "missed a signal",
  unarmed: "is disarmed",
  armedWhileFalse: "is armed",
  armedWhileTrue: "is armed, but still true",
  pending: "has an abort pending",
  read: "read",
  binding: "bound",
  argument: "was given",
  score: "scored",
  shut: "is shut",
  stopped: "is no longer traced",
  restarted: "is traced again",
  switched: "switches",
  passedOver: "is passed over",
  paused: "keeps its place",
  resumed: "goes on from its place",
  waited: "waits for a section",
  usedEvent: "uses the event up",
  stopping: "is stopping",
};
const CODE_NAMES = /** @type {(keyof typeof Code)[]} */ (Object.keys(Code));

const INCIDENT_TITLES = {
  [Code.abortsLower]: "Abort: lower priority",
  [Code.abortsSelf]: "Abort: self",
  [Code.retriggers]: "Abort: retrigger",
  [Code.switched]: "Switch",
  [Code.timedOut]: "Timeout",
  [Code.erred]: "Error",
  [Code.missedSignal]: "Missed signal",
};

const VALUE_TITLES = { "Last read": Code.read, Arguments: Code.argument, Bound: Code.binding, Score: Code.score };

/** @param {number} code */
function toneOf(code) {
  if (code <= Code.retriggers || code === Code.switched) return STATUSES[code] ?? "abort";
  return code <= Code.missedSignal ? "error" : code <= Code.pending ? "arming" : "idle";
}

/** @param {string} text */
const hint = (text) => element("p", { class: "hint" }, text);

/** @param {number} count @param {number} most */
const rest = (count, most) => (count > most ? [hint(`and ${grouped(count - most)} more`)] : []);

/** @param {Recording} recording @param {number} tick @param {Standing[]} standings @param {TreeNode | undefined} selected */
export function drawPanel(recording, tick, standings, selected) {
  update(byId("incidents"), incidents(recording, tick));
  update(
    byId("selection"),
    selected ? selection(recording, standings, tick, selected) : runningNow(recording, standings, tick),
  );
  update(byId("events"), events(recording, tick));
}

/** @param {Recording} recording @param {number} tick Those of this tick or, since a live page moves fast, of the last that had any. */
function incidents(recording, tick) {
  const lists = [recording.aborts, recording.errors];
  const latest = recording.neighbour(tick + 1, -1, lists);
  if (latest === undefined) return [element("h2", {}, "Aborts and errors"), hint("None so far.")];
  const records = lists.flatMap((list) => recording.during(list, latest)).sort((a, b) => a - b);
  const cards = records.slice(0, MOST_INCIDENTS).map((record) => {
    const [title, words] = [INCIDENT_TITLES[recording.code(record)], inWords(whyIncident(recording, record))];
    const tone = toneOf(recording.code(record)) === "error" ? "error" : "abort";
    return element("p", { class: "incident", "data-status": tone }, element("b", {}, title), ...words);
  });
  const heading = latest === tick ? ["In this tick"] : ["Last abort or error: ", tickLink(latest)];
  // Aborts are everyday, and would hide an error.
  const error = recording.neighbour(tick + 1, -1, [recording.errors]) ?? latest;
  const earlier = error < latest ? [element("p", { class: "hint" }, "Last error: ", tickLink(error))] : [];
  return [element("h2", {}, ...heading), ...cards, ...rest(records.length, MOST_INCIDENTS), ...earlier];
}

/** @param {Recording} recording @param {Standing[]} standings @param {number} tick */
function runningNow(recording, standings, tick) {
  const runs = (/** @type {TreeNode} */ { index }) => standings[index].status === "running";
  const ends = recording.nodes.filter((node) => runs(node) && !node.children.some(runs));
  const working = ends.filter(({ about }) => about.kind !== "Loop");
  const repeated = ends.filter(({ about }) => about.kind === "Loop").map((loop) => lastInside(standings, loop));
  const nothing = hint(recording.isTraced(tick) ? "Nothing." : "Not known: tracing was off.");
  return [
    element("h2", {}, "Running"),
    ...(ends.length ? [] : [nothing]),
    ...(working.length ? [element("p", {}, ...nodeLinks(working, 12))] : []),
    ...(repeated.length ? [element("p", {}, "Waiting to repeat, after ", ...nodeLinks(repeated, 12))] : []),
    hint("Select a node to see why it did or did not run, its source line, and what it can abort."),
  ];
}

/** @param {Standing[]} standings @param {TreeNode} node @returns {TreeNode} The innermost node that ran last in it. */
function lastInside(standings, node) {
  const ran = node.children.filter(({ index }) => standings[index].status !== "idle");
  const last = ran.sort((a, b) => standings[a.index].record - standings[b.index].record).at(-1);
  return last ? lastInside(standings, last) : node;
}

/** @param {Recording} recording @param {number} tick @param {TreeNode} node Its own values, and its children's scores. */
function valuesOf(recording, tick, node) {
  /** @param {import("./dom.js").Content} title @param {TreeNode} of @param {number} code */
  const line = (title, of, code) => {
    const values = recording.isTraced(tick) && recording.valuesBefore(of, code, recording.end(tick));
    return values ? [element("p", { class: "value" }, title, ": ", element("code", { class: "values" }, values))] : [];
  };
  return [
    ...Object.entries(VALUE_TITLES).flatMap(([title, code]) => line(title, node, code)),
    ...node.children.flatMap((child) => line(nodeLink(child), child, Code.score)),
  ];
}

/** @param {Recording} recording @param {Standing[]} standings @param {number} tick @param {TreeNode} node */
function selection(recording, standings, tick, node) {
  const { heading, source, docs } = node.about;
  const { own, later } = node.reach();
  const parts = [
    element("h2", {}, "Selected"),
    element("code", { class: "heading" }, heading),
    element("p", { id: "standing" }, ...inWords(whyStanding(recording, standings, tick, node))),
    ...remarksOn(recording, standings, tick, node).map((remark) =>
      element("p", { class: "remark" }, ...inWords(remark)),
    ),
  ];
  if (node.mode && node.mode !== "self" && recording.isTraced(tick) && standings[node.index].status !== "running") {
    parts.push(element("p", { id: "arming" }, ...inWords(whyWaiting(recording, standings, tick, node))));
  }
  parts.push(
    ...valuesOf(recording, tick, node),
    ...(docs ? [element("p", { class: "docs" }, docs)] : []),
    element("small", { id: "path" }, node.path),
    element("code", { class: "source" }, source),
  );
  if (node.isGate) {
    parts.push(element("h3", {}, "Can abort"));
    if (own.length) parts.push(element("p", {}, "Its own child: ", ...nodeLinks(own)));
    if (later.length) parts.push(element("p", {}, "Later branches: ", ...nodeLinks(later, 12)));
    const why = node.mode ? "no selector around it has a later branch" : "it tests only on entry";
    if (!own.length && !later.length) parts.push(hint(`Nothing: ${why}.`));
  }
  return parts;
}

/** @param {Recording} recording @param {number} tick */
function events(recording, tick) {
  const latest = recording.neighbour(tick + 1, -1);
  if (latest === undefined) return [];
  const start = recording.end(latest - 1);
  const records = Array.from({ length: recording.end(latest) - start }, (_, offset) => start + offset);
  const items = records.slice(0, MOST_EVENTS).map((record) => {
    const isPassedOn = recording.code(record) === Code.timedOut && !recording.isTimeout(record);
    const code = isPassedOn ? Code.failed : recording.code(record);
    const values = recording.isValues(record) ? ` ${recording.texts.get(record) || "nothing that can be shown"}` : "";
    return element(
      "li",
      { class: "event", "data-status": toneOf(code) },
      nodeLink(recording.node(record)),
      element("span", {}, VERBS[CODE_NAMES[code]] + values),
    );
  });
  const heading = latest === tick ? ["Events in this tick"] : ["No change since ", tickLink(latest)];
  return [element("h2", {}, ...heading), element("ol", {}, ...items), ...rest(records.length, MOST_EVENTS)];
}
