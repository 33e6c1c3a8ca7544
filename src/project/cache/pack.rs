//! Turns the result of a job into bytes and back. A file that the job read is stored as its number.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::hash::Hash;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::analysis::Job;
use crate::findings::{
    Code, Effect, Finding, Inferences, Insertion, Kernels, Level, Mark, Note, Report, Subject, Work,
};
use crate::rules;
use crate::source::{Origin, Place, SourceFile, Symbol, TokenKind};
use crate::target_set::TargetSet;

pub trait Pack: Sized {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>);

    /// `None` if the bytes hold no valid value.
    fn unpack(unpacker: &mut Unpacker) -> Option<Self>;
}

pub struct Packer<'a> {
    bytes: Vec<u8>,
    files: Vec<&'a SourceFile>,
    /// By path. Several texts can have one, as the parts of `<command line>` do.
    numbers: FxHashMap<&'a OsStr, Vec<usize>>,
}

impl<'a> Packer<'a> {
    /// `read` has the files that the job read.
    pub(super) fn new(read: &'a [Arc<SourceFile>]) -> Self {
        let mut packer = Self { bytes: Vec::new(), files: Vec::new(), numbers: FxHashMap::default() };
        read.iter().for_each(|file| packer.add_file(file));
        packer
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn write(&mut self, value: &(impl Serialize + ?Sized)) {
        postcard::to_io(value, &mut self.bytes).expect("plain data can be written to memory");
    }

    fn add_file(&mut self, file: &'a SourceFile) {
        self.numbers.entry(file.path.as_os_str()).or_default().push(self.files.len());
        self.files.push(file);
    }

    fn number_of(&self, file: &SourceFile) -> Option<usize> {
        let is_same = |known: &SourceFile| std::ptr::eq(known, file) || known.text == file.text;
        self.numbers.get(file.path.as_os_str())?.iter().copied().find(|&number| is_same(self.files[number]))
    }
}

pub struct Unpacker<'a> {
    pub(super) bytes: &'a [u8],
    /// At first, those that the packer started with.
    pub(super) files: Vec<Arc<SourceFile>>,
    pub(super) job: &'a Job,
}

impl<'a> Unpacker<'a> {
    pub fn read<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).ok()?;
        self.bytes = rest;
        Some(value)
    }

    fn read_all<T: Pack, C: FromIterator<T>>(&mut self) -> Option<C> {
        (0..self.read::<usize>()?).map(|_| T::unpack(self)).collect()
    }
}

/// Implements [`Pack`] for types that serde can write.
macro_rules! pack_plainly {
    ($($type:ty),*) => {$(
        impl $crate::project::cache::Pack for $type {
            fn pack<'a>(&'a self, packer: &mut $crate::project::cache::Packer<'a>) {
                packer.write(self);
            }

            fn unpack(unpacker: &mut $crate::project::cache::Unpacker) -> Option<Self> {
                unpacker.read()
            }
        }
    )*};
}

/// Implements [`Pack`] for a struct, field by field. It does not compile unless all the fields are named.
macro_rules! pack_fields {
    ($type:ident: $($field:ident),*) => {
        impl $crate::project::cache::Pack for $type {
            fn pack<'a>(&'a self, packer: &mut $crate::project::cache::Packer<'a>) {
                $($crate::project::cache::Pack::pack(&self.$field, packer);)*
            }

            fn unpack(unpacker: &mut $crate::project::cache::Unpacker) -> Option<Self> {
                Some(Self { $($field: $crate::project::cache::Pack::unpack(unpacker)?),* })
            }
        }
    };
}

pub(crate) use {pack_fields, pack_plainly};

pack_plainly!(bool, [bool; 2], u32, u64, usize, String, Level, Effect, Subject, Mark);

pack_fields!(Report: findings, unchecked_calls, kernels, files, used_stand_ins, inferences, work, marks);
pack_fields!(Finding: code, level, effect, message, origin, targets, notes, subject, statement, kernels, fix);
pack_fields!(Origin: place, expansion, macros, includes, in_system_header);
pack_fields!(Inferences: header_folders, templates, hiding_macros);
pack_fields!(Work: tokens, passes, vertices, steps);
pack_fields!(Note: message, place);
pack_fields!(Kernels: names, targets);

/// A file that the analysis made itself, such as `<command line>`, takes the next number, and its text follows.
impl Pack for Arc<SourceFile> {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        if let Some(number) = packer.number_of(self) {
            return packer.write(&number);
        }
        packer.write(&(packer.files.len(), self.path.as_os_str(), &self.text));
        packer.add_file(self);
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        let number: usize = unpacker.read()?;
        if number == unpacker.files.len() {
            let file = SourceFile::new(PathBuf::unpack(unpacker)?, unpacker.read()?);
            unpacker.files.push(Arc::new(file));
        }
        unpacker.files.get(number).cloned()
    }
}

impl Pack for Place {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        self.file.pack(packer);
        packer.write(&self.range);
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        let (file, range): (Arc<SourceFile>, Range<u32>) = (Pack::unpack(unpacker)?, unpacker.read()?);
        file.text.get(range.start as usize..range.end as usize)?;
        Some(Self { file, range })
    }
}

impl Pack for Insertion {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        self.file.pack(packer);
        packer.write(&(self.offset, &self.text));
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        let (file, (offset, text)): (Arc<SourceFile>, _) = (Pack::unpack(unpacker)?, unpacker.read()?);
        Some(Self { file, offset, text }).filter(|it| it.file.text.is_char_boundary(it.offset as usize))
    }
}

/// Unlike a path, an `OsStr` can be written even if it is not UTF-8.
impl Pack for PathBuf {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        packer.write(self.as_os_str());
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        unpacker.read::<OsString>().map(Self::from)
    }
}

impl Pack for TargetSet {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        packer.write(self);
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        unpacker.read().filter(|&targets| Self::all(unpacker.job.targets.len()).includes(targets))
    }
}

impl Pack for Code {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        packer.write(self.name());
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        let name: &str = unpacker.read()?;
        rules::codes().find(|code| code.name() == name)
    }
}

/// Results hold no other symbols than identifiers.
impl Pack for Symbol {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        packer.write(self.text());
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        unpacker.read().map(Self::identifier)
    }
}

impl Pack for &'static str {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        packer.write(self);
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        Some(Symbol::intern(TokenKind::Other, unpacker.read()?).text())
    }
}

/// The only job that a result may hold is its own.
impl Pack for Job {
    fn pack<'a>(&'a self, _: &mut Packer<'a>) {}

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        Some(unpacker.job.clone())
    }
}

impl<T: Pack> Pack for Option<T> {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        packer.write(&self.is_some());
        self.iter().for_each(|value| value.pack(packer));
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        if unpacker.read()? { T::unpack(unpacker).map(Some) } else { Some(None) }
    }
}

/// Implements [`Pack`] for a collection, given the traits that its items need.
macro_rules! pack_items {
    ($collection:ident $(where $($bound:ident),*)?) => {
        impl<T: Pack $($(+ $bound)*)?> Pack for $collection<T> {
            fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
                packer.write(&self.len());
                self.iter().for_each(|item| item.pack(packer));
            }

            fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
                unpacker.read_all()
            }
        }
    };
}

pack_items!(Vec);
pack_items!(BTreeSet where Ord);
pack_items!(FxHashSet where Eq, Hash);

impl<K: Pack + Eq + Hash, V: Pack> Pack for FxHashMap<K, V> {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        packer.write(&self.len());
        for (key, value) in self {
            key.pack(packer);
            value.pack(packer);
        }
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        unpacker.read_all::<(K, V), _>()
    }
}

impl<A: Pack, B: Pack> Pack for (A, B) {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        self.0.pack(packer);
        self.1.pack(packer);
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        Some((A::unpack(unpacker)?, B::unpack(unpacker)?))
    }
}

impl<A: Pack, B: Pack, C: Pack> Pack for (A, B, C) {
    fn pack<'a>(&'a self, packer: &mut Packer<'a>) {
        self.0.pack(packer);
        self.1.pack(packer);
        self.2.pack(packer);
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        Some((A::unpack(unpacker)?, B::unpack(unpacker)?, C::unpack(unpacker)?))
    }
}
