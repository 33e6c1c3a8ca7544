//! Where the language demands a constant, and gets a name that is none on this GPU or release.

use super::CODE;
use super::differences::{Differences, Kind, guard_note};
use crate::rules::problem::Problem;
use crate::rules::typed_code::{Piece, TypedCode, name_at};
use crate::sema::{Cause, Declared, Env, Fail, FailureKind, Sema, Storage, Want, name_of};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Decl, DeclKind, Enum, Expr, Init, Pos, Span, Specifiers, StmtKind, Type, TypeKind};

const NOT_INTEGRAL: &str = "expression is not an integral constant expression";
const ATTRIBUTES_WITH_CONSTANTS: [&str; 8] = [
    "aligned",
    "amdgpu_flat_work_group_size",
    "amdgpu_num_sgpr",
    "amdgpu_num_vgpr",
    "amdgpu_waves_per_eu",
    "launch_bounds",
    "reqd_work_group_size",
    "work_group_size_hint",
];

/// An expression that must be constant, and what Clang says if it is not.
struct Demand<'a> {
    expr: &'a Expr<'a>,
    at: Pos,
    message: String,
}

impl<'a> Demand<'a> {
    fn at_start(expr: &'a Expr<'a>, message: &str) -> Self {
        Self { expr, at: expr.span.start, message: message.into() }
    }
}

pub fn problems<'s>(
    sema: &mut Sema<'s>,
    differences: &Differences<'_>,
    piece: Piece<'s>,
    code: &TypedCode<'s>,
    uses: &[Pos],
) -> Vec<Problem> {
    let mut judge = Judge { differences, scope: piece.scope(), problems: Vec::new() };
    for Demand { expr, at, message } in demands(sema, piece) {
        if uses.iter().any(|&at| expr.span.contains(at)) {
            let scope = scope_of_demands(sema, piece);
            let node = sema.full_expr(expr, scope);
            if let Err(why) = sema.required_integer(node)
                && matches!(
                    (why.kind, why.cause),
                    (FailureKind::NotConstant | FailureKind::Unknown, Cause::NotConstant)
                )
                && node.ty.doubt().is_none()
            {
                judge.report(sema, why.name, expr.span, at, message);
            }
        }
    }
    for &why in code.failures.iter().filter(|why| piece.span().contains(why.at)) {
        judge.template_argument(sema, why, uses);
    }
    for &at in uses {
        if let Some((attribute, parameter, argument)) =
            piece.declaration().and_then(|it| attribute_around(sema, it, at))
            && !may_skip_operands(sema, argument)
            && judge.may_be_no_constant(sema, at)
        {
            let name = sema.stream.symbol_at(attribute).text().trim_matches('_');
            let message =
                format!("'{name}' attribute requires parameter {parameter} to be an integer constant");
            judge.report(sema, sema.stream.symbol_at(at), argument, attribute, message);
        }
    }
    judge.problems.sort_by_key(|problem| problem.at);
    judge.problems.dedup_by_key(|problem| problem.at);
    judge.problems
}

struct Judge<'d, 'f, 's> {
    differences: &'d Differences<'f>,
    scope: Env<'s>,
    problems: Vec<Problem>,
}

impl<'s> Judge<'_, '_, 's> {
    /// Reports that the tokens are not constant for the sake of `culprit`, if that differs by GPU or release.
    fn report(&mut self, sema: &mut Sema<'s>, culprit: Symbol, tokens: Span, at: Pos, message: String) {
        // Clang waits for an instance if anything in the expression depends on one.
        let is_other_name = |name: Symbol| name.is_identifier() && name != culprit;
        if self.scope.doubt().is_some() && sema.tokens(tokens).iter().any(|it| is_other_name(it.sym)) {
            return;
        }
        let all = self.differences.of_name(sema, culprit, tokens.start);
        let difference = all.iter().rfind(|it| matches!(it.kind, Kind::NotConstant | Kind::Missing));
        let Some(guard) =
            difference.map(|it| it.guard).or(self.differences.varying.guard_of(culprit).map(Some))
        else {
            return;
        };
        let problem = self.problems.push_mut(Problem::error(at, CODE, message, sema.alike.get()));
        match guard {
            Some(guard) if culprit.text() != "warpSize" || !guard.is_in_system_header => {
                problem.placed_notes.push(guard_note(
                    guard,
                    &format!("this guard makes '{culprit}' no constant for this {{}}"),
                ));
            }
            _ => problem.notes.push((at, format!("'{culprit}' is no constant from ROCm 7 on"))),
        }
    }

    /// An attribute's arguments are not parsed, so the name alone has to tell.
    fn may_be_no_constant(&self, sema: &mut Sema<'s>, at: Pos) -> bool {
        let name = sema.stream.symbol_at(at);
        let kinds = Vec::from_iter(self.differences.of_name(sema, name, at).iter().map(|it| it.kind));
        let is_undeclared = matches!(sema.find(name, at, self.scope, Want::Any), Ok(None));
        kinds.contains(&Kind::NotConstant) || kinds.contains(&Kind::Missing) && is_undeclared
    }

    /// Such a failure is placed at the name of its template.
    fn template_argument(&mut self, sema: &mut Sema<'s>, why: Fail<'s>, uses: &[Pos]) {
        let has_arguments = sema.stream.symbol_at(why.at + 1) == sym::LESS;
        let is_culprit = |&&at: &&Pos| has_arguments && at > why.at && is_in_angles(sema, why.at, at);
        let argument = uses.iter().find(is_culprit).map(|&at| argument_around(sema, at, sym::LESS).1);
        // A default argument is not written here, and then only an instance is sure to need it.
        let tokens = argument.unwrap_or(Span { start: why.at, end: why.at + 1 });
        match why.cause {
            Cause::NoConstantForTemplate => {
                let message = format!("no matching function for call to '{}'", sema.stream.symbol_at(why.at));
                self.report(sema, why.name, tokens, why.at, message);
            }
            Cause::NotConstant if argument.is_some() || has_arguments && uses.contains(&why.at) => {
                let message = "non-type template argument is not a constant expression".into();
                self.report(sema, why.name, tokens, tokens.start, message);
            }
            _ => {}
        }
    }
}

/// Whether a use in a template may be where an instance needs a constant.
pub fn may_be_required<'s>(sema: &mut Sema<'s>, piece: Piece<'s>, at: Pos) -> bool {
    let is_template = |name| sema.outline.named(name).any(|item| sema.outline.item(item).is_template);
    let opens_arguments = |name: Pos| {
        sema.stream.symbol_at(name + 1) == sym::LESS
            && is_template(sema.stream.symbol_at(name))
            && is_in_angles(sema, name, at)
    };
    is_template(sema.stream.symbol_at(at))
        || (piece.span().start..at).any(opens_arguments)
        || piece.declaration().is_some_and(|decl| attribute_around(sema, decl, at).is_some())
        || demands(sema, piece).iter().any(|it| it.expr.span.contains(at))
}

/// Whether `at` is in the arguments that follow a template's name.
fn is_in_angles(sema: &Sema<'_>, name: Pos, at: Pos) -> bool {
    let mut depth = 0;
    sema.tokens(Span { start: name + 1, end: at }).iter().all(|token| {
        depth += match token.sym {
            sym::LESS | sym::L_PAREN => 1,
            sym::GREATER | sym::R_PAREN => -1,
            sym::SHR => -2,
            _ => 0,
        };
        depth > 0
    })
}

/// The number and the tokens of the argument that holds `at`, in the innermost list that `opening` starts.
fn argument_around(sema: &Sema<'_>, at: Pos, opening: Symbol) -> (usize, Span) {
    let nesting = |at| match sema.stream.symbol_at(at) {
        sym::L_PAREN => 1,
        sym::R_PAREN => -1,
        _ => 0,
    };
    let (mut depth, mut commas) = (0, Vec::new());
    let is_start = |&before: &Pos| {
        let is_list = depth >= 0
            && sema.stream.symbol_at(before) == opening
            && (opening != sym::L_PAREN || sema.stream.symbol_at(before - 1).is_identifier());
        depth = (depth + nesting(before)).min(0);
        if depth == 0 && sema.stream.symbol_at(before) == sym::COMMA {
            commas.push(before);
        }
        is_list
    };
    let list = (1..at).rev().find(is_start).unwrap_or(at);
    let start = commas.first().unwrap_or(&list) + 1;
    let mut depth = 0;
    let is_end = |&after: &Pos| {
        depth += nesting(after);
        depth < 0
            || depth == 0
                && matches!(
                    sema.stream.symbol_at(after),
                    sym::COMMA | sym::GREATER | sym::SHR | sym::SEMI | sym::EOF
                )
    };
    (commas.len(), Span { start, end: (start..).find(is_end).unwrap_or(at + 1) })
}

/// The attribute that takes constants and has `at` among them, and the number and tokens of that argument.
pub fn attribute_around(sema: &Sema<'_>, decl: &Decl<'_>, at: Pos) -> Option<(Pos, usize, Span)> {
    let mut attributes =
        decl.attributes.iter().filter(|it| ATTRIBUTES_WITH_CONSTANTS.contains(&it.name.text()));
    let attribute = attributes.find(|it| it.at + 1 < at && is_in_angles(sema, it.at, at))?;
    let (number, argument) = argument_around(sema, at, sym::L_PAREN);
    Some((attribute.at, number, argument))
}

/// Whether some of the tokens may be left unevaluated.
fn may_skip_operands(sema: &Sema<'_>, span: Span) -> bool {
    let skips =
        |word| matches!(word, sym::QUESTION | sym::AND_AND | sym::OR_OR | sym::SIZEOF | sym::DECLTYPE);
    sema.tokens(span).iter().any(|token| skips(token.sym))
}

fn scope_of_demands<'s>(sema: &mut Sema<'s>, piece: Piece<'s>) -> Env<'s> {
    match piece {
        Piece::Declaration(decl @ Decl { kind: DeclKind::Enum(_), .. }, scope) => {
            sema.enumerators_scope(Declared::new(decl, scope))
        }
        _ => piece.scope(),
    }
}

fn demands<'s>(sema: &mut Sema<'s>, piece: Piece<'s>) -> Vec<Demand<'s>> {
    match piece {
        Piece::Statement(statement, scope) => Vec::from_iter(match statement.kind {
            StmtKind::If { is_constexpr: true, condition, .. } => {
                Some(Demand::at_start(condition, "constexpr if condition is not a constant expression"))
            }
            StmtKind::Case { low, .. } => {
                Some(Demand::at_start(low, "case value is not a constant expression"))
            }
            StmtKind::Return(Some(value)) => only_result(sema, value, scope),
            _ => None,
        }),
        Piece::Declaration(decl, scope) => match decl.kind {
            DeclKind::Variable(_) => in_variable(sema, decl, scope),
            DeclKind::Alias(ty) if scope.function().is_none() => {
                in_type(sema, ty, decl, scope, Some(AT_FILE_SCOPE))
            }
            DeclKind::Alias(ty) => in_type(sema, ty, decl, scope, None),
            DeclKind::StaticAssert { condition, .. } => {
                vec![Demand::at_start(
                    condition,
                    "static assertion expression is not an integral constant expression",
                )]
            }
            DeclKind::Enum(Enum { enumerators: Some(all), .. }) => {
                all.iter().filter_map(|&(_, value)| Some(Demand::at_start(value?, NOT_INTEGRAL))).collect()
            }
            _ => Vec::new(),
        },
        Piece::Head(_) => Vec::new(),
    }
}

/// Before C++23, a `constexpr` function that is no template has to be constant for some arguments.
fn only_result<'s>(sema: &mut Sema<'s>, value: &'s Expr<'s>, scope: Env<'s>) -> Option<Demand<'s>> {
    let function = scope
        .function()
        .filter(|it| it.has(Specifiers::CONSTEXPR) && !it.is_lambda() && !scope.in_template())?;
    let is_only =
        matches!(sema.body(function)?.statements, [only] if matches!(only.kind, StmtKind::Return(_)));
    let is_allowed = sema.stream.dialect.standard >= 2023
        || sema.options.warning_flags.iter().any(|it| it.ends_with("invalid-constexpr"));
    let message = "constexpr function never produces a constant expression".into();
    (is_only && !is_allowed).then(|| Demand { expr: value, at: name_at(function.declared.decl), message })
}

const AT_FILE_SCOPE: &str = "variable length array declaration not allowed at file scope";

fn in_variable<'s>(sema: &mut Sema<'s>, decl: &'s Decl<'s>, scope: Env<'s>) -> Vec<Demand<'s>> {
    let variable = sema.variable(Declared::new(decl, scope));
    let Some(written) = variable.syntax() else { return Vec::new() };
    let against_variable_length = match variable.storage {
        Storage::Field(_) => Some(
            "fields must have a constant size: 'variable length array in structure' extension will never be supported",
        ),
        Storage::Static if scope.function().is_none() => Some(AT_FILE_SCOPE),
        Storage::Static => Some("variable length array declaration cannot have 'static' storage duration"),
        _ if !matches!(written.init, Init::None) => Some("variable-sized object may not be initialized"),
        _ => None,
    };
    let mut demands = in_type(sema, written.ty, decl, scope, against_variable_length);
    demands.extend(written.bit_width.map(|width| Demand::at_start(width, NOT_INTEGRAL)));
    let is_number = sema.variable_type(variable).is_ok_and(|ty| ty.is_number());
    let is_member =
        variable.storage == Storage::Static && scope.class().is_some() && !variable.has(Specifiers::INLINE);
    if let (true, Init::Copy(expr) | Init::Parens(&[expr])) = (is_number, written.init) {
        if variable.has(Specifiers::CONSTEXPR) {
            let message = format!(
                "constexpr variable '{}' must be initialized by a constant expression",
                name_of(decl)
            );
            demands.push(Demand { expr, at: name_at(decl), message });
        } else if is_member && !Declared::new(decl, scope).is_out_of_line() {
            let message = "in-class initializer for static data member is not a constant expression".into();
            demands.push(Demand { expr, at: name_at(decl), message });
        }
    }
    demands
}

/// The lengths of arrays and vectors. A local array may have a variable one, unless that is an object of a class.
fn in_type<'s>(
    sema: &mut Sema<'s>,
    mut written: &'s Type<'s>,
    decl: &Decl<'s>,
    scope: Env<'s>,
    against_variable_length: Option<&str>,
) -> Vec<Demand<'s>> {
    let mut demands = Vec::new();
    loop {
        written = match written.kind {
            TypeKind::Array(element, Some(expr)) => {
                if sema.full_expr(expr, scope).ty.class().is_some() {
                    demands.push(Demand::at_start(expr, "array size is not a constant expression"));
                } else if let Some(message) = against_variable_length {
                    demands.push(Demand { expr, at: name_at(decl), message: message.into() });
                }
                element
            }
            TypeKind::ExtVector { element, count } => {
                demands
                    .push(Demand::at_start(count, "ext_vector_type attribute requires an integer constant"));
                element
            }
            _ => return demands,
        };
    }
}
