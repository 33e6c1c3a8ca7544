//! Code that needs a header which was not read, so that its file is undecided.
//!
//! ```cpp
//! MPI_Init(&argc, &argv);                             // on the host: nothing
//! library::launch<float>(data);                       // on the host, but it may instantiate a kernel
//! __global__ void run() { rocwmma::mma_sync(a, b); }  // the library may refuse the GPU
//! ```

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{Check, File, Output, Rule, Site};
use super::problem::{Phase, Problem};
use crate::findings::{Code, Level};
use crate::preprocess::libraries::{is_named_after, is_portable_namespace};
use crate::reach::{Certainty, Emittable, Graph, VertexId};
use crate::sema::{Program, Sema, Side, may_be_macro};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Pos, Specifiers};
use crate::syntax::{Item, ItemKind, Stream};

pub const RULE: Rule = Rule::under(Code::Undecided, start);

/// How many tokens back the list of attributes around a name may start. A later name is only a needless candidate.
const ATTRIBUTE_LENGTH: Pos = 12;

#[derive(Default)]
struct UnreadHeaders {
    sites: Vec<Pos>,
    /// The names that nothing seems to declare.
    names: FxHashSet<Symbol>,
    /// The places of the `#include`s that found nothing.
    includes: Vec<Pos>,
    /// Whether one of those headers may have GPU code, and whether one of the project's own may.
    lacks_gpu_header: bool,
    lacks_own_header: bool,
    /// The same as the first, counting the libraries that have a stand-in.
    lacks_gpu_library: bool,
    /// The header of the GPU library that a site is named after.
    library_headers: FxHashMap<Pos, &'static str>,
    /// By [`Self::subject`], outside host functions. One place is enough to say what is missing.
    first_uses: OnceCell<FxHashMap<&'static str, Pos>>,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let Program { stream, outline, options, unit, .. } = file.program;
    let includes: Vec<_> = unit.missing_headers().map(|it| it.at).collect();
    let is_incomplete = !includes.is_empty() || unit.used_stand_ins;
    if !is_incomplete || !stream.dialect.is_cpp() || options.plain_cpp || options.hip_host_side {
        return Box::new(UnreadHeaders::default());
    }
    let keywords = &file.keywords;
    let is_keyword = |word| keywords.is_reserved(word);
    let is_undeclared = |&name: &Symbol| {
        name.is_identifier()
            && !is_keyword(name)
            && !is_compilers_own(name.text())
            && outline.named(name).next().is_none()
            && !file
                .mentions
                .of(name)
                .any(|at| is_attribute(stream, at) || looks_declared(file.program, is_keyword, at))
    };
    let mut sites =
        file.positions_of(file.mentions.last_of_each().map(|at| stream.symbol_at(at)).filter(is_undeclared));
    sites.retain(|&at| !unit.in_system_header(at) && needs_lookup(stream, at));
    let (lacks_gpu_library, lacks_only_host_libraries) =
        (unit.lacks_gpu_library(), unit.lacks_only_host_libraries());
    let libraries = Libraries::of(file.program);
    // A type or a constant of MPI or of rocSPARSE is the same for every GPU.
    sites.retain(|&at| {
        matches!(stream.symbol_at(at + 1), sym::L_PAREN | sym::LAUNCH_OPEN | sym::LESS)
            || !lacks_only_host_libraries && libraries.named_at(at).is_none_or(|(_, is_for_gpus)| is_for_gpus)
    });
    super::unavailable_name::leave_out_uses(file, &mut sites);
    let library_headers = libraries.for_gpus(&sites);
    let names = sites.iter().map(|&at| stream.symbol_at(at)).collect();
    sites.extend(&includes);
    sites.sort_unstable();
    sites.dedup();
    let lacks_gpu_header = unit.missing_headers().any(|it| it.may_have_gpu_code);
    let lacks_own_header = unit.missing_headers().any(|it| it.may_have_gpu_code && !it.is_angled);
    Box::new(UnreadHeaders {
        sites,
        names,
        includes,
        lacks_gpu_header,
        lacks_own_header,
        lacks_gpu_library,
        library_headers,
        first_uses: OnceCell::new(),
    })
}

/// The headers that were not read, each with whether it can have GPU code.
struct Libraries<'a> {
    stream: Stream<'a>,
    headers: Vec<(&'static str, bool)>,
}

impl<'a> Libraries<'a> {
    fn of(Program { stream, unit, .. }: Program<'a>) -> Self {
        let mut headers = Vec::from_iter(unit.unread_headers());
        let mut seen = FxHashSet::default();
        headers.retain(|(header, _)| seen.insert(header.split('/').next()));
        Self { stream, headers }
    }

    /// The first that a name, or its outermost namespace, is named after.
    fn named_at(&self, at: Pos) -> Option<(&'static str, bool)> {
        let name = self.stream.symbol_at(start_of_name(self.stream, at)).text();
        self.headers.iter().copied().find(|(header, _)| is_named_after(name, header))
    }

    fn for_gpus(&self, sites: &[Pos]) -> FxHashMap<Pos, &'static str> {
        let header = |at| self.named_at(at).filter(|&(_, is_for_gpus)| is_for_gpus);
        sites.iter().filter_map(|&at| Some((at, header(at)?.0))).collect()
    }
}

impl Check<'_> for UnreadHeaders {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, Site { at, name, .. }: Site<'s>, out: &mut Output) {
        let item = sema.outline.item(sema.outline.item_at(at));
        let is_hosts = is_host_function(sema, item);
        if self.includes.contains(&at) && item.kind == ItemKind::Function && item.span.start < at && !is_hosts
        {
            out.report(doubt(sema, at, "a part of this function is in a header that was not found".into()));
        }
        if !self.names.contains(&name) {
            return;
        }
        if self.may_instantiate_kernel(sema.stream, item, at) {
            if let Some(origin) = self.origin(sema) {
                out.report(doubt(sema, at, format!("'{name}' {origin}, and may instantiate a kernel")));
            }
        } else if !is_hosts && item.kind != ItemKind::Unknown {
            out.follow(at, Phase::CodeGeneration);
        }
    }

    /// Without an instance to confirm it, only what is plainly a library's function or namespace counts.
    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, Site { at, name, .. }: Site<'s>, out: &mut Output) {
        let item = sema.outline.item(sema.outline.item_at(at));
        let in_device_function = item.specifiers.intersects(Specifiers::DEVICE | Specifiers::KERNEL)
            && item.body.is_some_and(|body| body.contains(at));
        let is_use = match sema.stream.symbol_at(at + 1) {
            sym::L_PAREN => !matches!(sema.stream.symbol_at(at - 1), sym::GREATER | sym::SHR),
            next => next == sym::SCOPE,
        };
        if in_device_function
            && is_use
            && let Some(problem) = self.used_on_device(sema, name, at)
        {
            out.report(problem);
        }
    }

    fn in_graph<'s>(
        &mut self,
        sema: &mut Sema<'s>,
        graph: &Graph<'_, 's>,
    ) -> Vec<(Problem, VertexId, Certainty<'s>)> {
        let (mut problems, mut first_places) = (Vec::new(), FxHashMap::default());
        for (vertex, why, certainty) in graph.escapes().filter(|(.., certainty)| certainty.may_be_emitted()) {
            // A statement that starts with an unknown template or macro may not even parse.
            let name = why.undeclared().unwrap_or(sema.stream.symbol_at(why.at));
            if self.names.contains(&name) && self.may_be_device_code(sema, graph.vertex(vertex).what) {
                let at = *first_places.entry(name).or_insert_with(|| {
                    self.sites.iter().copied().find(|&at| sema.stream.symbol_at(at) == name)
                });
                let Some(at) = at else { continue };
                problems.extend(self.used_on_device(sema, name, at).map(|it| (it, vertex, certainty)));
            }
        }
        problems
    }
}

impl UnreadHeaders {
    /// What a message says of an undeclared name. `None` if it is plainly the includer's or the host program's.
    fn origin(&self, sema: &Sema<'_>) -> Option<&'static str> {
        let options = sema.options;
        let is_supplied = || {
            options.inferred.literal.is_some()
                || options.is_run_time_hip()
                || options.may_have_includer(&sema.unit.files[0].path)
        };
        if !self.lacks_gpu_library && is_supplied() {
            None
        } else if self.lacks_gpu_library || !self.includes.is_empty() {
            Some("is from a header that was not read")
        } else {
            Some("is declared in no file that was read")
        }
    }

    /// The library or else the name that a site stands for.
    fn subject(&self, sema: &Sema<'_>, at: Pos) -> &'static str {
        self.library_headers.get(&at).copied().unwrap_or(sema.stream.symbol_at(at).text())
    }

    fn used_on_device(&self, sema: &Sema<'_>, name: Symbol, at: Pos) -> Option<Problem> {
        let origin = self.origin(sema).filter(|_| !sema.options.is_left_to_build(name.text()))?;
        let message = match self.library_headers.get(&at) {
            Some(header) => format!("device code uses '{header}', a header that was not read"),
            None => format!("device code uses '{name}', which {origin}"),
        };
        let first_uses = self.first_uses.get_or_init(|| {
            let is_hosts = |at| is_host_function(sema, sema.outline.item(sema.outline.item_at(at)));
            // Later entries replace earlier ones.
            self.sites
                .iter()
                .rev()
                .filter(|&&at| !is_hosts(at))
                .map(|&at| (self.subject(sema, at), at))
                .collect()
        });
        let at = first_uses.get(self.subject(sema, at)).copied().unwrap_or(at);
        Some(Problem { phase: Phase::CodeGeneration, ..doubt(sema, at, message) })
    }

    /// A declaration that is not understood counts only if a macro of a missing header may make it a kernel.
    fn may_be_device_code(&self, sema: &Sema<'_>, what: Emittable<'_>) -> bool {
        match what {
            Emittable::Item(id) => self.lacks_gpu_header && sema.outline.item(id).kind == ItemKind::Unknown,
            Emittable::ForIncluders(id) => !is_host_function(sema, sema.outline.item(id)),
            _ => true,
        }
    }

    /// `name<<<..>>>`, `name<..>(`, or a macro or an explicit instantiation outside any function.
    fn may_instantiate_kernel(&self, stream: Stream<'_>, item: &Item, at: Pos) -> bool {
        let mut end = at + 1;
        let has_arguments = stream.symbol_at(end) == sym::LESS;
        if has_arguments {
            let rest = stream.tokens[end as usize..item.span.end.max(end) as usize]
                .iter()
                .take_while(|it| it.sym != sym::SEMI);
            end += rest.take_while(|it| !matches!(it.sym, sym::L_PAREN | sym::LAUNCH_OPEN)).count() as Pos;
        }
        let is_template_call = has_arguments
            && matches!(stream.symbol_at(end - 1), sym::GREATER | sym::SHR)
            && stream.symbol_at(end) == sym::L_PAREN;
        let after_parens = (end..).map(|at| stream.symbol_at(at)).find(|&it| it != sym::R_PAREN);
        let is_declaration = item.kind == ItemKind::Instantiation
            || item.kind == ItemKind::Unknown
                && item.span.start == at
                && may_be_macro(stream.symbol_at(at).text())
                && stream.symbol_at(item.span.end - 1) != sym::R_BRACE;
        // `void (*name)(int)` or `Kernel &&name`, earlier in the function.
        let is_local = || {
            let mut pairs = stream.tokens[item.span.start as usize..at as usize].windows(2);
            pairs.any(|it| {
                matches!(it[0].sym, sym::STAR | sym::AMP | sym::AND_AND) && it[1].sym == stream.symbol_at(at)
            })
        };
        after_parens == Some(sym::LAUNCH_OPEN) && !is_local()
            || is_template_call && self.lacks_gpu_header
            || is_declaration && self.lacks_own_header
    }
}

/// A lambda in it that copies what it captures, or that has an attribute, may still be the device's.
fn is_host_function(sema: &Sema<'_>, item: &Item) -> bool {
    let may_hold_lambda = || {
        let mut pairs = sema.tokens(item.span).windows(2).map(|pair| (pair[0].sym, pair[1].sym));
        pairs.any(|pair| matches!(pair, (sym::L_BRACKET, sym::ASSIGN) | (sym::R_BRACKET, sym::ATTRIBUTE)))
    };
    item.kind == ItemKind::Function
        && sema.side_for(item.specifiers) == Side::Host
        && !item.specifiers.contains(Specifiers::UNKNOWN_MACRO)
        && !may_hold_lambda()
}

fn doubt(sema: &Sema<'_>, at: Pos, message: String) -> Problem {
    Problem { level: Level::Warning, ..Problem::error(at, Code::Undecided, message, sema.alike.get()) }
}

/// The math library that the compiler links counts too.
fn is_compilers_own(name: &str) -> bool {
    const STARTS: [&str; 10] = [
        "__ocml_",
        "__builtin_",
        "__atomic_",
        "__sync_",
        "__hip_atomic_",
        "__scoped_atomic_",
        "__opencl_atomic_",
        "__is_",
        "__has_",
        "__nvvm_",
    ];
    STARTS.iter().any(|start| name.starts_with(start))
}

/// A member depends on its object, and a library such as the standard one is the same for every GPU.
fn needs_lookup(stream: Stream<'_>, at: Pos) -> bool {
    let at = start_of_name(stream, at);
    let is_portable =
        stream.symbol_at(at + 1) == sym::SCOPE && is_portable_namespace(stream.symbol_at(at).text());
    !is_portable && !matches!(stream.symbol_at(at.wrapping_sub(1)), sym::DOT | sym::ARROW)
}

/// Where `outer::inner::name` starts.
fn start_of_name(stream: Stream<'_>, mut at: Pos) -> Pos {
    while stream.symbol_at(at.wrapping_sub(1)) == sym::SCOPE
        && stream.symbol_at(at.wrapping_sub(2)).is_identifier()
    {
        at -= 2;
    }
    at
}

/// `__attribute__((a, name))` or `[[ns::name]]`.
fn is_attribute(stream: Stream<'_>, at: Pos) -> bool {
    let mut depth = 0;
    let mut before = (at.saturating_sub(ATTRIBUTE_LENGTH)..at).rev();
    let open = before.find(|&at| {
        depth += i32::from(matches!(stream.symbol_at(at), sym::R_PAREN | sym::R_BRACKET));
        depth -= i32::from(matches!(stream.symbol_at(at), sym::L_PAREN | sym::L_BRACKET));
        depth < 0
    });
    open.is_some_and(|open| {
        matches!(
            [2, 1, 0].map(|back| stream.symbol_at(open.wrapping_sub(back))),
            [sym::ATTRIBUTE, ..] | [_, sym::L_BRACKET, sym::L_BRACKET]
        )
    })
}

/// `int name;`, `float *name,` or `class Name>`. A name that passes none of these is only a candidate.
fn looks_declared(
    Program { stream, outline, .. }: Program<'_>,
    is_keyword: impl Fn(Symbol) -> bool,
    at: Pos,
) -> bool {
    let before = |count: Pos| stream.symbol_at(at.wrapping_sub(count));
    let is_type = |it: Symbol| {
        matches!(it, sym::GREATER | sym::STAR)
            || is_keyword(it)
            || outline.named(it).any(|id| matches!(outline.item(id).kind, ItemKind::Class | ItemKind::Alias))
    };
    let ends_declarator = matches!(
        stream.symbol_at(at + 1),
        sym::ASSIGN
            | sym::SEMI
            | sym::COMMA
            | sym::R_PAREN
            | sym::L_PAREN
            | sym::L_BRACE
            | sym::L_BRACKET
            | sym::COLON
            | sym::GREATER
    );
    ends_declarator
        && match before(1) {
            sym::RETURN
            | sym::ELSE
            | sym::CASE
            | sym::DO
            | sym::NEW
            | sym::THROW
            | sym::AND_WORD
            | sym::OR_WORD
            | sym::NOT_WORD => false,
            sym::STAR | sym::AMP | sym::AND_AND => {
                stream.symbol_at(at + 1) == sym::ASSIGN || is_type(before(2)) || before(3) == sym::CONST
            }
            sym::GREATER | sym::SHR if stream.symbol_at(at + 1) == sym::L_PAREN => {
                starts_with_template(stream, at)
            }
            sym::GREATER | sym::SHR | sym::COMMA => {
                matches!(stream.symbol_at(at + 1), sym::ASSIGN | sym::L_BRACE)
            }
            word => word.is_identifier() || word == sym::ELLIPSIS,
        }
}

/// Whether the statement before a name is a type, as in `vector<int> name(4)`, unlike in `if (a > name(4))`.
fn starts_with_template(stream: Stream<'_>, at: Pos) -> bool {
    let before = (0..at).rev().map(|at| stream.symbol_at(at));
    let statement = before.take_while(|it| !matches!(*it, sym::SEMI | sym::L_BRACE | sym::R_BRACE));
    let signs = statement.filter(|it| matches!(*it, sym::LESS | sym::ASSIGN | sym::L_PAREN | sym::RETURN));
    signs.last() == Some(sym::LESS)
}
