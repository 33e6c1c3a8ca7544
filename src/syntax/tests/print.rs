//! Prints trees compactly, with every grouping made explicit.

use std::fmt::{Display, Formatter, Result};

use crate::source::{Symbol, sym};
use crate::syntax::ast::*;

/// A node, to be displayed.
#[derive(Clone, Copy)]
pub struct Show<T>(pub T);

fn join<T>(nodes: impl IntoIterator<Item = T>, separator: &str) -> String
where
    Show<T>: Display,
{
    nodes.into_iter().map(|node| Show(node).to_string()).collect::<Vec<_>>().join(separator)
}

/// Nothing, or the node after a prefix.
fn after<T>(prefix: &str, node: Option<T>) -> String
where
    Show<T>: Display,
{
    node.map_or_else(String::new, |node| format!("{prefix}{}", Show(node)))
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn list(values: &[&Expr]) -> String {
    join(values.iter().copied(), ", ")
}

pub fn specifiers(specifiers: Specifiers) -> String {
    specifiers.iter_names().map(|(name, _)| name.to_lowercase() + " ").collect()
}

impl Display for Show<Symbol> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(if self.0 == sym::EMPTY { "_" } else { self.0.text() })
    }
}

impl Display for Show<Name<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.0.root {
            NameRoot::Here => {}
            NameRoot::Global => write!(out, "::")?,
            NameRoot::Type(ty) => write!(out, "{}::", Show(ty))?,
        }
        out.write_str(&join(self.0.parts, "::"))
    }
}

impl Display for Show<&NamePart<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}", self.0.id)?;
        self.0.args.map_or(Ok(()), |args| write!(out, "<{}>", join(args, ", ")))
    }
}

impl Display for Show<&TemplateArg<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}{}", Show(self.0.value), when(self.0.expands, "..."))
    }
}

/// An expression is marked with `=`.
impl Display for Show<TypeOrExpr<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.0 {
            TypeOrExpr::Type(ty) => Show(ty).fmt(out),
            TypeOrExpr::Expr(expr) => write!(out, "={}", Show(expr)),
        }
    }
}

impl Display for Show<Qualifiers> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let Qualifiers { is_const, is_volatile, is_restrict, space } = self.0;
        write!(
            out,
            "{}{}{}",
            when(is_const, "const "),
            when(is_volatile, "volatile "),
            when(is_restrict, "restrict ")
        )?;
        space.map_or(Ok(()), |space| write!(out, "{space:?} "))
    }
}

/// Reads from left to right: `*const Int` is a pointer to a constant.
impl Display for Show<&Type<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        Show(self.0.qualifiers).fmt(out)?;
        match self.0.kind {
            TypeKind::Scalar(scalar) => write!(out, "{scalar:?}"),
            TypeKind::Named(name) => Show(name).fmt(out),
            TypeKind::Tagged(tag, name) => write!(out, "{tag:?} {}", Show(name)),
            TypeKind::Defined(decl) => write!(out, "defined{}", after(" ", decl.name)),
            TypeKind::Auto => write!(out, "auto"),
            TypeKind::DecltypeAuto => write!(out, "decltype(auto)"),
            TypeKind::Decltype(operand) => write!(out, "decltype({})", Show(operand)),
            TypeKind::TypeOf(operand) => write!(out, "typeof({})", Show(operand)),
            TypeKind::Pointer(inner) => write!(out, "*{}", Show(inner)),
            TypeKind::Reference(inner) => write!(out, "&{}", Show(inner)),
            TypeKind::RvalueReference(inner) => write!(out, "&&{}", Show(inner)),
            TypeKind::BlockPointer(inner) => write!(out, "^{}", Show(inner)),
            TypeKind::MemberPointer { class, pointee } => write!(out, "{}::*{}", Show(class), Show(pointee)),
            TypeKind::Array(inner, length) => write!(out, "[{}]{}", after("", length), Show(inner)),
            TypeKind::Function(signature) => write!(out, "fn{}", Show(signature)),
            TypeKind::ExtVector { element, count } => {
                write!(out, "vector({}, {})", Show(element), Show(count))
            }
            TypeKind::SizedVector { element, bytes } => {
                write!(out, "bytes({}, {})", Show(element), Show(bytes))
            }
            TypeKind::InSpace(inner, space) => write!(out, "space({}, {})", Show(inner), Show(space)),
            TypeKind::BitInt { signed, bits } => write!(out, "{}bits({})", when(!signed, "u"), Show(bits)),
            TypeKind::Transform(name, inner) => write!(out, "{name}({})", Show(inner)),
            TypeKind::Unknown => write!(out, "?type"),
        }
    }
}

impl Display for Show<&Signature<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let Signature { result, params, variadic, this_qualifiers, this_reference, noexcept } = *self.0;
        write!(out, "({}{}) {}", join(params, ", "), when(variadic, " ..."), Show(this_qualifiers))?;
        this_reference.map_or(Ok(()), |kind| write!(out, "{kind:?} "))?;
        noexcept.map_or(Ok(()), |condition| write!(out, "noexcept({}) ", Show(condition)))?;
        write!(out, "-> {}", Show(result))
    }
}

impl Display for Show<&Param<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let Param { name, ty, default, is_pack, .. } = *self.0;
        write!(out, "{}{}: {}{}", when(is_pack, "..."), Show(name), Show(ty), after(" = ", default))
    }
}

impl Display for Show<&TemplateHead<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "<{}>{} ", join(self.0.params, ", "), after(" requires ", self.0.requires))
    }
}

impl Display for Show<&TemplateParam<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let kind = match self.0.kind {
            TemplateParamKind::Type(concept) => after(" is ", concept),
            TemplateParamKind::Value(ty) => after(": ", Some(ty)),
            TemplateParamKind::Template => "<>".into(),
        };
        let default = after(" = ", self.0.default.as_ref());
        write!(out, "{}{}{kind}{default}", when(self.0.is_pack, "..."), Show(self.0.name))
    }
}

impl Display for Show<&Attribute<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let args = join(self.0.args.iter().copied(), ", ");
        write!(out, "[{}{}{args}] ", self.0.name, when(!args.is_empty(), " "))
    }
}

impl Display for Show<&Decl<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let decl = self.0;
        write!(out, "{}{}{}", join(decl.heads, ""), join(decl.attributes, ""), specifiers(decl.specifiers))?;
        let name = decl.name.map_or_else(|| "_".into(), |name| Show(name).to_string());
        match decl.kind {
            DeclKind::Variable(variable) => write!(out, "let {name}{}", Show(variable)),
            DeclKind::Bindings(names, variable) => {
                write!(out, "let [{}]{}", join(names.iter().copied(), ", "), Show(variable))
            }
            DeclKind::Function(Function { signature, requires, body, captures }) => {
                captures.iter().try_for_each(|it| {
                    write!(out, "{}{} ", if it.by_reference { "&" } else { "=" }, Show(it.name))
                })?;
                write!(out, "fn {name}{}{}{}", Show(*signature), after(" requires ", *requires), Show(*body))
            }
            DeclKind::Alias(ty) => write!(out, "type {name} = {}", Show(ty)),
            DeclKind::Class(Class { tag, bases, base_specifiers, members }) => {
                let bases = bases.iter().zip(*base_specifiers);
                let bases: Vec<_> =
                    bases.map(|(base, &flags)| format!("{}{}", specifiers(flags), Show(base))).collect();
                write!(out, "{tag:?} {name}{}{}", when(!bases.is_empty(), ": "), bases.join(", "))?;
                match members {
                    Members::Undefined => Ok(()),
                    Members::Skimmed(_) => write!(out, " .."),
                    Members::Parsed(members) => write!(out, " {{ {} }}", join(members.iter().copied(), "; ")),
                }
            }
            DeclKind::Enum(Enum { scoped, underlying, enumerators }) => {
                write!(out, "Enum {}{name}{}", when(*scoped, "class "), after(": ", *underlying))?;
                let mut enumerators = enumerators.unwrap_or_default().iter();
                enumerators.try_for_each(|&(name, value)| write!(out, " | {name}{}", after(" = ", value)))
            }
            DeclKind::Concept(value) => write!(out, "concept {name} = {}", Show(value)),
            DeclKind::DeductionGuide(signature) => write!(out, "guide {name}{}", Show(signature)),
            DeclKind::Using { expands } => write!(out, "using {name}{}", when(expands, "...")),
            DeclKind::UsingNamespace => write!(out, "using namespace {name}"),
            DeclKind::UsingEnum => write!(out, "using enum {name}"),
            DeclKind::NamespaceAlias(target) => write!(out, "namespace {name} = {}", Show(target)),
            DeclKind::StaticAssert { condition, message } => {
                write!(out, "assert {}{}", Show(condition), after(", ", message))
            }
            DeclKind::Asm(asm) => Show(asm).fmt(out),
            DeclKind::Unknown => write!(out, "?decl"),
        }
    }
}

impl Display for Show<&Variable<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, ": {}{}{}", Show(self.0.ty), after(" : ", self.0.bit_width), Show(self.0.init))
    }
}

impl Display for Show<Init<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.0 {
            Init::None => Ok(()),
            Init::Copy(value) => write!(out, " = {}", Show(value)),
            Init::Parens(args) => write!(out, " ({})", list(args)),
            Init::Braces(value) => write!(out, " {}", Show(value)),
        }
    }
}

impl Display for Show<BodyRef<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.0 {
            BodyRef::None => Ok(()),
            BodyRef::Deleted => write!(out, " = delete"),
            BodyRef::Defaulted => write!(out, " = default"),
            BodyRef::Skimmed(_) => write!(out, " .."),
            BodyRef::Parsed(body) => write!(out, " {}", Show(body)),
        }
    }
}

impl Display for Show<&Body<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for MemberInit { target, init, expands, .. } in self.0.member_inits {
            write!(out, ": {}{}{} ", Show(*target), Show(*init), when(*expands, "..."))?;
        }
        Show(self.0.statements).fmt(out)
    }
}

impl Display for Show<&[Stmt<'_>]> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{{{}}}", join(self.0, " "))
    }
}

impl Display for Show<&Expr<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.0.kind {
            ExprKind::Integer(value, Scalar::Int) => write!(out, "{}", value as i64),
            ExprKind::Integer(value, scalar) => write!(out, "{value}{scalar:?}"),
            ExprKind::Float(value, scalar) => write!(out, "{value:?}{scalar:?}"),
            ExprKind::String(bytes) => write!(out, "\"{}\"", bytes.escape_ascii()),
            ExprKind::Null => write!(out, "null"),
            ExprKind::UserLiteral { suffix, digits, value } => {
                write!(out, "{suffix}[{digits}]({})", Show(value))
            }
            ExprKind::This => write!(out, "this"),
            ExprKind::Name(name) => Show(name).fmt(out),
            ExprKind::Paren(inner) => write!(out, "paren({})", Show(inner)),
            ExprKind::Prefix(op, operand) => write!(out, "({op} {})", Show(operand)),
            ExprKind::Postfix(op, operand) => write!(out, "({} {op})", Show(operand)),
            ExprKind::Binary(op, left, right) => write!(out, "({} {op} {})", Show(left), Show(right)),
            ExprKind::Conditional { condition, then, otherwise } => {
                write!(out, "({} ?{} : {})", Show(condition), after(" ", then), Show(otherwise))
            }
            ExprKind::Call(callee, args) => write!(out, "{}({})", Show(callee), list(args)),
            ExprKind::Launch { kernel, configuration, args } => {
                write!(out, "launch({}; {}; {})", Show(kernel), list(configuration), list(args))
            }
            ExprKind::Index(array, index) => write!(out, "{}[{}]", Show(array), Show(index)),
            ExprKind::Member { object, arrow, name } => {
                write!(out, "{}{}{}", Show(object), if arrow { "->" } else { "." }, Show(name))
            }
            ExprKind::Cast(kind, ty, operand) => write!(out, "{kind:?}({}, {})", Show(ty), Show(operand)),
            ExprKind::Construct(ty, init) => write!(out, "make({}{})", Show(ty), Show(init)),
            ExprKind::List(elements) => write!(out, "{{{}}}", list(elements)),
            ExprKind::Designated(designator, value) => write!(out, "{} = {}", Show(&designator), Show(value)),
            ExprKind::OffsetOf(ty, path) => write!(out, "offsetof({}, {})", Show(ty), join(path, "")),
            ExprKind::Expansion(pattern) => write!(out, "{}...", Show(pattern)),
            ExprKind::Fold { op, before, after: last } => {
                write!(out, "fold({op};{};{})", after(" ", before), after(" ", last))
            }
            ExprKind::SizeOf(operand) => write!(out, "sizeof({})", Show(operand)),
            ExprKind::AlignOf(operand) => write!(out, "alignof({})", Show(operand)),
            ExprKind::SizeOfPack(name) => write!(out, "sizeof...({name})"),
            ExprKind::NoExcept(operand) => write!(out, "noexcept({})", Show(operand)),
            ExprKind::Intrinsic(name, args) => write!(out, "{name}!({})", join(args, ", ")),
            ExprKind::Generic(selector, choices) => {
                write!(out, "generic({}", Show(selector))?;
                choices
                    .iter()
                    .try_for_each(|&(ty, value)| write!(out, ", {}: {}", after("", ty), Show(value)))?;
                write!(out, ")")
            }
            ExprKind::Lambda { call, init_captures } => {
                write!(out, "[{}] {}", join(init_captures.iter().copied(), ", "), Show(call))
            }
            ExprKind::Requires(params, requirements) => {
                write!(out, "requires({}) {{{}}}", join(params, ", "), join(requirements, "; "))
            }
            ExprKind::Statements(statements) => write!(out, "({})", Show(statements)),
            ExprKind::New { placement, ty, init } => {
                write!(out, "new({}; {}{})", list(placement), Show(ty), Show(init))
            }
            ExprKind::Delete(operand) => write!(out, "delete({})", Show(operand)),
            ExprKind::Throw(operand) => write!(out, "throw({})", after("", operand)),
            ExprKind::Unknown => write!(out, "?expr"),
        }
    }
}

impl Display for Show<&Designator<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match *self.0 {
            Designator::Field(name) => write!(out, ".{name}"),
            Designator::Index(index) => write!(out, "[{}]", Show(index)),
        }
    }
}

impl Display for Show<&Requirement<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match *self.0 {
            Requirement::Expr { expr, is_noexcept, concept } => {
                write!(out, "{}{}{}", Show(expr), when(is_noexcept, " noexcept"), after(" is ", concept))
            }
            Requirement::Type(ty) => write!(out, "type {}", Show(ty)),
            Requirement::Nested(expr) => write!(out, "requires {}", Show(expr)),
        }
    }
}

impl Display for Show<&Stmt<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.0.kind {
            StmtKind::Empty => write!(out, ";"),
            StmtKind::Expr(expr) => write!(out, "{};", Show(expr)),
            StmtKind::Decls(decls) => write!(out, "{};", join(decls.iter().copied(), "; ")),
            StmtKind::Block(statements) => Show(statements).fmt(out),
            StmtKind::If { is_constexpr, condition, then, otherwise } => {
                let keyword = when(is_constexpr, "constexpr ");
                write!(
                    out,
                    "(if {keyword}{} then {}{})",
                    Show(condition),
                    Show(then),
                    after(" else ", otherwise)
                )
            }
            StmtKind::Switch(value, body) => write!(out, "switch {} {}", Show(value), Show(body)),
            StmtKind::Loop { condition, step, body } => {
                write!(out, "loop{}{} {}", after(" while ", condition), after(" step ", step), Show(body))
            }
            StmtKind::DoWhile(body, condition) => write!(out, "do {} while {};", Show(body), Show(condition)),
            StmtKind::RangeFor { variable, range, body } => {
                write!(out, "for {} in {} {}", Show(variable), Show(range), Show(body))
            }
            StmtKind::Case { low, high, body } => {
                write!(out, "case {}{}: {}", Show(low), after(" to ", high), Show(body))
            }
            StmtKind::Default(body) => write!(out, "default: {}", Show(body)),
            StmtKind::Label(name, body) => write!(out, "{name}: {}", Show(body)),
            StmtKind::Goto(name) => write!(out, "goto {};", Show(name)),
            StmtKind::Break => write!(out, "break;"),
            StmtKind::Continue => write!(out, "continue;"),
            StmtKind::Return(value) => write!(out, "return{};", after(" ", value)),
            StmtKind::Try(body, handlers) => {
                write!(out, "try {} catch {}", Show(body), join(handlers, " catch "))
            }
            StmtKind::Asm(asm) => write!(out, "{};", Show(asm)),
            StmtKind::Unknown => write!(out, "?stmt;"),
        }
    }
}

impl Display for Show<&Asm<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let Asm { text, is_volatile, outputs, inputs, .. } = *self.0;
        write!(
            out,
            "asm {}({} : {} : {})",
            when(is_volatile, "volatile "),
            Show(text),
            join(outputs, ", "),
            join(inputs, ", ")
        )
    }
}

impl Display for Show<&AsmOperand<'_>> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{} {} {}", Show(self.0.name), self.0.constraint.escape_ascii(), Show(self.0.value))
    }
}
