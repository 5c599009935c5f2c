#!/usr/bin/env node
import { createRequire } from "node:module";
import { parseArgs } from "node:util";
import { ExcerptaError, ValidationError } from "../errors.js";
import { create } from "./create.js";
import { develop } from "./develop.js";
import { Failure } from "./failure.js";
import { check, pack } from "./pack.js";
import { publish } from "./publish.js";
import { run } from "./run.js";
import { installTool, packTool } from "./tool.js";

const USAGE = `For authors, in a plugin's folder:
  excerpta-plugin new <id>          Start a plugin in a new folder of that name
  excerpta-plugin dev [-- args]     Run it from its source, as the user in EXCERPTA_USER_TOKEN
  excerpta-plugin check             Check its manifest, and that it builds
  excerpta-plugin pack              Check it, and write <id>-<version>.zip
  excerpta-plugin publish [zip]     Pack it or take that file, and send it with EXCERPTA_PUBLISHING_TOKEN

In a packaged tool's folder:
  excerpta-plugin tool install      Bundle it, and install it for the user in EXCERPTA_USER_TOKEN
  excerpta-plugin tool pack         Bundle it, and write <folder>.bundle.mjs

For readers:
  excerpta-plugin run <id> [-- args]   Download a plugin from the catalog, connect it and run it

Options:
  --url <url>        The service. The default is EXCERPTA_URL
  --yes              Run the code without asking
  --adopt            Let \`dev\` take over what the catalog's version wrote
  --workspace        Install the tool for every member
  --grant <a,b>      Give the tool these of its permissions
  --version          Print the SDK's version
  --allow-insecure   Send tokens over plain HTTP to another machine`;

function parse() {
  const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  try {
    const { values, positionals } = parseArgs({
      args: process.argv.slice(2, end),
      allowPositionals: true,
      options: {
        url: { type: "string" },
        yes: { type: "boolean", short: "y" },
        adopt: { type: "boolean" },
        workspace: { type: "boolean" },
        grant: { type: "string", multiple: true },
        version: { type: "boolean" },
        help: { type: "boolean", short: "h" },
        "allow-insecure": { type: "boolean" },
      },
    });
    return { values, positionals, rest: process.argv.slice(end + 1) };
  } catch (error) {
    throw new Failure(`${(error as Error).message.split(". ")[0]}. A plugin's own options go after --.`);
  }
}

async function main(): Promise<void> {
  const { values, positionals, rest } = parse();
  const [command, subject, ...more] = positionals;
  const address = { url: values.url, allowInsecure: values["allow-insecure"] };
  if (values.help) return console.log(USAGE);
  if (values.version) return console.log(createRequire(import.meta.url)("../../package.json").version);
  if (command === "run" && subject) return run(subject, address, [...more, ...rest], values.yes ?? false);
  if (command === "dev") return develop(address, [...positionals.slice(1), ...rest], values.adopt ?? false);
  if (command === "new" && subject && more.length === 0) return create(subject);
  if (command === "publish" && more.length === 0) return publish(subject, address);
  if (command === "tool" && subject === "pack") return console.log(await packTool());
  if (command === "tool" && subject === "install")
    return installTool(address, values.workspace ?? false, values.grant ?? []);
  if (command === "pack" && !subject) return console.log(await pack());
  if (command === "check" && !subject) return console.log(`${(await check()).manifest.id} is ready to pack.`);
  throw new Failure(USAGE);
}

/** A plugin brings its own copy of the SDK, whose errors are of other classes. */
function report(error: unknown): void {
  const isExpected =
    error instanceof Failure ||
    error instanceof ExcerptaError ||
    (error instanceof Error && "requestId" in error);
  const others = error instanceof ValidationError ? error.errors.slice(1) : [];
  console.error(isExpected ? (error as Error).message : error);
  for (const { pointer, detail } of others) console.error(`${pointer} ${detail}`);
  process.exit(1);
}

main().catch(report);
