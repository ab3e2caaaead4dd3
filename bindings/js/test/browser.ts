import { execFileSync } from "node:child_process";
import { chromium, type Page } from "playwright-core";

/** Does some work on a page in Chromium, whose site is served from a folder without any network. */
export async function visiting<T>(
  folder: string,
  path: string,
  work: (page: Page) => Promise<T>,
): Promise<T> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage();
    await page.route("http://localhost/**", (route) =>
      route.fulfill({ path: folder + new URL(route.request().url()).pathname }),
    );
    await page.goto(`http://localhost${path}`);
    return await work(page);
  } finally {
    await browser.close();
  }
}
