//! Rows in the binary format of `COPY`, sent as they are made.

use sqlx::PgConnection;
use sqlx::postgres::PgCopyIn;

/// The signature, then no flags and no header extension.
const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: &[u8] = &(-1_i16).to_be_bytes();
const SEND_BYTES: usize = 64 << 10;

pub struct Copy<'c> {
    sink: PgCopyIn<&'c mut PgConnection>,
    unsent: Vec<u8>,
}

impl<'c> Copy<'c> {
    pub async fn start(connection: &'c mut PgConnection, statement: &str) -> sqlx::Result<Self> {
        Ok(Self { sink: connection.copy_in_raw(statement).await?, unsent: HEADER.to_vec() })
    }

    pub async fn row(&mut self, columns: &[&[u8]]) -> sqlx::Result<()> {
        let too_long = |error| sqlx::Error::Encode(Box::new(error));
        self.unsent.extend(i16::try_from(columns.len()).map_err(too_long)?.to_be_bytes());
        for column in columns {
            self.unsent.extend(i32::try_from(column.len()).map_err(too_long)?.to_be_bytes());
            self.unsent.extend_from_slice(column);
        }
        if self.unsent.len() >= SEND_BYTES {
            self.sink.send(self.unsent.as_slice()).await?;
            self.unsent.clear();
        }
        Ok(())
    }

    pub async fn finish(mut self) -> sqlx::Result<()> {
        self.unsent.extend_from_slice(TRAILER);
        self.sink.send(self.unsent).await?;
        self.sink.finish().await.map(drop)
    }
}
