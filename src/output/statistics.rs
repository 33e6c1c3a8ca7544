//! How often each rule and message occurs, for a first look at a large project.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::Serialize;

use super::escape::printable;
use super::text::{counted, level_name};
use crate::project::{Key, Results};

/// How many messages of a rule are shown without `--verbose`.
const SHOWN_MESSAGES: usize = 5;

#[derive(Serialize)]
pub struct RuleCount<'a> {
    code: &'static str,
    level: &'static str,
    count: usize,
    /// How many files the findings stand in.
    files: usize,
    messages: Vec<MessageCount<'a>>,
}

#[derive(Serialize)]
struct MessageCount<'a> {
    message: &'a str,
    count: usize,
}

/// The most frequent first.
pub fn count(results: &Results) -> Vec<RuleCount<'_>> {
    let mut by_rule = BTreeMap::<_, Vec<&Key>>::new();
    for key in results.findings.keys() {
        by_rule.entry((key.level, key.code)).or_default().push(key);
    }
    let mut rules = Vec::new();
    for ((level, code), keys) in by_rule {
        rules.push(RuleCount {
            code: code.name(),
            level: level_name(level),
            count: keys.len(),
            files: BTreeSet::from_iter(keys.iter().map(|key| &key.file)).len(),
            messages: count_messages(&keys),
        });
    }
    rules.sort_by_key(|rule| Reverse(rule.count));
    rules
}

fn count_messages<'a>(keys: &[&'a Key]) -> Vec<MessageCount<'a>> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for key in keys {
        *counts.entry(&key.message).or_default() += 1;
    }
    let mut messages =
        Vec::from_iter(counts.into_iter().map(|(message, count)| MessageCount { message, count }));
    messages.sort_by_key(|message| Reverse(message.count));
    messages
}

pub fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let rules = count(results);
    let width = rules.first().map_or(0, |most| most.count.to_string().len());
    for RuleCount { code, level, count, files, messages } in &rules {
        writeln!(out, "{count:width$} {level}[{code}] in {}", counted(*files, "file"))?;
        let shown = if results.is_verbose { messages.len() } else { messages.len().min(SHOWN_MESSAGES) };
        let (shown, rest) = messages.split_at(shown);
        for MessageCount { message, count } in shown {
            writeln!(out, "    {count:width$} {}", printable(message))?;
        }
        if !rest.is_empty() {
            let count: usize = rest.iter().map(|message| message.count).sum();
            writeln!(out, "    {count:width$} with {}", counted(rest.len(), "other message"))?;
        }
    }
    Ok(())
}
