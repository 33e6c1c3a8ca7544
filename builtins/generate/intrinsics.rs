//! LLVM's own intrinsics, which a program can reach with an assembler label.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use gfxlint::toolchain::{Builtin, INTRINSIC_NAME, INTRINSIC_PREFIX, Trigger, intrinsic_family};
use regex::Regex;

use crate::backend::{Class, classes, steady_message};
use crate::batch::Outcome;
use crate::compiler::{Compiler, PROCESSOR, VERSION, WAVE_SIZE};
use crate::intrinsic_probe::{Intrinsic, Probe};
use crate::llvm::Llvm;
use crate::processors::with_wave_sizes;
use crate::tables::{Fact, Layout, Tables};
use crate::{builtins, row};

const INTRINSICS: Layout = Layout {
    name: "intrinsics",
    about: "The llvm.amdgcn intrinsics. Place 0 is the result; `-` among the probed types is an intrinsic without one.",
    fact: &["intrinsic", "overloaded at", "immediates", "probed types"],
    conditions: &[],
};

const FAILURES: Layout = Layout {
    name: "intrinsic-failures",
    about: "The calls of llvm.amdgcn intrinsics that the back end cannot compile. An image's dimensions are left out.",
    fact: &["intrinsic", "type", "when", "message"],
    conditions: &["processors", "wave sizes"],
};

/// A probe with its outcome on each class of processors.
type Tried<'a> = (Probe<'a>, Vec<Outcome>);

/// Compiles each module once for a processor, whichever wave size asks.
struct Survey<'s> {
    llvm: Llvm,
    classes: Vec<Class<'s>>,
    outcomes: HashMap<(&'s str, String), Outcome>,
    /// Which calls go away with their result. For an atomic, that differs by processor.
    is_removable: HashMap<String, bool>,
}

pub fn derive(tables: &mut Tables) -> Result<()> {
    let points = with_wave_sizes(tables);
    let (mut described, mut failures) = (HashMap::new(), HashMap::new());
    for compiler in tables.compilers {
        let classes = classes(tables, points.iter().filter(|point| point[VERSION] == compiler.major));
        let mut survey = Survey {
            llvm: Llvm::of(compiler)?,
            classes,
            outcomes: HashMap::new(),
            is_removable: HashMap::new(),
        };
        let mut intrinsics = list(compiler, &survey.llvm)?;
        intrinsics.retain(|it| tables.is_wanted_mnemonic(&family(it)));
        let builtins = builtins::of_version(tables, &compiler.major)?;
        find_immediates(&survey.llvm, &mut intrinsics, &builtins)?;
        let tried = survey.telling_probes(&intrinsics, &builtins)?;
        described.insert(&compiler.major, descriptions(&intrinsics, &tried));
        for index in 0..survey.classes.len() {
            let facts = survey.failures(index, &tried)?;
            failures.extend(survey.classes[index].members.iter().map(|point| (&point[..], facts.clone())));
        }
    }
    tables.update(
        &INTRINSICS,
        &tables.versions(),
        |_, compiler, _| Ok(described[&compiler.major].clone()),
    )?;
    tables.update(&FAILURES, &points, |_, _, point| Ok(failures[point].clone()))
}

/// Every name among the library's strings that LLVM takes for an intrinsic.
fn list(compiler: &Compiler, llvm: &Llvm) -> Result<Vec<Intrinsic>> {
    let library = compiler.library("libLLVM")?;
    let names = regex::bytes::Regex::new(r"(?-u)llvm\.amdgcn\.[\w.]+\w\x00")?;
    let name = |found: regex::bytes::Match| String::from_utf8_lossy(found.as_bytes()).replace('\0', "");
    let names = Vec::from_iter(names.find_iter(&library).map(name).collect::<BTreeSet<_>>());
    let signatures = llvm.signatures(&names)?;
    let mut all = Vec::from_iter(
        names.into_iter().zip(signatures).filter_map(|(name, it)| Some(Intrinsic::new(name, &it?))),
    );
    // LLVM's own code names a few with their types, as in `ballot.i64`.
    let typed = Regex::new(r"^\.[ifpv]\d\w*$")?;
    all.dedup_by(|later, stem| {
        let suffix = later.name.strip_prefix(&stem.name).unwrap_or_default();
        stem.telling_overloads() > 0 && later.types == stem.types && typed.is_match(suffix)
    });
    Ok(all)
}

/// From LLVM 21 on, a declaration has no attributes unless its types are valid, which the markers may not be.
fn find_immediates(llvm: &Llvm, intrinsics: &mut [Intrinsic], builtins: &[Builtin]) -> Result<()> {
    let (mut owners, mut declarations) = (Vec::new(), Vec::new());
    for (index, intrinsic) in intrinsics.iter().enumerate().filter(|(_, it)| it.telling_overloads() > 0) {
        for probe in intrinsic.probes(builtins) {
            owners.push(index);
            declarations.push(probe.declaration());
        }
    }
    for (index, signature) in owners.into_iter().zip(llvm.signatures(&declarations)?) {
        let intrinsic = &mut intrinsics[index];
        let marked = Intrinsic::new(intrinsic.name.clone(), &signature.unwrap_or_default());
        if marked.types.len() == intrinsic.types.len() && marked.immediates.len() > intrinsic.immediates.len()
        {
            intrinsic.immediates = marked.immediates;
        }
    }
    Ok(())
}

fn short_name(intrinsic: &Intrinsic) -> &str {
    &intrinsic.name[INTRINSIC_PREFIX.len()..]
}

fn family(intrinsic: &Intrinsic) -> String {
    intrinsic_family(short_name(intrinsic))
}

fn descriptions(intrinsics: &[Intrinsic], tried: &[Tried]) -> Vec<Fact> {
    let mut probed: HashMap<_, BTreeSet<_>> = HashMap::new();
    for (probe, _) in tried {
        probed.entry(family(probe.intrinsic)).or_default().insert(probe.type_name());
    }
    let listed = |places: &[usize]| Vec::from_iter(places.iter().map(ToString::to_string)).join(",");
    let description = |it: &Intrinsic| {
        let types = Vec::from_iter(probed.get(&family(it)).into_iter().flatten().cloned()).join(",");
        let overloaded = &it.overloaded_places()[..it.telling_overloads()];
        row![short_name(it), listed(overloaded), listed(&it.immediates), types]
    };
    intrinsics.iter().map(description).collect()
}

impl Survey<'_> {
    fn compile<'p>(&mut self, class: usize, probes: impl Iterator<Item = Probe<'p>>) -> Result<Vec<Outcome>> {
        let point = self.classes[class].members[0];
        let keys: Vec<_> =
            probes.map(|probe| (&point[PROCESSOR][..], probe.source(&point[WAVE_SIZE]))).collect();
        let new: Vec<_> =
            keys.iter().filter(|key| !self.outcomes.contains_key(key)).map(|key| key.1.clone()).collect();
        let outcomes = self.llvm.compile(&point[PROCESSOR], &new)?;
        self.outcomes.extend(new.into_iter().map(|source| (&point[PROCESSOR][..], source)).zip(outcomes));
        Ok(keys.iter().map(|key| self.outcomes[key].clone()).collect())
    }

    /// The probes of the intrinsics that build somewhere at some type. Of the others, the probe may be to blame.
    fn telling_probes<'a>(
        &mut self,
        intrinsics: &'a [Intrinsic],
        builtins: &[Builtin],
    ) -> Result<Vec<Tried<'a>>> {
        // Two dimensions stand for an image's others.
        let (mut ordered, mut seen) = (Vec::from_iter(intrinsics), BTreeSet::new());
        ordered.sort_by_key(|it| !it.name.split('.').any(|part| part == "2d"));
        ordered.retain(|it| seen.insert(family(it)));

        let candidates: Vec<_> = ordered.into_iter().flat_map(|it| it.probes(builtins)).collect();
        let validity =
            self.llvm.verify(&Vec::from_iter(candidates.iter().map(|probe| probe.source("64"))))?;
        let mut probes: Vec<_> =
            candidates.into_iter().zip(validity).filter(|it| it.1).map(|it| it.0).collect();
        let mut seen = BTreeSet::new();
        probes.retain(|probe| seen.insert((&probe.intrinsic.name, probe.type_name())));

        let mut tried: Vec<Tried> = probes.iter().map(|probe| (probe.clone(), Vec::new())).collect();
        for class in 0..self.classes.len() {
            let outcomes = self.compile(class, probes.iter().cloned())?;
            tried.iter_mut().zip(outcomes).for_each(|((_, all), outcome)| all.push(outcome));
        }
        let building = tried.iter().filter(|(_, outcomes)| outcomes.contains(&Outcome::Builds));
        let building: BTreeSet<_> = building.map(|(probe, _)| &probe.intrinsic.name).collect();
        tried.retain(|(probe, _)| building.contains(&probe.intrinsic.name));
        Ok(tried)
    }

    fn failures(&mut self, class: usize, tried: &[Tried]) -> Result<Vec<Fact>> {
        let failing: Vec<_> =
            tried.iter().filter_map(|(probe, all)| Some((probe, all[class].message()?))).collect();
        let key = |probe: &Probe| probe.unused().source("");
        self.is_removable.retain(|source, _| !source.contains("atomic"));
        let unused = failing.iter().map(|&(probe, _)| probe).filter(|probe| probe.has_result());
        let unused: Vec<_> = unused.filter(|probe| !self.is_removable.contains_key(&key(probe))).collect();
        let outcomes = self.compile(class, unused.iter().map(|probe| probe.unused()))?;
        self.is_removable
            .extend(unused.into_iter().zip(outcomes).map(|(probe, it)| (key(probe), it == Outcome::Builds)));

        let own_name = Regex::new(r"llvm\.amdgcn\.[\w.]+")?;
        let fact = |probe: &Probe, trigger: Trigger, message: &str| {
            let message = own_name.replace_all(&steady_message(message), INTRINSIC_NAME).into_owned();
            row![family(probe.intrinsic), probe.type_name(), trigger, message]
        };
        let mut facts = Vec::new();
        for (probe, message) in failing {
            let is_removable = self.is_removable.get(&key(probe)) == Some(&true);
            facts.push(fact(
                probe,
                if is_removable { Trigger::ResultUsed } else { Trigger::Always },
                message,
            ));
        }

        let mut varied = Vec::new();
        for (probe, _) in tried.iter().filter(|(_, outcomes)| outcomes[class] == Outcome::Builds) {
            let Some((place, ranges)) = probe.intrinsic.varied_immediate() else { continue };
            for values in ranges {
                let trigger = Trigger::Argument { index: place - 1, values: values.clone() };
                varied.push((Probe { value: *values.start(), ..probe.clone() }, trigger));
            }
        }
        let outcomes = self.compile(class, varied.iter().map(|(probe, _)| probe.clone()))?;
        for ((probe, trigger), outcome) in varied.into_iter().zip(outcomes) {
            facts.extend(outcome.message().map(|message| fact(&probe, trigger, message)));
        }
        Ok(facts)
    }
}
