//! One entry of the cache: the questions that a job asked, a fingerprint of the answers, and its result.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::checkout::{self, JournaledCheckout};
use super::pack::{Pack, Packer, Unpacker};
use crate::analysis::Job;
use crate::options::SharedCheckout;
use crate::preprocess::{self, Workspace};
use crate::source::SourceFile;

#[derive(Serialize, Deserialize)]
struct Questions {
    of_files: Vec<preprocess::Question>,
    of_checkout: Vec<checkout::Question>,
    /// Of the answers to each list.
    fingerprints: [u128; 2],
}

/// Does a job, and gives its result and its entry.
pub fn record<T: Pack>(
    workspace: &Workspace,
    job: &Job,
    analyse: impl FnOnce(&Workspace, &Job) -> Result<T, preprocess::Error>,
) -> Result<(T, Vec<u8>), preprocess::Error> {
    let journaled = Journaled::new(workspace, job);
    let result = analyse(&journaled.workspace, &journaled.job)?;
    let (questions, files) = journaled.finish();
    let mut packer = Packer::new(&files);
    packer.write(&questions);
    result.pack(&mut packer);
    let entry = packer.into_bytes();
    Ok((result, entry))
}

/// The result in an entry for the same job, if its questions still get the same answers.
pub fn recall<T: Pack>(workspace: &Workspace, job: &Job, entry: &[u8]) -> Option<T> {
    let (earlier, bytes): (Questions, _) = postcard::take_from_bytes(entry).ok()?;
    let journaled = Journaled::new(workspace, job);
    journaled.ask(&earlier);
    let (now, files) = journaled.finish();
    if now.fingerprints != earlier.fingerprints {
        return None;
    }
    T::unpack(&mut Unpacker { bytes, files, job })
}

/// A workspace and a job that note what they are asked.
struct Journaled {
    workspace: Workspace,
    job: Job,
    checkout: Option<Arc<JournaledCheckout>>,
}

impl Journaled {
    fn new(workspace: &Workspace, job: &Job) -> Self {
        let mut job = job.clone();
        let checkout = job.options.inferred.checkout.take().map(JournaledCheckout::new).map(Arc::new);
        job.options.inferred.checkout = checkout.clone().map(|checkout| SharedCheckout(checkout));
        Self { workspace: workspace.with_journal(), job, checkout }
    }

    fn ask(&self, questions: &Questions) {
        self.workspace.ask(&self.job.input(), &questions.of_files);
        if let Some(checkout) = &self.checkout {
            checkout.ask(&questions.of_checkout);
        }
    }

    /// Also gives the files that were read.
    fn finish(self) -> (Questions, Vec<Arc<SourceFile>>) {
        let journal = self.workspace.into_journal();
        let (of_checkout, fingerprint) = self.checkout.map(|checkout| checkout.journal()).unwrap_or_default();
        let fingerprints = [journal.fingerprint, fingerprint];
        (Questions { of_files: journal.questions, of_checkout, fingerprints }, journal.files)
    }
}
