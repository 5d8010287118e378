// The page of a recording. `fixtures/main.rs` has the story that it shows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ask, fileUrl, fixture, open, press, row, seek, texts, tick } from "./harness.js";

const story = fileUrl("story.html");
const puzzle = fileUrl("puzzle.html");
const withStatus = (page, status) => texts(page, `.node[data-status=${status}] > b`);

test("nodes have the colours of their statuses", async (t) => {
  const page = await open(t, story);
  await seek(page, 3);
  assert.deepEqual(await withStatus(page, "running"), [
    "Story",
    "selector",
    "hunting",
    "Hunt",
    "selector",
    "timeout",
    "chase",
  ]);
  assert.deepEqual(await withStatus(page, "failure"), ["alarmed", "forgetful"]);
  assert.deepEqual(await withStatus(page, "halted"), ["rest"]);
  assert.deepEqual(await texts(page, ".node.armed > b"), ["alarmed", "forgetful"]);
  const colours = await page.$$eval(".node", (rows) => rows.map((row) => getComputedStyle(row).backgroundColor));
  assert.equal(new Set(colours).size, 4);
});

test("the keyboard steps through time", async (t) => {
  const page = await open(t, story);
  const steps = {
    ArrowRight: 2,
    End: 20,
    ArrowLeft: 19,
    "[": 15,
    "Shift+ArrowLeft": 13,
    Home: 1,
    "Shift+ArrowRight": 3,
    "]": 4,
  };
  for (const [key, expected] of Object.entries(steps)) {
    await press(page, key);
    assert.equal(await tick(page), expected, key);
  }
  await row(page, "flee").click();
  await press(page, ".");
  assert.equal(await page.textContent("#clock"), "Tick 11 · 11 s");
  await press(page, "ArrowUp");
  assert.deepEqual(await texts(page, ".selected > b"), ["door"]);
  await press(page, " ");
  await page.getByText("Tick 20 · 20 s", { exact: true }).waitFor();
});

test("the pointer scrubs", async (t) => {
  const page = await open(t, story);
  const { x, y, width } = await page.locator("#scrubber").boundingBox();
  await page.mouse.move(x + 2, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + (width * 10.5) / 20, y + 20);
  await page.mouse.up();
  assert.equal(await tick(page), 11);
});

test("each abort says why", async (t) => {
  const page = await open(t, story, { colorScheme: "dark" });
  const expected = [
    [3, /^Abort: lower priority.*target\) turned true, so hunting took over and halted rest\.$/],
    [
      4,
      /^Abort: retriggerA signal fired while .* stayed true, so hunting halted Hunt \(at chase\) and started again\.$/,
    ],
    [7, /^Timeouttimeout\(3s\) ran out and halted chase\.\nErrorfall_over.*tripped/],
    [
      11,
      /pending since tick 9, and now the gates on its way are open, so alarmed took over and halted hunting \(at sulk\)\.$/,
    ],
    [13, /^Abort: self\*scene.alarm turned false, so alarmed halted door \(at flee\) and failed\.$/],
    [15, /^Missed signalThe condition of forgetful changed/],
  ];
  for (const [at, words] of expected) {
    await press(page, "]");
    assert.equal(await tick(page), at);
    assert.match((await texts(page, ".incident")).join("\n"), words);
  }
});

test("a selected node says why it did or did not run, and where it is written", async (t) => {
  const page = await open(t, story);
  const expected = [
    [1, "flee", "Not reached. alarmed: Failed in tick 1. It refused entry: *scene.alarm was false."],
    [5, "sulk", "Outranked by timeout(3s), an earlier branch that is running."],
    [7, "chase", "Halted in tick 7. timeout(3s) ran out."],
    [
      3,
      "rest",
      "Outranked by hunting, an earlier branch that is running. Before that: Halted in tick 3. bb_key_exists(scene.target) turned true, so hunting took over and halted rest.",
    ],
    [20, "rest", "Halted in tick 20. The whole tree was halted from outside."],
  ];
  for (const [at, name, words] of expected) {
    await seek(page, at);
    await row(page, name).click();
    assert.equal(await page.textContent("#standing"), words);
  }
  const [, file, line] = /^(.*):(\d+):\d+$/.exec(await page.textContent(".source"));
  assert.match(fixture("lib.rs").split("\n")[line - 1], /"rest"/);
  assert.equal(file, "tests/tracing/fixtures/lib.rs");
});

test("a selected guard shows what it can abort", async (t) => {
  const page = await open(t, story);
  await row(page, "forgetful").click();
  assert.deepEqual(await texts(page, ".node.reach > b"), ["rest"]);
  await row(page, "door").click();
  assert.deepEqual(await texts(page, ".node.reach > b"), []);
  await row(page, "hunting").click();
  const inside = ["Hunt", "selector", "timeout", "chase", "fall_over", "sulk"];
  assert.deepEqual(await texts(page, ".node.reach > b"), [...inside, "forgetful", "running", "rest"]);
  await seek(page, 9);
  await row(page, "alarmed").click();
  assert.match(await page.textContent("#arming"), /^Its abort has been pending since tick 9. It waits .*: door\.$/);
});

test("a guard that turned true under a higher branch is outranked", async (t) => {
  const page = await open(t, puzzle);
  await seek(page, 4);
  assert.match(await ask(page, "hunt"), /^Outranked by panic, an earlier branch that is running\./);
  assert.equal(await page.textContent("#arming"), "Armed, but it does not look while it is outranked by panic.");
});

test("of two timeouts, only the one that ran out timed out", async (t) => {
  const page = await open(t, puzzle);
  await seek(page, 3);
  assert.equal(await ask(page, "outer"), "Failed in tick 3. inner had failed. inner ran out and halted running.");
  assert.deepEqual(await texts(page, ".event"), ["runninghalted", "innertimed out", "outerfailed"]);
  assert.equal(await page.locator(".incident").count(), 1);
});

test("a guard whose branch fails before reaching it did not take over", async (t) => {
  const page = await open(t, puzzle);
  await seek(page, 5);
  assert.equal(
    await page.textContent(".incident"),
    "Abort: lower priorityscene.shut turned true, so wanted halted loaf. But its branch errand was over before " +
      "reaching it: Failed in tick 5. allowed had failed. scene.limit == 0 was false.",
  );
});

test("a false decision, a false loop and a pending abort give their conditions", async (t) => {
  const page = await open(t, puzzle);
  await seek(page, 6);
  assert.equal(
    await ask(page, "spend"),
    "Not reached. choice: Succeeded in tick 1. scene.limit > 5 was false (scene.limit = 0).",
  );
  assert.match(await ask(page, "count"), /^Not reached\. repeat_while.* scene\.limit > 7 was false\.$/);
  assert.equal(
    await ask(page, "sally", "#arming"),
    "Its abort has been pending since tick 5. drawbridge is shut: scene.limit == 0 was false.",
  );
});

test("values are shown beside a guard that fired, and stay text", async (t) => {
  const page = await open(t, puzzle);
  await seek(page, 2);
  assert.match(await page.textContent(".incident"), /alarm turned true \(hp = 13\), so panic took over/);
  assert.equal(await page.$eval(".blamed", (row) => getComputedStyle(row, "::after").content), '"hp = 13"');
  await ask(page, "flight");
  assert.deepEqual(await texts(page, ".value"), [
    "Arguments: goal = </script><img src=x onerror='window.hacked = 1'>",
    "Bound: spot = (3, 4)",
    "Score: fear = 0.5",
  ]);
  assert.equal(await page.locator("img").count(), 0);
});

test("Find counts, gives paths, zooms to the match and hands the keys back", async (t) => {
  const page = await open(t, fileUrl("army.html"));
  await press(page, "u", "/", ..."work(47");
  assert.equal(await page.textContent("#match-count"), "28 found");
  assert.match(await page.textContent("#matches li"), /^work\(47\)Army › Company\(3\) › Squad\(bit\) › Drill/);
  await press(page, "Enter", "n", "n", "N", "ArrowRight");
  assert.deepEqual([await page.textContent("#match-count"), await tick(page)], ["2 of 28", 2]);
  assert.match(await page.textContent("#path"), /Squad\(bit \+ 1\)/);
  const [match, stage] = await Promise.all([".selected", "#stage"].map((part) => page.locator(part).boundingBox()));
  assert.ok(match.height >= 21 && Math.abs(match.y - stage.y - stage.height / 2) < 30);
});

test("an error of 2 KB in every tick makes a page of bounded size", async (t) => {
  assert.ok(fixture("moaner.html").length < 17 << 20);
  const page = await open(t, fileUrl("moaner.html"));
  await press(page, "End");
  assert.match(await page.textContent(".incident"), / {2000}30000/);
});

test("subtrees fold, and a search unfolds", async (t) => {
  const page = await open(t, story);
  await press(page, "s");
  assert.deepEqual([await row(page, "chase").count(), await texts(page, ".folded .fold")], [0, ["+5"]]);
  await press(page, "/", ..."CHASE", "Enter");
  assert.deepEqual(await texts(page, ".selected > b"), ["chase"]);
  await page.locator(".subtree .fold").click();
  assert.deepEqual(await texts(page, ".selected > b"), ["Hunt"]);
});

test("hostile names stay text", async (t) => {
  const page = await open(t, fileUrl("hostile.html"));
  for (const heading of fixture("hostile.txt").split("\n")) {
    await press(page, "ArrowDown");
    assert.equal(await page.textContent(".heading"), heading.trim());
    assert.equal(await page.locator("img, body :is(main, aside, footer) script").count(), 0);
  }
  assert.match(await page.textContent(".incident"), /<\/script><img src=x/);
  assert.equal(await page.evaluate(() => window.hacked), undefined);
});

test("a Unix time is shown as a time of day", async (t) => {
  const page = await open(t, fileUrl("hostile.html"), { timezoneId: "UTC" });
  assert.equal(await page.textContent("#clock"), "Tick 1 · 08:00:00.250");
});

test("a recording of no tree says so", async (t) => {
  const page = await open(t, fileUrl("empty.html"));
  await press(page, "]", "ArrowDown", "f", "End", "Enter");
  assert.ok(await page.isVisible("#waiting"));
});

test("500 nodes and 100,000 ticks", async (t) => {
  const page = await open(t, fileUrl("army.html"));
  const rowHeight = async () => (await page.locator(".node").first().boundingBox()).height;
  assert.ok((await rowHeight()) > 15, "it opens at a size that can be read");
  await press(page, "u", "End");
  assert.equal(await tick(page), 100_000);
  assert.ok((await page.locator(".node").count()) > 500);

  const boxes = await page.$$eval(".card", (cards) => cards.map((card) => card.getBoundingClientRect().toJSON()));
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(!boxes.some((a) => boxes.some((b) => overlap(a, b))), "no cards overlap");

  for (const line of fixture("army-running.jsonl").trim().split("\n")) {
    const [at, running] = JSON.parse(line);
    await seek(page, at);
    assert.deepEqual(
      await page.$$eval(".node[data-status=running]", (rows) => rows.map((row) => Number(row.dataset.node))),
      running,
    );
  }
  await press(page, "f", "[");
  assert.ok((await rowHeight()) > 15);
});
