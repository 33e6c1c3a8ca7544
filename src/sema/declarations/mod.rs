//! What is known of a class, an enumeration, a function or a variable.

pub mod access;
pub mod class;
pub mod enumeration;
pub mod function;
pub mod layout;
pub mod placeholder;
pub mod record;
pub mod sides;
pub mod target_attribute;
pub mod type_syntax;
pub mod variable;
pub mod virtuals;
