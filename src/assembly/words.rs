//! The words in operands and kernel descriptors that only some GPUs know.

use crate::suggest::did_you_mean;
use crate::toolchain::table::{Table, embedded};
use crate::toolchain::{Target, Toolchain};

static WORDS: Table<6> = embedded!("operand-words");

/// How the names start of which the assembler has a closed list.
pub const NAME_FAMILIES: [&str; 5] = [".amdhsa_", "BUF_", "HW_REG_", "MSG_", "depctr_"];

/// Stands for any tuple of vector registers that starts at an odd one.
pub const ODD_TUPLE: &str = "v[3:4]";
pub const ODD_TUPLE_IN_MEMORY: &str = "v[3:4] in memory";
/// Stands for an image's address in consecutive registers.
pub const IMAGE_TUPLE: &str = "image v[0:1]";

/// Stands for the data of a `ds_gws` instruction in an odd register.
pub const ODD_GWS_DATA: &str = "v3 in gws";
/// The next two are probed with values.
pub const HWREG_NUMBER: &str = "hwreg id";
pub const MESSAGE_NUMBER: &str = "sendmsg id";
pub const HWREG_IN_BRACES: &str = "hwreg {}";
pub const HOST_TRAP_ACK: &str = "SYSMSG_OP_HOST_TRAP_ACK";
pub const SWIZZLE_FFT: &str = "swizzle FFT";
pub const SWIZZLE_ROTATE: &str = "swizzle ROTATE";
/// These can only be the second half of a dual issue, so they are no mnemonics.
pub const ONLY_SECOND: [&str; 4] =
    ["v_dual_and_b32", "v_dual_bitop2_b32", "v_dual_max_i32", "v_dual_min_i32"];
/// They make a literal of a number that could be inline.
pub const LITERAL_FUNCTIONS: [&str; 2] = ["lit", "lit64"];

/// A field with its value, as in `.amdhsa_wavefront_size32 1`, belongs to none.
pub fn family(word: &str) -> Option<&'static str> {
    NAME_FAMILIES.into_iter().find(|start| word.starts_with(start) && !word.contains(' '))
}

/// Stands for the names of the family that have no row.
pub fn any_other(family: &str) -> String {
    format!("{family}other")
}

/// Stands for a kernel descriptor that lacks the field.
pub fn without(field: &str) -> String {
    format!("without {field}")
}

/// What the assembler says to a word.
#[derive(Clone, Copy, PartialEq)]
pub struct Refusal {
    pub message: &'static str,
    /// The smallest value that is refused, if the word itself is known.
    pub from: Option<i64>,
}

impl Refusal {
    pub fn covers(self, value: Option<i64>) -> bool {
        self.from.is_none_or(|from| value.is_some_and(|value| value >= from || value < 0))
    }

    /// The table's message names the word that was probed.
    pub fn message_for(self, word: &str, written: &str) -> String {
        match (family(word), self.message.strip_prefix(word)) {
            (Some(family), _) => self.message.replace(&any_other(family), word),
            (None, Some(rest)) if rest.starts_with(" register") => {
                // The assembler says `src_vccz` to `vccz`.
                format!("{}{rest}", if word.starts_with("src_") { word } else { written })
            }
            _ => self.message.to_owned(),
        }
    }
}

pub fn refusal(toolchain: &Toolchain, word: &str, target: &Target) -> Option<Refusal> {
    let row = |word: &str| {
        WORDS.find(word).find(|&[.., clang, on, waves]| toolchain.row_applies([clang, on, waves], target))
    };
    let [_, from, message, ..] = row(word).or_else(|| row(&any_other(family(word)?)))?;
    (!message.is_empty()).then(|| Refusal { message, from: from.parse().ok() })
}

/// What the target takes in place of a word that it refuses.
pub fn help(toolchain: &Toolchain, word: &str, written: &str, refusal: Refusal, target: &Target) -> String {
    if let Some(from) = refusal.from {
        return format!("the largest value for '{word}' is {}", from - 1);
    }
    let is_taken = |other: &&str| self::refusal(toolchain, other, target).is_none_or(|it| it.from.is_some());
    match (word, word.split_once(' ')) {
        (ODD_TUPLE | ODD_TUPLE_IN_MEMORY | ODD_GWS_DATA, _) => {
            format!("{written} must start at an even register")
        }
        (IMAGE_TUPLE, _) => format!("{written} must be a list, such as [v0, v1]"),
        (_, Some(("without", field))) => format!("the descriptor needs '{field}'"),
        (_, Some((field, _))) if field.starts_with('.') => {
            format!("{written} does not suit this GPU and its mode")
        }
        _ if word.starts_with("v_dual_") => {
            format!("{written} cannot be the second half of a dual issue here")
        }
        _ if family(word).is_none() => format!("{written} does not exist here"),
        _ => {
            let is_near =
                |other: &&str| family(other) == family(word) && strsim::levenshtein(word, other) <= 2;
            let relatives = all().filter(is_near).filter(is_taken);
            format!("{written} does not exist here{}", did_you_mean(word, relatives))
        }
    }
}

/// The words that have a row, in alphabetical order and with repeats.
pub fn all() -> impl Iterator<Item = &'static str> {
    WORDS.rows().map(|row| row[0]).filter(|word| !word.ends_with("other"))
}
