//! Runs `npm run build` for a crate's build script.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// Gives the folder of the copy that it works in, because a build script may write nowhere else.
pub fn build(inputs: &[&str]) -> io::Result<PathBuf> {
    let project = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("project");
    let (lockfile, stamp) = (fs::read("package-lock.json")?, project.join("node_modules/.installed"));
    fs::create_dir_all(&project)?;
    for input in inputs {
        println!("cargo::rerun-if-changed={input}");
        fs::remove_dir_all(project.join(input)).ok();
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
            "`npm {}` failed. The build needs npm with Node 20.19, 22.12 or later.",
            arguments.join(" ")
        );
        std::process::exit(1);
    }
}
