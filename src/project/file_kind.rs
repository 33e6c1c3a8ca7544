//! What a file's extension says about it.

use std::path::Path;

use crate::options::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    C,
    Cpp,
    OpenCl,
    Hip,
    Assembly(Language),
    /// A `.h` file, which may be in any language.
    Header,
    CppHeader,
    HipHeader,
    OpenClHeader,
    /// A file such as an `.inc`, which may be in any language, or be no source at all.
    Fragment,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "c" => Self::C,
            "cpp" | "cc" | "cxx" | "c++" => Self::Cpp,
            "cl" | "ocl" => Self::OpenCl,
            "hip" | "cu" => Self::Hip,
            "s" if extension == "S" => Self::Assembly(Language::AssemblyWithPreprocessor),
            "s" | "asm" => Self::Assembly(Language::Assembly),
            "h" => Self::Header,
            "hpp" | "hh" | "hxx" | "h++" | "inl" | "ipp" | "tpp" | "tcc" | "txx" | "icc" => Self::CppHeader,
            "cuh" => Self::HipHeader,
            "inc" | "opencl" => Self::Fragment,
            "clh" => Self::OpenClHeader,
            _ => return None,
        })
    }

    pub fn is_header(self) -> bool {
        matches!(self, Self::Header | Self::CppHeader | Self::HipHeader | Self::OpenClHeader | Self::Fragment)
    }

    pub fn is_assembly(self) -> bool {
        matches!(self, Self::Assembly(_))
    }

    /// Whether only GPU code has this extension.
    pub fn is_for_gpus(self) -> bool {
        matches!(self, Self::OpenCl | Self::Hip | Self::HipHeader | Self::OpenClHeader)
    }

    /// The language, unless it takes the text to tell.
    pub fn language(self) -> Option<Language> {
        match self {
            Self::C => Some(Language::C),
            Self::Cpp | Self::Hip | Self::CppHeader | Self::HipHeader => Some(Language::Hip),
            Self::OpenCl | Self::OpenClHeader => Some(Language::OpenCl),
            Self::Assembly(language) => Some(language),
            Self::Header | Self::Fragment => None,
        }
    }
}
