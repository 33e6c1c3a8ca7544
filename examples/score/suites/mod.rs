//! A suite is one file here, and one line in [`SUITES`].

mod assembly_files;
mod assembly_forms;
mod assembly_inline;
mod assembly_listings;
mod blocks;
mod compiles;
mod filter;
pub mod fixtures;
mod objects;
mod planting;
mod programs;
mod verify;
mod work;

use crate::harness::Suite;

#[rustfmt::skip]
pub const SUITES: &[Suite] = &[
    compiles::SUITE,
    objects::SUITE,
    planting::SUITE,
    blocks::SUITE,
    programs::SUITE,
    assembly_forms::SUITE,
    assembly_files::SUITE,
    assembly_inline::SUITE,
    assembly_listings::SUITE,
    fixtures::SUITE,
    verify::SUITE,
    filter::SUITE,
    work::SUITE,
];
