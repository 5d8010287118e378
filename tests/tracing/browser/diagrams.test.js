// Hostile names must come out of real Graphviz, Mermaid and rustdoc as the text that went in.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fixture, open } from "./harness.js";

const headings = fixture("hostile.txt")
  .split("\n")
  .map((line) => line.trim());

/** A label breaks lines where a heading has parentheses and commas. */
const squeezed = (text) => text.replace(/[\s(),]/g, "");

test("Graphviz shows every name as text", () => {
  const graph = JSON.parse(execFileSync("dot", ["-Tjson"], { input: fixture("hostile.dot") }));
  const labels = graph.objects.map((node) => node._ldraw_.map(({ text }) => text ?? "").join(""));
  assert.deepEqual(labels.map(squeezed), headings.map(squeezed));
  assert.equal(graph.edges.length, headings.length - 1);
});

test("Mermaid shows every name as text", async (t) => {
  const page = await open(t, "about:blank");
  await page.addScriptTag({ path: "node_modules/mermaid/dist/mermaid.min.js" });
  const drawn = await page.evaluate(async (chart) => {
    // The least protective setting, so that only our escaping is at work.
    window.mermaid.initialize({ startOnLoad: false, securityLevel: "loose" });
    const holder = document.body.appendChild(document.createElement("div"));
    holder.setHTMLUnsafe((await window.mermaid.render("chart", chart)).svg);
    const nodes = [...holder.querySelectorAll(".node")];
    const number = (node) => Number(node.dataset.id.slice(1));
    return {
      labels: nodes.sort((a, b) => number(a) - number(b)).map((node) => node.textContent),
      edges: holder.querySelectorAll(".flowchart-link").length,
      markup: holder.querySelectorAll(".node :is(a, b, i, em, strong, img, script, math, li, code)").length,
    };
  }, fixture("hostile.mmd"));
  assert.deepEqual(
    { ...drawn, labels: drawn.labels.map(squeezed) },
    { labels: headings.map(squeezed), edges: headings.length - 1, markup: 0 },
  );
});

test("Mermaid draws a large tree within its default limits", async (t) => {
  const page = await open(t, "about:blank");
  await page.addScriptTag({ path: "node_modules/mermaid/dist/mermaid.min.js" });
  await page.evaluate(async (chart) => {
    // The default of version 11. This version's is higher.
    window.mermaid.initialize({ startOnLoad: false, maxEdges: 500 });
    document.body.setHTMLUnsafe((await window.mermaid.render("chart", chart)).svg);
  }, fixture("army.mmd"));
  assert.equal(await page.locator(".flowchart-link").count(), 500);
  assert.match(await page.textContent("body"), /\(\d+ not shown\)/);
});

test("rustdoc shows the outline as text", async (t) => {
  const page = await open(t, "about:blank");
  const outline = await page.evaluate(
    (html) => new DOMParser().parseFromString(html, "text/html").querySelector("pre.language-text").textContent,
    fixture("struct.Hostile.html"),
  );
  assert.equal(outline, fixture("hostile.txt"));
});
