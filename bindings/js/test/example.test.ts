import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { visiting } from "./browser.js";

const site = fileURLToPath(new URL("../../example/dist", import.meta.url));

test("the example is played to its end, and a move is taken back", () =>
  visiting(site, "/index.html", async (page) => {
    const status = page.getByRole("status");
    const settled = () => status.filter({ hasText: /move|win|draw/ }).textContent();
    while ((await settled()) === "Your move.")
      await page.locator("#board button:enabled").first().click();
    const discs = await page.locator(".you").count();
    assert.ok(discs >= 4);
    await page.getByText("Undo").click();
    assert.equal(await settled(), "Your move.");
    assert.equal(await page.locator(".you").count(), discs - 1);
  }));
