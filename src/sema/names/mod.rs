//! What each name stands for, and which declarations are of the same thing.

pub mod associated;
pub mod declare;
pub mod locals;
pub mod lookup;
pub mod members;
pub mod namespaces;
pub mod out_of_line;
pub mod redeclaration;
