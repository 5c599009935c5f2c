//! A reader goes through the file on a thread of its own, and hands over rounds, which are stored in one transaction.

mod archive;
mod csv;
pub mod dates;
pub mod file;
mod format;
pub mod kindle;
mod koreader;
pub mod naming;
mod report;
pub mod sink;
mod table;

use anyhow::Context;
use excerpta_excerpts::import::{Import, Row, Writer};
use excerpta_flashcards::transfer::{add_cards, add_decks};
use excerpta_foundation::body::Streamed;
use excerpta_foundation::caller::{Allowed, Editor};
use excerpta_foundation::error::Kind;
use excerpta_foundation::heavy::{Turn, run_heavy};
use excerpta_foundation::write::{Lock, Write};
use excerpta_foundation::{Error, Result, queue};
use excerpta_materials::transfer::add_notes;
use excerpta_plugins::Origin;
use futures_util::future::OptionFuture;
use tokio::sync::mpsc;
use uuid::Uuid;

pub use self::dates::DateOrder;
use self::file::{Failure, File};
pub use self::format::Format;
pub use self::report::Report;
use self::sink::{Round, Sink};
use crate::archive::PluginRecord;

pub const MAX_FILE_BYTES: usize = 1 << 30;
const LONG_BYTES: usize = 32 << 20;

#[derive(Clone, Copy)]
pub struct Options {
    /// `None` leaves it to the file.
    pub format: Option<Format>,
    pub date_order: Option<DateOrder>,
    pub dry_run: bool,
}

pub async fn import(editor: &Allowed<Editor>, body: Streamed, options: Options) -> Result<Report> {
    let _front = queue::wait("import", editor.workspace_id()).await;
    // Long imports must not take all the turns.
    let _long =
        OptionFuture::from(body.may_exceed(LONG_BYTES).then(|| queue::wait("long import", Uuid::nil())))
            .await;
    let _turn = Turn::wait().await?;
    let format =
        run_heavy(true, || Format::of(&body, options.format).map_err(|failure| failure.explain(&body)))?;
    let (sender, rounds) = mpsc::channel(1);
    tokio::task::spawn_blocking(move || {
        let mut send = |round| sender.blocking_send(Ok(round)).map_err(|_| Failure::Unwanted);
        if let Err(failure) = read(format, &body, options.date_order, Sink::new(&mut send)) {
            sender.blocking_send(Err(failure.explain(&body))).ok();
        }
    });
    editor.write(Lock::Workspace, async |write| store(write, format, rounds, options.dry_run).await).await
}

pub fn read(
    format: Format,
    file: &dyn File,
    date_order: Option<DateOrder>,
    mut sink: Sink<'_>,
) -> Result<(), Failure> {
    match format {
        Format::Kindle => kindle::read(file, &mut sink),
        Format::Csv => csv::read(file, date_order, &mut sink),
        Format::Koreader => koreader::read(file, &mut sink),
        Format::Excerpta => archive::read(file, &mut sink),
    }?;
    sink.finish()
}

async fn store(
    write: &mut Write<'_>,
    format: Format,
    mut rounds: mpsc::Receiver<Result<Round>>,
    dry_run: bool,
) -> Result<Report> {
    let (plugin_id, label) = format.provider();
    let mut import = Import::begin(write, plugin_id, label, dry_run).await?;
    let (mut writer, mut report) = (import.writer(), Report::new(format));
    if format != Format::Excerpta {
        claim(write, plugin_id, Origin::Own, dry_run).await?;
    }
    loop {
        let new_ref = |former| import.new_ref(former);
        let rows: Vec<Row> = match rounds.recv().await.context("a file's reader stopped early")?? {
            Round::Rows(rows) => rows,
            Round::Clippings(books) => {
                let keys: Vec<&str> = books.iter().map(|book| &*book.shelf.key).collect();
                let stored = import.stored(write, &keys).await?;
                run_heavy(true, || kindle::rows_of(books, &stored))?
            }
            Round::Plugin(PluginRecord { id, origin, label, open_url }) => {
                claim(write, &id, origin, dry_run).await?;
                writer = Writer::register(write, &id, &label, open_url.as_deref(), dry_run).await?;
                continue;
            }
            Round::Notes(notes) => {
                report.notes += add_notes(write, notes, new_ref, dry_run).await?;
                continue;
            }
            Round::Decks(decks) => {
                report.decks += add_decks(write, decks, dry_run).await?;
                continue;
            }
            Round::Cards(cards) => {
                let (cards, reviews) = add_cards(write, cards, new_ref, dry_run).await?;
                (report.cards, report.reviews) = (report.cards + cards, report.reviews + reviews);
                continue;
            }
            Round::End(remarks) => {
                (report.inserted, report.updated) = (import.inserted, import.updated);
                report.sync_id = import.finish(write).await?;
                return Ok(report.with(remarks));
            }
        };
        report.preview(&rows);
        report.refuse(import.add(write, &writer, rows).await?);
    }
}

/// What an id has written belongs to that id from one origin.
async fn claim(write: &mut Write<'_>, plugin_id: &str, origin: Origin, dry_run: bool) -> Result<()> {
    let claimed = sqlx::query_scalar!(
        r#"select origin as "origin: Origin" from plugin_data where workspace_id = $1 and plugin_id = $2"#,
        write.workspace_id,
        plugin_id,
    );
    match claimed.fetch_optional(&mut *write.connection).await? {
        Some(claimed) if claimed != origin => {
            let detail = format!(
                "The file's `{plugin_id}` and this workspace's are different plugins: one is from the catalog, and one \
                 from a manifest of its own. Import into another workspace."
            );
            Err(Error::new(Kind::Conflict, "other_origin", detail))
        }
        None if !dry_run => {
            let claim = sqlx::query!(
                "insert into plugin_data (workspace_id, plugin_id, origin) values ($1, $2, $3) on conflict do nothing",
                write.workspace_id,
                plugin_id,
                origin as Origin,
            );
            Ok(claim.execute(&mut *write.connection).await.map(drop)?)
        }
        _ => Ok(()),
    }
}
