//! How a value of one type becomes one of another.

pub mod cast;
pub mod implicit;
pub mod narrowing;
pub mod promotion;
pub mod standard;
pub mod user;
