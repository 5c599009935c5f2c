//! Rows in the binary format of `COPY`, sent as they are made. Use it only on a
//! [`WarmConnection`](crate::database::WarmConnection), which closes if the work is cancelled.

use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArgumentBuffer, PgCopyIn};
use sqlx::{Encode, PgConnection, Postgres};

/// The signature, then no flags and no header extension.
const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: &[u8] = &(-1_i16).to_be_bytes();
const NULL_LENGTH: i32 = -1;
const SEND_BYTES: usize = 64 << 10;

pub type Column<'a> = &'a (dyn Encode<'a, Postgres> + Sync);

pub struct Copy<'c> {
    sink: PgCopyIn<&'c mut PgConnection>,
    unsent: PgArgumentBuffer,
}

impl<'c> Copy<'c> {
    pub async fn start(connection: &'c mut PgConnection, statement: &str) -> sqlx::Result<Self> {
        let mut unsent = PgArgumentBuffer::default();
        unsent.extend_from_slice(HEADER);
        Ok(Self { sink: connection.copy_in_raw(statement).await?, unsent })
    }

    pub fn row<'a>(
        &'a mut self,
        columns: &[Column<'_>],
    ) -> impl Future<Output = sqlx::Result<()>> + use<'a, 'c> {
        let encoded = encode_row(columns, &mut self.unsent).map_err(sqlx::Error::Encode);
        async move {
            if self.unsent.len() >= SEND_BYTES {
                self.sink.send(self.unsent.as_slice()).await?;
                self.unsent.clear();
            }
            encoded
        }
    }

    pub async fn finish(mut self) -> sqlx::Result<()> {
        self.unsent.extend_from_slice(TRAILER);
        self.sink.send(self.unsent.as_slice()).await?;
        self.sink.finish().await.map(drop)
    }
}

fn encode_row(columns: &[Column<'_>], out: &mut PgArgumentBuffer) -> Result<(), BoxDynError> {
    out.extend(i16::try_from(columns.len())?.to_be_bytes());
    for column in columns {
        let length_at = out.len();
        out.extend(NULL_LENGTH.to_be_bytes());
        let start = out.len();
        if let IsNull::No = column.encode_by_ref(out)? {
            let length = i32::try_from(out.len() - start)?;
            out[length_at..start].copy_from_slice(&length.to_be_bytes());
        }
    }
    Ok(())
}
