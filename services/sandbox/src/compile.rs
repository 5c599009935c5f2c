//! From TypeScript or TSX to a function's body, which QuickJS and the sandboxed frame can both run.

use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::{ImportDeclaration, ImportDeclarationSpecifier, Statement};
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::diagnostics::OxcDiagnostic;
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::{GetSpan, SourceType, Span};
use oxc::transformer::{TransformOptions, Transformer};
use serde_json::json;

use crate::messages::{Compiled, Fault};

/// What a tool may import, and the name that it is required by.
const LIBRARIES: [(&str, &str); 8] = [
    ("@excerpta/tools", "tools"),
    ("@/lib/custom-tool-sdk", "tools"),
    ("@/lib/tauri-fetch", "tools"),
    ("zod", "zod"),
    ("zod/v4", "zod"),
    ("react", "react"),
    ("react/jsx-runtime", "react/jsx-runtime"),
    ("recharts", "recharts"),
];

/// `<T>(x)` means one thing in TSX and another in TypeScript. If neither fits, the one that got further is right.
pub fn compile(source: &str) -> Result<Compiled, Fault> {
    let module = transform(source, SourceType::tsx()).or_else(|as_tsx| {
        transform(source, SourceType::ts())
            .map_err(|as_ts| if as_ts.line > as_tsx.line { as_ts } else { as_tsx })
    })?;
    link(module)
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

fn check(source: &str, diagnostics: impl IntoIterator<Item = OxcDiagnostic>) -> Result<(), Fault> {
    diagnostics.into_iter().next().map_or(Ok(()), |diagnostic| {
        let offset = diagnostic.labels.iter().map(|label| label.offset() as usize).max();
        let line = offset.and_then(|offset| u32::try_from(line_at(source, offset) + 1).ok());
        Err(Fault { line, message: diagnostic.message.to_string() })
    })
}

/// Its code is still a module.
fn transform(source: &str, kind: SourceType) -> Result<Compiled, Fault> {
    let (allocator, path) = (Allocator::default(), Path::new("tool.tsx"));
    let parsed = Parser::new(&allocator, source, kind.with_module(true)).parse();
    check(source, parsed.diagnostics)?;
    let mut program = parsed.program;
    let analysed = SemanticBuilder::new().with_check_syntax_error(true).with_enum_eval(true).build(&program);
    check(source, analysed.diagnostics)?;
    let scoping = analysed.semantic.into_scoping();
    let transformer = Transformer::new(&allocator, path, &TransformOptions::default());
    check(source, transformer.build_with_scoping(scoping, &mut program).diagnostics)?;
    program.hashbang = None;

    let options =
        CodegenOptions { source_map_path: Some(path.into()), indent_width: 0, ..CodegenOptions::default() };
    let printed = Codegen::new().with_options(options).build(&program);
    let mut lines = Vec::new();
    for token in printed.map.iter().flat_map(|map| map.get_tokens()) {
        lines.resize(lines.len().max(token.get_dst_line() as usize + 1), token.get_src_line() + 1);
    }
    Ok(Compiled { code: printed.code, lines })
}

/// Turns imports and the default export into `require` and `exports`. Every line stays where it is.
fn link(Compiled { code: module, lines }: Compiled) -> Result<Compiled, Fault> {
    let allocator = Allocator::default();
    let program = Parser::new(&allocator, &module, SourceType::mjs()).parse().program;
    let refuse = |span: Span, message: String| Fault {
        line: lines.get(line_at(&module, span.start as usize)).copied(),
        message,
    };
    let (mut head, mut body, mut tail, mut copied) =
        (String::from("\"use strict\";"), String::new(), String::new(), 0);
    for statement in &program.body {
        let span = statement.span();
        let (end, replacement) = match statement {
            Statement::ImportDeclaration(import) => {
                head += &required(import).map_err(|message| refuse(span, message))?;
                (span.end, "")
            }
            Statement::ExportDefaultDeclaration(export) => {
                (export.declaration.span().start, "exports.default = ")
            }
            Statement::ExportDeclaration(export) => (export.declaration.span().start, ""),
            Statement::ExportNamedDeclaration(export) => {
                let default = export.specifiers.iter().find(|it| it.exported.name() == "default");
                tail.extend(default.map(|it| format!("\nexports.default = {};", it.local.name())));
                (span.end, "")
            }
            Statement::ExportFromDeclaration(_) | Statement::ExportAllDeclaration(_) => {
                return Err(refuse(span, "A tool cannot export from another module.".into()));
            }
            _ => continue,
        };
        let (start, end) = (span.start as usize, end as usize);
        let replaced = &module[start..end];
        body.extend([&module[copied..start], replacement]);
        body.extend(replaced.matches('\n'));
        copied = end;
    }
    Ok(Compiled { code: [&head, &body, &module[copied..], &tail].concat(), lines })
}

fn required(import: &ImportDeclaration) -> Result<String, String> {
    let name = import.source.value.as_str();
    let Some((_, library)) = LIBRARIES.iter().find(|(known, _)| *known == name) else {
        return Err(format!(
            "Cannot import `{name}`. A tool can import `@excerpta/tools`, `zod`, `react` and `recharts`; package it to use others."
        ));
    };
    let library = format!("require(\"{library}\")");
    let bind = |specifier: &ImportDeclarationSpecifier| match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(it) if it.imported.name() != "default" => {
            format!("const {} = {library}[{}];", it.local.name, json!(it.imported.name().as_str()))
        }
        whole => format!("const {} = {library};", whole.local().name),
    };
    Ok(import.specifiers.iter().flatten().map(bind).collect())
}
