//! The macros, includes and calls that lead to a finding.

use crate::findings::Finding;
use crate::source::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    /// A macro's expansion, which is worth showing with its source line.
    Macro,
    Include,
    Note,
}

pub struct Step<'a> {
    pub kind: RemarkKind,
    pub message: String,
    pub place: Option<&'a Place>,
}

/// The macros outermost first, the includes innermost first, then the finding's own notes.
pub fn trail(finding: &Finding) -> impl Iterator<Item = Step<'_>> {
    let macros = finding.origin.macros.iter().map(|(name, place)| Step {
        kind: RemarkKind::Macro,
        message: format!("expanded from macro '{}'", name.text()),
        place: Some(place),
    });
    let includes = finding.origin.includes.iter().rev().map(|place| Step {
        kind: RemarkKind::Include,
        message: "included from here".into(),
        place: Some(place),
    });
    let notes = finding.notes.iter().map(|note| Step {
        kind: RemarkKind::Note,
        message: note.message.clone(),
        place: note.place.as_ref(),
    });
    macros.chain(includes).chain(notes)
}
