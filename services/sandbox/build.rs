//! Bundles what a tool finds around it, and compiles that to bytecode, so that no run parses Zod.

use std::fs;

use rquickjs::module::WriteOptions;
use rquickjs::{Context, Module, Runtime};

fn main() -> anyhow::Result<()> {
    let project = excerpta_npm::build(&["guest", "package.json", "package-lock.json"])?;
    let source = fs::read(project.join("guest.js"))?;
    let bytecode = Context::full(&Runtime::new()?)?.with(|context| {
        let options = WriteOptions { strip_source: true, strip_debug: true, ..WriteOptions::default() };
        Module::declare(context, "guest", source)?.write(options)
    })?;
    let path = project.join("guest.bytecode");
    println!("cargo::rustc-env=GUEST_BYTECODE={}", path.display());
    Ok(fs::write(path, bytecode)?)
}
