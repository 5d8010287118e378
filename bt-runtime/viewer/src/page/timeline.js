// The strip that shows where things happened, and scrubs. Its cost depends on its width, not on the recording's length.

import { byId, clamp, element, grouped, svgPath, update } from "./dom.js";
import { countBelow, STATUSES } from "./recording.js";

/** @import { Recording } from "./recording.js" */
/** @import { TreeNode } from "./tree.js" */

const PIXELS_PER_BAR = 3;
const LEAST_SPAN = 20;
/** A clock that has run for thirty years counts from 1970, as that of `run` does. */
const UNIX_MILLIS = 1e12;

/** @param {Recording} recording @param {number} tick */
function timeOf(recording, tick) {
  const { millis, isExact } = recording.time(tick);
  return (isExact ? "" : "≈ ") + formatMillis(millis);
}

/** @param {number} millis */
function formatMillis(millis) {
  if (millis > UNIX_MILLIS) {
    return new Date(Math.round(millis)).toLocaleTimeString("en-GB", {
      hour: "2-digit",
      minute: "2-digit",
      second: "2-digit",
      fractionalSecondDigits: 3,
    });
  }
  return millis > 0 && millis < 1000 ? `${grouped(millis)} ms` : `${grouped(millis / 1000)} s`;
}

export class Timeline {
  #scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
  /** How many ticks it shows. */
  #span = Infinity;
  #from = 0;
  #to = 0;

  /** @param {(tick: number) => void} seek @param {() => void} redraw */
  constructor(seek, redraw) {
    this.#scrubber.addEventListener("input", () => seek(this.#scrubber.valueAsNumber));
    this.#scrubber.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#span = Math.max(LEAST_SPAN, Math.round((this.#to - this.#from) * 2 ** Math.sign(event.deltaY)));
      this.#from = this.#scrubber.valueAsNumber - Math.round(this.#span / 2);
      redraw();
    });
  }

  /** @param {Recording} recording @param {number} tick @param {TreeNode | undefined} selected */
  draw(recording, tick, selected) {
    const { first, last } = recording;
    if (this.#span >= last - first) this.#span = Infinity;
    const span = Math.min(this.#span, last - first);
    const from = (this.#from = clamp(clamp(this.#from, tick - span, tick), first, last - span));
    const to = (this.#to = from + span);

    Object.assign(this.#scrubber, { min: from, max: to, value: tick });
    byId("playhead").style.left = `${((tick - from + 0.5) / (span + 1)) * 100}%`;
    byId("axis-from").textContent =
      `tick ${grouped(from)}${from === first && first > 1 ? " (earlier ones were not kept)" : ""}`;
    byId("axis-to").textContent = `tick ${grouped(to)} · ${timeOf(recording, to)}`;
    byId("lane-name").textContent = selected?.label ?? "running";
    update(byId("clock"), [
      element("b", {}, `Tick ${grouped(tick)}`),
      element("span", {}, ` · ${timeOf(recording, tick)}`),
    ]);
    this.#drawLanes(recording, recording.histories[selected?.index ?? 0] ?? []);
  }

  /** @param {Recording} recording @param {number[]} history */
  #drawLanes(recording, history) {
    const ticks = this.#to - this.#from + 1;
    const count = clamp(Math.floor(byId("marks").clientWidth / PIXELS_PER_BAR), 1, ticks);
    const bounds = Array.from({ length: count + 1 }, (_, bar) =>
      recording.end(this.#from - 1 + Math.round((bar * ticks) / count)),
    );
    const bars = bounds.slice(1).map((end, bar) => ({ start: bounds[bar], end }));

    /** @typedef {{ start: number, end: number }} Bar */
    const among = (/** @type {number[]} */ records) => (/** @type {Bar} */ bar) =>
      countBelow(records, bar.end) - countBelow(records, bar.start);
    /** @param {(bar: Bar) => number} amount @param {number} least @param {number} most Heights that grow with the amount. */
    const scaled = (amount, least, most) => {
      const greatest = Math.max(...bars.map(amount));
      return (/** @type {Bar} */ bar) => amount(bar) && least + ((most - least) * amount(bar)) / greatest;
    };
    const runs = (/** @type {Bar} */ bar) => {
      const record = recording.lastBefore(history, bar.end);
      return (
        STATUSES[recording.code(record)] === "running" && record > recording.lastBefore(recording.switches, bar.start)
      );
    };
    /** @type {[string, number, (bar: Bar) => number][]} A colour, the lane's floor, and each bar's height. */
    const lanes = [
      ["abort", 14, scaled(among(recording.aborts), 4, 12)],
      ["error", 14, scaled(among(recording.errors), 3, 7)],
      ["idle", 31, scaled((bar) => bar.end - bar.start, 2, 14)],
      ["running", 45, (bar) => (runs(bar) ? 9 : among(history)(bar) && 4)],
    ];
    const paths = lanes.map(([status, floor, height]) => {
      const outlines = bars.map((bar, x) => (height(bar) > 0 ? `M${x},${floor}h1v${-height(bar).toFixed(1)}h-1z` : ""));
      return svgPath({ "data-status": status, d: outlines.join("") });
    });
    byId("marks").setAttribute("viewBox", `0 0 ${count} 48`);
    update(byId("marks"), paths);
  }
}
