//! Asks the tables which targets refuse a statement that is assembled.
//!
//! Like the assembler, it gives each target only its first error: in the mnemonic, in a word of the operands, in the
//! form, or in what is checked once a form is found.

mod forms;
mod modifiers;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::forms::Form;
use super::messages::{INVALID_OPERAND, NOT_AN_OPERAND, TOO_FEW};
use super::operands::{Reading, Word};
use super::statements::{first_word, lower_case};
use super::verdict::{Assembled, Fault, UndefinedName, Verdict};
use super::wording::as_written;
use super::words::{self, Refusal};
use super::{Problem, combinations, descriptor, dual_issue, images, placement, registers, unknown};
use crate::findings::Subject;
use crate::target_set::TargetSet;
use crate::toolchain::{Instruction, IsaVersion, Target, Toolchain};

const UNDEFINED_NAME: &str = "a name in it is not defined here, and the build may define it";

/// The targets that get each answer, without those that get none.
pub fn grouped<T: PartialEq>(among: TargetSet, answer: impl Fn(usize) -> Option<T>) -> Vec<(T, TargetSet)> {
    let mut groups: Vec<(T, TargetSet)> = Vec::new();
    for (index, answer) in among.iter().filter_map(|index| Some((index, answer(index)?))) {
        match groups.iter_mut().find(|(known, _)| *known == answer) {
            Some((_, targets)) => *targets |= TargetSet::only(index),
            None => groups.push((answer, TargetSet::only(index))),
        }
    }
    groups
}

/// What the targets say to a mnemonic that is in the tables.
struct Mnemonic {
    /// Without its suffix.
    name: &'static str,
    refusals: Vec<(String, TargetSet)>,
    /// Those that its suffix allows, with the targets that have each.
    forms: Vec<(Form, TargetSet)>,
    /// Those that it does not.
    other_forms: Vec<(Form, TargetSet)>,
    /// With their names and keys, filled in as modifiers are met.
    of_modifiers: RefCell<Vec<([String; 2], ModifierErrors)>>,
}

type ModifierErrors = Vec<((&'static str, bool), TargetSet)>;

impl Mnemonic {
    fn forms_on(&self, index: usize) -> impl Iterator<Item = &Form> {
        self.forms.iter().filter(move |(_, on)| on.contains(index)).map(|(form, _)| form)
    }

    /// The assembler's words for a statement that is refused, if it would say `message` once it had read up to `end`.
    fn unless_misplaced(&self, reading: &Reading, end: usize, index: usize, message: String) -> String {
        let all = self.forms.iter().chain(&self.other_forms).filter(|(_, on)| on.contains(index));
        let forms: Vec<_> = all.map(|(form, _)| form).collect();
        if placement::has_misplaced_part(reading, end, &forms) { NOT_AN_OPERAND.to_owned() } else { message }
    }
}

/// It keeps what it has read from the tables.
pub struct Lookup<'a> {
    pub toolchain: &'a Toolchain,
    pub targets: Vec<Target>,
    extended: TargetSet,
    /// By the word in lower case.
    mnemonics: FxHashMap<String, Option<Rc<Mnemonic>>>,
    words: FxHashMap<String, Vec<(Refusal, TargetSet)>>,
    /// The help for a word that is refused, by the word, its spelling and the target.
    word_help: FxHashMap<(String, String, usize), String>,
    /// The help for each word that is no mnemonic.
    unknown: FxHashMap<String, Option<String>>,
}

impl<'a> Lookup<'a> {
    pub fn new(toolchain: &'a Toolchain, targets: &[Target]) -> Self {
        let extended =
            TargetSet::all(targets.len()).filter(|index| toolchain.changes_assembler(&targets[index]));
        Self {
            toolchain,
            targets: targets.to_vec(),
            extended,
            mnemonics: FxHashMap::default(),
            words: FxHashMap::default(),
            word_help: FxHashMap::default(),
            unknown: FxHashMap::default(),
        }
    }

    fn all(&self) -> TargetSet {
        TargetSet::all(self.targets.len())
    }

    pub fn problems(&mut self, statement: &Assembled, among: TargetSet) -> Vec<Problem> {
        let mut verdict =
            Verdict { statement, problems: Vec::new(), accepting: among, extended: self.extended };
        let text = &statement.statement.text;
        if text.starts_with('.') {
            self.directive(&mut verdict);
        } else {
            self.instruction(&mut verdict, first_word(text).0);
        }
        verdict.problems
    }

    fn directive(&mut self, verdict: &mut Verdict) {
        let Assembled { statement, reading, .. } = verdict.statement;
        for index in verdict.accepting.iter() {
            let target = &self.targets[index];
            if let Some(fault) = descriptor::fault(self.toolchain, &statement.text, reading, target) {
                verdict.refuse(TargetSet::only(index), || fault);
            }
            if descriptor::is_settled_by_target_id(&statement.text, target) {
                verdict.accepting = verdict.accepting - TargetSet::only(index);
            }
        }
        self.words(verdict, reading);
    }

    fn instruction(&mut self, verdict: &mut Verdict, written: &str) {
        let (Assembled { statement, reading, .. }, name) = (verdict.statement, lower_case(written));
        let Some(mnemonic) = self.mnemonic(&name) else {
            if !name.contains(['%', '\\']) {
                let text = &statement.text;
                let help = self
                    .unknown
                    .entry(name.to_string())
                    .or_insert_with(|| unknown::help(self.toolchain, text));
                let fault = Fault::new(None, unknown::message(text), help.clone());
                verdict.refuse(verdict.accepting, || Fault {
                    subject: Subject::Instruction(name.into()),
                    ..fault
                });
            }
            return;
        };
        for (message, refusing) in &mnemonic.refusals {
            let subject = || Subject::Instruction(name.to_string());
            verdict.refuse(*refusing, || Fault { subject: subject(), ..Fault::new(None, message, None) });
        }
        if verdict.accepting.is_empty() {
            return;
        }
        let is_ray = mnemonic.name.ends_with("intersect_ray");
        let is_image = mnemonic.name.starts_with("image_") && !is_ray;
        if is_image {
            self.refuse_by_version(verdict, |isa| images::address_fault(mnemonic.name, reading, isa));
        }
        self.words(verdict, reading);
        self.modifiers(verdict, &mnemonic, |message| message != INVALID_OPERAND);
        self.modifiers(verdict, &mnemonic, |message| message == INVALID_OPERAND);
        if let Some(second) = &verdict.statement.second_half {
            self.dual_issue(verdict, mnemonic.name, second);
        } else if !reading.is_partial && mnemonic.name.starts_with("v_dual_") {
            let help = "a second instruction must follow, after '::'".to_owned();
            verdict.refuse(verdict.accepting, || Fault::new(None, TOO_FEW, Some(help)));
        } else if !reading.is_partial {
            self.forms(verdict, &mnemonic);
        }
        late_words(mnemonic.name, reading).iter().for_each(|word| self.word(verdict, word));
        if reading.is_partial {
            return;
        }
        if is_image {
            self.refuse_by_version(verdict, |isa| images::size_fault(mnemonic.name, reading, isa));
        } else if is_ray {
            self.refuse_by_version(verdict, |isa| {
                images::ray_fault(mnemonic.name, reading, isa, self.toolchain.version)
            });
        } else if combinations::depends_on_gpu(mnemonic.name) {
            self.refuse_by_version(verdict, |isa| combinations::gpu_fault(&statement.text, reading, isa));
        }
        if let Some(fault) = combinations::fault(mnemonic.name, reading) {
            verdict.refuse(verdict.accepting, || fault);
        }
    }

    /// For a check that needs only the version of the instruction set.
    fn refuse_by_version(&self, verdict: &mut Verdict, fault: impl Fn(IsaVersion) -> Option<Fault>) {
        for index in verdict.accepting.iter() {
            if let Some(fault) = self.targets[index].processor().map(IsaVersion::of).and_then(&fault) {
                verdict.refuse(TargetSet::only(index), || fault);
            }
        }
    }

    fn words(&mut self, verdict: &mut Verdict, reading: &Reading) {
        reading.words.iter().for_each(|word| self.word(verdict, word));
        if let Some(error) = &reading.error {
            let doubt = (verdict.statement.undefined == UndefinedName::Text).then_some(UNDEFINED_NAME);
            verdict.refuse(verdict.accepting, || Fault { doubt, ..Fault::from(error) });
        }
    }

    fn dual_issue(&mut self, verdict: &mut Verdict, mnemonic: &str, second: &Reading) {
        let Assembled { statement, reading, .. } = verdict.statement;
        let rest = statement.text.split_once("::").unwrap_or_default().1.trim_start();
        let (start, name) = (statement.text.len() - rest.len(), first_word(rest).0.to_ascii_lowercase());
        let range = start..start + name.len();
        let is_known = words::ONLY_SECOND.contains(&&*name)
            || name.starts_with("v_dual_") && Instruction::find(&name).is_some();
        if !is_known && !name.contains(['%', '\\']) {
            let message = if name.is_empty() {
                "expected a VOPDY instruction after ::"
            } else {
                "invalid VOPDY instruction"
            };
            verdict.refuse(verdict.accepting, || Fault::new(Some(range.clone()), message, None));
        }
        self.word(verdict, &Word { range, text: name.clone(), value: None });
        self.words(verdict, second);
        let halves = [(mnemonic, reading), (&name, second)];
        self.refuse_by_version(verdict, |isa| {
            dual_issue::fault(&statement.text, halves, isa, self.toolchain.version)
        });
    }

    fn mnemonic(&mut self, name: &str) -> Option<Rc<Mnemonic>> {
        if let Some(known) = self.mnemonics.get(name) {
            return known.clone();
        }
        let found = Instruction::find(name).map(|instruction| Rc::new(self.read_mnemonic(&instruction)));
        self.mnemonics.insert(name.to_owned(), found.clone());
        found
    }

    fn read_mnemonic(&self, instruction: &Instruction) -> Mnemonic {
        let Self { toolchain, targets, .. } = self;
        let refusals = grouped(self.all(), |index| toolchain.instruction_error(instruction, &targets[index]));

        let with_targets = |form: Form| {
            let on = self.all().filter(|index| form.is_on(toolchain, &targets[index]));
            (form, on)
        };
        let all = Form::all(toolchain, instruction.mnemonic).into_iter().map(with_targets);
        let (forms, other_forms) = all.partition(|(form, _)| form.is_asked_for_by(instruction));
        Mnemonic {
            name: instruction.mnemonic,
            refusals,
            forms,
            other_forms,
            of_modifiers: RefCell::default(),
        }
    }

    fn word(&mut self, verdict: &mut Verdict, word: &Word) {
        let (toolchain, targets, all) = (self.toolchain, &self.targets, self.all());
        let refusals = self.words.entry(word.text.clone()).or_insert_with_key(|text| {
            grouped(all, |index| words::refusal(toolchain, text, &targets[index]))
        });
        let written = &verdict.statement.statement.text[word.range.clone()];
        for (refusal, refusing) in refusals.iter().filter(|(refusal, _)| refusal.covers(word.value)) {
            for index in (*refusing & verdict.accepting).iter() {
                let help = self
                    .word_help
                    .entry((word.text.clone(), written.to_owned(), index))
                    .or_insert_with(|| {
                        words::help(toolchain, &word.text, &as_written(written), *refusal, &targets[index])
                    });
                let message = refusal.message_for(&word.text, written);
                verdict.refuse(TargetSet::only(index), || {
                    Fault::new(Some(word.range.clone()), message, Some(help.clone()))
                });
            }
        }
    }
}

fn late_words(mnemonic: &str, reading: &Reading) -> Vec<Word> {
    let has_dimension = reading.modifiers.iter().any(|modifier| modifier.key == "dim");
    let mut found = Vec::new();
    for (index, operand) in reading.operands.iter().enumerate() {
        let Some((first, count)) = operand.vectors() else { continue };
        let is_address = has_dimension && index == 1 && count > 1;
        for text in registers::late_word(mnemonic, index, (first, count))
            .into_iter()
            .chain(is_address.then_some(words::IMAGE_TUPLE))
        {
            found.push(Word { range: operand.range.clone(), text: text.to_owned(), value: None });
        }
    }
    found
}
