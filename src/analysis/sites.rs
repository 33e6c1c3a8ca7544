//! The tokens that the rules are about, found once for all targets.

use rustc_hash::FxHashMap;

use super::asm::InlineAssembly;
use super::assertions::Assertions;
use crate::preprocess::is_stale_gpu_macro;
use crate::reach::Mentions;
use crate::rules::{backend_unsupported, missing_feature};
use crate::sema::Program;
use crate::source::{Symbol, TokenKind, sym};
use crate::syntax::ast::{Pos, Span};
use crate::syntax::{Item, ItemKind, Outline, Stream};
use crate::target_set::TargetSet;
use crate::toolchain::BUILTIN_PREFIX;

/// How many builtins are followed at once. Each batch frees its memory before the next one starts.
const BATCH: usize = 100_000;

enum Role {
    Builtin,
    StaleMacro,
    Asm,
    Assertion,
    TargetAttribute,
    TargetPragma,
}

/// The targets on which a builtin may fail.
#[derive(Clone, Copy, Default)]
pub struct Risk {
    pub front_end: TargetSet,
    pub back_end: TargetSet,
}

/// Each list is sorted.
pub struct Sites<'a> {
    pub mentions: Mentions,
    /// The names of builtins, and GPU macros that no longer exist.
    pub names: Vec<Pos>,
    pub asms: Vec<Pos>,
    /// The tokens that may be the name of a `target` attribute.
    pub target_attributes: Vec<Pos>,
    pub assertions: Assertions,
    pub assembly: InlineAssembly<'a>,
    risks: FxHashMap<Symbol, Risk>,
}

impl<'a> Sites<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let Program { stream: Stream { tokens, .. }, outline, unit, .. } = program;
        let mentions = Mentions::new(tokens);
        let [mut names, mut asms, mut assertions, mut target_attributes]: [Vec<Pos>; 4] = Default::default();
        let (mut builtins, mut has_target_pragma) = (Vec::new(), false);
        let takes_string =
            |&at: &Pos| tokens.get(at as usize + 2).is_some_and(|it| it.sym.kind() == TokenKind::String);
        for name in mentions.last_of_each().map(|at| tokens[at as usize].sym) {
            match role_of(name, program) {
                Some(Role::Builtin) => {
                    builtins.push(name);
                    names.extend(mentions.of(name));
                }
                Some(Role::StaleMacro) => {
                    names.extend(mentions.of(name).filter(|&at| !unit.in_system_header(at)))
                }
                Some(Role::Asm) => asms.extend(mentions.of(name)),
                Some(Role::Assertion) => assertions.extend(mentions.of(name)),
                Some(Role::TargetAttribute) => {
                    target_attributes.extend(mentions.of(name).filter(takes_string))
                }
                Some(Role::TargetPragma) => has_target_pragma = true,
                None => {}
            }
        }
        for list in [&mut names, &mut asms, &mut assertions, &mut target_attributes] {
            list.sort_unstable();
        }
        let features_vary = has_target_pragma || !target_attributes.is_empty();
        let risks = builtins.into_iter().map(|name| (name, risk_of(name, program, features_vary))).collect();
        let assembly = InlineAssembly::new(program, &asms);
        // After a declarator, `asm` only gives the symbol its name.
        let is_label = |item: &Item| item.kind == ItemKind::Function && item.body.is_none();
        asms.retain(|&at| !is_label(outline.item(outline.item_at(at))));
        let assertions = Assertions::among(&assertions, program);
        Self { mentions, names, asms, target_attributes, assertions, assembly, risks }
    }

    /// The parts of the file that are analysed apart, which is all of it at once unless it is huge.
    pub fn batches(&self, outline: &Outline) -> Vec<Span> {
        if self.names.is_empty() && self.asms.is_empty() && self.assertions.is_empty() {
            return Vec::new();
        }
        let cuts =
            self.names.iter().step_by(BATCH).skip(1).map(|&at| outline.item(outline.item_at(at)).span.start);
        let mut bounds: Vec<_> = cuts.chain([0, Pos::MAX]).collect();
        bounds.sort_unstable();
        bounds.windows(2).map(|pair| Span { start: pair[0], end: pair[1] }).collect()
    }

    pub fn risk(&self, name: Symbol) -> Risk {
        self.risks.get(&name).copied().unwrap_or_default()
    }
}

fn role_of(name: Symbol, program: Program<'_>) -> Option<Role> {
    match (name, name.kind()) {
        (sym::ASM | sym::ASM_GNU | sym::ASM_GNU_SHORT, _) => Some(Role::Asm),
        (sym::STATIC_ASSERT | sym::STATIC_ASSERT_C, _) => Some(Role::Assertion),
        (_, TokenKind::Pragma) => name.text().contains("target").then_some(Role::TargetPragma),
        (_, TokenKind::Identifier) => match name.text() {
            "target" | "__target__" => Some(Role::TargetAttribute),
            text if text.starts_with(BUILTIN_PREFIX) => Some(Role::Builtin),
            text => (text.starts_with("__") && is_stale_gpu_macro(name, program.toolchain))
                .then_some(Role::StaleMacro),
        },
        _ => None,
    }
}

/// Where `target` attributes make features vary between functions, any target may lack or have one.
fn risk_of(name: Symbol, program: Program<'_>, features_vary: bool) -> Risk {
    let Program { toolchain, targets, .. } = program;
    let Some(builtin) = toolchain.builtin(name.text()) else { return Risk::default() };
    let all = TargetSet::all(targets.len());
    let lacking = missing_feature::lacking(builtin, targets, all);
    let (may_lack, may_have) =
        if features_vary && !builtin.features.is_empty() { (all, all) } else { (lacking, all - lacking) };
    let may_fail = |index: usize| backend_unsupported::may_fail(toolchain, &targets[index], builtin);
    Risk { front_end: may_lack, back_end: may_have.filter(may_fail) }
}
