//! The processors of each version, and what the tables say about them.

use super::Toolchain;
use super::table::{IsaVersion, Ranks, Table, admits, embedded, rank};

pub(super) static PROCESSORS: Table<3> = embedded!("processors");
pub(super) static TARGET_MACROS: Table<5> = embedded!("target-macros");
static FEATURES: Table<3> = embedded!("features");
static PROPERTIES: Table<4> = embedded!("properties");

#[derive(Clone, Debug)]
pub struct Processor {
    pub name: &'static str,
    pub aliases: Vec<&'static str>,
}

impl Processor {
    pub fn is_generic(&self) -> bool {
        self.name.ends_with("-generic")
    }

    /// The major version of the instruction set: 9 for gfx90a.
    pub fn generation(&self) -> u32 {
        IsaVersion::of(self.name).major
    }
}

/// One version's rows of the tables that depend on the processor.
#[derive(Clone, Debug)]
pub(super) struct ProcessorTables {
    processors: Vec<Processor>,
    features: Vec<(&'static str, Ranks)>,
    macros: Vec<(TargetMacro, Ranks)>,
}

/// A predefined macro that depends on the processor. Its name and body may hold a placeholder.
#[derive(Clone, Copy, Debug)]
pub(super) struct TargetMacro {
    pub name: &'static str,
    pub body: &'static str,
    pub languages: &'static str,
}

/// The facts among `rows` that hold for a processor.
fn holding_for<T: Copy>(rows: &[(T, Ranks)], processor: &str) -> impl Iterator<Item = T> {
    let rank = rank(processor);
    rows.iter().filter(move |(_, processors)| processors.contains(rank)).map(|(fact, _)| *fact)
}

impl Toolchain {
    fn processor_tables(&self) -> &ProcessorTables {
        self.processors.get_or_init(|| {
            let features = FEATURES.rows().filter(|[_, clang, _]| self.is_among(clang));
            let macros = TARGET_MACROS.rows().filter(|[_, _, clang, ..]| self.is_among(clang));
            ProcessorTables {
                processors: self.read_processors(),
                features: features.map(|[name, _, on]| (name, Ranks::parse(on))).collect(),
                macros: macros
                    .map(|[name, body, _, on, languages]| {
                        (TargetMacro { name, body, languages }, Ranks::parse(on))
                    })
                    .collect(),
            }
        })
    }

    fn read_processors(&self) -> Vec<Processor> {
        let mut processors: Vec<Processor> = Vec::new();
        for [name, alias, _] in PROCESSORS.rows().filter(|[.., clang]| self.is_among(clang)) {
            match processors.last_mut() {
                Some(last) if last.name == name => last.aliases.push(alias),
                _ => processors.push(Processor { name, aliases: Vec::new() }),
            }
        }
        processors.sort_by_cached_key(|processor| (processor.is_generic(), rank(processor.name)));
        processors
    }

    /// Oldest first, then the generic targets.
    pub fn processors(&self) -> &[Processor] {
        &self.processor_tables().processors
    }

    /// By canonical name or alias.
    pub fn processor(&self, name: &str) -> Option<&Processor> {
        self.processors().iter().find(|known| known.name == name || known.aliases.contains(&name))
    }

    /// Without the wave size, and without an overlay's changes.
    pub(super) fn default_features(&self, processor: &str) -> impl Iterator<Item = &'static str> {
        holding_for(&self.processor_tables().features, processor)
    }

    pub(super) fn macros_of(&self, processor: &str) -> impl Iterator<Item = TargetMacro> {
        holding_for(&self.processor_tables().macros, processor)
    }

    /// Whether a 16-bit load leaves the other half of its register as it was.
    pub fn d16_preserves_unused_bits(&self, processor: &Processor) -> bool {
        self.has_property(processor.name, "hardware", "d16-preserves-unused-bits")
    }

    pub(super) fn has_property(&self, processor: &str, kind: &str, name: &str) -> bool {
        PROPERTIES.find(kind).any(|[_, known, clang, on]| known == name && self.covers(clang, on, processor))
    }

    /// Whether a row's conditions on the version and the processor hold.
    pub(super) fn covers(&self, versions: &str, processors: &str, processor: &str) -> bool {
        self.is_among(versions) && admits(processors, processor)
    }
}
