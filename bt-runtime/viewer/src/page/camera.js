// Which part of the tree is in the window.

import { byId, clamp } from "./dom.js";

const MARGIN = 20;
/** The legend lies over the bottom of the stage. */
const LEGEND_HEIGHT = 30;
/** A pointer that has moved less than this is clicking. */
const DRAG_PIXELS = 4;
const AIMING_MILLIS = 3000;

export class Camera {
  #stage = byId("stage");
  #world = byId("world");
  #x = 0;
  #y = 0;
  #scale = 1;
  #pressed = { x: 0, y: 0 };
  #pointedAt = -Infinity;
  /** Whether the user has chosen the view since it was last fitted. */
  isSteered = false;

  constructor() {
    this.#stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(2 ** (-pixels / (event.ctrlKey ? 100 : 500)), event.clientX, event.clientY);
    });
    this.#stage.addEventListener("pointermove", (event) => {
      this.#pointedAt = performance.now();
      if (!event.buttons) return;
      const isDragging = this.#stage.hasPointerCapture(event.pointerId);
      if (isDragging || Math.hypot(event.clientX - this.#pressed.x, event.clientY - this.#pressed.y) > DRAG_PIXELS) {
        // The capture also keeps the release from clicking a node.
        this.#stage.setPointerCapture(event.pointerId);
        this.isSteered = true;
        this.pan(event.clientX - this.#pressed.x, event.clientY - this.#pressed.y);
        this.#pressed = { x: event.clientX, y: event.clientY };
      }
    });
    for (const type of /** @type {const} */ (["pointerdown", "pointerenter"])) {
      this.#stage.addEventListener(type, (event) => (this.#pressed = { x: event.clientX, y: event.clientY }));
    }
  }

  /** Whether the pointer may be on its way to a node. */
  get isAimedAt() {
    return this.#stage.matches(":hover") && performance.now() < this.#pointedAt + AIMING_MILLIS;
  }

  /** @param {number} right @param {number} down */
  pan(right, down) {
    this.#x += right;
    this.#y += down;
    this.#world.style.transform = `translate(${Math.round(this.#x)}px, ${Math.round(this.#y)}px) scale(${this.#scale})`;
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] The point of the window that stays put. */
  zoom(factor, x, y) {
    const { left, top, width, height } = this.#stage.getBoundingClientRect();
    const [fixedX, fixedY] = [(x ?? left + width / 2) - left, (y ?? top + height / 2) - top];
    const change = clamp(this.#scale * factor, 0.02, 3) / this.#scale;
    this.#scale *= change;
    this.isSteered = true;
    this.pan((fixedX - this.#x) * (1 - change), (fixedY - this.#y) * (1 - change));
  }

  /** @param {{ width: number, height: number }} size The scale at which all of it is seen. */
  scaleToFit({ width, height }) {
    const { clientWidth, clientHeight } = this.#stage;
    return Math.min(1.15, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN - LEGEND_HEIGHT) / height);
  }

  /** @param {{ width: number, height: number }} size */
  fit(size, leastScale = 0.02) {
    this.isSteered = false;
    this.#scale = Math.max(leastScale, this.scaleToFit(size));
    this.#x = (this.#stage.clientWidth - size.width * this.#scale) / 2;
    this.#y = (this.#stage.clientHeight - LEGEND_HEIGHT - size.height * this.#scale) / 2;
    this.pan(0, 0);
  }

  /** @param {{ width: number, height: number }} size Shows as much of the tree as there is room for, with the least move. */
  fill({ width, height }) {
    /** @param {number} at @param {number} room */
    const nudge = (at, room) => clamp(at, Math.min(room - MARGIN, MARGIN), Math.max(room - MARGIN, MARGIN)) - at;
    const { clientWidth, clientHeight } = this.#stage;
    this.pan(
      nudge(this.#x, clientWidth - width * this.#scale),
      nudge(this.#y, clientHeight - LEGEND_HEIGHT - height * this.#scale),
    );
  }

  /** @param {Element} target It is brought to the middle, at full size or more. */
  zoomTo(target) {
    this.zoom(Math.max(1, 1 / this.#scale));
    const [inner, outer] = [target.getBoundingClientRect(), this.#stage.getBoundingClientRect()];
    this.pan(
      (outer.left + outer.right - inner.left - inner.right) / 2,
      (outer.top + outer.bottom - inner.top - inner.bottom) / 2,
    );
  }

  /** @param {Element} target It is brought to the middle, on each axis on which it is out of sight. */
  reveal(target) {
    const [inner, outer] = [target.getBoundingClientRect(), this.#stage.getBoundingClientRect()];
    const isBeside = inner.left < outer.left || inner.right > outer.right;
    const isBeyond = inner.top < outer.top || inner.bottom > outer.bottom - LEGEND_HEIGHT;
    this.pan(
      isBeside ? (outer.left + outer.right - inner.left - inner.right) / 2 : 0,
      isBeyond ? (outer.top + outer.bottom - inner.top - inner.bottom) / 2 : 0,
    );
  }
}
