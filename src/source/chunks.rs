//! Reads text sixteen bytes at a time. Lengths of words and of indentation are hard to predict, and a
//! mispredicted branch costs more than the rest of a token.

use std::cell::Cell;

use super::{Symbol, sym};

pub type Chunk = [u8; 16];

/// How many bytes at the start belong. The compiler turns a test without branches into vector code.
#[inline(always)]
pub fn run_length(chunk: &Chunk, belongs: impl Fn(u8) -> bool) -> usize {
    let mut stops = Chunk::default();
    for (stop, &byte) in stops.iter_mut().zip(chunk) {
        *stop = if belongs(byte) { 0 } else { 0xff };
    }
    zeros_at_start(stops)
}

/// The compiler does not find the instruction for this, and the next token waits for the answer.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn zeros_at_start(stops: Chunk) -> usize {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: every x86-64 processor has SSE2, and the load reads the sixteen bytes of `stops`.
    let top_bits = unsafe { _mm_movemask_epi8(_mm_loadu_si128(stops.as_ptr().cast())) };
    (top_bits as u16).trailing_zeros() as usize
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn zeros_at_start(stops: Chunk) -> usize {
    u128::from_le_bytes(stops).trailing_zeros() as usize / 8
}

/// The first offset from `at` on whose byte does not belong, or the end.
#[inline(always)]
pub fn run_end(bytes: &[u8], mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
    while let Some(chunk) = bytes[at..].first_chunk() {
        let length = run_length(chunk, &belongs);
        at += length;
        if length < chunk.len() {
            return at;
        }
    }
    at + bytes[at..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// Looks up a word, padded with zeros, among those that this thread met lately. Most are there, which
/// spares the shared interner its hashing and comparing.
#[inline(always)]
pub fn recent_word(padded: u128, intern: impl FnOnce() -> Symbol) -> Symbol {
    const BITS: u32 = 11;
    const UNUSED: ([u64; 2], Symbol) = ([0; 2], sym::EOF);
    thread_local! {
        static RECENT: [Cell<([u64; 2], Symbol)>; 1 << BITS] = const { [const { Cell::new(UNUSED) }; _] };
    }
    /// Two to the 64th over the golden ratio, which spreads keys over the top bits.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let key = [padded as u64, (padded >> 64) as u64];
    let hash = (key[0] ^ key[1].rotate_left(29)).wrapping_mul(MULTIPLIER);
    let slot = (hash >> (u64::BITS - BITS)) as usize;
    let (found, symbol) = RECENT.with(|recent| recent[slot].get());
    if found == key {
        return symbol;
    }
    let symbol = intern();
    RECENT.with(|recent| recent[slot].set((key, symbol)));
    symbol
}
