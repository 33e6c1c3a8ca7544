//! The format of the files in `builtins/`.
//!
//! A row is a fact followed by the conditions under which it holds, in tab-separated columns. A condition is `*` or
//! a comma-separated list of values and `first..last` ranges. Rows are sorted, so one is found without reading the rest.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

/// The text of a table with `COLUMNS` columns.
#[derive(Clone, Copy)]
pub struct Table<'a, const COLUMNS: usize>(pub &'a str);

/// Embeds `builtins/NAME.tsv`.
macro_rules! embedded {
    ($name:literal) => {
        $crate::toolchain::table::Table(include_str!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/builtins/",
            $name,
            ".tsv"
        )))
    };
}
pub(crate) use embedded;

impl<'a, const COLUMNS: usize> Table<'a, COLUMNS> {
    pub fn rows(self) -> impl Iterator<Item = [&'a str; COLUMNS]> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            while rest.starts_with('#') {
                take_until(&mut rest, b'\n');
            }
            let mut line = (!rest.is_empty()).then(|| take_until(&mut rest, b'\n'))?;
            Some(std::array::from_fn(|_| take_until(&mut line, b'\t')))
        })
    }

    /// The rows whose first column is `key`.
    pub fn find(self, key: &str) -> impl Iterator<Item = [&'a str; COLUMNS]> {
        self.rows_from(key).take_while(move |row| row[0] == key)
    }

    /// The rows from the first whose first column is not less than `key`.
    fn rows_from(self, key: &str) -> impl Iterator<Item = [&'a str; COLUMNS]> + use<'a, COLUMNS> {
        let bytes = self.0.as_bytes();
        let (mut low, mut high) = (0, bytes.len());
        while low < high {
            let start = memchr::memrchr(b'\n', &bytes[..low.midpoint(high)]).map_or(0, |at| at + 1);
            let mut rest = &self.0[start..];
            let mut line = take_until(&mut rest, b'\n');
            if line.starts_with('#') || take_until(&mut line, b'\t') < key {
                low = bytes.len() - rest.len();
            } else {
                high = start;
            }
        }
        Table(&self.0[low..]).rows()
    }
}

/// Splits off the text before the next `separator`, which is dropped.
fn take_until<'a>(text: &mut &'a str, separator: u8) -> &'a str {
    let end = memchr::memchr(separator, text.as_bytes()).unwrap_or(text.len());
    let taken = &text[..end];
    *text = text.get(end + 1..).unwrap_or_default();
    taken
}

/// Whether `value` meets a condition.
pub fn admits(condition: &str, value: &str) -> bool {
    condition == "*" || ranges(condition).any(|(first, last)| in_range(first, last, value))
}

fn in_range(first: &str, last: &str, value: &str) -> bool {
    first == value || first != last && (rank(first)..=rank(last)).contains(&rank(value))
}

fn ranges(mut condition: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let mut item = (!condition.is_empty()).then(|| take_until(&mut condition, b','))?;
        let first = take_until(&mut item, b'.');
        Some((first, item.strip_prefix('.').unwrap_or(first)))
    })
}

/// The order that ranges follow: numbers by value, processors by instruction set version, with a generic target right
/// after the first version that it names. Other words have no order and rank 0.
pub fn rank(value: &str) -> u32 {
    if !value.starts_with("gfx") {
        return value.parse().unwrap_or(0);
    }
    let IsaVersion { major, minor, stepping } = IsaVersion::of(value);
    let first_version = (major * 16 + minor.unwrap_or(0)) * 16 + stepping.unwrap_or(0);
    let is_generic = stepping.is_none();
    2 * first_version + u32::from(is_generic)
}

/// The version of a processor's instruction set: 9, 0 and 10 for gfx90a. A generic target has only the parts that its
/// name gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IsaVersion {
    pub major: u32,
    pub minor: Option<u32>,
    pub stepping: Option<u32>,
}

impl IsaVersion {
    pub fn of(processor: &str) -> Self {
        let digits = processor.strip_prefix("gfx").unwrap_or_default();
        let number = |digits: &str| digits.parse::<u8>().map_or(0, u32::from);
        if let Some(family) = digits.strip_suffix("-generic") {
            let mut parts = family.split('-').map(number);
            return Self { major: parts.next().unwrap_or(0), minor: parts.next(), stepping: None };
        }
        // The last two digits are hexadecimal.
        let (major, rest) = digits.split_at_checked(digits.len().saturating_sub(2)).unwrap_or_default();
        let rest = u32::from_str_radix(rest, 16).unwrap_or(0);
        Self { major: number(major), minor: Some(rest / 16), stepping: Some(rest % 16) }
    }
}

/// A condition on the processor, parsed once to be tested against many.
#[derive(Clone, Debug)]
pub(super) struct Ranks(SmallVec<[RangeInclusive<u32>; 2]>);

impl Ranks {
    pub fn parse(condition: &str) -> Self {
        let bounds = |(first, last)| if first == "*" { 0..=u32::MAX } else { rank(first)..=rank(last) };
        Self(ranges(condition).map(bounds).collect())
    }

    pub fn contains(&self, rank: u32) -> bool {
        self.0.iter().any(|range| range.contains(&rank))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_row_of_a_key() {
        let table = Table::<2>("# name\tvalue\na\t1\nab\t2\nab\t3\nb\t\n");
        let values = |key| table.find(key).map(|[_, value]| value).collect::<Vec<_>>();
        assert_eq!(values("a"), ["1"]);
        assert_eq!(values("ab"), ["2", "3"]);
        assert_eq!(values("b"), [""]);
        assert!(values("").is_empty() && values("aa").is_empty() && values("c").is_empty());
    }

    #[test]
    fn conditions_follow_the_order_of_processors_and_numbers() {
        for processor in ["gfx900", "gfx9-generic", "gfx90a", "gfx942", "gfx1100"] {
            assert!(admits("gfx900..gfx942,gfx1100", processor), "{processor}");
        }
        for processor in ["none", "gfx803", "gfx950", "gfx1030", "gfx11-generic"] {
            assert!(!admits("gfx900..gfx942,gfx1100", processor), "{processor}");
        }
        assert!(admits("16,19..21", "20") && !admits("16,19..21", "17"));
        assert!(admits("c,opencl", "opencl") && !admits("c,opencl", "hip-host"));
    }
}
