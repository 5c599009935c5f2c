//! This crate's parsers, for `make fuzz`. Each takes any input, and panics only on a fault.

use crate::center::package::Package;
use crate::center::readme;

pub fn package(zip: &[u8]) {
    Package::read(zip.into()).ok();
}

pub fn readme(markdown: &str) {
    assert!(!readme::to_html(markdown).unwrap_or_default().to_lowercase().contains("<script"));
}
