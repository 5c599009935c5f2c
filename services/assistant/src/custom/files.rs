//! A tool's private folder. A path is only a name, so none leads anywhere else.

use excerpta_foundation::caller::{Allowed, Caller, Viewer};
use excerpta_foundation::error::Kind;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

const PATH: TextRule = TextRule::up_to(200).not_blank();
const MAX_FILES: i64 = 100;
const MAX_BYTES: i64 = 1 << 20;

pub fn folder_of(place: &str, tool: &str) -> String {
    format!("{place}/{tool}")
}

pub struct Folder<'a> {
    pub caller: &'a Caller,
    pub name: &'a str,
}

#[derive(Deserialize)]
pub struct Named {
    path: String,
}

#[derive(Deserialize)]
pub struct Written {
    path: String,
    text: String,
}

impl Folder<'_> {
    /// Null if there is no such file.
    pub async fn read(&self, Named { path }: Named) -> Result<Value> {
        PATH.check_parameter("path", path.as_str())?;
        let found = sqlx::query!(
            "select content from tool_files where workspace_id = $1 and user_id = $2 and folder = $3 and path = $4",
            self.caller.workspace_id(),
            self.caller.user_id(),
            self.name,
            path,
        );
        let found = self.caller.tenant().fetch_all(found).await?;
        Ok(json!(found.first().map(|file| String::from_utf8_lossy(&file.content))))
    }

    pub async fn list(&self) -> Result<Value> {
        let found = sqlx::query!(
            "select path from tool_files where workspace_id = $1 and user_id = $2 and folder = $3 order by path",
            self.caller.workspace_id(),
            self.caller.user_id(),
            self.name,
        );
        Ok(json!(self.caller.tenant().fetch_all(found.map(|file| file.path)).await?))
    }

    pub async fn write(&self, Written { path, text }: Written) -> Result<Value> {
        PATH.check_parameter("path", path.as_str())?;
        let member = Allowed::<Viewer>::new(self.caller.clone())?;
        let written = member.write(Lock::Member, async |write| {
            write.reserve(1, text.len()).await?;
            let written = sqlx::query!(
                "insert into tool_files (workspace_id, user_id, folder, path, content)
                 select $1, $2, $3, $4, $5 where (
                     select count(*) < $6 and coalesce(sum(length(content)), 0) + length($5::bytea) <= $7
                     from tool_files where workspace_id = $1 and user_id = $2 and folder = $3 and path <> $4
                 )
                 on conflict (workspace_id, user_id, folder, path) do update set content = $5",
                write.workspace_id,
                write.caller.user_id(),
                self.name,
                path,
                text.as_bytes(),
                MAX_FILES,
                MAX_BYTES,
            );
            Ok(written.execute(&mut *write.connection).await?.rows_affected())
        });
        let full = || format!("A tool's folder holds {MAX_FILES} files and {} MiB.", MAX_BYTES >> 20);
        (written.await? > 0)
            .then_some(Value::Null)
            .ok_or_else(|| Error::new(Kind::Conflict, "folder_full", full()))
    }

    pub async fn remove(&self, Named { path }: Named) -> Result<Value> {
        PATH.check_parameter("path", path.as_str())?;
        sqlx::query!(
            "delete from tool_files where workspace_id = $1 and user_id = $2 and folder = $3 and path = $4",
            self.caller.workspace_id(),
            self.caller.user_id(),
            self.name,
            path,
        )
        .execute(self.caller.tenant().pool())
        .await?;
        Ok(Value::Null)
    }
}
