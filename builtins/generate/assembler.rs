//! The mnemonics that the assembler takes for each processor.

use std::collections::{BTreeSet, HashMap};
use std::iter::repeat_n;

use anyhow::{Context, Result, ensure};
use gfxlint::toolchain::ENCODINGS;
use regex::bytes::Regex;

use crate::compiler::{Compiler, PROCESSOR, TRIPLE, VERSION, WAVE_SIZE, wave_flags};
use crate::cover::Point;
use crate::processors::with_wave_sizes;
use crate::row;
use crate::tables::{Fact, Layout, Tables};

pub const INSTRUCTIONS: Layout = Layout {
    name: "instructions",
    about: "The mnemonics that assemble, with the suffixes that they take; or an error out of the ordinary.",
    fact: &["mnemonic", "encodings"],
    conditions: &["processors", "wave sizes"],
};

pub const NOT_SUPPORTED: &str = "instruction not supported on this GPU";

pub const CRASH: &str = "the assembler crashes";

/// Aliases are known only to the generations that have them, so a sample must reach each generation.
const PROCESSORS_PER_SAMPLE: usize = 3;

pub fn derive(tables: &mut Tables) -> Result<()> {
    let points = with_wave_sizes(tables);
    let mut candidates = tables.keys(&INSTRUCTIONS);
    for compiler in tables.compilers {
        let mnemonics = mnemonics(&compiler.library("libLLVM")?)?;
        candidates.extend(mnemonics.iter().flat_map(|mnemonic| respellings(mnemonic)));
    }
    candidates.retain(|name| !ENCODINGS.iter().any(|suffix| name.ends_with(&format!("_{suffix}"))));
    candidates.retain(|name| tables.is_wanted_mnemonic(name));
    let mut known = HashMap::new();
    for compiler in tables.compilers {
        known.insert(&compiler.major, known_mnemonics(compiler, &points, &candidates)?);
    }
    tables.update(&INSTRUCTIONS, &points, |_, compiler, point| {
        instructions(compiler, point, &known[&compiler.major])
    })
}

/// The candidates that are a mnemonic of some processor. Any other word costs the assembler a search for similar ones,
/// so these are weeded out before every processor is asked.
fn known_mnemonics(
    compiler: &Compiler,
    points: &[Point],
    candidates: &BTreeSet<String>,
) -> Result<Vec<String>> {
    let newest_first = points.iter().filter(|point| point[VERSION] == compiler.major).rev();
    let mut known = BTreeSet::new();
    for point in newest_first.step_by(PROCESSORS_PER_SAMPLE) {
        let left: Vec<_> = candidates.difference(&known).cloned().collect();
        let errors = Assembler { compiler, point }.errors(&left)?;
        known.extend(
            left.into_iter().zip(errors).filter(|(_, error)| !is_invalid(error)).map(|(word, _)| word),
        );
    }
    Ok(Vec::from_iter(known))
}

/// The mnemonic and guesses at its aliases. Most aliases are the mnemonics of other GPUs; the rest are in no table.
fn respellings(mnemonic: &str) -> Vec<String> {
    const SPELLINGS: [(&str, &str); 25] = [
        ("accvgpr_read_b32", "accvgpr_read"),
        ("accvgpr_write_b32", "accvgpr_write"),
        ("_t_", "_tru_"),
        ("add3_", "add3_nc_"),
        ("_flt", "_num_flt"),
        ("_nc_u64", "_u64"),
        ("sub_clamp", "csub"),
        ("ds_read_b", "ds_load_b"),
        ("_tr8_", "_tr_"),
        ("_tr16_", "_tr_"),
        ("_tr4_b64", "_b64_tr_b4"),
        ("_tr6_b96", "_b96_tr_b6"),
        ("_tr8_b64", "_b64_tr_b8"),
        ("_tr16_b128", "_b128_tr_b16"),
        ("_tr_b64", "_b64_tr_b8"),
        ("_tr_b128", "_b128_tr_b16"),
        ("v_fma_mix_f32", "v_fma_mix_f32_f16"),
        ("interp_p2_f32", "interp_p2_new_f32"),
        ("_rsub_", "_subrev_"),
        ("_xad_", "_xor_add_"),
        ("image_bvh", "bvh"),
        ("_bf8_bf8", "bf8bf8"),
        ("_bf8_fp8", "bf8fp8"),
        ("_fp8_bf8", "fp8bf8"),
        ("_fp8_fp8", "fp8fp8"),
    ];
    let joined = mnemonic
        .rsplit_once('_')
        .filter(|_| mnemonic.contains("mfma"))
        .map(|(shape, ty)| format!("{shape}{ty}"));
    SPELLINGS
        .iter()
        .map(|(usual, other)| mnemonic.replace(usual, other))
        .chain(joined)
        .chain([mnemonic.to_owned()])
        .collect()
}

/// The assembler's table is a run of names that each follow their length.
fn mnemonics(library: &[u8]) -> Result<BTreeSet<String>> {
    let name_at = |at: usize| {
        let name = str::from_utf8(library.get(at + 1..at + 1 + usize::from(library[at]))?).ok()?;
        (name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
            .then_some(name)
    };
    let first = Regex::new(r"(?-u)\x11buffer_atomic_add[\x01-\x40]buffer_")?.find(library);
    let mut at = first.context("libLLVM holds no table of AMDGPU mnemonics")?.start();
    let mut names = BTreeSet::new();
    while let Some(name) = name_at(at) {
        names.insert(name.to_owned());
        at += 1 + name.len();
    }
    ensure!(names.contains("v_xor_b32"), "the table of AMDGPU mnemonics ends early");
    Ok(names)
}

/// A compiler's assembler, for one processor and wave size.
pub struct Assembler<'a> {
    pub compiler: &'a Compiler,
    pub point: &'a [String],
}

impl Assembler<'_> {
    fn arguments(&self) -> String {
        let (processor, wave_size) = (&self.point[PROCESSOR], wave_flags(&self.point[WAVE_SIZE]));
        format!("-cc1as -triple {TRIPLE} -target-cpu {processor} {wave_size} -filetype asm -")
    }

    /// The first error of each text. Blank lines between them keep the recovery from one error out of the next text.
    pub fn errors(&self, texts: &[String]) -> Result<Vec<Option<String>>> {
        let output = self.compiler.run(&self.arguments(), &texts.join("\n\n"))?;
        if output.stderr.contains("Stack dump") {
            return in_halves(texts, Some(CRASH.to_owned()), |half| self.errors(half));
        }
        let text_of_line: Vec<_> = texts
            .iter()
            .enumerate()
            .flat_map(|(index, text)| repeat_n(index, text.lines().count() + 1))
            .collect();
        let mut errors = vec![None; texts.len()];
        // An error about the text as a whole is on line 0.
        for (line, message) in output.errors().filter(|(line, _)| *line != Some(0)) {
            let index = text_of_line[line.with_context(|| message.to_owned())? - 1];
            errors[index].get_or_insert_with(|| message.to_owned());
        }
        Ok(errors)
    }

    /// Whether each instruction assembles. Reading that from the listing takes half the time of reading the errors.
    pub fn accepts(&self, lines: &[String]) -> Result<Vec<bool>> {
        let text: String = lines.iter().flat_map(|line| [line, "\n\n.byte 0\n"]).collect();
        let listing = self.compiler.run_without_errors(&self.arguments(), &text)?;
        let (mut accepted, mut has_instruction) = (Vec::new(), false);
        for line in listing.lines().map(str::trim_start) {
            if line.starts_with(".byte") {
                accepted.push(std::mem::take(&mut has_instruction));
            }
            has_instruction |= line.starts_with(|c: char| c.is_ascii_alphabetic());
        }
        if accepted.len() == lines.len() {
            Ok(accepted)
        } else {
            in_halves(lines, false, |half| self.accepts(half))
        }
    }
}

/// Narrows a crash down to the texts that cause it, which get the result `crashed`.
pub fn in_halves<T>(
    texts: &[String],
    crashed: T,
    run: impl Fn(&[String]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    if let [text] = texts {
        eprintln!("{CRASH}: {text}");
        return Ok(vec![crashed]);
    }
    let (first, second) = texts.split_at(texts.len() / 2);
    Ok(run(first)?.into_iter().chain(run(second)?).collect())
}

fn is_invalid(error: &Option<String>) -> bool {
    error.as_ref().is_some_and(|error| error.starts_with("invalid instruction"))
}

/// The assembler judges a mnemonic before its operands, so a complaint about those means that it exists.
fn is_about_operands(error: &Option<String>) -> bool {
    let about_mnemonic = |error: &String| {
        [NOT_SUPPORTED, "variant of this", "requires wavesize"].iter().any(|it| error.contains(it))
    };
    !is_invalid(error) && !error.as_ref().is_some_and(about_mnemonic)
}

fn instructions(compiler: &Compiler, point: &[String], mnemonics: &[String]) -> Result<Vec<Fact>> {
    let (mut facts, mut supported) = (Vec::new(), Vec::new());
    for (mnemonic, error) in mnemonics.iter().zip(Assembler { compiler, point }.errors(mnemonics)?) {
        match error {
            _ if is_about_operands(&error) => supported.push(mnemonic),
            Some(message) if !message.starts_with(NOT_SUPPORTED) => {
                facts.push(row![
                    mnemonic,
                    format!("error: {}", message.split(", did you").next().unwrap_or_default())
                ]);
            }
            _ => {}
        }
    }
    let suffixed: Vec<_> =
        supported.iter().flat_map(|name| ENCODINGS.map(|suffix| format!("{name}_{suffix}"))).collect();
    for (mnemonic, errors) in
        supported.iter().zip(Assembler { compiler, point }.errors(&suffixed)?.chunks(ENCODINGS.len()))
    {
        let encodings: Vec<_> = ENCODINGS
            .iter()
            .zip(errors)
            .filter(|(_, error)| is_about_operands(error))
            .map(|(it, _)| *it)
            .collect();
        facts.push(row![mnemonic, encodings.join(",")]);
    }
    Ok(facts)
}
