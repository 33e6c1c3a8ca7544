//! How objects are made and copied.

pub mod copies;
pub mod init;
pub mod list;
pub mod members;
pub mod memory;
