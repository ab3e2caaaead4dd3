// No work is lost, and what a link brings is data.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import {
  append,
  button,
  link,
  move,
  newPage,
  openGame,
  packed,
  rests,
  sees,
  start,
  test,
  texts,
  url,
} from "./browser";

const TINY = "legal[n](you, M) :- member(M, [left, right]).  over[n] :- does[n](_, right).\n";
const has = (page: Page, text: string) => sees(page, ".cm-content", text);

test("edits and moves outlast a reload, bad links, a good link and an example", async (t) => {
  const page = await newPage(t);
  await page.goto(url + link(TINY));
  await rests(page, "Your move");
  await move(page, "left").click();
  await sees(page, ".tick", "1 you: left");
  await append(page, "% Mine.");
  await page.reload();
  await has(page, "% Mine.");
  await sees(page, ".tick", "1 you: left");

  for (const [fragment, why] of [
    [link(TINY).slice(0, -9), "damaged"],
    [packed('{"title": 1}'), "holds no game"],
    [packed(" ".repeat(50 << 20)), "more than 4 MiB"],
  ] as const) {
    await page.goto(url + fragment);
    await sees(page, "#notices", why);
    await has(page, "% Mine.");
  }
  await page.getByLabel("Who plays you").selectOption("random");
  await page.goto(url + link(TINY.replace("left", "other"), [], "Another"));
  await move(page, "other").waitFor();
  await openGame(page, "Pig");
  await move(page, "roll").waitFor();
  await openGame(page, "Linked", "Your games");
  await has(page, "% Mine.");
  assert.equal(await page.getByLabel("Who plays you").inputValue(), "random");

  await button(page, "Share").click();
  const friend = await newPage(t);
  await friend.goto(await page.getByLabel("Link", { exact: true }).inputValue());
  await has(friend, "% Mine.");
});

test("two tabs that edit one game both keep their work", async (t) => {
  const first = await newPage(t);
  await first.goto(url + link(TINY));
  await sees(first, "#saved", "Saved");
  const second = await first.context().newPage();
  await start(second);
  await append(first, "% First.");
  await second.waitForFunction(() => JSON.stringify(localStorage).includes("% First."));
  await append(second, "% Second.");
  await sees(second, "#notices", "Another tab");
  await openGame(second, "Linked", "Your games");
  await has(second, "% First.");
  await openGame(second, "Linked (copy)", "Your games");
  await has(second, "% Second.");
});

test("with full storage, work outlasts a reload and is not replaced unasked", async (t) => {
  const page = await newPage(t);
  await start(page, "Pig");
  await page.evaluate(() => {
    for (const storage of [localStorage, sessionStorage]) {
      for (let size = 1 << 22; size >= 1; ) {
        try {
          storage.setItem(`filler${storage.length}`, "x".repeat(size));
        } catch {
          size >>= 1;
        }
      }
    }
  });
  const line = `% ${"Precious. ".repeat(20)}`;
  await append(page, line);
  await sees(page, "#unsaved", "storage is full");
  const asked: string[] = [];
  page.on("dialog", (dialog) => asked.push(dialog.type()) && dialog.accept());
  await page.reload();
  assert.deepEqual(asked, ["beforeunload"]);
  await append(page, "");
  await has(page, "Precious.");
  await openGame(page, "Sokoban");
  await button(page, "Cancel").click();
  await page.goto(url + link(TINY));
  await button(page, "Cancel").click();
  await page.waitForURL(url);
  await page.reload();
  await append(page, "");
  await has(page, "Precious.");

  await page.evaluate(() => localStorage.clear());
  await append(page, "!");
  await sees(page, "#saved", "Saved in this browser");
});

test("a link's text stays text, and its rules read no file of the site", async (t) => {
  const markup = "<b id=made>bold</b>";
  const rules = `legal[n]('${markup}', '${markup}') :- !over[n].  over[n] :- does[n](_, _).
    show[n](1, 1, '${markup}').  score[n]('${markup}', 1).`;
  const page = await newPage(t);
  await page.goto(url + link(rules, [], markup));
  await rests(page, markup);
  assert.deepEqual(await texts(page, ".cell"), [markup]);
  await page.locator(".cell").click();
  await rests(page, "wins");
  await button(page, "Playtest").click();
  await button(page, "Run").click();
  const report = page.frameLocator("iframe");
  await report.locator("h1", { hasText: markup }).waitFor();
  await button(page, "Games").click();
  await sees(page, ".card", markup);
  assert.equal((await page.locator("#made").count()) + (await report.locator("#made").count()), 0);

  const asked: string[] = [];
  page.context().on("request", (request) => asked.push(request.url()));
  await page.goto(url + link(":- include('worker.js')."));
  await sees(page, "#problems .bad", "worker.js");
  assert.deepEqual(
    asked.filter((it) => it.endsWith("worker.js")),
    [],
  );
});
