//! What a job asked of its checkout, and a fingerprint of the answers.

use std::fmt::Debug;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::options::{Checkout, Language, Located, SharedCheckout};

/// A call of one of [`Checkout`]'s methods.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    FindHeader { name: String, is_angled: bool, includer: PathBuf, main: PathBuf },
    BuildMayDefine(String),
    BuildMentions(String),
    IsIncluded(PathBuf),
    IsOtherPlatform(String),
    CompilesAtRunTime(Language),
}

pub struct JournaledCheckout {
    checkout: SharedCheckout,
    /// Each with its answer as text.
    questions: Mutex<Vec<(Question, String)>>,
}

impl JournaledCheckout {
    pub fn new(checkout: SharedCheckout) -> Self {
        Self { checkout, questions: Mutex::default() }
    }

    pub fn ask(&self, questions: &[Question]) {
        for question in questions {
            match question {
                Question::FindHeader { name, is_angled, includer, main } => {
                    self.find_header(name, *is_angled, includer, main);
                }
                Question::BuildMayDefine(name) => _ = self.build_may_define(name),
                Question::BuildMentions(name) => _ = self.build_mentions(name),
                Question::IsIncluded(source) => _ = self.is_included(source),
                Question::IsOtherPlatform(name) => _ = self.is_other_platform(name),
                Question::CompilesAtRunTime(language) => _ = self.compiles_at_run_time(*language),
            }
        }
    }

    /// The questions so far without their repeats, and the fingerprint.
    pub fn journal(&self) -> (Vec<Question>, u128) {
        let all = self.questions.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut questions, mut hasher) = (Vec::new(), Xxh3Default::new());
        let mut seen = FxHashSet::default();
        for (question, answer) in all.iter().filter(|&asked| seen.insert(asked)) {
            questions.push(question.clone());
            answer.hash(&mut hasher);
        }
        (questions, hasher.digest128())
    }

    fn note<T: Debug>(&self, question: Question, answer: T) -> T {
        self.questions.lock().unwrap_or_else(PoisonError::into_inner).push((question, format!("{answer:?}")));
        answer
    }
}

impl Checkout for JournaledCheckout {
    fn find_header(&self, name: &str, is_angled: bool, includer: &Path, main: &Path) -> Option<Located> {
        let question = Question::FindHeader {
            name: name.into(),
            is_angled,
            includer: includer.into(),
            main: main.into(),
        };
        self.note(question, self.checkout.0.find_header(name, is_angled, includer, main))
    }

    fn build_may_define(&self, macro_name: &str) -> bool {
        self.note(Question::BuildMayDefine(macro_name.into()), self.checkout.0.build_may_define(macro_name))
    }

    fn build_mentions(&self, macro_name: &str) -> bool {
        self.note(Question::BuildMentions(macro_name.into()), self.checkout.0.build_mentions(macro_name))
    }

    fn is_included(&self, source: &Path) -> bool {
        self.note(Question::IsIncluded(source.into()), self.checkout.0.is_included(source))
    }

    fn is_other_platform(&self, macro_name: &str) -> bool {
        self.note(Question::IsOtherPlatform(macro_name.into()), self.checkout.0.is_other_platform(macro_name))
    }

    fn compiles_at_run_time(&self, language: Language) -> bool {
        self.note(Question::CompilesAtRunTime(language), self.checkout.0.compiles_at_run_time(language))
    }
}
