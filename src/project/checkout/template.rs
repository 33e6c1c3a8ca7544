//! Makes a header from a template such as `config.h.in`, as far as the build files tell its values.

use std::path::Path;
use std::sync::Arc;

use super::Checkout;
use crate::options::Generated;
use crate::project::build::is_true;
use crate::project::platform::Platform;

pub fn template_names(header: &str) -> Vec<String> {
    let mut names =
        Vec::from([".in", ".cmake", ".cmake.in", ".cmakein", ".meson"].map(|end| format!("{header}{end}")));
    if let Some((stem, extension)) = header.rsplit_once('.') {
        names.push(format!("{stem}.in.{extension}"));
    }
    names
}

impl Checkout {
    pub(super) fn generate(&self, template: &Path) -> Option<Arc<Generated>> {
        self.generated.get_or_make(template.into(), || {
            let value_of = |name: &str| match Platform::switched_on_by(name) {
                // A translated source may test either switch, depending on what its hipify renames.
                Some(Platform::Nvidia) if self.recipe(template).hipifies => None,
                Some(platform) => Some(if platform == Platform::Amd { "1" } else { "0" }.to_owned()),
                None => self.build().value_for(template, name),
            };
            let (text, unknown_macros) = fill(&self.earlier.read_text(template).ok()?, &value_of);
            Some(Arc::new(Generated { template: template.into(), text, unknown_macros }))
        })
    }
}

type Values<'a> = dyn Fn(&str) -> Option<String> + 'a;

/// Gives the header's text, and the macros that it leaves out.
fn fill(template: &str, value_of: &Values) -> (String, Vec<String>) {
    // Autoconf's templates have nothing but `#undef` for each macro that `configure` may define.
    let is_autoconf = template.contains("autoheader") || !template.contains("define ");
    let (mut text, mut unknown) = (String::new(), Vec::new());
    for line in template.lines() {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        let (directive, rest) = directive.split_once([' ', '\t']).unwrap_or_default();
        let rest = rest.trim_start();
        let name = rest.split([' ', '\t', '(']).next().unwrap_or_default();
        let definition = || substitute(rest, value_of).map(|rest| format!("#define {rest}"));
        let is_on = || value_of(name).map(|value| is_true(&value));
        let filled = match directive {
            "cmakedefine" | "mesondefine" => {
                is_on().and_then(|on| if on { definition() } else { Some(String::new()) })
            }
            "cmakedefine01" => is_on().map(|on| format!("#define {name} {}", u8::from(on))),
            "undef" if is_autoconf => value_of(name)
                .map(|on| if is_true(&on) { format!("#define {name} 1") } else { String::new() }),
            "define" => definition(),
            "if" | "elif" => Some(substitute(line, value_of).unwrap_or(format!("#{directive} 0"))),
            _ => Some(substitute(line, value_of).unwrap_or_default()),
        };
        match filled {
            Some(filled) => text += &filled,
            None => unknown.push(name.to_owned()),
        }
        text.push('\n');
    }
    (text, unknown)
}

/// Replaces each `@NAME@` and `${NAME}`. `None` if one is unknown, unless it is in a string or a comment.
fn substitute(line: &str, value_of: &Values) -> Option<String> {
    let (mut result, mut rest) = (String::new(), line);
    while let Some(at) = rest.find(['@', '$']) {
        let (opening, closing) = if rest[at..].starts_with("${") { (2, '}') } else { (1, '@') };
        result += &rest[..at];
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let Some((name, after)) = rest[at + opening..].split_once(closing).filter(|(name, _)| is_name(name))
        else {
            result += &rest[at..at + opening];
            rest = &rest[at + opening..];
            continue;
        };
        let is_inert = result.matches('"').count() % 2 == 1 || result.contains("//") || result.contains("/*");
        result += &if is_inert { name.to_owned() } else { value_of(name)? };
        rest = after;
    }
    Some(result + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_build_files_do_not_tell_is_unknown() {
        let template = "#cmakedefine A\n#cmakedefine01 B\n# cmakedefine C 1\n#define D @SIZE@\n#define E ${WHO}\n\
                        #define F \"@WHO@\"\n@WHO@\n";
        let value_of = |name: &str| {
            Some(
                match name {
                    "A" => "ON",
                    "B" => "OFF",
                    "SIZE" => "4",
                    _ => return None,
                }
                .into(),
            )
        };
        let (text, unknown) = fill(template, &value_of);
        assert_eq!(text, "#define A\n#define B 0\n\n#define D 4\n\n#define F \"WHO\"\n\n");
        assert_eq!(unknown, ["C", "E"]);
        assert_eq!(fill("#undef HAVE_DOT\n", &value_of).1, ["HAVE_DOT"]);
    }
}
