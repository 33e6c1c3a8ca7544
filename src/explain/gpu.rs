//! The pages of processors, families and features.

use super::fleet::Fleet;
use super::page::Page;
use super::wording::{listed, versions_where};
use crate::gpu_names;
use crate::toolchain::{BUILTIN_PREFIX, Target};

/// `name` is a processor, an alias or a target ID.
pub fn processor_page(name: &str, fleet: &Fleet) -> Option<String> {
    let toolchain = fleet.toolchain;
    let target = toolchain.target(name, &[]).ok()?;
    let processor = toolchain.processor(target.processor()?)?;
    let introduction = if processor.is_generic() {
        "A generic target, which has only what all the GPUs of its family share."
    } else {
        "A GPU."
    };
    let variants = fleet.targets().filter(|variant| variant.processor() == target.processor());
    let wave_sizes: Vec<_> = variants.filter_map(Target::wave_size).map(|size| size.to_string()).collect();
    let settings = ["sramecc", "xnack"].into_iter();
    let settings =
        settings.filter(|setting| toolchain.target(&format!("{}:{setting}+", processor.name), &[]).is_ok());
    let builtins = toolchain.builtins();
    let usable = builtins.iter().filter(|builtin| fleet.toolchain.builds(builtin, &target)).count();
    let d16 = if toolchain.d16_preserves_unused_bits(processor) { "yes" } else { "no" };

    let mut page = Page::new(processor.name, introduction);
    page.fact("Aliases", processor.aliases.join(", "))
        .fact("Families and products", joined(gpu_names::names_for(processor.name)))
        .fact("Wave size", wave_sizes.join(", or with -mwavefrontsize64, "))
        .fact("Target ID settings", joined(settings))
        .fact("Macros", joined(fleet.macros(&target).iter().map(|name| format!("`{name}`"))))
        .fact(&format!("Features in Clang {}", toolchain.version), joined(target.features.iter()))
        .fact("Builtins", format!("{usable} of {}", builtins.len()))
        .fact("d16 loads preserve the unused half of the register", d16)
        .fact("Clang versions", versions_where(|toolchain| toolchain.processor(processor.name).is_some()));
    Some(page.finish())
}

/// A family, or a product, which gets the page of its processor.
pub fn family_page(name: &str, fleet: &Fleet) -> Option<String> {
    let processors = fleet.toolchain.processors().iter().map(|processor| processor.name);
    let members: Vec<_> = processors.filter(|processor| gpu_names::stands_for(name, processor)).collect();
    if let [only] = members[..] {
        return processor_page(only, fleet);
    }
    let targets: Vec<_> =
        members.iter().filter_map(|member| fleet.toolchain.target(member, &[]).ok()).collect();
    let is_shared = |feature: &&str| targets.iter().all(|target| target.features.contains(feature));
    let shared = joined(targets.first()?.features.iter().filter(is_shared));
    let mut page = Page::new(name, "A family of GPUs.");
    page.fact(&format!("GPUs in Clang {}", fleet.toolchain.version), members.join(", "));
    page.fact("Features of all of them", shared);
    Some(page.finish())
}

pub fn feature_page(name: &str, fleet: &Fleet) -> Option<String> {
    if !fleet.features().contains(name) {
        return None;
    }
    let has_it = |target: &Target| target.features.contains(name);
    let builtins = fleet.toolchain.builtins().iter();
    let needing = builtins.filter(|builtin| builtin.features.names().any(|needed| needed == name));
    let needing: Vec<_> = needing.map(|builtin| builtin.short_name()).collect();
    let mut page = Page::new(name, "A target feature.");
    page.availability(fleet, has_it)
        .fact(&format!("Needed by, after `{BUILTIN_PREFIX}`"), listed(&needing, "and"))
        .fact("For one function", format!("`__attribute__((target(\"{name}\")))`"));
    Some(page.finish())
}

fn joined(names: impl Iterator<Item = impl Into<String>>) -> String {
    names.map(Into::into).collect::<Vec<_>>().join(", ")
}
