//! Clang's type strings: the result, then each parameter, as in `V4fV4hIi`.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub result: Type,
    pub params: Vec<Param>,
    pub variadic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub ty: Type,
    /// The argument must be an integer constant expression.
    pub constant: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: TypeKind,
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Scalar(Scalar),
    /// `ext_vector_type` if `extended`, else `vector_size`.
    Vector {
        element: Scalar,
        length: u32,
        extended: bool,
    },
    /// Without a number, the pointer adopts the address space of the argument.
    Pointer {
        pointee: Box<Type>,
        address_space: Option<u32>,
    },
    Reference(Box<Type>),
    Opaque(Opaque),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Void,
    Bool,
    /// Plain `char`.
    Char,
    Integer {
        width: Width,
        unsigned: bool,
    },
    /// `__fp16`, which is `half` in OpenCL.
    Half,
    Float16,
    BFloat16,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Char,
    Short,
    Int,
    /// `L`, and `size_t`.
    Long,
    /// `LL`: 128 bits in OpenCL.
    LongLong,
    /// `Z`: the target's `int32_t`.
    Int32,
    /// `W`: the target's `int64_t`.
    Int64,
    Int128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    BufferResource,
    Texture,
    FeaturePredicate,
}

impl Opaque {
    pub fn name(self) -> &'static str {
        match self {
            Self::BufferResource => "__amdgpu_buffer_rsrc_t",
            Self::Texture => "__amdgpu_texture_t",
            Self::FeaturePredicate => "__amdgpu_feature_predicate_t",
        }
    }
}

impl Signature {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut reader = TypeStringReader(text.strip_suffix('.').unwrap_or(text));
        let result = reader.param()?.ty;
        let mut params = Vec::new();
        while !reader.0.is_empty() {
            params.push(reader.param()?);
        }
        Ok(Self { result, params, variadic: text.ends_with('.') })
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Self {
        Self { kind, is_const: false, is_volatile: false }
    }
}

/// More than any real type has; it keeps a hostile overlay from nesting types without end.
const SUFFIX_LIMIT: usize = 16;

struct TypeStringReader<'a>(&'a str);

impl<'a> TypeStringReader<'a> {
    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !keep(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn letter(&mut self) -> Result<char, String> {
        let letter = self.0.chars().next().ok_or("a type is missing at the end")?;
        self.0 = &self.0[letter.len_utf8()..];
        Ok(letter)
    }

    fn number(&mut self) -> Option<u32> {
        self.take_while(|c| c.is_ascii_digit()).parse().ok()
    }

    fn prefixes(&mut self) -> &'a str {
        self.take_while(|c| "IUSLWZON".contains(c))
    }

    fn param(&mut self) -> Result<Param, String> {
        let prefixes = self.prefixes();
        let mut ty = Type::from(self.base(prefixes)?);
        for _ in 0..SUFFIX_LIMIT {
            if !self.0.starts_with(['C', 'D', 'R', '*', '&']) {
                return Ok(Param { ty, constant: prefixes.contains('I') });
            }
            match (self.letter()?, self.number()) {
                ('C', None) => ty.is_const = true,
                ('D', None) => ty.is_volatile = true,
                ('R', None) => {}
                ('&', _) => ty = TypeKind::Reference(Box::new(ty)).into(),
                ('*', address_space) => {
                    ty = TypeKind::Pointer { pointee: Box::new(ty), address_space }.into()
                }
                (suffix, _) => return Err(format!("'{suffix}' takes no number")),
            }
        }
        Err(format!("a type is past the limit of {SUFFIX_LIMIT} suffixes"))
    }

    fn base(&mut self, prefixes: &str) -> Result<TypeKind, String> {
        Ok(match self.letter()? {
            letter @ ('V' | 'E') => {
                let length = self.number().filter(|&n| n > 0).ok_or(format!("'{letter}' needs a length"))?;
                let element = scalar(self.prefixes(), self.letter()?)?;
                TypeKind::Vector { element, length, extended: letter == 'E' }
            }
            'Q' => TypeKind::Opaque(match self.letter()? {
                'b' => Opaque::BufferResource,
                't' => Opaque::Texture,
                'c' => Opaque::FeaturePredicate,
                other => return Err(format!("unknown type 'Q{other}'")),
            }),
            letter => TypeKind::Scalar(scalar(prefixes, letter)?),
        })
    }
}

fn scalar(prefixes: &str, letter: char) -> Result<Scalar, String> {
    let integer = |width| Scalar::Integer { width, unsigned: prefixes.contains('U') };
    Ok(match letter {
        'v' => Scalar::Void,
        'b' => Scalar::Bool,
        'c' if prefixes.contains(['U', 'S']) => integer(Width::Char),
        'c' => Scalar::Char,
        's' => integer(Width::Short),
        'i' if prefixes.contains(['W', 'O']) => integer(Width::Int64),
        'i' if prefixes.contains(['Z', 'N']) => integer(Width::Int32),
        'i' => integer(match prefixes.matches('L').count() {
            0 => Width::Int,
            1 => Width::Long,
            2 => Width::LongLong,
            _ => Width::Int128,
        }),
        'z' => Scalar::Integer { width: Width::Long, unsigned: true },
        'Y' => integer(Width::Long),
        'h' => Scalar::Half,
        'x' => Scalar::Float16,
        'y' => Scalar::BFloat16,
        'f' => Scalar::Float,
        'd' => Scalar::Double,
        other => return Err(format!("unknown type '{other}'")),
    })
}

/// The type as C spells it.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Void => "void",
            Self::Bool => "bool",
            Self::Char => "char",
            Self::Integer { width: Width::Char, unsigned: false } => "signed char",
            Self::Integer { width, unsigned } => {
                let name = match width {
                    Width::Char => "char",
                    Width::Short => "short",
                    Width::Int | Width::Int32 => "int",
                    Width::Long | Width::Int64 => "long",
                    Width::LongLong => "long long",
                    Width::Int128 => "__int128",
                };
                return write!(f, "{}{name}", if unsigned { "unsigned " } else { "" });
            }
            Self::Half => "__fp16",
            Self::Float16 => "_Float16",
            Self::BFloat16 => "__bf16",
            Self::Float => "float",
            Self::Double => "double",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_prefixes_bases_and_suffixes() {
        let signature = Signature::parse("E4UsfCD*3UIiQb.").unwrap();
        let unsigned = |width| Scalar::Integer { width, unsigned: true };
        let result = TypeKind::Vector { element: unsigned(Width::Short), length: 4, extended: true };
        let pointee =
            Box::new(Type { kind: TypeKind::Scalar(Scalar::Float), is_const: true, is_volatile: true });
        let params = [
            (TypeKind::Pointer { pointee, address_space: Some(3) }, false),
            (TypeKind::Scalar(unsigned(Width::Int)), true),
            (TypeKind::Opaque(Opaque::BufferResource), false),
        ];
        let params = params.map(|(kind, constant)| Param { ty: kind.into(), constant }).to_vec();
        assert_eq!(signature, Signature { result: result.into(), params, variadic: true });
    }

    #[test]
    fn names_what_is_wrong() {
        let error = |text| Signature::parse(text).unwrap_err();
        assert_eq!(error("vq"), "unknown type 'q'");
        assert_eq!(error("Vf"), "'V' needs a length");
        assert_eq!(error("vU"), "a type is missing at the end");
        assert!(error(&format!("v{}", "*".repeat(99))).contains("limit"));
    }
}
