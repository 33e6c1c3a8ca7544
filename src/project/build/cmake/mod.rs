//! Follows the control flow of CMake files. Branches that are not taken are read too, for what they mention.

mod commands;
mod condition;
mod syntax;
mod variables;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use condition::is_true;
use rustc_hash::FxHashMap;
use syntax::{Command, parse};
use variables::Variables;

use super::{BuildFile, Truth, UNKNOWN};
use crate::project::baseline::Earlier;
use crate::project::paths::{absolute, shared_depth};
use crate::project::platform::Platform;

/// How many commands are read for one `CMakeLists.txt`: some for its modules, and more for each of its own.
const STEPS_FOR_MODULES: usize = 20_000;
const STEPS_FOR_A_COMMAND: usize = 200;
/// Of blocks and calls within one another.
const MOST_DEPTH: usize = 40;

/// A `configure_file`.
pub struct Template {
    pub path: PathBuf,
    pub output: PathBuf,
    variables: Variables,
}

impl Template {
    pub fn value_of(&self, name: &str) -> Option<String> {
        let value = self.variables.lookup(name)?.unwrap_or_default();
        (!value.contains(UNKNOWN)).then(|| value.into())
    }
}

struct Function {
    parameters: Vec<String>,
    /// A macro has no scope of its own.
    is_macro: bool,
    file: Rc<[Command]>,
    body: std::ops::Range<usize>,
}

/// What the CMake files of a checkout share.
pub struct Project<'a> {
    root: &'a Path,
    earlier: &'a Earlier,
    modules: Vec<&'a Path>,
    parsed_modules: FxHashMap<PathBuf, Rc<[Command]>>,
    functions: FxHashMap<String, Rc<Function>>,
    /// At the end of each folder's file.
    variables: FxHashMap<PathBuf, Variables>,
    pub templates: Vec<Template>,
}

impl<'a> Project<'a> {
    pub fn new(root: &'a Path, files: &'a [PathBuf], earlier: &'a Earlier) -> Self {
        let modules =
            files.iter().filter(|path| path.extension().is_some_and(|extension| extension == "cmake"));
        Self {
            root,
            earlier,
            modules: modules.map(PathBuf::as_path).collect(),
            parsed_modules: FxHashMap::default(),
            functions: FxHashMap::default(),
            variables: FxHashMap::default(),
            templates: Vec::new(),
        }
    }

    /// A folder takes the variables of the one above it, so that must have been read.
    pub(super) fn read(&mut self, folder: &Path, text: &str) -> BuildFile {
        let inherited = folder.ancestors().find_map(|above| self.variables.get(above)).cloned();
        let is_outermost = inherited.is_none();
        let mut variables = inherited.unwrap_or_default();
        variables.enter_scope();
        let outermost: &[_] = if is_outermost { &["CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"] } else { &[] };
        for name in ["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"].iter().chain(outermost) {
            variables.set(name, folder.to_string_lossy().into());
        }
        if is_outermost {
            variables.set("CMAKE_SYSTEM_NAME", "Linux".into());
            variables.set("CMAKE_BUILD_TYPE", "Release".into());
        }
        let mut file = BuildFile::default();
        file.note_text(text);
        let commands: Rc<[Command]> = parse(text).into();
        let steps_left = STEPS_FOR_MODULES + STEPS_FOR_A_COMMAND * commands.len();
        let targets = FxHashMap::default();
        let mut interpreter = Interpreter { project: self, folder, variables, file, targets, steps_left };
        let top = Context { holds: Truth::Yes, branch: 0, is_for_nvidia: false, depth: 0 };
        interpreter.block(&commands, 0..commands.len(), top);
        let Interpreter { variables, file, .. } = interpreter;
        self.variables.insert(folder.into(), variables);
        file
    }
}

/// Where a command stands.
#[derive(Clone, Copy)]
struct Context {
    holds: Truth,
    /// Tells apart the branches that a default build may not take. Outside them it is 0.
    branch: usize,
    is_for_nvidia: bool,
    depth: usize,
}

/// Where a target is added: of several branches, the first of the likeliest.
struct Target {
    context: Context,
    /// The hints that hold only because they stand in that branch too.
    assumed_hints: Vec<usize>,
}

/// Reads one `CMakeLists.txt`.
struct Interpreter<'p, 'a> {
    project: &'p mut Project<'a>,
    folder: &'p Path,
    variables: Variables,
    file: BuildFile,
    targets: FxHashMap<String, Target>,
    steps_left: usize,
}

type Positions = std::ops::Range<usize>;

impl Interpreter<'_, '_> {
    fn block(&mut self, file: &Rc<[Command]>, mut positions: Positions, outer: Context) {
        let context = Context { depth: outer.depth + 1, ..outer };
        while let Some(at) = positions.next().filter(|_| self.steps_left > 0 && context.depth < MOST_DEPTH) {
            self.steps_left -= 1;
            let (name, words) = (file[at].name.as_str(), self.variables.words(&file[at].arguments));
            if !matches!(name, "if" | "foreach" | "while" | "function" | "macro") {
                self.call(name, &words, context);
                continue;
            }
            let marks = block_marks(file, at..positions.end);
            let body = at + 1..marks[marks.len() - 1];
            positions.start = body.end + 1;
            match (name, &words[..]) {
                ("if", _) => self.branches(file, &marks, context),
                ("function" | "macro", [function, parameters @ ..]) => {
                    let (parameters, is_macro) = (parameters.into(), name == "macro");
                    let defined = Function { parameters, is_macro, file: file.clone(), body };
                    self.project.functions.insert(function.to_ascii_lowercase(), Rc::new(defined));
                }
                ("foreach", [variable, items @ ..]) => {
                    for item in self.loop_items(items) {
                        self.variables.set(variable, item);
                        self.block(file, body.clone(), context);
                    }
                }
                _ => self.block(file, body, Context { holds: context.holds.min(Truth::Maybe), ..context }),
            }
        }
    }

    fn loop_items(&self, words: &[String]) -> Vec<String> {
        match &Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["IN", "LISTS", name] if let Some(list) = self.variables.get(name) => {
                list.split(';').map(String::from).collect()
            }
            ["IN", "ITEMS", ..] => words[2..].into(),
            ["IN" | "RANGE", ..] => vec![UNKNOWN.into()],
            _ => words.into(),
        }
    }

    fn branches(&mut self, file: &Rc<[Command]>, marks: &[usize], context: Context) {
        let (mut earlier, mut follows_hip) = (Truth::No, false);
        for pair in marks.windows(2) {
            let command = &file[pair[0]];
            let words = self.variables.words(&command.arguments);
            let is_else = command.name == "else";
            let own = if is_else { Truth::Yes } else { condition::evaluate(&words, &self.variables) };
            let platform = words.iter().filter_map(|word| Platform::switched_on_by(word)).max();
            let is_for_nvidia =
                if is_else { follows_hip } else { own == Truth::No && platform == Some(Platform::Nvidia) };
            let holds = context.holds.min(own).min(!earlier);
            let branch = if own.min(!earlier) == Truth::Yes { context.branch } else { self.steps_left };
            let is_for_nvidia = is_for_nvidia || context.is_for_nvidia;
            self.steps_left = self.steps_left.saturating_sub(1);
            self.block(file, pair[0] + 1..pair[1], Context { holds, branch, is_for_nvidia, ..context });
            earlier = earlier.max(own);
            follows_hip |= own == Truth::Yes && platform == Some(Platform::Amd);
        }
    }

    fn call(&mut self, name: &str, words: &[String], context: Context) {
        let function = self.project.functions.get(name).cloned();
        match (function, words) {
            (Some(function), _) => {
                self.claim(words, None, context);
                if context.holds != Truth::No {
                    self.call_function(&function, words, context);
                }
            }
            (None, [module, ..]) if name == "include" => _ = self.include(module, context),
            (None, _) => self.command(name, words, context),
        }
    }

    fn call_function(&mut self, function: &Function, words: &[String], context: Context) {
        if !function.is_macro {
            self.variables.enter_scope();
        }
        for (parameter, word) in function.parameters.iter().zip(words) {
            self.variables.set(parameter, word.clone());
        }
        self.variables.set("ARGV", words.join(";"));
        self.variables.set("ARGN", words.get(function.parameters.len()..).unwrap_or_default().join(";"));
        self.block(&function.file, function.body.clone(), context);
        if !function.is_macro {
            self.variables.leave_scope();
        }
    }

    /// A module without a path is the nearest one of its name. Files outside the checkout are not read.
    fn include(&mut self, module: &str, context: Context) -> Option<()> {
        let is_path = module.ends_with(".cmake");
        let path =
            if is_path { absolute(&self.folder.join(module)) } else { format!("{module}.cmake").into() };
        let named = self.project.modules.iter().filter(|known| known.ends_with(&path));
        let path = *named.max_by_key(|known| shared_depth(known, self.folder))?;
        if !self.project.parsed_modules.contains_key(path) {
            let text = self.project.earlier.read_text(path).ok()?;
            self.file.note_text(if context.holds == Truth::No { "" } else { &text });
            self.project.parsed_modules.insert(path.into(), parse(&text).into());
        }
        let commands = self.project.parsed_modules[path].clone();
        let outer = self.variables.get("CMAKE_CURRENT_LIST_DIR")?.to_owned();
        self.variables.set("CMAKE_CURRENT_LIST_DIR", path.parent()?.to_string_lossy().into());
        self.block(&commands, 0..commands.len(), context);
        self.variables.set("CMAKE_CURRENT_LIST_DIR", outer);
        Some(())
    }
}

/// The positions of a block's first command, of each `elseif` and `else` of its own, and of its end.
fn block_marks(file: &[Command], positions: Positions) -> Vec<usize> {
    let opening = &file[positions.start].name;
    let (mut marks, mut depth) = (vec![positions.start], 0);
    for (at, Command { name, .. }) in positions.clone().zip(&file[positions.clone()]).skip(1) {
        let is_end = name.strip_prefix("end") == Some(opening);
        if depth == 0 && (is_end || opening == "if" && name.starts_with("else")) {
            marks.push(at);
            if is_end {
                return marks;
            }
        }
        depth += i32::from(name == opening) - i32::from(is_end);
    }
    marks.push(positions.end);
    marks
}
