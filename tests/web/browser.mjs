// Playwright, driven by browser.py: a line of JSON for each call, and one for its outcome.
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

const LAUNCHERS = {
  chromium: (executablePath) =>
    chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] }),

  /**
   * A stock Firefox, over WebDriver BiDi. It looks up no name, and reaches only loopback.
   * Playwright is pinned for its sake: from 1.65 it sends a command that Firefox 153 does not know.
   */
  async firefox(executablePath) {
    const deadEnd = createServer((socket) => socket.destroy()).unref();
    await once(deadEnd.listen(0, "127.0.0.1"), "listening");
    const firefoxUserPrefs = {
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.proxy.type": 1,
      "network.proxy.socks": "127.0.0.1",
      "network.proxy.socks_port": deadEnd.address().port,
      "network.proxy.socks5_remote_dns": true,
      "network.proxy.failover_direct": false,
      "network.proxy.allow_bypass": false,
      "dom.ipc.processPrelaunch.enabled": false,
      "ui.prefersReducedMotion": 1,
    };
    return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
  },
};

const browser = await LAUNCHERS[process.argv[2]](process.argv[3]);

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
