//! The schemas of tools' arguments. They come from tenants, so the work of checking by one is bounded first.

use excerpta_foundation::validation::Checked;
use jsonschema::{Draft, PatternOptions, Validator};
use serde_json::Value;

use super::Object;

/// With each `$ref` written out.
const MAX_VALUES: usize = 5000;
const MAX_DEPTH: usize = 40;
const MAX_BACKTRACKING: usize = 10_000;
const MAX_REGEX_BYTES: usize = 1 << 20;
const ERRORS_SHOWN: usize = 10;

pub fn compile(schema: &Object) -> Checked<Validator> {
    let schema = Value::Object(schema.clone());
    if schema["type"] != "object" {
        return Err(r#"must have `"type": "object"`"#.into());
    }
    measure(&schema, &schema, 0, &mut { MAX_VALUES })?;
    let is_old = schema["$schema"].as_str().is_some_and(|draft| draft.contains("draft-0"));
    let patterns =
        PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKING).size_limit(MAX_REGEX_BYTES);
    let options = jsonschema::options().with_draft(if is_old { Draft::Draft7 } else { Draft::Draft202012 });
    let validator = options.with_pattern_options(patterns).build(&schema);
    validator.map_err(|error| format!("must be a JSON Schema: {}", error.masked()))
}

fn measure(root: &Value, value: &Value, depth: usize, room: &mut usize) -> Checked {
    if depth > MAX_DEPTH {
        return Err(format!("must be at most {MAX_DEPTH} deep, and must not refer to itself"));
    }
    *room = room
        .checked_sub(1)
        .ok_or_else(|| format!("must hold at most {MAX_VALUES} values, with each `$ref` written out"))?;
    match value {
        Value::Array(values) => values.iter().try_for_each(|value| measure(root, value, depth + 1, room)),
        Value::Object(fields) => {
            fields.iter().try_for_each(|(name, value)| match (name.as_str(), value.as_str()) {
                ("$ref", Some(target)) => {
                    let target = target
                        .strip_prefix('#')
                        .filter(|it| !it.contains('%'))
                        .and_then(|it| root.pointer(it));
                    measure(
                        root,
                        target
                            .ok_or("must have each `$ref` point into the schema, as `#/$defs/name` does")?,
                        depth + 1,
                        room,
                    )
                }
                ("$id" | "$dynamicRef" | "$recursiveRef" | "$schema", Some(_))
                    if depth > 0 || name.ends_with("Ref") =>
                {
                    Err(format!("must not use `{name}` there"))
                }
                _ => measure(root, value, depth + 1, room),
            })
        }
        _ => Ok(()),
    }
}

/// The error is for a model to read.
pub fn check(validator: &Validator, arguments: &Value) -> Result<(), String> {
    if validator.is_valid(arguments) {
        return Ok(());
    }
    let errors = validator.iter_errors(arguments).take(ERRORS_SHOWN).map(|error| {
        let line = format!("arguments{}: {}", error.instance_path(), error.masked());
        line[..line.floor_char_boundary(300)].to_owned()
    });
    Err(format!("The arguments do not fit the tool's schema.\n{}", errors.collect::<Vec<_>>().join("\n")))
}
