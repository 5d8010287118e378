// Draws the tree from left to right, with priority from top to bottom. A node and its only child share a card.

import { byId, element, svgPath } from "./dom.js";
import { Code } from "./recording.js";

/** @import { Standing } from "./recording.js" */
/** @import { TreeNode } from "./tree.js" */
/** @typedef {{ nodes: TreeNode[], box: HTMLElement, children: Card[], width: number, height: number, left: number, top: number }} Card */

const COLUMN_GAP = 28;
const SIBLING_GAP = 12;
const COUSIN_GAP = 26;

export class Stage {
  /** @type {Map<TreeNode, HTMLElement>} The visible nodes, in pre-order. */
  rows = new Map();
  /** @type {Map<TreeNode, Element>} The edge that leads to each card's first node. */
  #edges = new Map();
  size = { width: 1, height: 1 };

  /** @param {TreeNode | undefined} root @param {Set<TreeNode>} folded */
  layOut(root, folded) {
    this.rows.clear();
    this.#edges.clear();
    byId("cards").replaceChildren();
    if (root) this.#place(d3.hierarchy(this.#card(root, folded)));
    byId("edges").replaceChildren(...this.#edges.values());
  }

  /** @param {TreeNode} first @param {Set<TreeNode>} folded @returns {Card} */
  #card(first, folded) {
    const inside = (/** @type {TreeNode} */ node) => (folded.has(node) ? [] : node.children);
    const nodes = [first];
    let children = inside(first);
    for (; children.length === 1; children = inside(children[0])) nodes.push(children[0]);
    const box = element("div", { class: "card" }, ...nodes.map((node) => this.#row(node, folded.has(node))));
    byId("cards").append(box);
    return {
      nodes,
      box,
      children: children.map((child) => this.#card(child, folded)),
      width: 0,
      height: 0,
      left: 0,
      top: 0,
    };
  }

  /** @param {TreeNode} node @param {boolean} isFolded */
  #row(node, isFolded) {
    const { heading, source, kind } = node.about;
    const [caption, detail] = captions(node);
    const tags = element("span", { class: "tags" });
    if (node.mode) tags.append(element("span", { class: `mode ${node.mode}` }, node.mode.replace("_priority", "")));
    if (node.isFoldable) {
      const attributes = { class: "fold", "data-fold": node.index, tabindex: -1, "aria-expanded": String(!isFolded) };
      tags.append(element("button", attributes, isFolded ? `+${node.end - node.index - 1}` : "−"));
    }
    const row = element(
      "div",
      { class: "node", "data-node": node.index, "data-status": "idle", title: `${heading}\n${source}` },
      element("b", {}, caption),
      element("code", {}, detail),
      tags,
    );
    const classes = { guard: kind === "Guard", subtree: kind === "Tree", named: node.isNamed, folded: isFolded };
    for (const [name, isOn] of Object.entries(classes)) row.classList.toggle(name, isOn);
    this.rows.set(node, row);
    return row;
  }

  /** @param {import("d3-hierarchy").HierarchyNode<Card>} root */
  #place(root) {
    /** @type {number[]} */
    const widths = [];
    for (const { data: card, depth } of root) {
      [card.width, card.height] = [card.box.offsetWidth, card.box.offsetHeight];
      widths[depth] = Math.max(widths[depth] ?? 0, card.width);
    }
    const lefts = [0];
    widths.forEach((width, depth) => lefts.push(lefts[depth] + width + COLUMN_GAP));

    /** @type {import("d3-hierarchy").TreeLayout<Card>} */
    const layout = d3.tree();
    layout.separation(
      (a, b) => (a.data.height + b.data.height) / 2 + (a.parent === b.parent ? SIBLING_GAP : COUSIN_GAP),
    );
    const placed = layout.nodeSize([1, 1])(root).descendants();
    const top = Math.min(...placed.map(({ x, data }) => x - data.height / 2));
    const bottom = Math.max(...placed.map(({ x, data }) => x + data.height / 2));
    this.size = { width: lefts[widths.length] - COLUMN_GAP, height: bottom - top };

    for (const { data: card, x, depth, parent } of placed) {
      [card.left, card.top] = [lefts[depth], Math.round(x - card.height / 2 - top)];
      Object.assign(card.box.style, { left: `${card.left}px`, top: `${card.top}px` });
      if (parent) this.#edges.set(card.nodes[0], edgeBetween(parent.data, card));
    }
  }

  /** @param {TreeNode} node Its row, or that of the folded node that hides it. */
  rowOf(node) {
    const visible = [node, ...node.ancestors()].find((candidate) => this.rows.has(candidate));
    return visible && this.rows.get(visible);
  }

  /** @param {Standing[]} standings @param {Map<TreeNode, string>} blamed With what each read. @param {TreeNode | undefined} selected */
  paint(standings, blamed, selected) {
    const branches = Object.values(selected?.reach() ?? {}).flat();
    const blamedRows = new Set([...blamed.keys()].map((node) => this.rowOf(node)));
    const selectedRow = selected && this.rowOf(selected);
    for (const [node, row] of this.rows) {
      const { status, isRecent, arming } = standings[node.index];
      if (row.dataset.status !== status) {
        row.dataset.status = status;
        const edge = this.#edges.get(node);
        edge?.setAttribute("data-status", status);
        // Siblings' edges share a trunk, on which the running one must lie on top.
        if (edge) byId("edges")[status === "running" ? "append" : "prepend"](edge);
      }
      row.classList.toggle("recent", isRecent);
      row.classList.toggle("armed", arming !== Code.unarmed);
      row.classList.toggle("blamed", blamedRows.has(row));
      if ((row.dataset.values ?? "") !== (blamed.get(node) ?? "")) row.dataset.values = blamed.get(node) ?? "";
      row.classList.toggle("selected", row === selectedRow);
      row.classList.toggle(
        "reach",
        branches.some((branch) => branch.contains(node)),
      );
    }
  }
}

/** @param {TreeNode} node Its heading in two parts. Of an observer's options, only the mode has room. */
function captions(node) {
  const { title, heading, arguments: given } = node.about;
  const split = node.isNamed ? title.lastIndexOf(": ") : title.length;
  const detail = node.isNamed ? heading.slice(split + 2) : heading.slice(split + 1, -1);
  const watched = node.attribute("invert") === undefined ? given : `not ${given}`;
  return [title.slice(0, split), node.mode ? watched : detail];
}

/** @param {Card} from @param {Card} to From the last row of one card to the first of the other. */
function edgeBetween(from, to) {
  const [x1, y1, x2, y2] = [from.left + from.width, from.top + from.height - 12, to.left, to.top + 12];
  const middle = x2 - COLUMN_GAP / 2;
  const bend = Math.sign(y2 - y1) * Math.min(8, Math.abs(y2 - y1) / 2);
  const corners = `H${middle - 8} Q${middle},${y1} ${middle},${y1 + bend} V${y2 - bend} Q${middle},${y2} ${middle + 8},${y2}`;
  return svgPath({ d: `M${x1},${y1} ${corners} H${x2}` });
}
