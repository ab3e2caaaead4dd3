// The editor, tables, playtests, and rules that run away.

import assert from "node:assert/strict";
import {
  append,
  button,
  link,
  move,
  newPage,
  rests,
  sees,
  start,
  test,
  texts,
  url,
} from "./browser";

const COUNTING = `:- dynamic does[n]/2.
% The largest step.
largest(3).
legal[n](you, K) :- largest(L), between(1, L, K).  last[n](K) :- does[n](_, K).
`;

test("the editor finds a mistake past ASCII, fixes it, completes, explains and formats", async (t) => {
  const page = await newPage(t);
  await page.goto(url + link(COUNTING));
  await append(page, "big('🎲é',X):-largets(X).");
  await sees(page, "#problems li", "game.dl:5");
  assert.match((await texts(page, ".cm-lintRange")).join(""), /^largets/);
  await page.locator("#problems button:not(.link)").first().click();
  await sees(page, "#problems", "No problems");
  await button(page, "Format").click();
  await sees(page, ".cm-line", "big('🎲é', X) :- largest(X).");

  await append(page, "\nsmall(X) :- ");
  await page.keyboard.type("larg");
  await page.getByRole("option", { name: /largest/ }).click();
  await sees(page, ".cm-line", "small(X) :- largest");
  await button(page, "Format").click();
  await sees(page, "#notices", "Nothing was formatted");
  await sees(page, ".notes .bad", "The rules cannot run");
  await page.locator(".cm-line").nth(3).getByText("largest").hover();
  await sees(page, ".hover", "The largest step.");
});

test("an edit replays the moves as far as they are legal, and taking it back restores them", async (t) => {
  const page = await newPage(t);
  await page.goto(url + link(COUNTING));
  for (const step of ["1", "3", "2"]) {
    await rests(page, "Your move");
    await move(page, step).click();
  }
  await sees(page, ".tick", "3 you: 2");
  await page.locator(".cm-line").nth(2).locator(".t-number").dblclick();
  await page.keyboard.type("2");
  await sees(page, ".notes", "do not allow all 3 ticks");
  assert.deepEqual(await texts(page, ".tick"), ["0 start", "1 you: 1"]);
  await page.keyboard.press("Control+z");
  await sees(page, ".tick", "3 you: 2");
});

test("tables are dropped in or picked, and a file that is no text is refused", async (t) => {
  const page = await newPage(t);
  await page.goto(
    url + link("legal[n](you, C) :- card(C, _) ; spell(C, _).  over[n] :- does[n](_, _)."),
  );
  await sees(page, "#problems li", "card");
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(["name,cost\r\nknight,3\r\n"], "card.csv"));
    return data;
  });
  await page.locator(".cm-content").dispatchEvent("drop", { dataTransfer });
  await sees(page, "#notices", ":- input('card.csv', header).");
  const pick = async (name: string, buffer: Buffer) => {
    await button(page, "Add a file").click();
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      button(page, "Choose files…").click(),
    ]);
    await chooser.setFiles({ name, buffer, mimeType: "" });
  };
  await pick("spell.json", Buffer.from('[{"name": "zap", "cost": 1}]'));
  await move(page, "zap").waitFor();
  assert.deepEqual(await texts(page, ".move"), ["knight", "zap"]);
  await pick("bad.tsv", Buffer.from([0xff, 0xfe, 0]));
  await sees(page, "#notices", "bad.tsv is not UTF-8");
  await pick("card.csv", Buffer.from("name,cost\nrook,5\n"));
  await button(page, "Replace").click();
  await move(page, "rook").waitFor();
  assert.deepEqual(await texts(page, "#files button"), ["game.dl", "card.csv", "spell.json"]);
  await pick("more.dl", Buffer.from("card(pawn, 1)."));
  await sees(page, "#notices", ":- include('more.dl').");

  const files = Object.entries({
    "bot.dl": "prefer[n](you, ant, 1).",
    "foe.csv": "name,size\nant,1\n",
    "hunt.dl": "legal[n](you, F) :- foe(F, _).  over[n] :- does[n](_, _).",
  }).map(([name, text]) => ({ name, buffer: Buffer.from(text), mimeType: "" }));
  await button(page, "Games").click();
  await button(page, "Open rules or a saved page…").click();
  await page.locator("#picker").setInputFiles(files);
  await move(page, "ant").waitFor();
  assert.deepEqual(await texts(page, "#files button"), ["hunt.dl", "bot.dl", "foe.csv"]);

  // A way to play that the rules no longer offer is not used.
  await button(page, "Playtest").click();
  await page.getByLabel("you plays").selectOption("rules");
  await button(page, "bot.dl").click();
  await page.locator(".cm-content").fill("");
  await page.locator("#playtest option[value=rules]").waitFor({ state: "detached" });
  await button(page, "Run").click();
  await sees(page, ".run", /Done|Ended|Not run/);
  assert.deepEqual(await texts(page, ".results .bad, .results .warn"), []);
});

test("playtests give the command line's reports, and can be stopped", async (t) => {
  const page = await newPage(t);
  await start(page, "Tic-tac-toe");
  await button(page, "Playtest").click();
  await page.getByLabel("Plays", { exact: true }).fill("1000000000");
  await button(page, "Run").click();
  await sees(page, ".run", /plays? so far/);
  await button(page, "Stop").click();
  await sees(page, ".run", "Stopped after");

  await page.getByLabel("Plays", { exact: true }).fill("500");
  await button(page, "Run").click();
  await sees(page, ".report", /^500 plays of 5 to 9 ticks/);
  const report = page.frameLocator("iframe");
  await report.locator("h1", { hasText: "Tic-tac-toe" }).waitFor();
  assert.equal(await report.locator("body").evaluate(() => origin), "null");
  for (const [verb, found] of [
    ["Explore", "5478 positions"],
    ["Solve", "x scores 0.5"],
  ] as const) {
    await page.locator(".verbs button", { hasText: verb }).click();
    await button(page, "Run").click();
    await sees(page, ".report", found);
  }
  await append(page, "% Changed.");
  await sees(page, "#playtest .note", "The rules have changed");
});

test("rules that run away leave the page alive, and the play is rebuilt after Stop", async (t) => {
  const page = await newPage(t);
  await page.goto(url + link(COUNTING));
  await rests(page, "Your move");
  await move(page, "2").click();
  await sees(page, ".tick", "1 you: 2");
  await append(
    page,
    "over[n] :- does[n](_, K), between(1, 900000, A), between(1, 900000, B), (A * B + K) mod 7 > 7.",
  );
  await button(page.locator(".notes"), "Stop").click();
  await sees(page, ".notes", "Stopped");
  await button(page, "Go on").click();
  await sees(page, ".notes", "taking long");
  await page.locator(".cm-content").press("Control+z");
  await rests(page, "Your move");
  await move(page, "3").click();
  await sees(page, ".tick", "2 you: 3");
  assert.deepEqual(await texts(page, ".tick"), ["0 start", "1 you: 2", "2 you: 3"]);
});
