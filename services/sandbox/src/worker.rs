//! The worker's process. It gets ready, does one job, and is killed.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use rquickjs::context::EvalOptions;
use rquickjs::loader::bundle::{Bundle, ScaBundleData};
use rquickjs::promise::PromiseState;
use rquickjs::{Context, Ctx, Function, Module, Object, Promise, Runtime};

use crate::compile::compile;
use crate::confine::confine;
use crate::messages::{Job, Report};

const MEMORY_BYTES: usize = 64 << 20;
const STACK_BYTES: usize = 1 << 20;
const GUEST: Bundle<ScaBundleData<&[u8]>> = Bundle(&[("guest", include_bytes!(env!("GUEST_BYTECODE")))]);

/// It must be the process's only thread.
pub fn work() -> ExitCode {
    let start = || {
        confine()?;
        let runtime = Runtime::new()?;
        runtime.set_memory_limit(MEMORY_BYTES);
        runtime.set_max_stack_size(STACK_BYTES);
        runtime.set_loader(GUEST, GUEST);
        Context::full(&runtime)?.with(|context| do_job(&context))
    };
    let Err(error) = start() else { return ExitCode::SUCCESS };
    report(&Report::Threw { message: format!("The sandbox failed: {error:#}."), stack: String::new() }).ok();
    ExitCode::FAILURE
}

fn send(line: String) {
    writeln!(io::stdout(), "{line}").ok();
}

/// The text that these bytes are, as a browser reads an answer.
fn decode(base64: String) -> String {
    let bytes = BASE64_STANDARD.decode(base64).unwrap_or_default();
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()
}

fn report(report: &Report) -> Result<()> {
    Ok(serde_json::to_string(report).map(send)?)
}

fn do_job(context: &Ctx) -> Result<()> {
    let guest: Object = Module::import(context, "guest")?.finish()?;
    let [start, settle, is_waiting] =
        ["start", "settle", "isWaiting"].map(|name| guest.get::<_, Function>(name));
    let (start, settle, is_waiting) = (start?, settle?, is_waiting?);
    let mut lines = io::stdin().lines();
    let mut receive = || anyhow::Ok(lines.next().context("the service has gone")??);

    let (code, arguments) = match serde_json::from_str(&receive()?)? {
        Job::Execute { code, arguments } => (code.into_owned(), Some(arguments)),
        Job::Load { source } => {
            let compiled = compile(&source);
            let code = compiled.as_ref().map(|it| it.code.clone()).ok();
            report(&Report::Compiled(compiled))?;
            let Some(code) = code else { return Ok(()) };
            (code, None)
        }
    };
    // The guest calls it, so that the guest reports what QuickJS finds wrong with the code.
    let evaluate = Function::new(context.clone(), move |context| evaluate(&context, &code))?;
    let reported: Promise = start.call((
        Function::new(context.clone(), send)?,
        Function::new(context.clone(), decode)?,
        evaluate,
        arguments,
    ))?;
    loop {
        // A job fails, or the guest cannot report, only for want of memory.
        if context.drain_jobs().is_err() || reported.state() == PromiseState::Rejected {
            return report(&Report::Threw {
                message: "InternalError: out of memory".into(),
                stack: String::new(),
            });
        }
        if !is_waiting.call(())? {
            return report(&Report::Stuck);
        }
        settle.call::<_, ()>((receive()?,))?;
    }
}

fn evaluate<'js>(context: &Ctx<'js>, code: &str) -> rquickjs::Result<Function<'js>> {
    let mut options = EvalOptions::default();
    options.filename = Some("tool".into());
    context.eval_with_options(format!("(async function (exports, require) {{{code}\n}})"), options)
}
