//! An item, as the files' readers and writers see it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Highlight {
    pub external_id: String,
    pub quote: String,
    pub note: Option<String>,
    pub location: Option<String>,
    pub url: Option<String>,
    pub color: Option<String>,
    pub time: Option<i64>,
    pub anchor: Option<Box<RawValue>>,
}

impl Highlight {
    pub fn stored(text: &[u8]) -> anyhow::Result<Self> {
        Ok(serde_json::from_slice(text)?)
    }
}

pub fn anchor_of(fields: &impl Serialize) -> Option<Box<RawValue>> {
    serde_json::value::to_raw_value(fields).ok()
}
