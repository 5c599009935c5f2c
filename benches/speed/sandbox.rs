//! A custom tool through HTTP, beside starting Node on the same tool, bundled.

use std::fs;
use std::process::Command;

use excerpta_harness::{Launcher, tool_source};
use serde_json::json;

use crate::contender::timed;
use crate::table::{Table, median_ms};

const RUNS: usize = 100;

pub fn run() {
    let launcher = Launcher::with_open_signup(env!("CARGO_BIN_EXE_excerpta"));
    let (server, source) = (launcher.serve(), tool_source("shout", "", "text.toUpperCase()"));
    let owner = server.sign_up();
    owner.install_tool("user", &source, &[]).ok();
    let mut node = node_on(&launcher, &source);
    let over_http = |source: &str| {
        let (time, run) =
            timed(|| owner.post("/v1/tools/run", json!({"source": source, "args": {"text": "hi"}})));
        assert_eq!(run.ok()["result"], "HI");
        time
    };
    let over_mcp = || {
        let (time, result) = timed(|| owner.call_tool("custom__shout", json!({"text": "hi"})));
        assert_eq!(result, Some(Ok("HI".into())));
        time
    };

    let mut table = Table::default();
    for number in 0..RUNS {
        let changed = format!("{source} // {number}");
        let rows: [(&str, &dyn Fn() -> _); 3] = [
            ("a warm run", &|| over_http(&source)),
            ("installed, over MCP", &over_mcp),
            ("a new version", &|| over_http(&changed)),
        ];
        for (name, ours) in rows {
            table.time(name, |side| {
                if side == 1 {
                    return ours();
                }
                let (time, output) = timed(|| node.output().unwrap());
                assert_eq!(output.stdout, b"HI\n");
                time
            });
        }
    }
    table.print(["Node", "Excerpta"]);
    // Above, spare workers get ready while Node runs. Here they have no such time.
    println!("warm runs back to back: {:.1} ms", median_ms((0..RUNS).map(|_| over_http(&source)).collect()));
}

/// It is bundled with the sandbox's own Zod and esbuild.
fn node_on(launcher: &Launcher, source: &str) -> Command {
    let folder = launcher.scratch();
    for name in ["package.json", "package-lock.json"] {
        fs::copy(format!("{}/services/sandbox/{name}", env!("CARGO_MANIFEST_DIR")), folder.join(name))
            .unwrap();
    }
    let main = "import tool from './tool';
        console.log(await tool.execute(tool.inputSchema.parse(JSON.parse(process.argv[2]))));";
    for (name, text) in
        [("tool.ts", source), ("tools.ts", "export const toolHelper = (it) => it;"), ("main.ts", main)]
    {
        fs::write(folder.join(name), text).unwrap();
    }
    let bundle = "exec -- esbuild main.ts --bundle --minify --format=esm --alias:@excerpta/tools=./tools.ts --outfile=main.mjs";
    for arguments in ["ci --ignore-scripts", bundle] {
        assert!(
            Command::new("npm")
                .args(arguments.split(' '))
                .current_dir(folder)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    let mut node = Command::new("node");
    node.arg(folder.join("main.mjs")).arg(r#"{"text":"hi"}"#);
    node
}
