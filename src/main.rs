//! The binary, which only calls the library.

/// Page faults are a good part of one file's time, and this allocator asks for huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    gfxlint::cli::main()
}
