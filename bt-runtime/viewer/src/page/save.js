// Saves what the page holds as one file. It needs no server, since the program may be gone.

import { element } from "./dom.js";

/** @import { Game } from "./game.js" */

/** The page before anything is drawn. */
const blank = document.documentElement.cloneNode(true);

/** @param {Game} game */
export function save(game) {
  const page = /** @type {HTMLElement} */ (blank.cloneNode(true));
  // JSON has `<` only inside strings, where it could end or derail the element.
  page.querySelector("#recording")?.replaceChildren(JSON.stringify(game.toUpdates()).replaceAll("<", "\\u003c"));
  // eslint-disable-next-line no-restricted-properties -- It is only read.
  const href = URL.createObjectURL(new Blob(["<!doctype html>\n", page.outerHTML], { type: "text/html" }));
  element("a", { href, download: "recording.html" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
