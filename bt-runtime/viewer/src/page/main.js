// Connects the keyboard, the buttons and the recording's source to the session.

import { byId, counted } from "./dom.js";
import { Finder } from "./finder.js";
import { Game } from "./game.js";
import { Link } from "./link.js";
import { Roster } from "./roster.js";
import { save } from "./save.js";
import { Session } from "./session.js";

/** @import { Update } from "./game.js" */

/** @type {Update[] | null} */
const embedded = JSON.parse(byId("recording").textContent);
const game = new Game();
const session = new Session(embedded === null, drawHeader);
const [finder, roster, link] = [new Finder(session), new Roster(game, session), new Link(game, session)];

const incidentLists = () => [session.recording.aborts, session.recording.errors];
const selectedLists = () => session.selected && [session.recording.histories[session.selected.index]];

/** @type {Record<string, { keys: string[], run: () => void }>} */
const commands = {
  previousTick: { keys: ["ArrowLeft"], run: () => session.seek(session.tick - 1) },
  nextTick: { keys: ["ArrowRight"], run: () => session.seek(session.tick + 1) },
  previousChange: { keys: ["Shift+ArrowLeft"], run: () => session.skip(-1) },
  nextChange: { keys: ["Shift+ArrowRight"], run: () => session.skip(1) },
  previousIncident: { keys: ["["], run: () => session.skip(-1, incidentLists()) },
  nextIncident: { keys: ["]"], run: () => session.skip(1, incidentLists()) },
  previousOfSelected: { keys: [","], run: () => session.skip(-1, selectedLists()) },
  nextOfSelected: { keys: ["."], run: () => session.skip(1, selectedLists()) },
  first: { keys: ["Home"], run: () => session.seek(0) },
  latest: { keys: ["End"], run: () => session.seekLatest() },
  play: { keys: [" "], run: () => session.togglePlay() },
  selectPrevious: { keys: ["ArrowUp"], run: () => session.selectNeighbour(-1) },
  selectNext: { keys: ["ArrowDown"], run: () => session.selectNeighbour(1) },
  deselect: { keys: ["Escape"], run: () => session.select(undefined) },
  fold: { keys: ["Enter"], run: () => session.toggleFold(session.selected) },
  foldSubtrees: { keys: ["s", "S"], run: () => session.foldAll((node) => node.isSubtree) },
  unfold: { keys: ["u", "U"], run: () => session.foldAll(() => false) },
  focus: { keys: ["f", "F"], run: () => session.toggleFocus() },
  zoomIn: { keys: ["+", "="], run: () => session.camera.zoom(1.25) },
  zoomOut: { keys: ["-"], run: () => session.camera.zoom(0.8) },
  fit: { keys: ["0"], run: () => session.fit() },
  find: { keys: ["/"], run: () => finder.open() },
  nextMatch: { keys: ["n"], run: () => finder.step(1) },
  previousMatch: { keys: ["N"], run: () => finder.step(-1) },
  findAgent: { keys: ["a", "A"], run: () => roster.find() },
  previousAgent: { keys: ["Shift+ArrowUp"], run: () => roster.step(-1) },
  nextAgent: { keys: ["Shift+ArrowDown"], run: () => roster.step(1) },
  toggleRoster: { keys: ["l", "L"], run: () => roster.toggle() },
  save: { keys: [], run: () => link.withAll(() => save(game)) },
  theme: { keys: ["t", "T"], run: toggleTheme },
};

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

addEventListener("keydown", (event) => {
  // Some keyboards need AltGr, which counts as Ctrl and Alt, for a bracket.
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  const activates = [" ", "Enter"].includes(event.key) && document.activeElement?.matches("button, a");
  const isTyping = event.target instanceof HTMLInputElement && event.target.type === "search";
  if (isShortcut || activates || isTyping) return;
  const key = event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key;
  const command = Object.values(commands).find(({ keys }) => keys.includes(key));
  if (command) event.preventDefault();
  command?.run();
});

addEventListener("click", (event) => {
  const target =
    event.target instanceof Element && event.target.closest("[data-command], [data-fold], [data-node], [data-tick]");
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  // After a click with the pointer, Space and Enter are shortcuts again.
  if (event.detail > 0) target.blur();
  const { command, fold, node, tick } = target.dataset;
  if (command) commands[command].run();
  else if (fold) session.toggleFold(session.recording.nodes[Number(fold)]);
  else if (node) session.select(session.recording.nodes[Number(node)]);
  else session.seek(Number(tick));
});

addEventListener("pointerdown", ({ target, button }) => {
  session.isPressed = button === 0 && target instanceof Element && target.closest("aside a, .card") !== null;
});
for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => (session.isPressed = false));

addEventListener("resize", () => session.draw());

/** @returns {[string, string]} What the page shows, in words and as a colour. */
function connection() {
  const { agent, recording, tick } = session;
  const run = agent?.run ?? game.runs[0];
  if (run && run !== game.runs[0]) return ["Earlier run", "idle"];
  if (embedded) return ["Recording", "idle"];
  if (run?.hasEnded) return ["The program has ended", "idle"];
  if (!link.isConnected) return ["Disconnected: the last ticks may be missing", "failure"];
  if (!session.isFollowing) {
    return [`${session.isPaused ? "Paused" : "Replaying"}, ${counted(recording.last - tick, "tick")} behind`, "halted"];
  }
  const presence = agent?.summary.presence ?? "traced";
  return presence === "traced"
    ? ["Live", "success"]
    : [presence === "gone" ? "This agent is gone" : "Not traced now", "idle"];
}

function drawHeader() {
  const [[text, status], pill, { agent }] = [connection(), byId("connection"), session];
  if (pill.textContent !== text) pill.textContent = text;
  pill.dataset.status = status;
  byId("back-to-live").hidden = !link.isConnected || session.isFollowing;
  const { name = "Behavior tree", tree = name } = agent?.summary ?? {};
  const title = name === tree ? name : `${name} · ${tree}`;
  if (document.title !== title) document.title = byId("title").textContent = title;
  byId("waiting").hidden = agent !== undefined;
  byId("unfetched").hidden = !agent || agent.batches.length > 0 || (link.isConnected && agent.run === game.runs[0]);
  finder.draw();
}

/** Shows the first agent of the list, or after a restart the one that has the same name as before. */
function showLatestRun() {
  const ranked = game.runs[0]?.ranked() ?? [];
  const agent = ranked.find(({ summary }) => summary.name === session.agent?.summary.name) ?? ranked[0];
  // The list takes its room first, since the tree is fitted into the rest.
  roster.draw();
  if (agent) session.show(agent.latest, true);
  roster.draw();
}

/** @param {Update | undefined} update */
function receive(update) {
  const progress = () => `${session.recording.length} ${session.recording.last}`;
  const before = progress();
  if (update) game.receive(update, session.agent);
  if (!session.agent || (session.isFollowing && session.agent.run !== game.runs[0])) showLatestRun();
  else if (update?.agents) {
    if (session.isFollowing) session.show(session.agent.latest, true);
    roster.draw();
  }
  if (progress() !== before || (session.agent?.recording ?? session.recording) !== session.recording) session.refresh();
  else drawHeader();
}

if (embedded) {
  for (const update of embedded) game.receive(update);
  showLatestRun();
  // The list tells how the agents ended up, so only a lone agent opens at its start.
  if (byId("roster").hidden) session.seek(0);
} else {
  link.follow(receive);
}
