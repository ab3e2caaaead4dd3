// The saved page, from disk and with the network off.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { button, humans, link, move, newPage, rests, sees, test, texts, url } from "./browser";

// Each player is dealt a number. The rules spell no secret, so any that is found has leaked.
const HIDDEN = `% Say high
% or low.
:- hidden.
:- state holds(who -> card), turn(-> who).
next(ann, bob).  next(bob, nobody).  turn[0](ann).
chance[n](deal(P), card(P, N), 1) :- next(P, _), !holds[n](P, _), between(1, 5000, N).
holds[n](P, C) :- does[n](deal(P), C).
legal[n](P, say(P, M)) :- turn[n](P), holds[n](P, _), member(M, [high, low]).
turn[n](Q) :- does[n](P, _), next(P, Q).
sees[n](P, C) :- does[n](deal(P), C).
show[n](P, 1, 1, C) :- holds[n](P, C).
show[n](P, 1, C) :- holds[n](P, C).
over[n] :- turn[n](nobody).
% </script><!-- $& {{script}}
`;

/** All that is in the page, on the screen or not, apart from the data that it came with. */
const contents = (page: Page) => page.locator("main").evaluate((it) => it.outerHTML);

async function saved(t: TestContext): Promise<{ designer: Page; friend: Page; path: string }> {
  const designer = await newPage(t);
  await designer.goto(url + link(HIDDEN, humans("ann", "bob"), "Two secrets"));
  await sees(designer, ".cover", "ann");
  const [file] = await Promise.all([
    designer.waitForEvent("download"),
    button(designer, "Save as a page").click(),
  ]);
  const folder = mkdtempSync(join(tmpdir(), "ludolog-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, file.suggestedFilename());
  await file.saveAs(path);
  const friend = await newPage(t, { offline: true });
  await friend.goto(pathToFileURL(path).href);
  return { designer, friend, path };
}

test("a saved page plays offline, keeps secrets until the end, and opens again", async (t) => {
  const { designer, friend, path } = await saved(t);
  await button(friend, "About").click();
  await sees(friend, "dialog", "Say high or low.");
  await friend.keyboard.press("Escape");
  for (const [who, other] of [
    ["ann", "bob"],
    ["bob", "ann"],
  ]) {
    await sees(friend, ".cover", `Pass the screen to ${who}`);
    assert.doesNotMatch(await contents(friend), /card\(|say\(/);
    await button(friend, `I am ${who}`).click();
    await rests(friend, `${who} to move`);
    await sees(friend, ".cell", `card(${who}, `);
    await friend.locator(".cell").click();
    const page = await contents(friend);
    assert.doesNotMatch(page, new RegExp(`(card|say)\\(${other}|holds|deal|Show secrets|Ask why`));
    assert.equal(await friend.locator(".why").isVisible(), false);
    assert.equal(await button(friend, "Undo").count(), 0);
    await move(friend, `say(${who}, low)`).click();
  }
  await rests(friend, "A draw");
  const played = await texts(friend, ".tick");
  await friend.reload();
  await rests(friend, /A draw|to move/);
  assert.deepEqual(await texts(friend, ".tick"), played);
  // With the deal on the screen, no way leads back into the play.
  await friend.locator(".tick").nth(1).click();
  await rests(friend, "Tick 1 of");
  assert.equal(await friend.getByRole("button", { name: /Undo|Play on/ }).count(), 0);
  await button(friend, "Back to now").click();
  await rests(friend, "A draw");
  await sees(friend, ".tick", /deal\(ann\): card\(ann, \d+\); deal\(bob\)/);
  await friend.locator(".fact", { hasText: "holds(bob" }).click();
  await sees(friend, ".why pre", "does[1](deal(bob)");

  // Two deals are alike once in 25 million.
  const deal = async () => (await texts(friend, ".tick"))[1];
  const first = await deal();
  await friend.getByLabel("Who plays bob").selectOption("random");
  await rests(friend, "Your move, ann");
  assert.doesNotMatch(await contents(friend), /card\(bob/);
  await move(friend, "say(ann, high)").click();
  await rests(friend, "A draw");
  assert.notEqual(await deal(), first);

  await designer.getByLabel("Show secrets").check();
  await sees(designer, ".fact", "holds(bob");
  await move(designer, "say(ann, low)").click();
  await rests(designer, "bob to move");
  await button(designer, "Undo").click();
  await rests(designer, "ann to move");
  const other = await newPage(t);
  await other.goto(url);
  await rests(other, "Your move");
  await other.locator("#picker").setInputFiles(path);
  await sees(other, ".cm-content", "% </script><!-- $& {{script}}");
});

test("a deal is a secret before any player has had a move", async (t) => {
  const rules = `:- hidden.  chance[n](deck, card(N), 1) :- n < 900, between(1, 9, N).
    legal[n](ann, go) :- n >= 900.  last[n](C) :- does[n](deck, C).`;
  const page = await newPage(t);
  await page.goto(url + link(rules));
  await page.waitForFunction(() => sessionStorage.getItem("ludolog.desk")?.match(/(deck".*){3}/));
  assert.doesNotMatch(await page.locator("#play").innerHTML(), /card\(/);
});

test("a seated human counts before the rules have given it a move", async (t) => {
  // Random plays seldom come to bob, and on a slow computer they may come to nobody.
  const rules = `:- hidden.  legal[n](ann, N) :- n = 0, between(1, 5000, N).
    legal[n](bob, N) :- does[n](ann, 5000), between(1, 2, N).
    show[n](P, 1, 1, card(P)) :- member(P, [ann, bob]).  over[n] :- does[n](P, N), N < 5000.`;
  const shared = await newPage(t);
  await shared.goto(url + link(rules, humans("ann", "bob")));
  await rests(shared, "ann to move");
  assert.doesNotMatch(await shared.locator("#play").innerHTML(), /card\(/);
  await button(shared, "I am ann").click();
  await sees(shared, ".cell", "card(ann)");

  const alone = await newPage(t);
  await alone.goto(url + link(rules, humans("bob")));
  await rests(alone, /./);
  assert.equal(await alone.getByLabel("Who plays ann").inputValue(), "search");
});
