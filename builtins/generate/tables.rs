//! Reads the tables, merges in what the compilers say, and writes or checks the result.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gfxlint::toolchain::table::{admits, rank};

use crate::compiler::{Compiler, PROCESSOR, VERSION};
use crate::cover::{Point, Space};

/// The leading columns of a row.
pub type Fact = Vec<String>;

/// A fact and its conditions.
pub type Row = Vec<String>;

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
    /// If there are any, only their rows are derived.
    pub processors: Vec<String>,
    /// Likewise, in the tables that have a row for each mnemonic or intrinsic.
    pub mnemonics: Option<regex::Regex>,
    pub found_stale: bool,
    /// The text of the tables derived so far.
    derived: HashMap<&'static str, String>,
}

impl<'a> Tables<'a> {
    pub fn open(directory: PathBuf, compilers: &'a [Compiler], only_check: bool) -> Self {
        Self {
            directory,
            compilers,
            only_check,
            processors: Vec::new(),
            mnemonics: None,
            found_stale: false,
            derived: HashMap::new(),
        }
    }

    pub fn is_wanted_mnemonic(&self, mnemonic: &str) -> bool {
        self.mnemonics.as_ref().is_none_or(|wanted| wanted.is_match(mnemonic))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name).with_extension("tsv")
    }

    fn text(&self, name: &str) -> String {
        self.derived
            .get(name)
            .cloned()
            .or_else(|| fs::read_to_string(self.path(name)).ok())
            .unwrap_or_default()
    }

    /// Every row, in all its columns.
    pub fn rows(&self, layout: &Layout) -> Vec<Row> {
        self.rows_of(layout.name)
    }

    fn rows_of(&self, name: &str) -> Vec<Row> {
        let text = self.text(name);
        text.lines()
            .filter(|line| !line.starts_with('#'))
            .map(|line| line.split('\t').map(String::from).collect())
            .collect()
    }

    /// The rows of a table that has two columns and no conditions.
    pub fn pairs(&self, name: &str) -> Vec<(String, String)> {
        self.rows_of(name).into_iter().map(|row| (row[0].clone(), row[1].clone())).collect()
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
        derive: impl FnMut(&Self, &'a Compiler, &[String]) -> Result<Vec<Fact>>,
    ) -> Result<()> {
        let rows = self.merge(layout, self.rows(layout), points, derive)?;
        self.store_rows(layout, &rows)
    }

    /// What `derive` finds at each point whose version has a compiler, and what the `old` rows say of the others.
    pub fn merge(
        &self,
        layout: &Layout,
        old: Vec<Row>,
        points: &[Point],
        mut derive: impl FnMut(&Self, &'a Compiler, &[String]) -> Result<Vec<Fact>>,
    ) -> Result<Vec<Row>> {
        eprintln!("deriving {}", layout.name);
        let space = Space::new(points);
        let is_wanted = |point: &Point| {
            self.processors.is_empty()
                || layout.conditions.first() != Some(&"processors")
                || self.processors.contains(&point[PROCESSOR])
        };
        let compiler_at = |index: usize| {
            let point = &points[index];
            self.compilers.iter().find(|compiler| compiler.major == point[VERSION] && is_wanted(point))
        };
        let mut kept_by_conditions = HashMap::new();
        let mut facts: BTreeMap<Fact, Vec<bool>> = BTreeMap::new();
        let mut record = |fact: Fact, indices: &[usize]| {
            let holds = facts.entry(fact).or_insert_with(|| vec![false; points.len()]);
            indices.iter().for_each(|&index| holds[index] = true);
        };
        for mut row in old {
            let conditions = row.split_off(layout.fact.len());
            let stays =
                matches!(layout.fact[0], "mnemonic" | "intrinsic") && !self.is_wanted_mnemonic(&row[0]);
            let kept = kept_by_conditions.entry((conditions, stays)).or_insert_with_key(|(conditions, _)| {
                let mut kept = space.matching(&conditions.iter().map(String::as_str).collect::<Vec<_>>());
                kept.retain(|&index| stays || compiler_at(index).is_none());
                kept
            });
            record(row, kept);
        }
        for (index, point) in points.iter().enumerate() {
            let Some(compiler) = compiler_at(index) else { continue };
            let found = derive(self, compiler, point)
                .with_context(|| format!("{} at {}", layout.name, point.join(" ")))?;
            found.into_iter().for_each(|fact| record(fact, &[index]));
        }
        let mut covers = HashMap::new();
        let mut rows = Vec::new();
        for (fact, holds) in &facts {
            for conditions in &*covers.entry(holds).or_insert_with(|| BTreeSet::from_iter(space.cover(holds)))
            {
                rows.push(fact.iter().cloned().chain(conditions.split('\t').map(String::from)).collect());
            }
        }
        Ok(rows)
    }

    pub fn store_rows(&mut self, layout: &Layout, rows: &[Row]) -> Result<()> {
        let mut text =
            header(layout.about, &[layout.fact, &["clang"], layout.conditions].concat().join("\t"));
        text.extend(rows.iter().map(|row| row.join("\t") + "\n"));
        self.store(layout.name, text)
    }

    pub fn store_pairs(
        &mut self,
        name: &'static str,
        about: &str,
        columns: &str,
        pairs: &BTreeMap<String, String>,
    ) -> Result<()> {
        let mut text = header(about, columns);
        text.extend(pairs.iter().map(|(key, value)| format!("{key}\t{value}\n")));
        self.store(name, text)
    }

    fn store(&mut self, name: &'static str, text: String) -> Result<()> {
        let (path, old) = (self.path(name), self.text(name));
        if old != text && self.only_check {
            self.found_stale = true;
            eprintln!("{} is stale:", path.display());
            let (old, new) = (BTreeSet::from_iter(old.lines()), BTreeSet::from_iter(text.lines()));
            old.difference(&new).for_each(|line| eprintln!("- {line}"));
            new.difference(&old).for_each(|line| eprintln!("+ {line}"));
        } else if old != text {
            fs::write(&path, &text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.derived.insert(name, text);
        Ok(())
    }
}

fn header(about: &str, columns: &str) -> String {
    let origin = "Generated from LLVM's compilers (Apache-2.0 WITH LLVM-exception); see docs/dev/tables.md.";
    format!("# {about}\n# {origin}\n# {columns}\n")
}

/// Each point once for each of its `values`, on a new last axis.
pub fn extend<T: ToString>(points: &[Point], values: impl Fn(&Point) -> Vec<T>) -> Vec<Point> {
    let with = |point: &Point, value: T| [&point[..], &[value.to_string()]].concat();
    points.iter().flat_map(|point| values(point).into_iter().map(move |value| with(point, value))).collect()
}
