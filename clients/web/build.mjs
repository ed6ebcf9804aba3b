// Builds the files that the server ships. With --check, fails if the committed ones are stale.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const OUT = join(HERE, "../../service/cardtable/api/http/page/gen");
const BROWSERS = ["chrome111", "firefox121", "safari16.4"];
const NOTICE = `/*! cardtable, Apache-2.0. Built from clients/web by \`npm run build\`.
 * Includes Lit (BSD-3-Clause, Google LLC) and protobuf-es (Apache-2.0 and BSD-3-Clause,
 * Buf Technologies, Inc. and Google Inc.). */`;

const styleSheets = {
  name: "style sheets",
  setup(builder) {
    builder.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const options = { loader: "css", minify: true, target: BROWSERS };
      const { code } = await transform(await readFile(path, "utf8"), options);
      const text = JSON.stringify(code.trim());
      return { contents: `import { unsafeCSS } from "lit"; export default unsafeCSS(${text});` };
    });
  },
};

async function built() {
  const { outputFiles } = await build({
    absWorkingDir: HERE,
    entryPoints: { "cardtable-table": "src/embed.ts", page: "src/page/element.ts" },
    outdir: OUT,
    bundle: true,
    minify: true,
    lineLimit: 500,
    format: "esm",
    target: BROWSERS,
    charset: "utf8",
    banner: { js: NOTICE },
    plugins: [styleSheets],
    write: false,
  });
  const files = new Map(outputFiles.map((file) => [basename(file.path), file.text]));
  for (const name of await readdir(join(HERE, "static"))) {
    files.set(name, await readFile(join(HERE, "static", name), "utf8"));
  }
  return files;
}

async function stale(files) {
  const names = new Set([...files.keys(), ...(await readdir(OUT).catch(() => []))]);
  const differing = [];
  for (const name of names) {
    const committed = await readFile(join(OUT, name), "utf8").catch(() => undefined);
    if (committed !== files.get(name)) differing.push(name);
  }
  return differing;
}

const files = await built();
const differing = await stale(files);
if (!process.argv.includes("--check")) {
  await mkdir(OUT, { recursive: true });
  for (const name of differing) {
    await (files.has(name) ? writeFile(join(OUT, name), files.get(name)) : rm(join(OUT, name)));
  }
} else if (differing.length) {
  console.error(`Stale in api/http/page/gen: ${differing.join(", ")}. Run \`npm run build\`.`);
  process.exitCode = 1;
}
