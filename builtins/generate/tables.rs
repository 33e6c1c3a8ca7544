//! Reads the tables, merges in what the compilers say, and writes or checks the result.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gfxlint::toolchain::table::{admits, rank};

use crate::compiler::{Compiler, VERSION};
use crate::cover::{Point, Space};

/// The leading columns of a row.
pub type Fact = Vec<String>;

/// Makes a `Fact` or a `Point` of anything that displays.
#[macro_export]
macro_rules! row {
    ($($column:expr),*) => { vec![$($column.to_string()),*] };
}

pub struct Layout {
    pub name: &'static str,
    pub about: &'static str,
    pub fact: &'static [&'static str],
    /// The axes after the first, which is always the Clang version.
    pub conditions: &'static [&'static str],
}

pub const VERSIONS: Layout = Layout {
    name: "versions",
    about: "The release that stands for each version.",
    fact: &["release"],
    conditions: &[],
};

pub struct Tables<'a> {
    directory: PathBuf,
    pub compilers: &'a [Compiler],
    only_check: bool,
    pub found_stale: bool,
    /// The text of the tables derived so far.
    derived: HashMap<&'static str, String>,
}

impl<'a> Tables<'a> {
    pub fn open(directory: PathBuf, compilers: &'a [Compiler], only_check: bool) -> Self {
        Self { directory, compilers, only_check, found_stale: false, derived: HashMap::new() }
    }

    fn path(&self, layout: &Layout) -> PathBuf {
        self.directory.join(layout.name).with_extension("tsv")
    }

    fn text(&self, layout: &Layout) -> String {
        self.derived
            .get(layout.name)
            .cloned()
            .or_else(|| fs::read_to_string(self.path(layout)).ok())
            .unwrap_or_default()
    }

    /// Every row, in all its columns.
    pub fn rows(&self, layout: &Layout) -> Vec<Vec<String>> {
        let text = self.text(layout);
        text.lines()
            .filter(|line| !line.starts_with('#'))
            .map(|line| line.split('\t').map(String::from).collect())
            .collect()
    }

    /// The first column of every row.
    pub fn keys(&self, layout: &Layout) -> BTreeSet<String> {
        self.rows(layout).into_iter().map(|mut row| row.swap_remove(0)).collect()
    }

    /// The facts that hold at a point.
    pub fn facts_at(&self, layout: &Layout, point: &[impl AsRef<str>]) -> BTreeSet<Fact> {
        let mut rows = self.rows(layout);
        rows.retain(|row| {
            row[layout.fact.len()..].iter().zip(point).all(|(it, value)| admits(it, value.as_ref()))
        });
        rows.into_iter().map(|row| row[..layout.fact.len()].to_vec()).collect()
    }

    /// A point for each version that has tables or a compiler.
    pub fn versions(&self) -> Vec<Point> {
        let known = self.rows(&VERSIONS).into_iter().map(|mut row| row.swap_remove(1));
        let mut versions: Vec<_> = known.chain(self.compilers.iter().map(|it| it.major.clone())).collect();
        versions.sort_by_key(|version| rank(version));
        versions.dedup();
        versions.into_iter().filter(|version| version != "*").map(|version| vec![version]).collect()
    }

    /// Makes the table say what `derive` finds at each point whose version has a compiler.
    pub fn update(
        &mut self,
        layout: &Layout,
        points: &[Point],
        mut derive: impl FnMut(&Self, &'a Compiler, &[String]) -> Result<Vec<Fact>>,
    ) -> Result<()> {
        eprintln!("deriving {}", layout.name);
        let space = Space::new(points);
        let compiler_at =
            |index: usize| self.compilers.iter().find(|compiler| compiler.major == points[index][VERSION]);
        let mut facts: BTreeMap<Fact, Vec<bool>> = BTreeMap::new();
        let mut record = |fact: Fact, indices: &[usize]| {
            let holds = facts.entry(fact).or_insert_with(|| vec![false; points.len()]);
            indices.iter().for_each(|&index| holds[index] = true);
        };
        for mut row in self.rows(layout) {
            let conditions = row.split_off(layout.fact.len());
            let mut kept = space.matching(&conditions.iter().map(String::as_str).collect::<Vec<_>>());
            kept.retain(|&index| compiler_at(index).is_none());
            record(row, &kept);
        }
        for (index, point) in points.iter().enumerate() {
            let Some(compiler) = compiler_at(index) else { continue };
            let found = derive(self, compiler, point)
                .with_context(|| format!("{} at {}", layout.name, point.join(" ")))?;
            found.into_iter().for_each(|fact| record(fact, &[index]));
        }
        let mut covers = HashMap::new();
        let mut text = header(layout);
        for (fact, holds) in &facts {
            let rows = covers.entry(holds).or_insert_with(|| BTreeSet::from_iter(space.cover(holds)));
            text.extend(rows.iter().map(|conditions| format!("{}\t{conditions}\n", fact.join("\t"))));
        }
        self.store(layout, text)
    }

    fn store(&mut self, layout: &Layout, text: String) -> Result<()> {
        let (path, old) = (self.path(layout), self.text(layout));
        if old != text && self.only_check {
            self.found_stale = true;
            eprintln!("{} is stale:", path.display());
            let (old, new) = (BTreeSet::from_iter(old.lines()), BTreeSet::from_iter(text.lines()));
            old.difference(&new).for_each(|line| eprintln!("- {line}"));
            new.difference(&old).for_each(|line| eprintln!("+ {line}"));
        } else if old != text {
            fs::write(&path, &text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.derived.insert(layout.name, text);
        Ok(())
    }
}

fn header(layout: &Layout) -> String {
    let columns = [layout.fact, &["clang"], layout.conditions].concat().join("\t");
    let origin = "Generated from LLVM's compilers (Apache-2.0 WITH LLVM-exception); see docs/tables.md.";
    format!("# {}\n# {origin}\n# {columns}\n", layout.about)
}

/// Each point once for each of its `values`, on a new last axis.
pub fn extend<T: ToString>(points: &[Point], values: impl Fn(&Point) -> Vec<T>) -> Vec<Point> {
    let with = |point: &Point, value: T| [&point[..], &[value.to_string()]].concat();
    points.iter().flat_map(|point| values(point).into_iter().map(move |value| with(point, value))).collect()
}
