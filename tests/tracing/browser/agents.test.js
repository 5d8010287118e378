// The list of agents, in a saved game. `fixtures/town.rs` says which of them misbehave.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agents, fileUrl, open, press, seek, texts, tick } from "./harness.js";

const town = fileUrl("town.html");

test("agents in trouble come first, and each says what it is doing", async (t) => {
  const page = await open(t, town);
  assert.deepEqual((await texts(page, "#agents li")).slice(0, 4), [
    "clerk 421 errorlast: scribble",
    "scout 7keeps abortingdoor › flee",
    "clerk 0Clerklast: scribble",
    "scout 1Storyrest",
  ]);
  assert.deepEqual(await texts(page, "#census, #title"), ["clerk 42 · Clerk", "51 agents, 2 in trouble"]);
  assert.match(await page.textContent(".incident"), /out of ink/);
  assert.match(await page.textContent("#selection"), /Waiting to repeat, after scribble/);
});

test("another agent is shown at the same time, in its own tree", async (t) => {
  const page = await open(t, town);
  await seek(page, 12);
  await page.getByText("scout 7", { exact: true }).click();
  assert.deepEqual([await page.title(), await tick(page)], ["scout 7 · Story", 12]);
  assert.match(await page.textContent(".incident"), /alarmed took over/);
  await press(page, "Shift+ArrowDown", "Shift+ArrowDown");
  assert.deepEqual([await page.title(), await page.locator(".incident").count()], ["scout 1 · Story", 0]);
});

test("an agent is found by its name, which stays text", async (t) => {
  const page = await open(t, town);
  await press(page, "a", ..."CLERK 4");
  assert.deepEqual(await agents(page), ["clerk 42", "clerk 4", "clerk 40", "clerk 44", "clerk 46", "clerk 48"]);
  await press(page, "Enter", "Home");
  assert.deepEqual([await page.title(), await tick(page)], ["clerk 4 · Clerk", 1]);
  await press(page, "a", ..."img", "Enter");
  assert.match(await page.textContent("#title"), /^<\/script><img src=x/);
  assert.match(await page.textContent("#agents small"), /gone/);
  assert.equal(await page.locator("img").count(), 0);
});
