// Playing by mouse, touch and keyboard.

import assert from "node:assert/strict";
import { examples } from "../tools/examples";
import {
  button,
  cell,
  humans,
  link,
  move,
  newPage,
  openGame,
  PHONE,
  rests,
  sees,
  start,
  test,
  texts,
  url,
} from "./browser";

test("the first screen is a game for the mouse, with undo, a timeline and why", async (t) => {
  const page = await newPage(t);
  await start(page);
  await cell(page, "4, 2").click();
  await page.locator(".disc.yellow").waitFor();
  await rests(page, "Your move, red");
  assert.equal(await cell(page, "4, 6").getAttribute("aria-label"), "4, 6: red");

  await button(page, "disc(4, 6, red)").click();
  await sees(page, ".why pre", "does[1](red, drop(4))");
  await page.locator(".why .link").first().click();
  assert.match(await page.evaluate(() => String(getSelection())), /^disc\[n\]\(X, Y, P\) :-/);

  await button(page, "1 red: drop(4)").click();
  await rests(page, "Tick 1 of 2");
  assert.equal(await page.locator(".disc").count(), 1);
  assert.equal(await page.locator(".why").isVisible(), false);
  await button(page, "Back to now").click();
  await rests(page, "Your move");
  await button(page, "Undo").click();
  await rests(page, "Your move");
  assert.deepEqual(await texts(page, ".tick"), ["0 start"]);

  await page.getByLabel("Who plays yellow").selectOption("human");
  for (const [at, column] of [1, 2, 1, 2, 1, 2, 1].entries()) {
    await rests(page, at % 2 ? "yellow to move" : "red to move");
    await move(page, `drop(${column})`).click();
  }
  await rests(page, "red wins");
  assert.deepEqual(await texts(page, ".score"), ["red scores 1", "yellow scores 0"]);
});

test("a phone moves a piece with two taps, and no pane is wider than the screen", async (t) => {
  const page = await newPage(t, PHONE);
  await start(page, "Breakthrough");
  await cell(page, "1, 5").tap();
  assert.deepEqual(await texts(page, ".move"), ["go(1, 5, 1, 4)", "go(1, 5, 2, 4)"]);
  await cell(page, "2, 4").tap();
  await sees(page, ".tick", "white: go(1, 5, 2, 4)");
  for (const pane of ["Rules", "Playtest", "Play"]) {
    await button(page, pane).tap();
    const shown = page.getByRole("region", { name: pane, exact: true });
    assert.equal(await shown.evaluate((it) => it.scrollWidth), PHONE.viewport.width);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  }
});

test("the keyboard alone plays", async (t) => {
  const page = await newPage(t);
  await start(page);
  for (let tabs = 0; (await page.locator(".cell:focus").count()) === 0; tabs++) {
    assert.ok(tabs < 12, "Tab reaches the board");
    await page.keyboard.press("Tab");
  }
  for (const key of ["ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await sees(page, ".tick", "red: drop(3)");

  await rests(page, "Your move");
  await move(page, "drop(7)").press("Enter");
  await sees(page, ".tick", "4 yellow");
  await rests(page, "Your move");
  assert.deepEqual(await texts(page, ":focus"), ["drop(7)"]);

  await openGame(page, "Sokoban");
  for (const way of ["Left", "Up", "Right", "Right", "Left", "Up", "Left"]) {
    await rests(page, "Your move");
    await page.keyboard.press(`Arrow${way}`);
  }
  await rests(page, "You win");
});

test("every example has no problems, and takes a move", async (t) => {
  const page = await newPage(t);
  await start(page);
  for (const { title } of examples()) {
    await openGame(page, title);
    await rests(page, "Your move");
    await sees(page, "#problems", "No problems");
    assert.deepEqual(await texts(page, ".notes .note"), [], title);
    const [first] = await texts(page, ".move");
    await page.locator(".move").first().click();
    await sees(page, ".tick", `: ${first}`);
  }
});

test("a scripted seat follows `prefer`, and a broken declaration pauses the play", async (t) => {
  const rules = `legal[n](P, M) :- member(P, [ann, bob]), between(1, 50, M).
    prefer[n](bob, 37, 1).  :- never does[n](ann, 2).`;
  const page = await newPage(t);
  await page.goto(url + link(rules, [["bob", "rules"]]));
  await rests(page, "Your move, ann");
  await page.getByLabel("Find a move").fill("49");
  assert.deepEqual(await texts(page, ".move"), ["49"]);
  await move(page, "49").click();
  await sees(page, ".tick", "ann: 49; bob: 37");
  await move(page, "2").click();
  await sees(page, ".notes .bad", "game.dl:2");
  await button(page, "Undo").click();
  await rests(page, "Your move, ann");
  assert.deepEqual(await texts(page, ".tick"), ["0 start", "1 ann: 49; bob: 37"]);
});

test("humans who move at once get no hint, terrain needs no click, and a tie is told", async (t) => {
  const rules = `legal[n](P, dig(X, 1, rock)) :- member(P, [ann, bob, cy]), between(1, 3, X).
    show[n](X, Y, rock) :- between(1, 5, X), between(1, 5, Y).  over[n] :- does[n](_, _).
    score[n](P, 1.0 / 3) :- does[n](P, dig(3, _, _)).`;
  const page = await newPage(t);
  await page.goto(url + link(rules, humans("ann", "bob", "cy")));
  await rests(page, "ann to move");
  await move(page, "dig(3, 1, rock)").press("Enter");
  await rests(page, "bob to move");
  assert.deepEqual(await texts(page, ":focus"), ["dig(1, 1, rock)"]);
  await cell(page, "3, 1").click();
  await rests(page, "cy to move");
  await cell(page, "1, 1").click();
  await rests(page, "ann and bob share first place");
  assert.deepEqual(await texts(page, ".score"), [
    "ann scores 0.3333",
    "bob scores 0.3333",
    "cy scores 0",
  ]);

  const long = "a".repeat(5000);
  await page.goto(
    url + link(`legal[n](you, ${long}).  over[n] :- does[n](_, _).  score[n](you, 7).`),
  );
  await move(page, `${long.slice(0, 500)}…`).click();
  await rests(page, "The game is over");
  assert.deepEqual(await texts(page, ".score"), ["you score 7"]);
});
