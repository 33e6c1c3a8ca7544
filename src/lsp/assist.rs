//! Hover, completion and signature help. They read only the text at the cursor, so half-typed code is no obstacle.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, CompletionList, Hover, MarkupContent,
    MarkupKind, ParameterInformation, ParameterInformationLabel, SignatureHelp, SignatureInformation,
    TextEdit,
};

use super::client::ParameterLabels;
use super::text::{DIALECT, Encoding};
use crate::analysis::Job;
use crate::explain::{Prototype, explain_builtin, explain_instruction};
use crate::project::{FileKind, Gpu};
use crate::source::{SourceFile, Symbol, lex, sym};
use crate::toolchain::{BUILTIN_PREFIX, DEFAULT_VERSION, Toolchain};

pub struct Cursor<'a> {
    pub file: &'a SourceFile,
    pub offset: usize,
    pub encoding: Encoding,
    /// Those that check the file, oldest Clang first.
    pub jobs: Vec<Job>,
}

impl Cursor<'_> {
    fn toolchain(&self) -> Arc<Toolchain> {
        let configured = self.jobs.last().map(|job| job.toolchain.clone());
        configured.or_else(|| Toolchain::get(DEFAULT_VERSION)).expect("the default version has tables")
    }

    fn word(&self) -> Range<usize> {
        let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let text = &self.file.text;
        let mut start = text[..self.offset].trim_end_matches(is_word).len();
        // The `n` of `\n` in the text of an `asm` statement.
        if start < self.offset && text[..start].ends_with('\\') {
            start += 1;
        }
        start..text.len() - text[self.offset..].trim_start_matches(is_word).len()
    }

    /// The configured GPUs on which a call does not build, under any configured Clang.
    fn gpus_lacking(&self, name: &str) -> Option<String> {
        let mut lacking = BTreeSet::new();
        for Job { toolchain, targets, .. } in &self.jobs {
            let builtin = toolchain.builtin(name);
            let failing =
                targets.iter().filter(|target| builtin.is_none_or(|it| !toolchain.builds(it, target)));
            lacking.extend(failing.map(|target| Gpu::new(&target.name, toolchain)));
        }
        let names: Vec<_> = lacking.iter().map(Gpu::name).collect();
        (!names.is_empty()).then(|| format!("not on {}", names.join(", ")))
    }

    pub fn hover(&self) -> Option<Hover> {
        let bytes = self.word();
        let word = &self.file.text[bytes.clone()];
        let is_assembly = matches!(FileKind::of(&self.file.path), Some(FileKind::Assembly(_)));
        let page = if word.starts_with(BUILTIN_PREFIX) {
            let lacking =
                self.gpus_lacking(word).map(|lacking| format!("\nOf the configured GPUs: **{lacking}**\n"));
            explain_builtin(word, &self.toolchain())? + &lacking.unwrap_or_default()
        } else {
            // `exp` and `export` are instructions too, but in C they seldom mean that.
            explain_instruction((is_assembly || word.contains('_')).then_some(word)?, &self.toolchain())?
        };
        let contents = MarkupContent::new(MarkupKind::Markdown, page).into();
        Some(Hover { contents, range: Some(self.encoding.range(self.file, bytes)) })
    }

    /// Other names are left to clangd.
    pub fn completions(&self) -> CompletionList {
        let bytes = self.word();
        let typed = &self.file.text[bytes.start..self.offset];
        if !typed.starts_with(BUILTIN_PREFIX) && !BUILTIN_PREFIX.starts_with(typed) {
            return CompletionList::default();
        }
        let range = self.encoding.range(self.file, bytes.start..self.offset);
        let toolchain = self.toolchain();
        let items = toolchain.builtins().iter().map(|builtin| {
            let (lacking, prototype) = (self.gpus_lacking(&builtin.name), Prototype::of(builtin).to_string());
            CompletionItem {
                label: builtin.name.to_string(),
                kind: Some(CompletionItemKind::Function),
                // Those that every configured GPU has come first.
                sort_text: Some(format!("{}{}", u8::from(lacking.is_some()), builtin.short_name())),
                detail: Some(
                    lacking.as_ref().map_or(prototype.clone(), |lacking| format!("({lacking}) {prototype}")),
                ),
                label_details: lacking.map(|lacking| CompletionItemLabelDetails::new(None, Some(lacking))),
                text_edit: Some(TextEdit::new(range, builtin.name.to_string()).into()),
                ..CompletionItem::default()
            }
        });
        CompletionList { items: items.collect(), ..CompletionList::default() }
    }

    pub fn signature_help(&self, labels: ParameterLabels) -> Option<SignatureHelp> {
        let (name, argument) = enclosing_builtin_call(&self.file.text[..self.offset])?;
        let prototype = Prototype::of(self.toolchain().builtin(name.text())?);
        let label = prototype.to_string();
        let spans = parameter_spans(&prototype, &label)?;
        let parameter = |span: Range<usize>| {
            let label = match labels {
                ParameterLabels::Offsets => {
                    ParameterInformationLabel::Tuple((span.start as u32, span.end as u32))
                }
                ParameterLabels::Text => ParameterInformationLabel::String(label[span].into()),
            };
            ParameterInformation { label, documentation: None }
        };
        let parameters: Vec<_> = spans.into_iter().map(parameter).collect();
        let is_variadic = prototype.parameters.last().is_some_and(|last| last == "...");
        let active = if is_variadic { argument.min(parameters.len() as u32 - 1) } else { argument };
        let documentation = self.gpus_lacking(name.text()).map(Into::into);
        let signature = SignatureInformation {
            label,
            documentation,
            parameters: Some(parameters),
            active_parameter: None,
        };
        Some(SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter: Some(active.into()),
        })
    }
}

/// Where each parameter stands in the prototype's `label`.
fn parameter_spans(prototype: &Prototype, label: &str) -> Option<Vec<Range<usize>>> {
    let mut end = label.find(BUILTIN_PREFIX).and_then(|name| Some(name + label[name..].find('(')?))?;
    let span = |parameter: &String| {
        let start = end + label[end..].find(parameter)?;
        end = start + parameter.len();
        Some(start..end)
    };
    prototype.parameters.iter().map(span).collect()
}

/// The innermost builtin whose call is still open at the end of `text`, and the index of the argument there.
fn enclosing_builtin_call(text: &str) -> Option<(Symbol, u32)> {
    struct Bracket {
        symbol: Symbol,
        after: Symbol,
        commas: u32,
    }

    let (mut open, mut previous) = (Vec::<Bracket>::new(), sym::EOF);
    for symbol in lex(text, DIALECT) {
        match symbol {
            sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => {
                open.push(Bracket { symbol, after: previous, commas: 0 })
            }
            sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => drop(open.pop()),
            sym::COMMA => open.last_mut().into_iter().for_each(|bracket| bracket.commas += 1),
            // A call that was left unclosed ends with its statement.
            sym::SEMI => {
                open.truncate(open.iter().rposition(|it| it.symbol == sym::L_BRACE).map_or(0, |at| at + 1))
            }
            _ => {}
        }
        previous = symbol;
    }
    let call =
        open.iter().rfind(|it| it.symbol == sym::L_PAREN && it.after.text().starts_with(BUILTIN_PREFIX))?;
    Some((call.after, call.commas))
}
