// The tree's structure, which is the same in every tick.

/**
 * @typedef {object} Described A node as `batch.rs` describes it.
 * @property {number | null} parent
 * @property {string} name
 * @property {string} keyword
 * @property {string} kind
 * @property {string} title
 * @property {string} heading
 * @property {string} arguments
 * @property {[string, string][]} attributes
 * @property {string} docs
 * @property {string} source
 */

/** @param {TreeNode[]} nodes Those with none of the others inside them, less the loops that only wait. */
export function innermost(nodes) {
  const parents = new Set(nodes.map((node) => node.parent));
  return nodes.filter((node) => !parents.has(node) && node.about.kind !== "Loop").sort((a, b) => a.index - b.index);
}

export class TreeNode {
  /** @type {TreeNode[]} */
  children = [];

  /** @param {Described} about @param {number} index @param {TreeNode | undefined} parent */
  constructor(about, index, parent) {
    this.about = about;
    this.index = index;
    this.parent = parent;
    /** One past the index of its last descendant. */
    this.end = index + 1;
    parent?.children.push(this);
    for (const above of this.ancestors()) above.end = this.end;
  }

  /** @param {Described[]} described In pre-order. */
  static all(described) {
    /** @type {TreeNode[]} */
    const nodes = [];
    described.forEach((about, index) => nodes.push(new TreeNode(about, index, nodes[about.parent ?? -1])));
    return nodes;
  }

  /** @returns {TreeNode[]} Innermost first. */
  ancestors() {
    const found = [];
    for (let above = this.parent; above; above = above.parent) found.push(above);
    return found;
  }

  /** @param {TreeNode} other */
  contains(other) {
    return this.index <= other.index && other.index < this.end;
  }

  /** @param {TreeNode} inner */
  childTowards(inner) {
    return this.children.find((child) => child.contains(inner));
  }

  /** @param {string} keyword Whether it is that built-in node, and not a subtree or a script of that name. */
  is(keyword) {
    return this.about.keyword === keyword && !["Tree", "Control", "Script"].includes(this.about.kind);
  }

  /** @param {string} name */
  attribute(name) {
    return this.about.attributes.find(([key]) => key === name)?.[1];
  }

  /** What a sentence calls it. */
  get label() {
    const { name, keyword, arguments: given } = this.about;
    if (this.isNamed) return name;
    if (!given) return keyword;
    return `${keyword}(${given.length > 32 ? `${given.slice(0, 31)}…` : given})`;
  }

  /** The trees and the named nodes around it, outermost first, and then its parent. */
  get path() {
    const landmarks = this.ancestors().filter(
      (node) => node === this.parent || node.isNamed || node.about.kind === "Tree",
    );
    return landmarks
      .reverse()
      .map(({ label }) => label)
      .join(" › ");
  }

  get isSelector() {
    return this.is("selector") || this.is("fallback");
  }

  /** Whether its children run side by side. */
  get isParallel() {
    return ["parallel", "parallele", "join", "parallel_race"].some((keyword) => this.is(keyword));
  }

  get isReactive() {
    return this.about.kind === "Composite" && this.attribute("reactive") !== undefined;
  }

  /** Whether the program's own code decides its result. */
  get isUserCode() {
    return ["Control", "Script"].includes(this.about.kind);
  }

  get isNamed() {
    return this.about.name !== this.about.keyword && this.about.name.trim() !== "";
  }

  get isSubtree() {
    return this.about.kind === "Tree" && this.parent !== undefined;
  }

  get isFoldable() {
    return this.isSubtree || this.children.length > 1;
  }

  get isCooldown() {
    return this.is("cooldown");
  }

  get isGate() {
    return this.about.kind === "Guard" || this.isCooldown;
  }

  /** Its `observer_abort`, if it observes. */
  get mode() {
    const mode = this.isGate ? this.attribute("observer_abort") : undefined;
    return mode === "none" ? undefined : mode;
  }

  /** @param {TreeNode | undefined} selector The gates that can hold its abort back: those on the way, and those stacked in it. */
  gatesUnder(selector) {
    const gates = this.ancestors()
      .filter((above) => above !== selector && selector?.contains(above))
      .reverse();
    // Its own gate is open while it is pending, unless its observer tests something else.
    if (this.attribute("evaluate_for_observer") !== undefined) gates.push(this);
    for (let inner = this.children[0]; inner?.isGate || inner?.isSubtree; inner = inner.children[0]) gates.push(inner);
    return gates.filter((node) => node.isGate);
  }

  /** The branches that it can abort: its own child, and the later ones of each selector around it. */
  reach() {
    const own = this.mode === "self" || this.mode === "both" ? this.children : [];
    const above = this.mode === "lower_priority" || this.mode === "both" ? this.ancestors() : [];
    const selectors = above.filter((node) => node.isSelector);
    return { own, later: selectors.flatMap(({ children }) => children.filter(({ index }) => index > this.index)) };
  }
}
