//! What the code of one function, variable or object refers to.

use super::flow::Jumps;
use super::instance_filter::InstanceFilter;
use super::openmp::Offloading;
use super::{Certainty, Edge, Emittable, Escaped, Facts, Liveness, NameFilter, Use, Used, Watch};
use crate::sema::{Call, Env, Function, Sema, Ty};
use crate::source::sym;
use crate::syntax::ast::{Decl, DeclKind, ItemId, Pos, Span, Specifiers, Stmt, StmtKind};

pub struct Walker<'w, 'h, 'a> {
    pub sema: &'w mut Sema<'a>,
    pub names: &'h NameFilter<'h>,
    pub filter: &'w mut InstanceFilter<'h, 'a>,
    /// Whether to keep the tests on the way to each point, which only the optimiser cares for.
    pub keeps_guards: bool,
    pub offloading: Option<&'w Offloading>,
    pub facts: Facts<'a>,
    /// Of the point that the walk is at.
    pub here: Certainty<'a>,
    pub statement: Span,
    pub function: Option<&'a Function<'a>>,
    /// Where that function ends.
    pub end: Pos,
    pub jumps: Jumps<'a>,
    /// The latest call whose result is not used.
    pub discarded_call: Option<&'a Call<'a>>,
}

impl<'w, 'h, 'a> Walker<'w, 'h, 'a> {
    pub fn new(
        sema: &'w mut Sema<'a>,
        filter: &'w mut InstanceFilter<'h, 'a>,
        offloading: Option<&'w Offloading>,
        keeps_guards: bool,
    ) -> Self {
        // What was asked before is not this code's doing.
        sema.take_demands();
        Self {
            sema,
            names: filter.names,
            filter,
            keeps_guards,
            offloading,
            facts: Facts::default(),
            here: Certainty::SURE,
            statement: Span::default(),
            function: None,
            end: 0,
            jumps: Jumps::default(),
            discarded_call: None,
        }
    }

    pub fn facts_of(mut self, emittable: Emittable<'a>) -> Facts<'a> {
        match emittable {
            Emittable::Function(function) => self.function(function),
            Emittable::Variable(variable) => self.initializer(variable),
            Emittable::Construction(class) => self.construction(class),
            Emittable::Table(class) => self.table(class),
            Emittable::Destructors(class) => self.destructors(class),
            Emittable::Definition(class) => self.definition(class),
            Emittable::Defaults(class) => self.defaults(class),
            Emittable::Copy(ty, category) => self.parts(ty, |sema| sema.copy_operations(ty, category)),
            Emittable::Assignment(ty, category) => {
                self.parts(ty, |sema| sema.assignment_operations(ty, category))
            }
            Emittable::Item(item) => self.item(item),
            Emittable::Unclosed(item) => self.escape_item(item, "a brace is never closed"),
            Emittable::ForIncluders(item) => self.escape_item(item, "no file includes this header"),
        }
        self.note_demands();
        self.facts
    }

    fn function(&mut self, function: &'a Function<'a>) {
        let span = function.declared.decl.span;
        self.statement = span;
        let Some(body) = self.sema.body(function) else { return self.defaulted(function) };
        let parameters = match self.sema.parameters(function) {
            Ok(parameters) => parameters,
            Err(why) => return self.escape_all(span, function.scope, why),
        };
        let header = Span { end: body.span.start, ..span };
        let types = parameters.list.iter().map(|it| it.ty.doubt());
        let result =
            self.sema.recall(&function.facts.result).map(|result| result.map_or_else(Some, Ty::doubt));
        if let Some(why) = types.chain(result).flatten().next() {
            self.escape_types(header, function.scope, why);
        }
        if let Some(class) = function.class() {
            self.member_of(class, function, body);
        }
        self.instantiate_arguments(function.args);
        (self.end, self.function) = (body.span.end, Some(function));
        self.record_construct(header, Used::Declaration(function.declared.decl, function.scope));
        if function.name() == sym::CONSTRUCTOR && self.is_relevant(span, parameters.scope) {
            match self.sema.member_inits(function) {
                Ok(inits) => inits.iter().for_each(|init| self.in_place(init)),
                Err(why) => self.escape_all(span, parameters.scope, why),
            }
        }
        self.block(body.statements, parameters.scope);
    }

    fn item(&mut self, item: ItemId) {
        let span = self.sema.outline.item(item).span;
        for &decl in self.sema.declarations(item) {
            self.statement = span;
            match (decl.kind, self.sema.declared_by(item, decl)) {
                (DeclKind::Asm(asm), Ok(declared)) => self.record(asm.at, Used::Asm(asm, declared.home)),
                _ if decl.specifiers.contains(Specifiers::INSTANTIATION)
                    && let Err(why) = self.sema.instantiated_by(item, decl) =>
                {
                    self.escape(Escaped::Names(span), why);
                }
                (DeclKind::Unknown, _) => self.escape_item(item, "a declaration was not understood"),
                (_, Ok(declared)) => self.declaration_alone(declared),
                (_, Err(why)) => self.escape(Escaped::Names(span), why),
            }
        }
    }

    pub fn record(&mut self, site: Pos, what: Used<'a>) {
        let (function, certainty, statement) = (self.function, self.here, self.statement);
        self.facts.uses.push(Use { site, what, function, certainty, statement, inlined: &[] });
    }

    pub fn record_construct(&mut self, span: Span, what: Used<'a>) {
        for site in self.names.suspects.watched_in(span, Watch::CONSTRUCT) {
            self.record(site, what);
        }
    }

    pub fn record_declaration(&mut self, decl: &'a Decl<'a>, scope: Env<'a>) {
        self.record_construct(decl.span, Used::Declaration(decl, scope));
    }

    pub fn record_statement(&mut self, statement: &'a Stmt<'a>, scope: Env<'a>) {
        for site in self.names.suspects.watched_in(statement.span, Watch::CONSTRUCT) {
            let is_further_in = matches!(statement.kind, StmtKind::Decls(_))
                || statement.children().any(|inner| inner.span.contains(site));
            if !is_further_in {
                self.record(site, Used::Statement(statement, scope));
            }
        }
    }

    pub fn edge(&mut self, to: Emittable<'a>, at: Pos) {
        self.facts.edges.push(Edge { to, call: None, at, certainty: self.here });
    }

    pub fn with<T>(&mut self, here: Certainty<'a>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let is_less_sure = here.is_instantiated != self.here.is_instantiated;
        if is_less_sure {
            self.note_demands();
        }
        let outer = std::mem::replace(&mut self.here, here);
        let result = walk(self);
        if is_less_sure {
            self.note_demands();
        }
        self.here = outer;
        result
    }

    /// Walks code that is at most this alive.
    pub fn at_most(&mut self, liveness: Liveness, walk: impl FnOnce(&mut Self)) {
        self.with(self.here.at_most(liveness), walk);
    }

    pub fn is_relevant(&mut self, span: Span, scope: Env<'a>) -> bool {
        self.filter.is_relevant(self.sema, span, scope)
    }

    pub fn is_at_suspect(&self) -> bool {
        !self.names.suspects.within(self.statement).is_empty()
    }

    pub fn is_relevant_function(&mut self, function: &'a Function<'a>) -> bool {
        let by_suspect = self.is_at_suspect();
        self.filter.is_relevant_callee(self.sema, function, by_suspect)
    }

    pub fn refer_to(&mut self, function: &'a Function<'a>, at: Pos) {
        if !self.is_relevant_function(function) {
            return;
        }
        match self.sema.definition(function) {
            Ok(Some(definition)) => self.edge(Emittable::Function(definition), at),
            Ok(None) => {}
            Err(why) => {
                self.escape_all(function.declared.decl.span, function.scope, why);
                function.args.iter().for_each(|&arg| self.escape_arg(arg, why));
            }
        }
    }
}
