// Chromium on the built site, and the things that a person does there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, type TestContext } from "node:test";
import { deflateSync } from "node:zlib";
import { type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import type { Project } from "../src/model";
import { serve } from "../tools/site";

const site = await serve(0);
const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close().finally(site.close));

type Test = [name: string, run: (context: TestContext) => Promise<void>];
/** Gathered for one suite, because Node runs the tests outside a suite one at a time. */
export const tests: Test[] = [];
export const test = (...given: Test): void => void tests.push(given);

export const { url } = site;
export const PHONE = { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true };

/** A new profile. Its test fails if a page throws, breaks its policy, or asks for another site. */
export async function newPage(t: TestContext, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 860 }, ...options });
  const faults: string[] = [];
  context.setDefaultTimeout(30_000);
  context.on("weberror", (event) => faults.push(event.error().message));
  context.on("console", (line) => line.type() === "error" && faults.push(line.text()));
  context.on("request", (request) => {
    const isOwn = [url, "blob:", "file:", "data:"].some((it) => request.url().startsWith(it));
    if (!isOwn) faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context.newPage();
}

export const packed = (text: string): string => `#game=${deflateSync(text).toString("base64url")}`;

export function link(text: string, seats: Project["seats"] = [], title = "Linked"): string {
  return packed(JSON.stringify({ title, files: [{ name: "game.dl", text }], seats }));
}

export const humans = (...names: string[]): Project["seats"] => names.map((who) => [who, "human"]);

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole("button", { name, exact: true });
export const cell = (page: Page, place: string): Locator =>
  page.locator(`.cell[aria-label^="${place}:"]`);
export const move = (page: Page, name: string): Locator => button(page.locator(".moves"), name);
export const texts = (page: Page, selector: string): Promise<string[]> =>
  page.locator(selector).allTextContents();

/** Waits until something on the page has a text. */
export async function sees(page: Page, selector: string, hasText: string | RegExp): Promise<void> {
  await page.locator(selector, { hasText }).first().waitFor();
}

/** Waits until the play rests, with this status. */
export const rests = (page: Page, status: string | RegExp): Promise<void> =>
  sees(page, '.play[aria-busy="false"] .status', status);

export async function openGame(page: Page, title: string, list = "Examples"): Promise<void> {
  await button(page, "Games").click();
  const name = page.getByText(title, { exact: true });
  await page.getByRole("region", { name: list }).locator(".card", { has: name }).click();
}

export async function start(page: Page, example?: string): Promise<void> {
  await page.goto(url);
  await rests(page, /./);
  if (example) await openGame(page, example);
  await rests(page, /./);
}

export async function append(page: Page, text: string): Promise<void> {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(text);
}
