//! The binary, which only calls the library.

/// The analysis makes many small allocations, which this allocator serves sooner than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    gfxlint::cli::main()
}
