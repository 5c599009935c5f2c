//! Builds the web app for a release. A debug build serves `dist/`, if that is there.

use std::{env, io};

const INPUTS: [&str; 6] =
    ["src", "index.html", "package.json", "package-lock.json", "tsconfig.json", "vite.config.mjs"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let is_release = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    let project = if is_release { excerpta_npm::build(&INPUTS)? } else { env::current_dir()? };
    println!("cargo::rustc-env=WEB_APP={}", project.join("dist").display());
    Ok(())
}
