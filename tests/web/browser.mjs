// Playwright, driven by browser.py: a line of JSON for each call, and one for its outcome.
import { createInterface } from "node:readline";
import axe from "axe-core";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: ["--disable-gpu", "--disable-quic"],
});

const root = {
  /** A page with storage of its own, which notes its errors and every origin that it calls. */
  async open(options, patienceMs) {
    const page = await browser.newPage(options);
    const errors = [];
    const origins = new Set();
    page.setDefaultTimeout(patienceMs);
    page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    return Object.assign(page, {
      takeErrors: () => errors.splice(0),
      origins: () => [...origins],
      async axeFindings() {
        await page.evaluate(`globalThis.axe || (() => { ${axe.source} })(); 0`);
        const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
        return violations.flatMap(({ id, impact, nodes }) =>
          nodes.map((node) => `${impact} ${id}: ${node.target} ${node.failureSummary}`),
        );
      },
    });
  },
};

const handles = [root];
const isData = (value) =>
  typeof value !== "object" || !value || [Object, Array].includes(value.constructor);

for await (const line of createInterface({ input: process.stdin })) {
  const { handle, name, args } = JSON.parse(line);
  try {
    const member = handles[handle][name];
    const value = await (typeof member === "function" ? handles[handle][name](...args) : member);
    console.log(JSON.stringify(isData(value) ? { value } : { handle: handles.push(value) - 1 }));
  } catch (error) {
    console.log(JSON.stringify({ error: `${name}: ${error.message}` }));
  }
}
await browser.close();
