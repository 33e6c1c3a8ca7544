//! Template arguments: how they are given, deduced and matched against specialisations.

pub mod arguments;
pub mod constraints;
pub mod deduce;
pub mod deduce_call;
pub mod explicit;
pub mod guides;
pub mod instances;
pub mod ordering;
pub mod packs;
pub mod pattern;
pub mod specialization;
