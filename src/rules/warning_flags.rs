//! What turns a diagnostic off or into an error: `-W` flags, `#pragma clang diagnostic` and system headers.

use super::problem::Problem;
use crate::findings::{Effect, Finding, Level};
use crate::options::CompileOptions;
use crate::preprocess::Unit;
use crate::syntax::ast::Pos;

/// The name of a diagnostic's own flag, then those of the groups that hold it.
pub type Group = &'static [&'static str];

pub const ATOMIC_MEMORY_ORDERING: Group = &["atomic-memory-ordering"];
pub const CONSTANT_CONVERSION: Group = &["constant-conversion", "conversion", "non-gcc"];
pub const DEPRECATED_MACRO: Group = &["deprecated-pragma", "deprecated"];
pub const DISCARDS_QUALIFIERS: Group =
    &["incompatible-pointer-types-discards-qualifiers", "incompatible-pointer-types"];
pub const IGNORED_ATTRIBUTES: Group = &["ignored-attributes", "attributes"];
pub const IMPLICIT_DECLARATION: Group = &["implicit-function-declaration", "implicit", "most", "all"];
pub const INCOMPATIBLE_POINTER_TYPES: Group = &["incompatible-pointer-types"];
pub const INT_CONVERSION: Group = &["int-conversion", "conversion", "non-gcc"];
pub const LITERAL_CONVERSION: Group = &["literal-conversion", "conversion", "non-gcc"];
pub const NARROWING: Group = &["c++11-narrowing", "c++0x-narrowing", "narrowing"];
pub const POINTER_SIGN: Group = &["pointer-sign"];
pub const UNUSED_VALUE: Group = &["unused-value", "unused", "most", "all"];
pub const WARNING_DIRECTIVE: Group = &["#warnings", "cpp"];
/// A warning without a flag of its own.
pub const UNNAMED: Group = &[];

/// Settles the level of each problem that has a group, and drops those that are off.
pub fn apply(problems: &mut Vec<impl AsMut<Problem>>, unit: &Unit, options: &CompileOptions) {
    if problems.iter_mut().all(|problem| problem.as_mut().group.is_none()) {
        return;
    }
    let pragmas = Pragmas::read(unit);
    problems.retain_mut(|problem| {
        let problem = problem.as_mut();
        let Some(group) = problem.group else { return true };
        let level = match pragmas.setting_at(problem.at, group) {
            Some(setting) => setting.level,
            None => level_under(&options.warning_flags, group, problem.level),
        };
        let Some(level) = level else { return false };
        problem.level = level;
        let is_muted = level == Level::Warning && mutes_warnings(&options.warning_flags);
        // The user of a macro need not know that it gives a value.
        let is_hidden =
            unit.in_system_header(problem.at) || group == UNUSED_VALUE && unit.is_from_macro(problem.at);
        !is_muted && !is_hidden
    });
}

/// The preprocessor's warnings that the flags leave on, at the level that they give them.
pub fn of_preprocessor(unit: &Unit, options: &CompileOptions) -> impl Iterator<Item = Finding> {
    let directives = unit.clang_warnings.iter().map(|it| (it, WARNING_DIRECTIVE));
    let deprecations = unit.deprecations.iter().filter(|it| !it.origin.in_system_header);
    directives.chain(deprecations.map(|it| (it, DEPRECATED_MACRO))).filter_map(|(finding, group)| {
        match level_under(&options.warning_flags, group, Level::Warning)? {
            Level::Error => Some(Finding { level: Level::Error, effect: Effect::Fails, ..finding.clone() }),
            _ => (!mutes_warnings(&options.warning_flags)).then(|| finding.clone()),
        }
    })
}

/// `-w` and `-Wno-everything`.
fn mutes_warnings(flags: &[String]) -> bool {
    flags.iter().any(|flag| flag == "no-everything")
}

/// `None` if the flags turn the group off.
fn level_under(flags: &[String], group: Group, default: Level) -> Option<Level> {
    let (mut is_on, mut is_error, mut all_are_errors) = (true, None, false);
    for flag in flags {
        let (wanted, name) = flag.strip_prefix("no-").map_or((true, flag.as_str()), |name| (false, name));
        match name.strip_prefix("error=") {
            Some(name) if group.contains(&name) => (is_on, is_error) = (is_on || wanted, Some(wanted)),
            None if name == "error" => all_are_errors = wanted,
            None if group.contains(&name) => is_on = wanted,
            _ => {}
        }
    }
    let is_error = is_error.unwrap_or(default == Level::Error || all_are_errors && !mutes_warnings(flags));
    is_on.then_some(if is_error { Level::Error } else { Level::Warning })
}

/// A pragma's choice for a flag, on top of the earlier ones that are still in force.
struct Setting {
    flag: &'static str,
    /// `None` turns it off.
    level: Option<Level>,
    earlier: Option<usize>,
}

#[derive(Default)]
struct Pragmas {
    settings: Vec<Setting>,
    /// The latest setting in force after each pragma.
    in_force: Vec<(Pos, Option<usize>)>,
}

impl Pragmas {
    fn read(unit: &Unit) -> Self {
        let (mut pragmas, mut latest, mut pushed) = (Self::default(), None, Vec::new());
        for (at, token) in (0..).zip(&unit.tokens).filter(|(_, token)| token.sym.is_pragma()) {
            let words: Vec<_> = token.sym.text().split(' ').collect();
            match words[..] {
                ["clang" | "GCC", "diagnostic", "push"] => pushed.push(latest),
                ["clang" | "GCC", "diagnostic", "pop"] => latest = pushed.pop().unwrap_or(latest),
                ["clang" | "GCC", "diagnostic", action, flag] => {
                    let level = match action {
                        "ignored" => None,
                        "warning" => Some(Level::Warning),
                        _ => Some(Level::Error),
                    };
                    let flag = flag.trim_matches('"').trim_start_matches("-W");
                    let earlier = latest.replace(pragmas.settings.len());
                    pragmas.settings.push(Setting { flag, level, earlier });
                }
                _ => continue,
            }
            pragmas.in_force.push((at, latest));
        }
        pragmas
    }

    /// The latest in force that speaks of the group.
    fn setting_at(&self, at: Pos, group: Group) -> Option<&Setting> {
        let &(_, latest) = self.in_force[..self.in_force.partition_point(|&(from, _)| from < at)].last()?;
        let setting = |index: Option<usize>| index.map(|index| &self.settings[index]);
        std::iter::successors(setting(latest), |it| setting(it.earlier))
            .find(|it| group.contains(&it.flag) || it.flag == "everything")
    }
}
