//! Builds the web app for a release. A debug build needs no Node: it serves `dist/`, if that is there.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

const INPUTS: [&str; 6] =
    ["src", "index.html", "package.json", "package-lock.json", "tsconfig.json", "vite.config.mjs"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let is_release = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    let project = if is_release { build()? } else { env::current_dir()? };
    println!("cargo::rustc-env=WEB_APP={}", project.join("dist").display());
    Ok(())
}

/// Works in a copy, because a build script may write nowhere else.
fn build() -> io::Result<PathBuf> {
    let project = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("web");
    let (lockfile, stamp) = (fs::read("package-lock.json")?, project.join("node_modules/.installed"));
    fs::remove_dir_all(project.join("src")).ok();
    fs::create_dir_all(&project)?;
    for input in INPUTS {
        println!("cargo::rerun-if-changed={input}");
        copy(Path::new(input), &project.join(input))?;
    }
    if fs::read(&stamp).ok().as_ref() != Some(&lockfile) {
        npm(&project, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
        fs::write(stamp, lockfile)?;
    }
    npm(&project, &["run", "build"]);
    Ok(project)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::copy(from, to).map(drop)
}

fn npm(project: &Path, arguments: &[&str]) {
    let status =
        Command::new("npm").args(arguments).current_dir(project).stdout(Stdio::from(io::stderr())).status();
    if !status.is_ok_and(|status| status.success()) {
        eprintln!(
            "`npm {}` failed. A release build makes the web app, and needs npm with Node 20.19, 22.12 or later.",
            arguments.join(" ")
        );
        std::process::exit(1);
    }
}
