// Opens pages in headless Chromium. A page that throws, logs an error or fetches from elsewhere fails its test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** Where `.ci/checks/viewer.sh` has put the fixtures, and where the screenshots go. */
export const folder = process.env.VIEWER_FIXTURES;
export const fixture = (name) => readFileSync(join(folder, name), "utf8");
export const fileUrl = (name) => pathToFileURL(join(folder, name)).href;

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

export async function open(t, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 700 }, ...options });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on(
    "console",
    (line) => line.type() === "error" && !line.text().includes("net::ERR_") && problems.push(line.text()),
  );
  page.on(
    "request",
    (request) => request.url().replace("blob:", "").startsWith(url) || problems.push(`fetched ${request.url()}`),
  );
  t.after(async () => {
    await page.screenshot({ path: join(folder, `${t.name.replace(/\W+/g, "-")}.png`) });
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(url);
  return page;
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const row = (page, name) => page.locator(".node > b").getByText(name, { exact: true });
export const tick = async (page) => Number(await page.inputValue("#scrubber"));
export const seek = (page, to) => page.fill("#scrubber", String(to));
export const agents = (page) => texts(page, "#agents li > b");

/** Finds a node by a name that no other heading has, and gives what the panel says of it. */
export async function ask(page, name, part = "#standing") {
  await press(page, "Escape", "/");
  await page.fill("#search", `${name}:`);
  await press(page, "Enter");
  return page.textContent(part);
}
