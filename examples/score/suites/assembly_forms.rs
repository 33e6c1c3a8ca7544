//! Instructions that the disassembler makes of random bytes, moved to every other GPU.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use crate::harness::{Harness, Score, Suite, output_of, words};

pub const SUITE: Suite = Suite {
    name: "assembly-forms",
    title: "Instructions moved between GPUs",
    method: "
`llvm-mc-22` disassembles random bytes for each GPU below, which gives instructions with operands and modifiers of every
kind. A sample of those that assemble again is given to the assembler and to gfxlint for all the GPUs, and for some of them
with other versions of Clang. A refusal of the mnemonic itself is not counted. One that is *worded alike* has the
assembler's message.",
    needs_checkouts: false,
    run,
};

/// Change it for a fresh sample.
const SEED: u64 = 23;
const ENCODINGS_PER_GPU: usize = 6000;
const SAMPLE_PER_GPU: usize = 150;

const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// A version of Clang, a GPU and a wave size.
type Target = (u8, &'static str, u8);

/// The version whose disassembler is used.
const MAIN_VERSION: u8 = 22;

/// The main version has one for each instruction set. The disassembler does not know the first.
const TARGETS: [Target; 21] = [
    (22, "gfx700", 64),
    (22, "gfx803", 64),
    (22, "gfx900", 64),
    (22, "gfx908", 64),
    (22, "gfx90a", 64),
    (22, "gfx942", 64),
    (22, "gfx950", 64),
    (22, "gfx1010", 32),
    (22, "gfx1030", 64),
    (22, "gfx1100", 32),
    (22, "gfx1151", 64),
    (22, "gfx1201", 32),
    (22, "gfx1250", 32),
    (16, "gfx906", 64),
    (17, "gfx1030", 64),
    (18, "gfx1100", 64),
    (19, "gfx942", 64),
    (20, "gfx1200", 64),
    (21, "gfx1100", 32),
    (23, "gfx950", 64),
    (23, "gfx1201", 32),
];

/// Any other verdict is a letter, which stands for a message.
const ASSEMBLES: char = '.';
const OTHER_MNEMONIC: char = '-';

/// The record has a row for each message, such as `a=too few operands`, and then one for each instruction.
fn run(harness: &Harness) -> Result<Score> {
    let folder = tempfile::tempdir()?;
    let question = (SEED, ENCODINGS_PER_GPU, SAMPLE_PER_GPU, TARGETS);
    let record = harness.recorded("assembly-forms", question, || ask(folder.path()))?;
    let (messages, rows) = record.split_once("\n\n").context("the record has no messages")?;
    let messages: BTreeMap<_, _> = messages.lines().filter_map(|row| row.split_once('=')).collect();
    let rows: Vec<_> = rows.lines().filter_map(|row| row.split_once(' ')).collect();
    fs::write(
        folder.path().join("moved.s"),
        rows.iter().flat_map(|(_, line)| [line, "\n"]).collect::<String>(),
    )?;

    let mut score =
        Score::new(&["Clang and GPU", "Accepted", "False errors", "Refused", "Missed", "Worded alike"]);
    for (index, (version, gpu, wave_size)) in TARGETS.into_iter().enumerate() {
        let flags = if wave_size == 64 { "-- -mwavefrontsize64" } else { "" };
        let arguments = words(&format!("check moved.s --clang {version} --arch {gpu} {flags}"));
        let findings = harness.report(folder.path(), &arguments)?.findings;
        let errors: BTreeMap<_, _> =
            findings.iter().filter(|it| it.is_error()).map(|it| (it.line, &*it.message)).collect();
        let (mut accepted, mut false_errors, mut refused, mut missed, mut alike) = (0, 0, 0, 0, 0);
        for (&(verdicts, line), number) in rows.iter().zip(1..) {
            let (verdict, case) =
                (verdicts.chars().nth(index), || format!("Clang {version}, {gpu}: `{line}`"));
            match (verdict.context("a verdict is missing")?, errors.get(&number)) {
                (OTHER_MNEMONIC, _) => {}
                (ASSEMBLES, None) => accepted += 1,
                (ASSEMBLES, Some(_)) => {
                    (accepted, false_errors) = (accepted + 1, false_errors + 1);
                    score.list("False errors", case());
                }
                (_, None) => {
                    (refused, missed) = (refused + 1, missed + 1);
                    score.list("Missed", case());
                }
                (letter, error) => {
                    refused += 1;
                    alike += usize::from(messages.get(&*letter.to_string()) == error);
                }
            }
        }
        score.row(
            &format!("{version}, {gpu}, wave{wave_size}"),
            &[accepted, false_errors, refused, missed, alike],
        );
    }
    Ok(score)
}

fn ask(folder: &Path) -> Result<String> {
    let lines = sample(folder)?;
    let columns = TARGETS.iter().map(|&target| errors(folder, target, &lines)).collect::<Result<Vec<_>>>()?;
    let of_mnemonic = ["instruction not supported", "invalid instruction", "variant of", "requires wavesize"];
    let mut messages: BTreeSet<_> = columns.iter().flatten().flatten().collect();
    messages.retain(|message| !of_mnemonic.iter().any(|it| message.contains(it)));
    let letters: BTreeMap<_, _> =
        messages.into_iter().zip(('a'..='z').chain('A'..='Z').chain('α'..)).collect();
    let mut record: String =
        letters.iter().map(|(message, letter)| format!("{letter}={message}\n")).collect();
    for (index, line) in lines.iter().enumerate() {
        let verdict = |column: &Vec<Option<String>>| match &column[index] {
            Some(message) => letters.get(message).copied().unwrap_or(OTHER_MNEMONIC),
            None => ASSEMBLES,
        };
        write!(record, "\n{} {line}", columns.iter().map(verdict).collect::<String>())?;
    }
    Ok(record + "\n")
}

/// Instructions that assemble on some GPU.
fn sample(folder: &Path) -> Result<Vec<String>> {
    let mut random = Rng::with_seed(SEED);
    let mut lines = BTreeSet::new();
    for target @ (_, gpu, wave_size) in TARGETS.into_iter().skip(1).filter(|it| it.0 == MAIN_VERSION) {
        let bytes: String = (0..ENCODINGS_PER_GPU).map(|_| encoding(&mut random)).collect();
        let flags = format!("-triple={TRIPLE} -mcpu={gpu} -mattr=+wavefrontsize{wave_size} --disassemble");
        let (listing, _) = tool(folder, &format!("llvm-mc-{MAIN_VERSION}"), &flags, &bytes)?;
        let instructions = listing.lines().map(|line| line.split(';').next().unwrap_or_default().trim());
        let by_mnemonic: BTreeMap<_, _> =
            instructions.filter_map(|it| Some((it.split_once(' ')?.0, it))).collect();
        let mut own: Vec<_> =
            by_mnemonic.into_values().filter(|it| !it.contains("/*")).map(String::from).collect();
        random.shuffle(&mut own);
        let errors = errors(folder, target, &own)?;
        lines.extend(
            own.into_iter().zip(errors).filter(|it| it.1.is_none()).map(|it| it.0).take(SAMPLE_PER_GPU),
        );
    }
    Ok(Vec::from_iter(lines))
}

/// Twelve bytes. The opcode is in the upper bits of the first four, and the others are sparse, since many must be 0.
fn encoding(random: &mut Rng) -> String {
    let sparse = (0..random.u8(1..5)).fold(u128::MAX, |bits, _| bits & random.u128(..));
    let long_form = if random.u8(..5) < 3 { 0xc000_0000 } else { 0 };
    let bits = sparse | u128::from(random.u32(..) & 0xffff_0000 | long_form);
    let bytes: Vec<_> = bits.to_le_bytes()[..12].iter().map(|byte| format!("{byte:#x}")).collect();
    format!("[{}]\n", bytes.join(","))
}

/// The assembler's first error for each line.
fn errors(folder: &Path, (version, gpu, wave_size): Target, lines: &[String]) -> Result<Vec<Option<String>>> {
    let flags =
        format!("-cc1as -triple {TRIPLE} -target-cpu {gpu} -target-feature +wavefrontsize{wave_size}");
    // The blank lines keep the recovery from one error out of the next line.
    let (_, printed) = tool(folder, &format!("clang-{version}"), &flags, &lines.join("\n\n"))?;
    ensure!(!printed.contains("Stack dump"), "Clang {version} crashed for {gpu}; try another seed");
    let mut errors = vec![None; lines.len()];
    for (place, message) in
        printed.lines().filter_map(|line| line.strip_prefix("input:")?.split_once(": error: "))
    {
        let line: usize = place.split(':').next().unwrap_or_default().parse()?;
        errors[line / 2].get_or_insert_with(|| message.to_owned());
    }
    Ok(errors)
}

/// Its output and its errors.
fn tool(folder: &Path, program: &str, flags: &str, input: &str) -> Result<(String, String)> {
    fs::write(folder.join("input"), input)?;
    let mut command = Command::new(program);
    command.current_dir(folder).env("LLVM_DISABLE_SYMBOLIZATION", "1").args(words(flags)).arg("input");
    let output = output_of(&mut command)?;
    Ok((String::from_utf8_lossy(&output.stdout).into(), String::from_utf8_lossy(&output.stderr).into()))
}
