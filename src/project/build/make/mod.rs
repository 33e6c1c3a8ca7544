//! Reads a Makefile for the compile commands that a plain `make` would run.

mod condition;
mod variables;

use std::path::Path;

use variables::{Variables, split_outside_brackets};

use super::{BuildFile, Claim, Scope, SourcePattern, Truth, UNKNOWN};
use crate::project::baseline::Earlier;
use crate::project::file_kind::FileKind;
use crate::project::paths::absolute;
use crate::project::platform::Platform;

pub const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const BUILT_IN_RULE: &str = "%.o: %.cpp\n\t$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $<";
/// Their arguments may look like a compiler's.
const OTHER_PROGRAMS: [&str; 8] =
    ["clang-format", "clang-tidy", "cmake", "echo", "make", "pip", "printf", "python"];
const HIP_SIGNS: [&str; 6] = ["hipcc", "-x hip", "-xhip", "--offload-arch", "HIPCC", "HIPCXX"];
/// Files may include each other.
const MOST_INCLUDES: usize = 100;

/// A line of a recipe.
struct Step {
    prerequisites: String,
    text: String,
    holds: Truth,
}

struct Compile {
    words: Vec<String>,
    sources: Vec<SourcePattern>,
    is_for_hip: bool,
    holds: Truth,
}

/// An open `ifeq` or its like.
struct Branch {
    holds: Truth,
    /// Whether this or an earlier branch was taken.
    taken: Truth,
}

struct Reader<'a> {
    root: &'a Path,
    folder: &'a Path,
    earlier: &'a Earlier,
    variables: Variables,
    branches: Vec<Branch>,
    /// Of the rule that is being read.
    prerequisites: Option<String>,
    steps: Vec<Step>,
    includes: usize,
    file: BuildFile,
}

/// Whether a file has a name such as `Makefile.hip`.
pub fn is_named_for_hip(name: &str) -> bool {
    NAMES.iter().any(|start| name.starts_with(start)) && Platform::mentioned_in(name) == Some(Platform::Amd)
}

pub fn read(root: &Path, folder: &Path, text: &str, earlier: &Earlier) -> BuildFile {
    let mut reader = Reader {
        root,
        folder,
        earlier,
        variables: Variables::default(),
        branches: Vec::new(),
        prerequisites: None,
        steps: Vec::new(),
        includes: 0,
        file: BuildFile::default(),
    };
    for (name, value) in [("CXX", "c++"), ("MAKE", "make"), ("CURDIR", "."), ("PWD", ".")] {
        reader.variables.set(name, value.into());
    }
    reader.read(text);
    reader.branches.clear();
    reader.read(BUILT_IN_RULE);
    reader.finish()
}

impl Reader<'_> {
    fn read(&mut self, text: &str) {
        self.file.note_text(text);
        let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let holds = self.branches.iter().map(|branch| branch.holds).fold(Truth::Yes, Truth::min);
            if let Some((text, prerequisites)) = line.strip_prefix('\t').zip(self.prerequisites.clone()) {
                self.steps.push(Step { prerequisites, text: text.into(), holds });
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let (keyword, rest) = first_word(line);
            match keyword {
                "" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => self.open_branch(line, Truth::No),
                "else" if let Some(closed) = self.branches.pop() => self.open_branch(rest, closed.taken),
                "endif" => _ = self.branches.pop(),
                "define" => {
                    let body = Vec::from_iter(lines.by_ref().take_while(|line| line.trim() != "endef"));
                    self.variables.assign(first_word(rest).0, "", &body.join(" ; "), holds);
                }
                "include" | "-include" | "sinclude" if holds != Truth::No => self.include(rest),
                "export" | "override" => self.statement(rest, holds),
                _ => self.statement(line, holds),
            }
        }
    }

    fn open_branch(&mut self, condition: &str, earlier: Truth) {
        let own = condition::evaluate(condition, &self.variables);
        self.branches.push(Branch { holds: own.min(!earlier), taken: own.max(earlier) });
    }

    /// Files outside the checkout are not read.
    fn include(&mut self, names: &str) {
        for name in self.variables.expand(names).split_whitespace() {
            let path = absolute(&self.folder.join(name.trim_end_matches(UNKNOWN)));
            self.includes += 1;
            if path.starts_with(self.root)
                && self.includes <= MOST_INCLUDES
                && let Ok(text) = self.earlier.read_text(&path)
            {
                self.read(&text);
            }
        }
    }

    /// An assignment, or the head of a rule.
    fn statement(&mut self, line: &str, holds: Truth) {
        let mut prerequisites = None;
        match split_outside_brackets(line, &['=']) {
            Some((left, value)) => {
                let name = left.trim_end_matches([':', '+', '?', '!']);
                self.variables.assign(
                    &self.variables.expand(name.trim()),
                    &left[name.len()..],
                    value.trim(),
                    holds,
                );
            }
            None => {
                let head = self.variables.expand(line);
                prerequisites = head.rsplit_once(':').map(|(_, after)| after.into());
            }
        }
        // A rule may have another head in each branch, before one recipe.
        if holds != Truth::No || self.prerequisites.is_none() {
            self.prerequisites = prerequisites;
        }
    }

    /// Make expands a recipe only when it has read all the variables.
    fn compiles(&mut self, step: &Step) -> Vec<Compile> {
        let first = step.prerequisites.split_whitespace().next().unwrap_or_default();
        self.variables.set("<", first.into());
        self.variables.set("^", step.prerequisites.clone());
        let line = self.variables.expand(&step.text);
        let compile = |command: &str| {
            let words = shlex::split(command.trim_start_matches([' ', '\t', '@', '+']))?;
            let program = words.first()?.rsplit('/').next()?;
            let has = |flag: &str| words.iter().any(|word| word == flag);
            if OTHER_PROGRAMS.iter().any(|other| program.starts_with(other)) || !has("-c") && !has("-o") {
                return None;
            }
            let is_for_hip = HIP_SIGNS.iter().any(|sign| command.contains(sign) || step.text.contains(sign))
                && !command.contains("-fopenmp");
            let sources = words.iter().filter_map(|word| self.source(word)).collect();
            Some(Compile { words, sources, is_for_hip, holds: step.holds })
        };
        line.split([';', '|', '&']).filter_map(compile).collect()
    }

    fn source(&self, word: &str) -> Option<SourcePattern> {
        let path = absolute(&self.folder.join(word.trim_end_matches(UNKNOWN).replace('%', "*")));
        let is_source = !word.starts_with('-') && FileKind::of(&path).is_some_and(|kind| !kind.is_header());
        is_source.then_some(SourcePattern { path, is_recursive: false })
    }

    /// Each command is a target of its own. The first one also speaks for the sources that none names.
    fn finish(mut self) -> BuildFile {
        let steps = std::mem::take(&mut self.steps);
        let taken = steps.iter().filter(|step| step.holds != Truth::No);
        let mut compiles: Vec<_> = taken.flat_map(|step| self.compiles(step)).collect();
        let knows_hip = compiles.iter().any(|compile| compile.is_for_hip);
        compiles.retain(|compile| compile.is_for_hip == knows_hip);
        compiles.sort_by_key(|compile| compile.sources.is_empty());
        let mut file = BuildFile { knows_hip, ..self.file };
        for (number, Compile { words, sources, holds, .. }) in compiles.into_iter().enumerate() {
            let target = format!("{}:{number}", self.folder.display());
            let flags = words.iter().map(|word| (word.as_str(), holds));
            file.add_command_line(flags, self.folder, &Scope::Target(target.clone(), number == 0));
            for sources in sources {
                file.claims.push(Claim { sources, target: Some(target.clone()), is_for_nvidia: false });
            }
            file.listed_targets.insert(target);
        }
        file
    }
}

fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim())
}
