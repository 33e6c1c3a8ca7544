//! The layout that all pages share: a heading, a paragraph or two, then a list of facts.

use super::fleet::Fleet;
use crate::toolchain::Target;

const WIDTH: usize = 100;

pub struct Page {
    text: String,
}

impl Page {
    pub fn new(title: &str, introduction: &str) -> Self {
        Self { text: format!("# `{title}`\n\n{introduction}\n\n") }
    }

    /// An empty `value` is left out.
    pub fn fact(&mut self, label: &str, value: impl AsRef<str>) -> &mut Self {
        if !value.as_ref().is_empty() {
            let options = textwrap::Options::new(WIDTH).subsequent_indent("  ").break_words(false);
            let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
            self.text += &textwrap::fill(&format!("- {label}: {}", value.as_ref()), options);
            self.text.push('\n');
        }
        self
    }

    pub fn availability(&mut self, fleet: &Fleet, holds: impl Fn(&Target) -> bool) -> &mut Self {
        let gpus = fleet.gpus_where(&holds);
        let label = format!("GPUs in Clang {}", fleet.toolchain.version);
        self.fact(&label, if gpus.is_empty() { "none" } else { &gpus });
        self.fact("Generic targets", fleet.generic_targets_where(holds))
    }

    /// It is not wrapped, so that it can be copied.
    pub fn guard(&mut self, condition: Option<String>) {
        self.text.extend(condition.map(|condition| format!("- Guard: `#if {condition}`\n")));
    }

    pub fn finish(self) -> String {
        self.text
    }
}
