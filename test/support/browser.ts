import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, onTestFinished } from "vitest";

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

/** `CHROMIUM`, or else the first Chromium or Chrome on the PATH. */
export function chromiumPath(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const programs = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return process.env.CHROMIUM || programs.find(existsSync);
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath(), args: FLAGS });
}

/** A page in a context of its own, which closes with the test. `problems` collects its errors and CSP reports. */
async function openPage(browser: Browser, url: string, options?: BrowserContextOptions) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  onTestFinished(() => page.close());
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(url);
  return { page, problems };
}

type Open = (url: string, options?: BrowserContextOptions) => ReturnType<typeof openPage>;

/** A `describe` whose tests share one browser. Without Chromium it says that it skipped, or fails if it may not. */
export function describeInBrowser(name: string, tests: (open: Open) => void): void {
  if (!chromiumPath()) {
    const missing = "Chromium is not on the PATH, and CHROMIUM is not set";
    if (process.env.GOALPOST_NO_SKIP === "1") throw new Error(`${missing}. GOALPOST_NO_SKIP=1 allows no skip.`);
    process.stderr.write(`Skipping "${name}": ${missing}.\n`);
  }
  describe.skipIf(!chromiumPath())(name, () => {
    let browser: Browser;
    beforeAll(async () => {
      browser = await launchBrowser();
    });
    afterAll(() => browser?.close());
    tests((url, options) => openPage(browser, url, options));
  });
}
