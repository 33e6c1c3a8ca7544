//! Types as Clang prints them in a message, and functions as our notes name them.

mod requirement;

use super::Sema;
use super::entity::{Arg, Class, Declared, Entity, Env, Function, ScopeKind};
use super::names::lookup::Want;
use super::types::{Kind, Quals, Space, Ty, VectorKind};
use super::value::Value;
use crate::source::{Symbol, sym};
use crate::syntax::ast::{DeclKind, ItemId, OpenClSpace, Pos, RefKind, Scalar, Tag};
use crate::syntax::{ItemKind, Outline};

/// How many characters a label gives to one list of template arguments, and to all of itself.
const LABEL_WIDTH: usize = 80;
/// Types that templates build can be exponentially long.
const MESSAGE_WIDTH: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Aliases {
    Kept,
    /// As in Clang's "aka", which keeps the name of a vector or of an unnamed class.
    Opened,
}

#[derive(Clone, Copy)]
struct Printer<'s, 'a> {
    sema: &'s Sema<'a>,
    aliases: Aliases,
    /// How much template arguments may still take.
    room: usize,
    /// Whether classes have their namespaces and numbers their suffixes, as in Clang.
    is_exact: bool,
}

impl<'a> Sema<'a> {
    /// In quotes, followed by what an alias stands for or what a vector holds.
    pub fn quoted_type(&self, ty: Ty<'a>) -> String {
        let written = self.exact_printer();
        let (name, opened) = (written.ty(ty), Printer { aliases: Aliases::Opened, ..written }.ty(ty));
        match ty.kind() {
            _ if name != opened => format!("'{name}' (aka '{opened}')"),
            Kind::Vector(element, count, _) => {
                let values = if count == 1 { "value" } else { "values" };
                format!("'{name}' (vector of {count} '{}' {values})", written.ty(element))
            }
            _ => format!("'{name}'"),
        }
    }

    pub fn printed_type(&self, ty: Ty<'a>) -> String {
        self.exact_printer().ty(ty)
    }

    /// `namespace 'a::b'`
    pub fn namespace_as_printed(&self, namespace: ItemId) -> String {
        match self.exact_printer().namespace_prefix(namespace).strip_suffix("::") {
            Some(name) => format!("namespace '{name}'"),
            None => "the global namespace".into(),
        }
    }

    fn exact_printer(&self) -> Printer<'_, 'a> {
        Printer { sema: self, aliases: Aliases::Kept, room: MESSAGE_WIDTH, is_exact: true }
    }

    /// An `ext_vector_type` vector under the first name that a `typedef` before `at` gives it.
    pub fn first_alias_of(&mut self, vector: Ty<'a>, at: Pos) -> Option<Ty<'a>> {
        let (outline, attribute) = (self.outline, Symbol::identifier("ext_vector_type"));
        let global = self.namespace_scope(Outline::ROOT);
        let items = outline.children(Outline::ROOT).filter(|&id| outline.item(id).kind == ItemKind::Alias);
        let declares_vector =
            |&id: &ItemId| self.tokens(outline.item(id).span).iter().any(|token| token.sym == attribute);
        let names: Vec<_> = items.filter(declares_vector).flat_map(|id| outline.names(id)).collect();
        names.into_iter().find_map(|&name| match self.find(name, at, global, Want::Any) {
            Ok(Some(Entity::Type(ty))) if ty == vector.unqualified() => Some(ty.with_quals(vector.quals)),
            _ => None,
        })
    }

    /// As Clang names an instance in its notes.
    pub fn function_as_printed(&self, function: &Function<'a>) -> String {
        self.exact_printer().function(function)
    }

    /// The qualified name, with as many template arguments as fit a line.
    pub fn function_label(&self, function: &Function<'a>) -> String {
        let label =
            |room| Printer { sema: self, aliases: Aliases::Kept, room, is_exact: false }.function(function);
        let mut labels = [LABEL_WIDTH, LABEL_WIDTH / 2, LABEL_WIDTH / 4].into_iter().map(label);
        labels.find(|label| label.len() <= LABEL_WIDTH).unwrap_or_else(|| label(0))
    }
}

/// A function's own name, as in `operator()`.
pub fn function_name(name: Symbol) -> String {
    match name {
        sym::L_PAREN => "operator()".to_owned(),
        sym::L_BRACKET => "operator[]".to_owned(),
        sym::CONVERSION => "conversion operator".to_owned(),
        _ if name.is_identifier() => name.text().to_owned(),
        _ => format!("operator{}", name.text()),
    }
}

impl<'a> Printer<'_, 'a> {
    fn function(self, function: &Function<'a>) -> String {
        let own = match (function.name(), function.class()) {
            _ if function.is_lambda() && !self.is_exact => {
                return "lambda".to_owned() + &self.args(function.args, self.is_exact);
            }
            (sym::CONSTRUCTOR, Some(class)) => class.name.text().to_owned(),
            (sym::DESTRUCTOR, Some(class)) => format!("~{}", class.name.text()),
            (name, _) => function_name(name),
        };
        self.qualifier(function.declared.home) + &own + &self.args(function.args, self.is_exact)
    }

    fn ty(self, ty: Ty<'a>) -> String {
        self.around(ty, String::new())
    }

    /// The type around a declarator such as `*const` or `[4]`.
    fn around(self, mut ty: Ty<'a>, declarator: String) -> String {
        while let Some(meaning) = ty.aliased_type().filter(|&it| self.opens_alias_of(it)) {
            ty = meaning.with_quals(ty.quals);
        }
        if let (Some(alias), Some(meaning)) = (ty.alias(), ty.aliased_type()) {
            return joined([&self.quals(ty.quals.without(meaning.quals)), alias.text()], &declarator);
        }
        let quals = self.quals(ty.quals);
        let through = |mark: &str, inner: Ty<'a>| {
            let declarator = if quals.is_empty() {
                format!("{mark}{declarator}")
            } else {
                joined([&format!("{mark}{quals}")], &declarator)
            };
            let binds_closer =
                inner.alias().is_none() && matches!(inner.kind(), Kind::Array(..) | Kind::Function(_));
            crate::deep(|| {
                self.around(inner, if binds_closer { format!("({declarator})") } else { declarator })
            })
        };
        let name = match ty.kind() {
            Kind::Pointer(pointee) => return through("*", pointee),
            Kind::Reference(target, kind) => {
                return through(if kind == RefKind::Lvalue { "&" } else { "&&" }, target);
            }
            Kind::MemberPointer { class, pointee } => {
                return through(&format!("{}::*", self.ty(class)), pointee);
            }
            Kind::Array(element, length) => {
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                return crate::deep(|| {
                    self.around(element.qualified(ty.quals), format!("{declarator}[{length}]"))
                });
            }
            Kind::Function(function) => {
                let mut params: Vec<_> = function.params.iter().map(|&param| self.ty(param)).collect();
                params.extend(function.variadic.then(|| "...".to_owned()));
                params.extend((params.is_empty() && !self.sema.is_cpp).then(|| "void".to_owned()));
                let promise = if function.is_noexcept { " noexcept" } else { "" };
                return self.around(function.result, format!("{declarator}({}){promise}", params.join(", ")));
            }
            Kind::Vector(element, count, VectorKind::Sized) => {
                let element = Self { aliases: Aliases::Kept, ..self }.ty(element);
                let attribute = format!("__attribute__((__vector_size__({count} * sizeof({element}))))");
                return joined([&attribute, &element, &quals], &declarator);
            }
            Kind::Vector(element, count, VectorKind::Ext) => {
                let element = Self { aliases: Aliases::Kept, ..self }.ty(element);
                let before = joined([&element, &quals], &declarator);
                return format!("{before} __attribute__((ext_vector_type({count})))");
            }
            Kind::Scalar(scalar) => self.scalar(scalar).to_owned(),
            Kind::BitInt { signed, bits } => {
                format!("{}_BitInt({bits})", if signed { "" } else { "unsigned " })
            }
            Kind::Complex(part) => format!("_Complex {}", self.ty(part)),
            Kind::Null => if self.sema.is_cpp { "std::nullptr_t" } else { "nullptr_t" }.to_owned(),
            Kind::Class(class) => self.class(class),
            Kind::Enum(it) => self.tagged(Tag::Enum, it.declared),
            Kind::Opaque(name) => name.text().to_owned(),
            Kind::Pending => "void".to_owned(),
            Kind::Unknown => "?".to_owned(),
        };
        joined([&quals, &name], &declarator)
    }

    fn opens_alias_of(self, meaning: Ty<'a>) -> bool {
        let has_no_other_name = match meaning.kind() {
            Kind::Class(class) => class.name == sym::EMPTY,
            Kind::Enum(it) => it.declared.name() == sym::EMPTY,
            kind => matches!(kind, Kind::Vector(..)),
        };
        self.aliases == Aliases::Opened && (meaning.alias().is_some() || !has_no_other_name)
    }

    fn quals(self, quals: Quals) -> String {
        let when = |holds: bool, word| if holds { word } else { "" };
        let space = match quals.space {
            Space::Default => String::new(),
            Space::OpenCl(OpenClSpace::Private) => "__private".to_owned(),
            Space::OpenCl(OpenClSpace::Global) => "__global".to_owned(),
            Space::OpenCl(OpenClSpace::Local) => "__local".to_owned(),
            Space::OpenCl(OpenClSpace::Constant) => "__constant".to_owned(),
            Space::OpenCl(OpenClSpace::Generic) => "__generic".to_owned(),
            Space::Hip(1) => "__device__".to_owned(),
            Space::Hip(3) => "__shared__".to_owned(),
            Space::Hip(_) => "__constant__".to_owned(),
            Space::Numbered(number) => format!("__attribute__((address_space({number})))"),
        };
        let restrict = if self.sema.is_cpp { "__restrict" } else { "restrict" };
        let (is_const, is_volatile) = (when(quals.is_const, "const"), when(quals.is_volatile, "volatile"));
        joined([is_const, is_volatile, when(quals.is_restrict, restrict), &space], "")
    }

    fn scalar(self, scalar: Scalar) -> &'static str {
        let dialect = self.sema.stream.dialect;
        match scalar {
            Scalar::Void => "void",
            Scalar::Bool if dialect.is_cpp() || dialect.is_opencl() || dialect.standard >= 2023 => "bool",
            Scalar::Bool => "_Bool",
            Scalar::Char => "char",
            Scalar::SignedChar => "signed char",
            Scalar::UnsignedChar => "unsigned char",
            Scalar::Char8 => "char8_t",
            Scalar::Char16 => "char16_t",
            Scalar::Char32 => "char32_t",
            Scalar::WideChar => "wchar_t",
            Scalar::Short => "short",
            Scalar::UnsignedShort => "unsigned short",
            Scalar::Int => "int",
            Scalar::UnsignedInt => "unsigned int",
            Scalar::Long => "long",
            Scalar::UnsignedLong => "unsigned long",
            Scalar::LongLong => "long long",
            Scalar::UnsignedLongLong => "unsigned long long",
            Scalar::Int128 => "__int128",
            Scalar::UnsignedInt128 => "unsigned __int128",
            Scalar::Half if dialect.is_opencl() => "half",
            Scalar::Half => "__fp16",
            Scalar::BFloat16 => "__bf16",
            Scalar::Float16 => "_Float16",
            Scalar::Float => "float",
            Scalar::Double => "double",
            Scalar::LongDouble => "long double",
            Scalar::Float128 => "__float128",
        }
    }

    fn class(self, class: &Class<'a>) -> String {
        match class.declared.decl.kind {
            DeclKind::Class(syntax) => {
                self.tagged(syntax.tag, class.declared) + &self.args(class.args, false)
            }
            _ => "(lambda)".to_owned(),
        }
    }

    fn tagged(self, tag: Tag, declared: Declared<'a>) -> String {
        let tag = match tag {
            Tag::Struct => "struct",
            Tag::Class => "class",
            Tag::Union => "union",
            Tag::Enum => "enum",
        };
        match declared.name() {
            sym::EMPTY => format!("(unnamed {tag})"),
            name if !self.sema.is_cpp => format!("{tag} {}", name.text()),
            name if self.is_exact => self.qualifier(declared.home) + name.text(),
            name => name.text().to_owned(),
        }
    }

    /// `a::b<int>::`
    fn qualifier(self, home: Env<'a>) -> String {
        for scope in home.chain() {
            match scope.kind {
                ScopeKind::Class(class) => return self.member_prefix(class),
                ScopeKind::Namespace(namespace) => return self.namespace_prefix(namespace),
                ScopeKind::Template(..) => {}
                _ => break,
            }
        }
        String::new()
    }

    fn member_prefix(self, class: &Class<'a>) -> String {
        let outer = if self.is_exact { String::new() } else { self.qualifier(class.declared.home) };
        format!("{outer}{}::", self.class(class))
    }

    fn namespace_prefix(self, namespace: ItemId) -> String {
        let outline = self.sema.outline;
        let outwards = std::iter::successors(Some(namespace), |&id| Some(outline.item(id).parent));
        let names = outwards.take_while(|&id| id != Outline::ROOT).filter_map(|id| outline.names(id).first());
        names
            .filter(|&&name| name != sym::EMPTY)
            .fold(String::new(), |inner, name| format!("{}::{inner}", name.text()))
    }

    /// `<a, b, ...>`, or nothing for no template.
    fn args(self, args: &[Arg<'a>], with_suffixes: bool) -> String {
        if args.is_empty() {
            return String::new();
        }
        let (mut shown, mut room) = (Vec::new(), self.room);
        for &arg in args.iter().flat_map(Arg::elements) {
            let text =
                (room > 0).then(|| Self { room: room.saturating_sub(16), ..self }.arg(arg, with_suffixes));
            let Some(text) = text.filter(|text| text.len() <= room) else {
                shown.push("...".to_owned());
                break;
            };
            room = room.saturating_sub(text.len() + 2);
            shown.push(text);
        }
        format!("<{}>", shown.join(", "))
    }

    fn arg(self, arg: Arg<'a>, with_suffix: bool) -> String {
        match arg {
            Arg::Type(ty) => self.ty(ty),
            Arg::Value(ty, Value::Int(value)) if ty.is(Scalar::Bool) => (value != 0).to_string(),
            Arg::Value(ty, Value::Int(value)) => {
                let suffix = match ty.scalar().filter(|_| with_suffix) {
                    Some(Scalar::UnsignedInt) => "U",
                    Some(Scalar::Long) => "L",
                    Some(Scalar::UnsignedLong) => "UL",
                    Some(Scalar::LongLong) => "LL",
                    Some(Scalar::UnsignedLongLong) => "ULL",
                    _ => "",
                };
                format!("{value}{suffix}")
            }
            Arg::Value(_, Value::Float(value)) => value.to_string(),
            Arg::Value(_, Value::Null) => "nullptr".to_owned(),
            Arg::Value(_, Value::Function(function)) => format!("&{}", function_name(function.name())),
            Arg::Value(ty, _) => self.ty(ty) + "{}",
            Arg::Template(template) => template.name.text().to_owned(),
            Arg::Pack(_) | Arg::Unknown(_) => "?".to_owned(),
        }
    }
}

/// The words that are not empty and then the declarator, with spaces where Clang puts them.
fn joined<const COUNT: usize>(words: [&str; COUNT], declarator: &str) -> String {
    let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
    let space = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
    format!("{}{space}{declarator}", words.join(" "))
}
