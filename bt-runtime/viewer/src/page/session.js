// What the user is looking at: the agent, the tick, the selected node and the folds.

import { Camera } from "./camera.js";
import { byId, clamp } from "./dom.js";
import { drawPanel } from "./panel.js";
import { Code, Recording } from "./recording.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

/** @import { Agent } from "./game.js" */
/** @import { TreeNode } from "./tree.js" */

/** Text that is smaller than this cannot be read. */
const READABLE_SCALE = 0.85;
const PLAY_MILLIS = 350;
/** While time moves, the focus changes the layout at most this often, and folds a branch only this long after it ran. */
const STEADY_MILLIS = 1000;
const LINGER_MILLIS = 5000;

const NOTHING = new Recording([], 0);

export class Session {
  /** @type {Agent | undefined} */
  agent;
  recording = NOTHING;
  camera = new Camera();
  #stage = new Stage();
  #timeline = new Timeline(
    (tick) => this.seek(tick),
    () => this.draw(),
  );
  tick = 0;
  /** @type {TreeNode | undefined} */
  selected;
  /** @type {Set<TreeNode>} */
  #folded = new Set();
  /** Whether all but the running path is folded, tick by tick. */
  #isFocused = false;
  /** @type {"paused" | "playing" | "following"} */
  #motion;
  /** @type {import("./tree.js").Described[] | undefined} The tree that is laid out. */
  #described;
  /** @type {number | undefined} The time to go to, once the agent's history has come. */
  #soughtMillis;
  /** @type {Map<number, number>} When the focus last needed each node open. */
  #neededAt = new Map();
  #focusedAt = 0;
  /** Whether a draw has been put off. */
  #isStale = false;
  /** While the pointer is pressed nothing is drawn, so that the release finds what the press did. */
  isPressed = false;
  #onDraw;

  /** @param {boolean} isLive @param {() => void} onDraw */
  constructor(isLive, onDraw) {
    this.isLive = isLive;
    this.#motion = isLive ? "following" : "paused";
    this.#onDraw = onDraw;
    setInterval(() => (this.#motion === "playing" ? this.#playOn() : this.#isStale && this.draw()), PLAY_MILLIS);
  }

  get isFollowing() {
    return this.#motion === "following";
  }

  get isPaused() {
    return this.#motion === "paused";
  }

  /** @param {Agent} agent It is shown at the same time as the last one, or at its end if that was. @param {boolean} isOfLatestRun */
  show(agent, isOfLatestRun) {
    if (agent === this.agent) return;
    const isAtEnd = agent.run !== this.agent?.run || this.tick === this.recording.last;
    this.#soughtMillis = isAtEnd ? Infinity : this.recording.time(this.tick).millis;
    if (!isOfLatestRun || agent.latest !== agent) this.#motion = "paused";
    this.agent?.dropIndex();
    this.agent = agent;
    this.#neededAt.clear();
    this.#focusedAt = -Infinity;
    this.refresh();
  }

  /** Takes in what has come of the agent's history. */
  refresh() {
    const [recording, before] = [this.agent?.recording ?? NOTHING, this.recording];
    const { nodes, first, last } = (this.recording = recording);
    byId("world").style.visibility = nodes.length ? "" : "hidden";
    if (nodes.length) {
      if (this.#soughtMillis !== undefined) this.tick = recording.tickAt(this.#soughtMillis);
      this.#soughtMillis = undefined;
      this.tick = this.isFollowing ? last : clamp(this.tick, first, last);
      if (this.agent?.tree !== this.#described) {
        this.#open();
      } else if (recording !== before) {
        this.selected &&= nodes[this.selected.index];
        this.#fold([...this.#folded].map(({ index }) => nodes[index]));
      }
    }
    this.draw();
  }

  #open() {
    this.#described = this.agent?.tree;
    this.selected = undefined;
    this.#fold([]);
    this.#isFocused = this.camera.scaleToFit(this.#stage.size) < READABLE_SCALE;
    this.#frame();
  }

  /** Fits what is unfolded in the window, as far as it can then be read. */
  #frame() {
    this.#neededAt.clear();
    const target = this.#isFocused ? this.#focus(this.recording.standings(this.tick), [], true) : undefined;
    this.camera.fit(this.#stage.size, READABLE_SCALE);
    this.#reveal(target);
  }

  draw() {
    this.#isStale = this.isPressed;
    if (this.isPressed) return;
    const { recording, tick } = this;
    const [standings, selected] = [recording.standings(tick), recording.nodes.length ? this.selected : undefined];
    if (recording.nodes.length) {
      const aborts = recording.during(recording.aborts, tick);
      const read = (/** @type {number} */ abort) => recording.valuesBefore(recording.node(abort), Code.read, abort);
      const blamed = new Map(aborts.map((abort) => [recording.node(abort), read(abort)]));
      if (this.#isFocused) this.#focus(standings, [...blamed.keys()], this.isPaused);
      this.#stage.paint(standings, blamed, selected);
    }
    this.#timeline.draw(recording, tick, selected);
    drawPanel(recording, tick, standings, selected);
    byId("play").textContent = this.isPaused ? "Play" : "Pause";
    byId("focus").ariaPressed = String(this.#isFocused);
    this.#onDraw();
  }

  /**
   * Folds all but the running path, the blamed nodes and the selected one. The zoom stays as it is.
   * @param {import("./recording.js").Standing[]} standings @param {TreeNode[]} blamed @param {boolean} isUrgent
   * @returns {TreeNode | undefined} The node that most needs to be in sight.
   */
  #focus(standings, blamed, isUrgent) {
    const [{ nodes }, now] = [this.recording, performance.now()];
    const others = this.selected ? [this.selected, ...blamed] : blamed;
    const running = nodes.filter(({ index }) => standings[index].status === "running");
    // A loop over actions that take no time has nothing running in it.
    const working = running.find((node) => !node.children.length);
    const recent = working ? [] : nodes.filter(({ index, children }) => !children.length && standings[index].isRecent);
    if (this.isPaused) this.#neededAt.clear();
    const needed = [nodes[0], ...running, ...[...others, ...recent].flatMap((node) => node.ancestors())];
    for (const { index } of needed) this.#neededAt.set(index, now);
    const isOpen = (/** @type {TreeNode} */ { index }) =>
      now - (this.#neededAt.get(index) ?? -Infinity) < LINGER_MILLIS;
    const folded = nodes.filter((node) => node.isFoldable && !isOpen(node));
    const target = others[0] ?? working ?? recent[0] ?? running.at(-1);

    if (folded.length === this.#folded.size && folded.every((node) => this.#folded.has(node))) return target;
    this.#isStale = !isUrgent && (this.camera.isAimedAt || now < this.#focusedAt + STEADY_MILLIS);
    if (this.#isStale) return target;
    this.#focusedAt = now;
    this.#keepInPlace(this.selected ?? nodes[0], () => this.#fold(folded));
    if (!this.camera.isSteered && !this.selected) this.#reveal(target);
    return target;
  }

  /** @param {TreeNode} node @param {() => void} layOut */
  #keepInPlace(node, layOut) {
    const place = () => this.#stage.rowOf(node)?.getBoundingClientRect() ?? new DOMRect();
    const before = place();
    layOut();
    const after = place();
    this.camera.pan(before.left - after.left, before.top - after.top);
  }

  /** @param {Iterable<TreeNode>} nodes */
  #fold(nodes) {
    this.#folded = new Set(nodes);
    this.#stage.layOut(this.recording.nodes[0], this.#folded);
  }

  /** @param {TreeNode | undefined} node */
  #reveal(node) {
    const row = node && this.#stage.rowOf(node);
    if (row) this.camera.reveal(row);
    if (this.#isFocused && !this.selected) this.camera.fill(this.#stage.size);
  }

  fit() {
    this.camera.fit(this.#stage.size);
  }

  /** @param {number | undefined} tick */
  seek(tick) {
    if (tick === undefined) return;
    this.#motion = "paused";
    this.tick = clamp(tick, this.recording.first, this.recording.last);
    this.draw();
    const [abort] = this.recording.during(this.recording.aborts, this.tick);
    if (abort !== undefined && !this.selected) this.#reveal(this.recording.node(abort));
  }

  /** @param {-1 | 1} direction @param {number[][]} [lists] To the nearest tick with one of these records, or with any. */
  skip(direction, lists) {
    this.seek(this.recording.neighbour(this.tick, direction, lists));
  }

  seekLatest() {
    this.#motion = this.isLive ? "following" : "paused";
    this.tick = this.recording.last;
    this.draw();
  }

  togglePlay() {
    if (this.#motion === "paused" && !this.isLive && this.tick === this.recording.last)
      this.tick = this.recording.first;
    this.#motion = this.#motion === "paused" ? "playing" : "paused";
    this.draw();
  }

  #playOn() {
    const next = this.recording.neighbour(this.tick, 1);
    if (next === undefined) return this.seekLatest();
    this.tick = next;
    this.draw();
  }

  /** @param {TreeNode | undefined} node */
  select(node) {
    if (!this.recording.nodes.length) return;
    this.selected = node;
    if (node && !this.#stage.rows.has(node)) {
      this.#fold([...this.#folded].filter((folded) => folded === node || !folded.contains(node)));
    }
    this.draw();
    this.#reveal(node);
  }

  /** @param {-1 | 1} direction */
  selectNeighbour(direction) {
    const visible = [...this.#stage.rows.keys()];
    const at = this.selected ? visible.indexOf(this.selected) + direction : 0;
    this.select(visible[clamp(at, 0, visible.length - 1)]);
  }

  /** @param {TreeNode} node */
  zoomTo(node) {
    this.select(node);
    const row = this.#stage.rowOf(node);
    if (row) this.camera.zoomTo(row);
  }

  /** @param {TreeNode | undefined} node It stays where it is on the screen. */
  toggleFold(node) {
    if (!node?.isFoldable) return;
    this.#isFocused = false;
    if (!this.#folded.delete(node)) this.#folded.add(node);
    this.#keepInPlace(node, () => this.#fold(this.#folded));
    this.draw();
  }

  /** @param {(node: TreeNode) => boolean} isFolded */
  foldAll(isFolded) {
    this.#isFocused = false;
    this.#fold(this.recording.nodes.filter(isFolded));
    this.fit();
    this.draw();
  }

  toggleFocus() {
    if (this.#isFocused) return this.foldAll(() => false);
    if (!this.recording.nodes.length) return;
    this.#isFocused = true;
    this.#frame();
    this.draw();
  }
}
