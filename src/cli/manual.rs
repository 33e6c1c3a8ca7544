//! `gfxlint completions` and `gfxlint man`.

use std::io::{self, Write};

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

pub fn write_completions(out: &mut dyn Write, mut command: Command, shell: Shell) -> io::Result<()> {
    // clap_complete panics on a failed write, so a closed pipe must not reach it.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    out.write_all(&script)
}

/// One page, with a section for the options of each command.
pub fn write_man_page(out: &mut dyn Write, command: Command) -> io::Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        let mut sections = Vec::new();
        let page = Man::new(subcommand.clone());
        page.render_synopsis_section(&mut sections)?;
        page.render_description_section(&mut sections)?;
        page.render_options_section(&mut sections)?;
        writeln!(out, ".SH \"GFXLINT {}\"", subcommand.get_name().to_uppercase())?;
        out.write_all(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    page.render_extra_section(out)
}
