//! Calls a tool. Whatever goes wrong is an [`Outcome`] that a model can read. Dropping the future cancels the call.

use std::time::Duration;

use excerpta_foundation::caller::{Caller, WATCH_INTERVAL};
use excerpta_foundation::heavy::run_heavy;
use excerpta_foundation::slots::Slots;
use excerpta_foundation::{Error, Result};
use serde_json::Value;

use super::built_in::{BuiltIn, Context};
use super::registry::{self, Home, Tool};
use super::{MAX_ARGUMENTS_BYTES, Outcome, groups, outside, relay, schema};
use crate::custom;

pub const TIME_LIMIT: Duration = Duration::from_secs(60);
const CALLS: Slots = Slots { count: 16, code: "too_many_calls", work: "calls of tools under way" };

pub fn too_long() -> Outcome {
    Outcome::error(format!("The arguments must be at most {} KiB.", MAX_ARGUMENTS_BYTES >> 10))
}

pub fn check_arguments(tool: &Tool, arguments: &Value) -> Result<(), Outcome> {
    let checked = match tool.group.built_in(tool.definition()) {
        Some(built_in) => schema::check(&built_in.validator, arguments),
        None if arguments.to_string().len() > MAX_ARGUMENTS_BYTES => return Err(too_long()),
        // Its own schema, in Zod, may take more than JSON Schema can say.
        None if tool.group.custom(tool.definition()).is_some() => Ok(()),
        None => {
            run_heavy(true, || schema::check(&schema::compile(&tool.definition().input_schema)?, arguments))
        }
    };
    checked.map_err(Outcome::error)
}

pub async fn run_built_in(context: &Context, tool: &BuiltIn, arguments: &Value) -> Outcome {
    (tool.run)(context, arguments).await.map_or_else(Outcome::from, Outcome::text)
}

/// The arguments must have been checked.
pub async fn run(context: &Context, tool: &Tool, arguments: &Value) -> Outcome {
    if let Some(built_in) = tool.group.built_in(tool.definition()) {
        return run_built_in(context, built_in, arguments).await;
    }
    let caller = &context.caller;
    let _slot = match CALLS.take(caller.user_id()) {
        Ok(slot) => slot,
        Err(error) => return error.into(),
    };
    let (group, name) = (&tool.group, &tool.definition().name);
    let call = async {
        if let Some(custom) = group.custom(tool.definition()) {
            return custom::call(context, custom, arguments, TIME_LIMIT).await;
        }
        match &group.home {
            Home::Server(endpoint) => {
                outside::call(caller.tenant(), &group.id, endpoint, name, arguments).await
            }
            _ => relay::call(caller.tenant(), group, name, arguments).await,
        }
    };
    let failure = tokio::select! {
        answered = call => match answered {
            Ok(outcome) => return outcome.within_limits(),
            Err(error) => error.logged("a tool").detail().to_owned(),
        },
        () = tokio::time::sleep(TIME_LIMIT) => format!("The tool gave no answer within {} s.", TIME_LIMIT.as_secs()),
        () = withdrawn(caller, tool) => {
            return Outcome::error("The call was cancelled: its tool was switched off, or its plugin has gone.");
        }
    };
    // What follows the colon is the server's own words, which may quote the arguments.
    let cause = failure.split(':').next().unwrap_or_default().trim_end_matches('.');
    groups::log(caller.tenant(), &group.id, true, &format!("{name}: {cause}.")).await.ok();
    groups::mark_failing(caller.tenant(), &group.id).await.ok();
    Outcome::error(failure)
}

/// A check that the database cannot answer is made again.
async fn withdrawn(caller: &Caller, tool: &Tool) {
    let is_still_there = async || -> Result<bool, Error> {
        registry::is_on(&caller.authenticate_again().await?, &tool.group.id, &tool.definition().name).await
    };
    loop {
        tokio::time::sleep(WATCH_INTERVAL).await;
        if !is_still_there().await.unwrap_or_else(|error| !error.is_refusal()) {
            return;
        }
    }
}
