//! The macros that the preprocessor computes: `__LINE__`, `__has_builtin` and their kind.

use std::path::Path;

use super::binding::Definition;
use super::directive::unquoted;
use super::expander::Piece;
use super::macro_table::hidden_name;
use super::scanner::{Mode, Scanner};
use super::stale_guard::WAVE_SIZE_MACROS;
use super::stretch::{EventKind, MacroRole};
use super::substitute::push_escaped;
use super::{Input, Limit};
use crate::headers;
use crate::since;
use crate::source::{Loc, Symbol, TokenKind, sym};
use crate::toolchain::{BUILTIN_PREFIX, Query};

const ALWAYS_DEFINED: &str = "__LINE__ __FILE__ __FILE_NAME__ __BASE_FILE__ __INCLUDE_LEVEL__ __COUNTER__ \
    __DATE__ __TIME__ __TIMESTAMP__ __FLT_EVAL_METHOD__ _Pragma __has_include __has_include_next __has_builtin \
    __has_constexpr_builtin __has_attribute __has_declspec_attribute __has_feature __has_extension __has_warning \
    __is_identifier __building_module __is_target_arch __is_target_vendor __is_target_os \
    __is_target_environment __is_target_variant_os __is_target_variant_environment";

pub fn builtin_macro_names(input: &Input<'_>) -> impl Iterator<Item = &'static str> {
    let attribute = if input.options.dialect.is_cpp() { "__has_cpp_attribute" } else { "__has_c_attribute" };
    ALWAYS_DEFINED
        .split(' ')
        .chain([attribute])
        .chain((input.toolchain.version >= since::HAS_EMBED).then_some("__has_embed"))
}

impl Scanner<'_> {
    /// Says whether the name was replaced.
    pub fn replace_builtin(&mut self, name: Piece) -> Result<bool, Limit> {
        /// They take about as long as copying this many tokens.
        const WORK: usize = 30;
        self.add_work(WORK)?;
        let value = match name.sym.text() {
            // In an argument it waits for the rescan, so that it comes out in its place.
            "_Pragma" if self.mode != Mode::MacroUse || self.expander.is_in_argument() => return Ok(false),
            "_Pragma" => return self.pragma_operator(name).map(|()| true),
            "__LINE__" => number(self.line_number(name.loc)),
            "__FILE__" => self.file_literal(),
            "__FILE_NAME__" => {
                let path = unquoted(self.file_literal()).unwrap_or("");
                Symbol::intern(TokenKind::String, &format!("\"{}\"", path.rsplit('/').next().unwrap_or(path)))
            }
            "__BASE_FILE__" => {
                self.is_repeatable = false;
                path_literal(self.environment.input.path)
            }
            "__INCLUDE_LEVEL__" => {
                self.is_repeatable = false;
                number(self.visit.depth)
            }
            "__COUNTER__" => self.next_count(),
            // Fixed, so that results do not depend on the clock.
            "__DATE__" => Symbol::intern(TokenKind::String, "\"Jan  1 1970\""),
            "__TIME__" => Symbol::intern(TokenKind::String, "\"00:00:00\""),
            "__TIMESTAMP__" => Symbol::intern(TokenKind::String, "\"Thu Jan  1 00:00:00 1970\""),
            "__FLT_EVAL_METHOD__" => number(0),
            _ => match self.nested(|scanner| scanner.query(name))? {
                truth @ (0 | 1) => number(truth),
                date => number(format_args!("{date}L")),
            },
        };
        self.expander.push_value(name, value);
        Ok(true)
    }

    fn line_number(&mut self, loc: Loc) -> i64 {
        let at = self.stretch.end_offset(loc);
        let shift = self.line_marker(at).map_or(0, |marker| marker.line_shift);
        i64::from(self.visit.header.file.spliced.line(at)) + shift
    }

    fn file_literal(&mut self) -> Symbol {
        let renamed = self.line_marker(self.lexer.at as u32).and_then(|marker| marker.file_name);
        renamed.unwrap_or_else(|| path_literal(self.visit.header.file.path()))
    }

    fn next_count(&mut self) -> Symbol {
        let counter = hidden_name("<counter>");
        let count = self.macros.read(counter).narrow(&mut self.targets);
        let count: u64 = count.and_then(|it| it.text().parse().ok()).unwrap_or(0);
        self.macros.write(counter, self.targets, Some(Definition::new(&(count + 1).to_string())).into());
        number(count)
    }

    /// Reads the parenthesised operand of a `__has_*` or `__is_*` macro, and answers it.
    fn query(&mut self, name: Piece) -> Result<u32, Limit> {
        if !self.next_is_open_parenthesis() {
            self.error_at(name.loc, format!("missing '(' after '{}'", name.sym));
            return Ok(0);
        }
        self.next_unexpanded()?;
        let operator = name.sym.text();
        if matches!(operator, "__has_include" | "__has_include_next" | "__has_embed") {
            let header = self.header_name(operator == "__has_include_next")?;
            self.operand_text(name, false)?;
            let Some(header) = header else { return Ok(0) };
            let exists = self.environment.search.exists(header, &self.visit.header);
            self.probes.push((header, exists));
            let is_stood_in =
                || headers::stand_in(header.name.text(), self.environment.input.options).is_some();
            if !exists && self.mode == Mode::Condition && header.name.text().contains('/') && is_stood_in() {
                self.note_undefined(
                    header.name,
                    MacroRole::Header,
                    self.stretch.offset(name.loc),
                    self.targets,
                );
            }
            return Ok(exists.into());
        }
        let operand = self.operand_text(name, operator.ends_with("_attribute"))?;
        Ok(self.answer(operator, &operand))
    }

    /// 0 or 1, or for a standard attribute its date.
    fn answer(&mut self, operator: &str, operand: &str) -> u32 {
        let input = self.environment.input;
        let ask = |query| input.toolchain.query(query, operand, input.options);
        let [arch, vendor, system, environment] = match input.options.hip_host_side {
            true => ["x86_64", "unknown", "linux", "gnu"],
            false => ["amdgcn", "amd", "amdhsa", "unknown"],
        };
        match operator {
            "__has_builtin" if operand.starts_with(BUILTIN_PREFIX) => {
                let having = self
                    .targets
                    .filter(|it| input.toolchain.has_builtin(operand, &input.targets[it], input.options));
                self.targets.side_with_first(having).into()
            }
            "__has_builtin" => ask(Query::Builtin),
            "__has_constexpr_builtin" => ask(Query::ConstexprBuiltin),
            "__has_attribute" => ask(Query::Attribute),
            "__has_cpp_attribute" => ask(Query::CppAttribute),
            "__has_c_attribute" => ask(Query::CAttribute),
            "__has_feature" => ask(Query::Feature),
            "__has_extension" => ask(Query::Extension),
            "__is_identifier" => {
                (ask(Query::Keyword) == 0 && !operand.starts_with(|it: char| it.is_ascii_digit())).into()
            }
            // Code asks only in order to silence the warning, with a pragma that is dropped anyway.
            "__has_warning" => operand.starts_with("\"-W").into(),
            "__is_target_arch" => operand.eq_ignore_ascii_case(arch).into(),
            "__is_target_vendor" => operand.eq_ignore_ascii_case(vendor).into(),
            "__is_target_os" => operand.eq_ignore_ascii_case(system).into(),
            "__is_target_environment" => operand.eq_ignore_ascii_case(environment).into(),
            _ => 0,
        }
    }

    /// The spellings up to the closing parenthesis, joined.
    fn operand_text(&mut self, name: Piece, expands: bool) -> Result<String, Limit> {
        let (mut text, mut depth) = (String::new(), 0);
        loop {
            let piece = if expands { self.next_expanded()? } else { self.next_unexpanded()? };
            match piece.sym {
                sym::EOF => self.error_at(name.loc, "unterminated function-like macro invocation"),
                sym::R_PAREN if depth == 0 => {}
                other => {
                    depth += i32::from(other == sym::L_PAREN) - i32::from(other == sym::R_PAREN);
                    text.push_str(other.text());
                    self.add_work(other.text().len())?;
                    continue;
                }
            }
            return Ok(text);
        }
    }

    #[inline]
    pub fn warn_if_deprecated(&mut self, name: Piece) {
        if self.environment.configuration.deprecates_wave_size_macros
            && !self.stretch.end.is_system
            && WAVE_SIZE_MACROS.contains(&name.sym)
        {
            self.event(self.stretch.offset(name.loc), EventKind::DeprecatedWaveSize(name.sym));
        }
    }
}

fn number(value: impl ToString) -> Symbol {
    Symbol::intern(TokenKind::Number, &value.to_string())
}

fn path_literal(path: &Path) -> Symbol {
    let mut literal = String::from('"');
    push_escaped(&mut literal, &path.to_string_lossy());
    literal.push('"');
    Symbol::intern(TokenKind::String, &literal)
}
