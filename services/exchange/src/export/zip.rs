//! A ZIP file, written as it goes.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchiveWriter};

pub struct Zip<'a>(ZipArchiveWriter<Unflushed<'a>>);

/// The archive flushes after each entry, which would send as many small chunks.
struct Unflushed<'a>(&'a mut dyn Write);

impl<'a> Zip<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self(ZipArchiveWriter::new(Unflushed(out)))
    }

    pub fn add(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let now = UtcDateTime::from_unix(excerpta_foundation::secret::now_ms() / 1000);
        let file = self.0.new_file(name).compression_method(CompressionMethod::DEFLATE).last_modified(now);
        let (mut entry, config) = file.unix_permissions(0o100_644).start()?;
        let mut content = config.wrap(DeflateEncoder::new(&mut entry, Compression::new(2)));
        write(&mut content)?;
        let (encoder, descriptor) = content.finish()?;
        encoder.finish()?;
        entry.finish(descriptor)?;
        Ok(())
    }

    pub fn finish(self) -> anyhow::Result<()> {
        Ok(self.0.finish().map(drop)?)
    }
}

impl Write for Unflushed<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
