//! What a ZIP must be, and what its README becomes.

use excerpta_harness::{FILE_MODE, manifest, new_plugin_id, package, zip, zip_with_modes};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::{SERVER, column, with};

#[test]
fn a_zip_as_macos_or_windows_makes_it_is_as_good_as_a_clean_one() {
    let author = SERVER.sign_up();
    let messy = |folder: &str, separator: &str| {
        let id = new_plugin_id();
        let text = format!("\u{feff}{:#}", manifest(&id, "1.0.0")).replace('\n', "\r\n");
        let path =
            |name: &str| [folder, name].join(separator).trim_start_matches(separator).as_bytes().to_vec();
        let entries = [
            (path("manifest.json"), text.as_str()),
            (path("Readme.md"), "\u{feff}# 标题\r\n\r\nText.\r\n"),
            (path(".DS_Store"), "\0"),
            // 说明 and 图片 in GBK.
            ([path("docs"), b"\xcb\xb5\xc3\xf7".into()].concat(), ""),
            ([path("docs"), b"\xcd\xbc\xc6\xac".into()].concat(), ""),
            (b"__MACOSX/reader/._manifest.json".into(), "\0"),
            (b".DS_Store".into(), "\0"),
        ];
        let entries = entries.iter().take(if folder.len() > 1 { 7 } else { 6 });
        author
            .publish(&zip_with_modes(entries.map(|(name, text)| (&name[..], text.as_bytes(), FILE_MODE))))
            .ok();
        let submission = author.get(&format!("/v1/packages/{id}/1.0.0"));
        let paths = column(submission.ok()["files"].as_array().unwrap(), "path");
        assert_eq!([&paths[0], paths.last().unwrap()], ["Readme.md", "manifest.json"]);
        submission.field("readmeHtml")
    };
    for (folder, separator) in [("", "/"), (".", "/"), ("reader", "/"), ("阅读器", "\\")] {
        assert_eq!(messy(folder, separator), "<h1>标题</h1>\n<p>Text.</p>\n");
    }
}

#[test]
fn a_dangerous_entry_is_named_and_nothing_is_kept() {
    let author = SERVER.sign_up();
    let text = manifest(&new_plugin_id(), "1.0.0").to_string();
    let refusal = |more: &[(&str, &[u8], u32)]| {
        let good = [("manifest.json", text.as_bytes(), FILE_MODE), ("README.md", b"", FILE_MODE)];
        let entries = good.iter().chain(more).map(|(name, content, mode)| (name.as_bytes(), *content, *mode));
        author.publish(&zip_with_modes(entries)).problem(422, "validation_failed")
    };
    for name in [
        "../evil",
        "a/../../evil",
        "/etc/evil",
        "C:evil",
        "__MACOSX/../../evil",
        "MANIFEST.json",
        "./README.md",
        "README.md/a",
        "src/.env",
        ".git/config",
    ] {
        assert!(refusal(&[(name, b"", FILE_MODE)]).contains(&format!("\"{name}\"")), "{name}");
    }
    assert!(refusal(&[("..\\evil", b"", FILE_MODE)]).contains("../evil"));
    assert!(refusal(&[("link", b"/etc/passwd", 0o120_777)]).contains("\"link\", which is a link"));
    let zeros = vec![0; 17 << 20];
    assert!(
        refusal(&[("a", &zeros, FILE_MODE), ("bomb", &zeros, FILE_MODE)]).contains("\"bomb\", which takes")
    );
    let names: Vec<String> = (0..511).map(|number| format!("{number}.js")).collect();
    assert!(
        refusal(&names.iter().map(|name| (&**name, &[][..], FILE_MODE)).collect::<Vec<_>>())
            .contains("\"510.js\"")
    );
    assert!(author.list("/v1/packages").is_empty());
    author.publish(&zeros).problem(413, "body_too_large");
}

#[test]
fn a_bad_manifest_or_readme_is_pointed_at() {
    let author = SERVER.sign_up();
    let good = manifest(&new_plugin_id(), "1.0.0");
    for (field, value, pointer) in [
        ("id", json!("@kindle"), "id"),
        ("version", json!("1.0"), "version"),
        ("description", json!(null), "description"),
        ("description", json!("x".repeat(161)), "description"),
        ("keywords", json!(["a"; 11].as_slice()), "keywords"),
        ("keywords", json!(["\0"]), "keywords/0"),
        ("categories", json!(["sync", "games"]), "categories/1"),
        ("categories", json!(["ai"; 8].as_slice()), "categories"),
        ("permissions", json!(["root"]), "permissions/0"),
    ] {
        assert_eq!(
            author.publish(&package(&with(good.clone(), field, value))).pointers(),
            [format!("/manifest.json/{pointer}")]
        );
    }
    let (good, deep) = (good.to_string(), ">".repeat(100_000));
    let swelling = format!("<p><b title=\"{}\">{}", "x".repeat(100_000), "<p>y".repeat(300));
    for (entries, pointer) in [
        (&[("manifest.json", &*good), ("README.md", &swelling)][..], "/README.md"),
        (&[("README.md", "")][..], "/manifest.json"),
        (&[("a/b/manifest.json", &good), ("a/b/README.md", "")], "/manifest.json"),
        (&[("manifest.json", "{"), ("README.md", "")], "/manifest.json"),
        (&[("manifest.json", &good)], "/README.md"),
        (&[("manifest.json", &good), ("README.md", "#\0 \0")], "/README.md"),
        (&[("manifest.json", &good), ("README.md", ""), ("CHANGELOG.md", &deep)], "/CHANGELOG.md"),
    ] {
        assert_eq!(author.publish(&zip(entries)).pointers(), [pointer]);
    }
    let clean = zip(&[("manifest.json", &good), ("README.md", "")]);
    let mut miscounted = clean.clone();
    miscounted[clean.len() - 14..][..4].copy_from_slice(&[3, 0, 3, 0]);
    for odd in [miscounted, [b"prefix", &clean[..]].concat()] {
        assert_eq!(author.publish(&odd).pointers(), [""]);
    }
    assert!(author.publish(good.as_bytes()).problem(422, "validation_failed").contains("must be a ZIP"));
}

#[test]
fn nothing_in_a_readme_can_run() {
    let (author, id) = (SERVER.sign_up(), new_plugin_id());
    let hostile = "<script>alert(1)</script>\n\n[a](javascript:alert(1)) [b](JaVaScRiPt&#58;alert(1)) [c](/v1/alert)\n\n\
        <img src=x onerror=alert(1)> <a href=\"data:text/html,alert\" style=\"alert\">d</a>\n\n\
        <svg><script>alert(1)</script></svg><iframe src=\"https://a.example/alert\"></iframe>\n\n\
        [site](https://a.example) `<b>`\n\n| a |\n|---|\n| 1 |";
    author
        .publish(&zip(&[
            ("manifest.json", &manifest(&id, "1.0.0").to_string()),
            ("README.md", hostile),
            ("CHANGELOG.md", hostile),
        ]))
        .ok();
    for field in ["readmeHtml", "changelogHtml"] {
        let html = author.get(&format!("/v1/packages/{id}/1.0.0")).field(field);
        assert!(!html.contains("alert"), "{html}");
        assert!(
            ["href=\"https://a.example\"", "<code>&lt;b&gt;</code>", "<td>1</td>"]
                .iter()
                .all(|kept| html.contains(kept)),
            "{html}"
        );
    }
}

#[test]
fn a_damaged_zip_is_never_a_500_nor_another_plugin() {
    let (author, id) = (SERVER.sign_up(), new_plugin_id());
    let good = package(&manifest(&id, "1.0.0"));
    author.publish(&good).ok();
    let damage =
        (vec((0..good.len(), any::<u8>()), 1..4), prop_oneof![4 => Just(good.len()), 1 => 0..good.len()]);
    let verdict = TestRunner::new(crate::seeded(200)).run(&damage, |(changes, length)| {
        let mut damaged = good.clone();
        changes.into_iter().for_each(|(at, byte)| damaged[at] = byte);
        prop_assert!([200, 409, 422].contains(&author.publish(&damaged[..length]).status));
        Ok(())
    });
    verdict.unwrap();
}
