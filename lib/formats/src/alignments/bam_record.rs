//! The fields of one BAM record (SAM specification, section 4.2), read in place.

use cnveyor_model::depth::Alignment;

/// The fixed fields, after the record's size.
pub(super) const FIXED_BYTES: usize = 32;

pub(super) struct Record<'a> {
    pub alignment: Alignment<'a>,
    pub tags: &'a [u8],
}

#[inline]
fn int(fixed: &[u8; FIXED_BYTES], at: usize) -> i32 {
    i32::from_le_bytes([fixed[at], fixed[at + 1], fixed[at + 2], fixed[at + 3]])
}

impl<'a> Record<'a> {
    /// `None` if the lengths in the record do not fit it.
    #[inline]
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (fixed, rest) = bytes.split_first_chunk::<FIXED_BYTES>()?;
        let rest = rest.get(fixed[8].into()..)?;
        let (cigar, rest) = rest.split_at_checked(4 * usize::from(u16::from_le_bytes([fixed[12], fixed[13]])))?;
        let bases = usize::try_from(int(fixed, 16)).ok()?;
        let tags = rest.get(bases.div_ceil(2) + bases..)?;
        let mut cigar = cigar.as_chunks().0;
        // A CIGAR of over 65,535 operations is in a tag, and a clip and a skip stand in for it.
        if let [clip, skip] = cigar
            && skip[0] & 0xf == 3
            && u32::from_le_bytes(*clip) as usize == bases << 4 | 4
            && let Some(array) = tag(tags, b"CGB")
        {
            cigar = array.get(5..)?.as_chunks().0;
        }
        let alignment = Alignment {
            contig: int(fixed, 0),
            start: int(fixed, 4),
            mapq: fixed[9],
            flags: u16::from_le_bytes([fixed[14], fixed[15]]),
            mate_contig: int(fixed, 20),
            mate_start: int(fixed, 24),
            library: 0,
            cigar,
        };
        Some(Self { alignment, tags })
    }
}

/// The value of the tag with this name and type.
fn tag<'a>(mut tags: &'a [u8], wanted: &[u8; 3]) -> Option<&'a [u8]> {
    let width = |kind: u8| match kind {
        b'A' | b'c' | b'C' => Some(1),
        b's' | b'S' => Some(2),
        b'i' | b'I' | b'f' => Some(4),
        b'd' => Some(8),
        _ => None,
    };
    loop {
        let (key, rest) = tags.split_first_chunk::<3>()?;
        let size = match key[2] {
            b'Z' | b'H' => memchr::memchr(0, rest)? + 1,
            b'B' => 5 + width(*rest.first()?)? * u32::from_le_bytes(*rest[1..].first_chunk()?) as usize,
            kind => width(kind)?,
        };
        let value;
        (value, tags) = rest.split_at_checked(size)?;
        if key == wanted {
            return Some(value);
        }
    }
}

/// The ID in the RG tag.
pub(super) fn read_group(tags: &[u8]) -> Option<&[u8]> {
    tag(tags, b"RGZ")?.strip_suffix(&[0])
}
