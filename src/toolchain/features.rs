//! Target features, and the expressions over them that builtins require.

use std::borrow::Cow;
use std::fmt;

/// The features that are on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FeatureSet(Vec<Cow<'static, str>>);

impl FeatureSet {
    pub fn contains(&self, feature: &str) -> bool {
        self.position(feature).is_ok()
    }

    /// In alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|feature| &**feature)
    }

    pub(super) fn set(&mut self, feature: impl Into<Cow<'static, str>>, on: bool) {
        let feature = feature.into();
        match (self.position(&feature), on) {
            (Err(at), true) => self.0.insert(at, feature),
            (Ok(at), false) => drop(self.0.remove(at)),
            _ => {}
        }
    }

    fn position(&self, feature: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|known| (**known).cmp(feature))
    }
}

impl FromIterator<String> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = String>>(features: I) -> Self {
        let mut set = Self::default();
        features.into_iter().for_each(|feature| set.set(feature, true));
        set
    }
}

/// A feature that is asked for or against.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Request {
    pub feature: String,
    pub is_on: bool,
}

impl Request {
    /// `+feature` or `-feature`.
    pub fn from_flag(flag: &str) -> Option<Self> {
        let feature = flag.strip_prefix(['+', '-'])?.to_owned();
        Some(Self { feature, is_on: flag.starts_with('+') })
    }
}

/// Feature names joined by `,` (and) and `|` (or), with parentheses; `,` binds tighter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FeatureExpr(pub(super) Cow<'static, str>);

const OPERATORS: [char; 4] = [',', '|', '(', ')'];
const NESTING_LIMIT: usize = 32;

impl FeatureExpr {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut rest = text;
        let well_formed =
            text.is_empty() || any_of(&mut rest, &FeatureSet::default(), 0).is_some() && rest.is_empty();
        well_formed
            .then(|| Self(text.to_owned().into()))
            .ok_or(format!("malformed feature expression '{text}'"))
    }

    /// As Clang prints it; empty when nothing is required.
    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.split(OPERATORS).filter(|name| !name.is_empty())
    }

    pub fn satisfied_by(&self, features: &FeatureSet) -> bool {
        self.is_empty() || any_of(&mut self.text(), features, 0) == Some(true)
    }
}

impl fmt::Display for FeatureExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) fn is_feature_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// Evaluates the expression at the start of `rest`; `None` if it is malformed.
fn any_of(rest: &mut &str, features: &FeatureSet, depth: usize) -> Option<bool> {
    let (mut any, mut all) = (false, true);
    loop {
        if depth < NESTING_LIMIT && rest.starts_with('(') {
            *rest = &rest[1..];
            all &= any_of(rest, features, depth + 1)?;
            *rest = rest.strip_prefix(')')?;
        } else {
            let (name, after) = rest.split_at(rest.find(OPERATORS).unwrap_or(rest.len()));
            all &= is_feature_name(name).then(|| features.contains(name))?;
            *rest = after;
        }
        match rest.chars().next() {
            Some(',') => {}
            Some('|') => (any, all) = (any || all, true),
            _ => return Some(any || all),
        }
        *rest = &rest[1..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn and_binds_tighter_than_or() {
        let features = FeatureSet(vec!["a".into(), "b".into()]);
        let holds = |text| FeatureExpr::parse(text).unwrap().satisfied_by(&features);
        assert!(["", "a", "a,b", "x|b", "a|x,y", "x,y|a", "(x|a),b"].into_iter().all(holds));
        assert!(!["x", "a,x", "x|y", "(a|x),y"].into_iter().any(holds));
    }

    #[test]
    fn refuses_malformed_expressions() {
        for text in ["a,", "|a", "(a", "a)", "a b", "a(b)"] {
            assert!(FeatureExpr::parse(text).is_err(), "{text}");
        }
    }
}
