// Puts reasons into words. Nodes and ticks in a sentence are links.

import { element, grouped } from "./dom.js";

/** @import { Content } from "./dom.js" */
/** @import { Facts, Reading, Reason, Since, Victims } from "./reasons.js" */
/** @import { TreeNode } from "./tree.js" */

/** @typedef {Content | Content[] | false | undefined} Part */

/** @param {TreeNode} node */
export const nodeLink = (node) => element("a", { href: "#", "data-node": node.index }, node.label);

/** @param {number} tick */
export const tickLink = (tick) => element("a", { href: "#", "data-tick": tick }, `tick ${grouped(tick)}`);

/** @param {TreeNode[]} nodes @returns {Content[]} */
export function nodeLinks(nodes, most = 6) {
  const links = nodes
    .slice(0, most)
    .flatMap((node) => [", ", nodeLink(node)])
    .slice(1);
  return nodes.length > most ? [...links, ` and ${nodes.length - most} more`] : links;
}

/** @param {TemplateStringsArray} texts @param {Part[]} parts @returns {Content[]} */
const words = (texts, ...parts) => texts.flatMap((text, index) => [text, parts[index] || []].flat());

/** @param {string} text */
const code = (text) => element("code", {}, text);

/** @param {Since} start */
const since = (start) => words`since ${start.isInherited && "before tracing started in "}${tickLink(start.since)}`;

/** @param {string} values */
const aside = (values) => values !== "" && words` (${element("code", { class: "values" }, values)})`;

/**
 * A condition, a verb, and the value that it has, as written, when the node's test passes or does not.
 * @param {Reading} reading @param {string} verb @param {boolean} passes
 */
function tested({ node, values }, verb, passes, text = node.about.arguments) {
  const isInverted = node.attribute("invert") !== undefined;
  const note = isInverted && ", which the guard inverts";
  return words`${code(text)} ${verb} ${String(passes !== isInverted)}${aside(values)}${note}`;
}

/** @param {Reading} reading @param {string} verb @param {boolean} passes The same, of what an observer tests. */
function observed(reading, verb, passes) {
  const instead = reading.node.attribute("evaluate_for_observer");
  // The look before may have been at the entry condition, so this one need not have changed.
  return tested(reading, instead !== undefined && verb === "turned" ? "was" : verb, passes, instead);
}

/** @param {Victims | undefined} victims */
function halted(victims) {
  if (!victims) return "what was running";
  const { branch, leaves } = victims;
  return leaves.includes(branch) || !leaves.length
    ? [nodeLink(branch)]
    : words`${nodeLink(branch)} (at ${nodeLinks(leaves)})`;
}

/** @param {TreeNode} guard @param {[string, string][]} options The words for those of the options that it has. */
const ifGiven = (guard, options) =>
  options.filter(([option]) => guard.attribute(option) !== undefined).map(([, text]) => text);

/** @param {TreeNode} guard */
function pace(guard) {
  const rate = guard.attribute("polling_rate");
  return rate !== undefined && words` It looks every ${code(rate)}.`;
}

/** @param {Reading} gate */
function isShut(gate) {
  const link = nodeLink(gate.node);
  if (gate.node.isCooldown) return words` ${link} is cooling down.`;
  // The arguments of a leaf are not its condition.
  const isLeaf = !gate.node.isGate && !gate.node.is("condition");
  return isLeaf
    ? words` ${link} was false${aside(gate.values)}.`
    : words` ${link} is shut: ${tested(gate, "was", false)}.`;
}

const ENDINGS = { idle: "", running: "", success: "Succeeded", failure: "Failed", halted: "Halted" };

/** @type {{ [Kind in keyof Facts]: (facts: Facts[Kind]) => Content[] }} */
const SENTENCES = {
  abortsLower: ({ cause, outcome }) => words`${inWords(cause)}, so ${inWords(outcome)}`,
  abortsSelf: (facts) => {
    const cause = facts.error === undefined ? observed(facts, "turned", false) : "Its condition erred";
    return words`${cause}, so ${nodeLink(facts.node)} halted ${halted(facts.victims)} and failed.`;
  },
  retriggers: (facts) =>
    words`A signal fired while ${observed(facts, "stayed", true)}, so ${nodeLink(facts.node)} halted ${halted(facts.victims)} and started again.`,
  timedOut: ({ node, victims }) => words`${nodeLink(node)} ran out${victims && words` and halted ${halted(victims)}`}.`,
  opened: ({ node, victims }) => words`${nodeLink(node)} was open, so the selector halted ${halted(victims)} for it.`,
  outscored: ({ node, values, victims }) =>
    words`${nodeLink(node)} was open and had a better score${aside(values)}, so the selector halted ${halted(victims)} for it.`,
  armChanged: ({ node, values, victims }) =>
    words`Another arm of ${nodeLink(node)} matched${aside(values)}, so it halted ${halted(victims)}.`,
  brokeOff: ({ node, child, victims }) =>
    words`${nodeLink(child)} failed when it was run again, so ${nodeLink(node)} halted ${halted(victims)}.`,
  erred: ({ node, error }) => words`${nodeLink(node)}: ${error}`,
  missedSignal: ({ node }) =>
    words`The condition of ${nodeLink(node)} changed, but none of its signals fired. Add what it reads to ${code("observe")}.`,

  turnedTrue: (facts) => (facts.node.isCooldown ? words`The cooldown ended` : observed(facts, "turned", true)),
  renewed: (facts) => {
    const causes = ifGiven(facts.node, [
      ["retrigger", "a signal fired"],
      ["retry_after", "its time to retry came"],
    ]);
    return words`${observed(facts, "stayed", true)}, and ${causes.join(" or ")}`;
  },
  gatesOpened: (facts) =>
    words`An abort had been pending ${since(facts)}${aside(facts.values)}, and now the gates on its way are open`,
  tookOver: ({ node, victims }) => words`${nodeLink(node)} took over and halted ${halted(victims)}.`,
  refusedAfterAll: ({ node, victims }) =>
    words`${nodeLink(node)} halted ${halted(victims)}. But by the time it was entered, it was shut again.`,
  onItsWay: ({ node, victims, branch, tick }) => {
    const arrival = tick === undefined ? "has not reached it yet" : words`reached it in ${tickLink(tick)}`;
    return words`${nodeLink(node)} halted ${halted(victims)}. Its branch ${nodeLink(branch)} started again, and ${arrival}.`;
  },
  neverReached: ({ node, victims, branch, end }) =>
    words`${nodeLink(node)} halted ${halted(victims)}. But its branch ${nodeLink(branch)} was over before reaching it: ${inWords(end)}`,
  notEntered: ({ node, victims, branch }) =>
    words`${nodeLink(node)} began to halt ${halted(victims)}. Its branch ${nodeLink(branch)} has to wait for that to end, and has not been entered.`,

  running: (facts) => words`Running ${since(facts)}.`,
  over: ({ status, tick, why }) => words`${ENDINGS[status]} in ${tickLink(tick)}.${why && words` ${inWords(why)}`}`,
  outranked: ({ by, before }) =>
    words`Outranked by ${nodeLink(by)}, an earlier branch that is running.${before && words` Before that: ${inWords(before)}`}`,
  notReached: ({ why }) => words`Not reached. ${inWords(why)}`,
  at: ({ node, why }) => words`${nodeLink(node)}: ${inWords(why)}`,
  elsewhere: ({ node, child, isRunning }) =>
    words`${nodeLink(node)} ${isRunning ? "is at" : "last ran"} ${nodeLink(child)}.`,
  notStarted: () => words`The tree is not running.`,
  notRecorded: () => words`Not known: tracing was off.`,

  stopping: ({ tick }) => words`It is being halted: its clean-up began in ${tickLink(tick)}, and has not ended.`,
  heldUp: ({ tick }) => words`In ${tickLink(tick)} it began to wait for an uninterruptible section.`,
  resumed: () => words`It went on from the place that it had kept.`,
  keptPlace: () => words`It kept its place.`,
  usedEvent: () => words`It used the event up.`,
  passedOver: () => words`It failed while it was open, and such a branch is passed over until it has been shut.`,
  closed: ({ shut }) => words`When its selector last found something shut in it:${shut.flatMap(isShut)}`,

  tested: (facts) => words`${tested(facts, "was", facts.holds)}.`,
  refused: (facts) => words`It refused entry: ${tested(facts, "was", false)}.`,
  coolingDown: () => words`It was still cooling down.`,
  noIterations: () => words`It had no iteration to run.`,
  childEnded: ({ child, status, origin }) => {
    if (origin?.kind !== "at") return words`${nodeLink(child)} had ${ENDINGS[status].toLowerCase()}.`;
    const why = origin.why.kind === "over" ? origin.why.why : undefined;
    const source = origin.node !== child && words`, at ${nodeLink(origin.node)}`;
    return words`${nodeLink(child)} had failed${source}.${why && words` ${inWords(why)}`}`;
  },
  decided: ({ node, child }) => words`The end of ${nodeLink(child)} decided ${nodeLink(node)}.`,
  haltedBy: ({ node }) => words`${nodeLink(node)} halted it.`,
  haltedFromAround: ({ node }) => words`It was halted by ${nodeLink(node)}, or by something around that.`,
  withControl: ({ node, why }) => words`So was ${nodeLink(node)}, a control node around it. ${inWords(why)}`,
  haltedFromOutside: ({ afterError }) =>
    words`The whole tree was halted from outside${afterError && ", or by a panic that it let through"}.`,

  unarmed: ({ hasEnded }) =>
    hasEnded
      ? words`Not armed, although it has ended: a binding that it names is gone, one of its periods erred, a reactive sequence around it started over, or the tree was reset.`
      : words`Not armed: it has not ended since it, or a node around it, was entered.`,
  asleepOutranked: ({ by }) => words`Armed, but it does not look while it is outranked by ${nodeLink(by)}.`,
  asleep: ({ under }) =>
    words`Armed, but it looks only while a later branch of a selector runs.${under && words` The nearest running node around it is ${nodeLink(under)}.`}`,
  awaitsTrue: (facts) =>
    facts.node.isCooldown
      ? words`Armed: it fires when the cooldown ends.`
      : words`Armed: it fires when ${observed({ ...facts, values: "" }, "turns", true)}.${pace(facts.node)}`,
  stillTrue: ({ node, mayRetry }) => {
    if (node.isCooldown) return words`Armed, but it was ready all along, which does not fire it.`;
    const ways = [
      "a change",
      ...ifGiven(node, [["retrigger", "a signal"]]),
      ...(mayRetry ? ["its time to retry"] : []),
    ];
    return words`Armed, but ${observed({ node, values: "" }, "has stayed", true)} since it ended, and only ${ways.join(" or ")} fires it.`;
  },
  pending: ({ shut, gates, ...start }) => {
    const known = shut.flatMap(isShut);
    const suspects = gates.length > 0 && words` It waits for these gates to be open together: ${nodeLinks(gates)}.`;
    return words`Its abort has been pending ${since(start)}.${known.length ? known : suspects}`;
  },
};

/** @param {Reason} reason @returns {Content[]} */
export const inWords = (reason) => /** @type {(facts: Reason) => Content[]} */ (SENTENCES[reason.kind])(reason);
