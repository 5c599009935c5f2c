//! Times in ISO 8601. One with no zone is in UTC.

use std::ops::RangeInclusive;

use excerpta_foundation::validation::Checked;
use excerpta_foundation::{Error, Result};
use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde::{Serialize, Serializer};

/// From the year 1 on. Python has no earlier dates.
const RANGE: RangeInclusive<i64> = -62_135_596_800_000_000..=253_402_207_200_000_000;

/// In microseconds since 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, sqlx::Type)]
#[sqlx(transparent)]
pub struct Time(i64);

impl Time {
    pub fn of_ms(milliseconds: i64) -> Option<Self> {
        milliseconds.checked_mul(1000).filter(|time| RANGE.contains(time)).map(Self)
    }

    pub fn ms(self) -> i64 {
        self.0.div_euclid(1000)
    }

    pub fn read(text: &str) -> Checked<Self> {
        let time = Pieces::parse(text.trim()).and_then(|pieces| {
            let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
            pieces.to_numeric_offset().unwrap_or(Offset::UTC).to_timestamp(local)
        });
        let time = time.ok().map(Timestamp::as_microsecond).filter(|time| RANGE.contains(time));
        time.map(Self).ok_or_else(|| "must be a time in ISO 8601, such as `2024-05-03T18:10:53Z`".into())
    }

    /// A `+` that a client did not escape arrives as a space.
    pub fn of_parameter(name: &str, text: Option<&str>) -> Result<Option<Self>> {
        let Some(text) = text else { return Ok(None) };
        let time = match text.trim().rsplit_once(' ').filter(|(local, _)| local.contains(':')) {
            Some((local, offset)) => Self::read(&format!("{local}+{offset}")),
            None => Self::read(text),
        };
        time.map(Some).map_err(|cause| Error::bad_parameter(name, cause))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Timestamp::from_microsecond(self.0).map_err(serde::ser::Error::custom)?)
    }
}

/// Both ends are left out.
#[derive(Clone, Copy, Default)]
pub struct Period {
    pub after: Option<Time>,
    pub before: Option<Time>,
}

impl Period {
    /// From the parameters `{name}__gt` and `{name}__lt`.
    pub fn of_parameters(name: &str, after: Option<String>, before: Option<String>) -> Result<Self> {
        Ok(Self {
            after: Time::of_parameter(&format!("{name}__gt"), after.as_deref())?,
            before: Time::of_parameter(&format!("{name}__lt"), before.as_deref())?,
        })
    }
}
