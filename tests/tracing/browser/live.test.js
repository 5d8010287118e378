// The page as it follows a running program. `fixtures/live.rs` has the commands.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { agents, ask, fileUrl, folder, open, press, seek, texts, tick } from "./harness.js";

async function serve(t, { port = 0, capacity = 0 } = {}) {
  // With few file descriptors, so that it can run out of them.
  const command = ["-c", 'ulimit -n 64 && exec "$@"', "sh", join(folder, "viewer-fixtures"), "serve", port, capacity];
  const program = spawn("sh", command, { stdio: ["pipe", "pipe", "inherit"] });
  const [lines, exit] = [createInterface(program.stdout)[Symbol.asyncIterator](), once(program, "exit")];
  t.after(() => program.kill());
  const url = (await lines.next()).value;
  return {
    url,
    port: new URL(url).port,
    async run(...commands) {
      for (const line of commands) await (program.stdin.write(`${line}\n`), lines.next());
    },
    end: (last = "") => (program.stdin.end(last), exit),
    kill: () => (program.kill(), exit),
  };
}

const reaches = (page, last) => page.locator(`#scrubber[max="${last}"]`).waitFor({ state: "attached" });
const says = (page, text) => page.locator("#connection", { hasText: text }).waitFor();
const running = async (page) => (await texts(page, ".node[data-status=running] > b")).at(-1);

async function watch(t, ...commands) {
  const program = await serve(t);
  await program.run(...commands);
  const page = await open(t, program.url);
  await page.locator(".node").first().waitFor();
  return { program, page };
}

async function saved(t, page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  await download.saveAs(join(folder, "saved.html"));
  return open(t, fileUrl("saved.html"));
}

test("it follows, holds still while one looks back, and has a clear way back to live", async (t) => {
  const { program, page } = await watch(t, "trace", "tick 3");
  assert.deepEqual(
    [await tick(page), await running(page), await page.textContent("#connection")],
    [3, "chase", "Live"],
  );
  assert.ok(await page.isHidden("#back-to-live"));

  await press(page, "ArrowLeft");
  await program.run("tick 8");
  await says(page, "Paused, 9 ticks behind");
  assert.deepEqual([await tick(page), await running(page)], [2, "rest"]);
  await page.click("#play");
  await says(page, /^Replaying, \d ticks? behind/);
  await page.click("#play");
  await page.click("#back-to-live");
  await program.run("tick");
  await reaches(page, 12);
  assert.deepEqual(
    [await tick(page), await running(page), await page.textContent("#connection")],
    [12, "flee", "Live"],
  );
});

test("an abort in the last tick arrives, and so does every agent", async (t) => {
  const { program, page } = await watch(t, "trace", "spawn 40");
  await program.end("tick 3\n");
  await says(page, "The program has ended");
  assert.equal(await tick(page), 3);
  assert.match(await page.textContent(".incident"), /hunting took over/);
  await press(page, "a", ..."scout 39", "Enter");
  assert.deepEqual([await tick(page), await running(page)], [3, "rest"]);
});

test("Save has every agent while the program runs", async (t) => {
  const { page } = await watch(t, "spawn 40", "tick 5");
  const file = await saved(t, page);
  await press(file, "a", ..."scout 39", "Enter");
  assert.deepEqual(
    [await tick(file), await running(file), await file.textContent("#connection")],
    [5, "rest", "Recording"],
  );
});

test("a killed program is told of, can be saved, and outlasts a restart", async (t) => {
  const { program, page } = await watch(t, "trace", "tick 5");
  await program.kill();
  await says(page, "the last ticks may be missing");
  const file = await saved(t, page);
  await press(file, "End");
  assert.deepEqual([await tick(file), await running(file)], [5, "chase"]);

  const second = await serve(t, { port: program.port, capacity: 6 });
  await second.run("trace", "tick 14");
  await reaches(page, 14);
  assert.deepEqual(await texts(page, ".node[data-status=running] > b"), ["Story", "selector", "rest"]);
  assert.match(await page.textContent("#axis-from"), /not kept/);
  await page.locator("#agents li", { hasText: "earlier run" }).click();
  assert.deepEqual(
    [await tick(page), await running(page), await page.textContent("#connection")],
    [5, "chase", "Earlier run"],
  );
  await page.click("#back-to-live");
  await reaches(page, 14);
});

test("it stays with an agent whose tree is edited, and keeps the earlier tree", async (t) => {
  const { program, page } = await watch(t, "trace", "tick 5");
  await program.run("retrain", "tick 2");
  await page.locator("#title", { hasText: "hero · Army" }).waitFor();
  await says(page, "Live");

  await page.locator("#agents li", { hasText: "earlier tree" }).click();
  await program.run("tick");
  await page.waitForResponse(/changes.*list/);
  assert.deepEqual([await page.title(), await running(page)], ["hero · Story", "chase"]);
  await page.click("#back-to-live");
  await page.locator("#title", { hasText: "hero · Army" }).waitFor();
});

test("tracing starts and stops on a live agent, and the page claims nothing about the gap", async (t) => {
  const { program, page } = await watch(t, "tick 4", "trace", "tick");
  assert.equal(await ask(page, "chase"), "Running since before tracing started in tick 5.");
  assert.equal(await ask(page, "alarmed"), "Not known: tracing was off.");
  await program.run("untrace", "tick 5");
  await says(page, "Not traced now");
  await program.run("trace", "tick");
  await reaches(page, 11);
  assert.match(await page.textContent(".incident"), /pending since before tracing started.* alarmed took over/);
  await seek(page, 8);
  assert.deepEqual([await running(page), await ask(page, "chase")], [undefined, "Not known: tracing was off."]);
  await seek(page, 5);
  assert.equal(await running(page), "chase");
});

test("an abort that becomes pending in the first traced tick is not said to be older", async (t) => {
  const { page } = await watch(t, "tick 8", "trace", "tick");
  assert.match(await ask(page, "alarmed", "#arming"), /^Its abort has been pending since tick 9\./);
});

test("the server goes on after file descriptors ran out", async (t) => {
  const { program, page } = await watch(t, "trace", "tick");
  // The connection that is open at first frees one when it closes.
  for (let round = 0; round < 20; round++) await program.run("exhaust").then(() => page.waitForTimeout(25));
  await program.run("tick");
  await page.waitForTimeout(200);
  assert.equal(await tick(page), 1, "it could accept nothing");
  await program.run("release");
  await reaches(page, 2);
});

test("a large tree in Focus mode keeps its zoom, and clicks land", async (t) => {
  const { program, page } = await watch(t, "muster", "tick 60");
  assert.equal(await page.getAttribute("#focus", "aria-pressed"), "true");
  await press(page, "-");
  const zoom = () => page.$eval("#world", (world) => new DOMMatrix(world.style.transform).a);
  const [before, layouts] = [await zoom(), new Set()];
  for (let last = 110; layouts.size < 2; last += 50) {
    await program.run("tick 50");
    await reaches(page, last);
    layouts.add(await page.locator(".node").count());
  }
  assert.equal(await zoom(), before);

  await page.hover("#stage");
  const target = await page.$$eval(".node", (rows) => {
    const places = rows.map((row) => ({ row, ...row.getBoundingClientRect().toJSON() }));
    const { row, x, y } = places.findLast(({ row, x, y }) => row.contains(document.elementFromPoint(x + 8, y + 6)));
    return { node: row.dataset.node, x: x + 8, y: y + 6 };
  });
  for (let round = 0; round < 8; round++) {
    await page.mouse.move(target.x + (round % 2), target.y);
    if (round === 6) await page.mouse.down();
    await program.run("tick 50");
    await page.waitForTimeout(200);
  }
  await page.mouse.up();
  assert.equal(await page.getAttribute(".selected", "data-node"), target.node);
});

test("1,000 agents make no more of a page than 50 do", async (t) => {
  const { program, page } = await watch(t, "spawn 1000", "tick 40");
  await page.getByText("1,000 agents, 2 in trouble").waitFor();
  assert.deepEqual((await agents(page)).slice(0, 3), ["clerk 42", "scout 7", "clerk 0"]);
  assert.ok((await agents(page)).length < 25);
  const update = await (await page.waitForResponse(/changes/)).json();
  assert.equal(update.batches.length, 32);

  await page.$eval("#agent-scroller", (list) => (list.scrollTop = list.scrollHeight));
  await page.getByText("scout 999", { exact: true }).click();
  await program.run("tick");
  await reaches(page, 41);
  assert.deepEqual([await page.title(), await running(page)], ["scout 999 · Story", "rest"]);
});
