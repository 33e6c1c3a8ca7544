//! Divides a file's kernel instances, so that a library's file with dozens of large ones is walked a part at a time.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::sema::{Arg, Function, Kind, Value};

/// Into how many parts a share is cut, and the most parts that a file can end in.
const PARTS: u64 = 4;
const MOST_PARTS: u64 = PARTS.pow(3);
/// How far into the arguments of arguments two instances are told apart.
const DEPTH: u32 = 3;

/// The kernel instances whose fingerprint leaves `index` when it is divided by `count`.
#[derive(Clone, Copy, PartialEq)]
pub struct Share {
    index: u64,
    count: u64,
}

impl Share {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn has(self, kernel: &Function<'_>) -> bool {
        self == Self::WHOLE || {
            let mut hasher = DefaultHasher::new();
            kernel.name().text().hash(&mut hasher);
            add_arguments(&mut hasher, kernel.args, DEPTH);
            hasher.finish() % self.count == self.index
        }
    }

    /// Whether it is worth cutting, with this many kernels in it.
    pub fn is_divisible(self, kernels: usize) -> bool {
        self.count < MOST_PARTS && kernels > 1
    }

    pub fn parts(self) -> impl Iterator<Item = Self> {
        (0..PARTS).map(move |part| Self { index: self.index + part * self.count, count: self.count * PARTS })
    }
}

/// Goes by names and numbers, since each share has an arena, and so addresses, of its own.
fn add_arguments(hasher: &mut DefaultHasher, args: &[Arg<'_>], depth: u32) {
    for &arg in args.iter().filter(|_| depth > 0) {
        match arg {
            Arg::Value(_, Value::Int(number)) => number.hash(hasher),
            Arg::Pack(args) => add_arguments(hasher, args, depth),
            Arg::Type(ty) if let Kind::Class(class) = ty.kind() => {
                class.name.text().hash(hasher);
                add_arguments(hasher, class.args, depth - 1);
            }
            _ => {}
        }
    }
}
