//! Where a term occurs, and the stored form of a list of such places.

use anyhow::Context;

const FIELD_SHIFT: u32 = 30;

/// A document, a field and a position, ordered so. Its last bit says that a prefix matched a longer word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot(u64);

impl Spot {
    pub fn new(document: u32, field: u32, position: u32) -> Self {
        Self(u64::from(document) << 32 | u64::from(field << FIELD_SHIFT | position << 1))
    }

    pub fn document(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn field(self) -> u32 {
        self.within_document() >> FIELD_SHIFT
    }

    fn position(self) -> u32 {
        (self.within_document() % (1 << FIELD_SHIFT)) >> 1
    }

    fn within_document(self) -> u32 {
        (self.0 & 0xffff_ffff) as u32
    }

    pub fn is_partial(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn with_partial(self, is_partial: bool) -> Self {
        Self(self.0 & !1 | u64::from(is_partial))
    }

    /// So many positions earlier, if its field has them.
    pub fn back(self, distance: u32) -> Option<Self> {
        (self.position() >= distance).then(|| Self((self.0 & !1) - u64::from(distance << 1)))
    }
}

/// For each spot in order, two varints: the step from the last one's document with its field, and its
/// position. For a common term both are nearly always one byte, which is the quickest to read.
#[derive(Default)]
pub struct PackedSpots {
    pub bytes: Vec<u8>,
    last_document: u32,
}

impl PackedSpots {
    /// Gives the bytes that it took.
    pub fn push(&mut self, spot: Spot) -> usize {
        let numbers = ((spot.document() - self.last_document) << 2 | spot.field(), spot.position());
        let before = self.bytes.len();
        self.bytes =
            postcard::to_extend(&numbers, std::mem::take(&mut self.bytes)).expect("a Vec takes any bytes");
        self.last_document = spot.document();
        self.bytes.len() - before
    }
}

/// Adds the spots of the documents that are `wanted`, which has a flag for each.
pub fn unpack(
    mut bytes: &[u8],
    is_partial: bool,
    wanted: &[bool],
    spots: &mut Vec<Spot>,
) -> anyhow::Result<()> {
    let mut document = 0;
    let mut take = |step: u32, position: u32| {
        document += step >> 2;
        if wanted[document as usize] {
            spots.push(Spot::new(document, step & 3, position).with_partial(is_partial));
        }
    };
    while !bytes.is_empty() {
        if let Some((four, rest)) = bytes.split_first_chunk::<8>().filter(|(four, _)| four.is_ascii()) {
            four.chunks_exact(2).for_each(|spot| take(spot[0].into(), spot[1].into()));
            bytes = rest;
        } else {
            let (step, position);
            ((step, position), bytes) = postcard::take_from_bytes(bytes).context("reading a term's spots")?;
            take(step, position);
        }
    }
    Ok(())
}
