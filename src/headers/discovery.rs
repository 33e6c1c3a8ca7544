//! Finds ROCm's headers and the host's C and C++ libraries by looking at folders; no program is run.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::{env, fs};

use rustc_hash::FxHashMap;

use crate::options::{CompileOptions, Host, Language, RocmRelease};
use crate::source::SourceFile;

/// The options that the search depends on.
#[derive(PartialEq, Eq, Hash)]
struct Roots {
    sysroot: Option<PathBuf>,
    rocm: Option<PathBuf>,
    release: Option<RocmRelease>,
    host: Host,
    is_cpp: bool,
}

/// The directories that Clang's driver would search after the project's own, in order.
///
/// Only HIP and OpenMP have any. The rest is compiled for the GPU alone, which the host's libc does not suit.
pub fn system_dirs(options: &CompileOptions) -> Arc<[PathBuf]> {
    static FOUND: LazyLock<Mutex<FxHashMap<Roots, Arc<[PathBuf]>>>> = LazyLock::new(Mutex::default);

    let is_hip = options.dialect.language == Language::Hip && !options.plain_cpp;
    if !options.driver_defaults || !(is_hip || options.openmp_offload) {
        return Arc::default();
    }
    let roots = Roots {
        sysroot: options.sysroot.clone(),
        rocm: options.rocm_path.clone(),
        release: options.rocm_release,
        host: options.host,
        is_cpp: options.dialect.is_cpp(),
    };
    let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    found.entry(roots).or_insert_with_key(|roots| roots.search().into()).clone()
}

impl Roots {
    fn search(&self) -> Vec<PathBuf> {
        let root = self.sysroot.as_deref().unwrap_or(Path::new("/"));
        let Some(architecture) = self.libc_architecture() else {
            return self
                .rocm_include(root)
                .filter(|dir| *dir != root.join("usr/include"))
                .into_iter()
                .collect();
        };
        let include = root.join("usr/include");
        let multiarch = include.join(format!("{architecture}-linux-gnu"));
        let mut libc = vec![root.join("usr/local/include"), multiarch.clone(), include.clone()];
        libc.retain(|dir| dir.is_dir());

        let mut dirs = Vec::new();
        if self.is_cpp {
            dirs.extend(libstdcxx(&include, &multiarch).into_iter().flatten());
        }
        // Distributions install HIP in /usr/include, which has to stay last for `#include_next`.
        dirs.extend(self.rocm_include(root).filter(|dir| !libc.contains(dir)));
        dirs.extend(libc);
        dirs
    }

    /// `None` where the libraries under the root are not the host's, and would give its types wrong sizes.
    fn libc_architecture(&self) -> Option<&'static str> {
        let (here, in_folder_names) = match self.host {
            // This is also the host when no command names one.
            Host::X86Linux => return Some(env::consts::ARCH),
            Host::Arm64Linux => ("aarch64", "aarch64"),
            Host::PowerLinux => ("powerpc64", "powerpc64le"),
            Host::Msvc | Host::MinGw => return None,
        };
        (self.sysroot.is_some() || env::consts::ARCH == here).then_some(in_folder_names)
    }

    fn rocm_include(&self, root: &Path) -> Option<PathBuf> {
        let headers_in = |install: PathBuf| {
            Some(install.join("include")).filter(|dir| dir.join("hip/hip_runtime.h").is_file())
        };
        if let Some(named) = &self.rocm {
            return headers_in(named.clone());
        }
        let variables: &[&str] = if self.sysroot.is_some() { &[] } else { &["ROCM_PATH", "HIP_PATH"] };
        let from_environment = variables.iter().filter_map(env::var_os).map(PathBuf::from);
        let groups = [("opt/rocm", "core-"), ("opt", "rocm-"), ("Program Files/AMD/ROCm", "")];
        let numbered = groups.into_iter().flat_map(|(dir, prefix)| newest_first(&root.join(dir), prefix));
        let mut found =
            from_environment.chain([root.join("opt/rocm")]).chain(numbered).filter_map(headers_in);
        let Some(wanted) = self.release else { return found.next() };
        // The headers of another major release would hide what an upgrade breaks.
        let with_release = found.map(|dir| (release_of(&dir), dir));
        let suitable = with_release.filter(|(release, _)| release.is_none_or(|it| it.major == wanted.major));
        suitable.min_by_key(|(release, _)| *release != Some(wanted)).map(|(_, dir)| dir)
    }
}

/// That of the HIP headers in a folder, if they say.
fn release_of(include: &Path) -> Option<RocmRelease> {
    let header = SourceFile::read(&include.join("hip/hip_version.h")).ok()?;
    let number = |name: &str| header.text.split_once(name)?.1.split_whitespace().next()?.parse().ok();
    Some(RocmRelease { major: number("HIP_VERSION_MAJOR")?, minor: number("HIP_VERSION_MINOR")? })
}

/// The newest libstdc++: its portable headers, then those of the host's architecture.
fn libstdcxx(include: &Path, multiarch: &Path) -> Option<[PathBuf; 2]> {
    newest_first(&include.join("c++"), "").find_map(|portable| {
        let is_configuration = |dir: &PathBuf| dir.join("bits/c++config.h").is_file();
        let debian_layout = multiarch.join("c++").join(portable.file_name()?);
        let configuration = Some(debian_layout)
            .filter(is_configuration)
            .or_else(|| entries(&portable).find(is_configuration))?;
        Some([portable, configuration])
    })
}

/// The entries of `dir` that are named `prefix` and a dotted version.
fn newest_first(dir: &Path, prefix: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let version_of = |path: &Path| -> Option<Vec<u32>> {
        let version = path.file_name()?.to_str()?.strip_prefix(prefix)?;
        version.split('.').map(|part| part.parse().ok()).collect()
    };
    let mut versions: Vec<_> = entries(dir).filter_map(|path| Some((version_of(&path)?, path))).collect();
    versions.sort();
    versions.into_iter().rev().map(|(_, path)| path)
}

fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The directories found on a machine that has just `files`, relative to its root.
    fn found(files: &[&str], language: Language, rocm_path: Option<&str>) -> Vec<String> {
        found_with(files, CompileOptions::new(language), rocm_path)
    }

    fn found_with(files: &[&str], mut options: CompileOptions, rocm_path: Option<&str>) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        for file in files {
            let path = root.path().join(file.replace("ARCH", env::consts::ARCH));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        options.sysroot = Some(root.path().into());
        options.rocm_path = rocm_path.map(|path| root.path().join(path));
        let relative = |dir: &PathBuf| dir.strip_prefix(root.path()).unwrap().display().to_string();
        system_dirs(&options).iter().map(|dir| relative(dir).replace(env::consts::ARCH, "ARCH")).collect()
    }

    const DEBIAN: &[&str] = &[
        "usr/include/c++/9/vector",
        "usr/include/c++/12/vector",
        "usr/include/ARCH-linux-gnu/c++/9/bits/c++config.h",
        "usr/include/ARCH-linux-gnu/c++/12/bits/c++config.h",
        "opt/rocm-6.4.1/include/hip/hip_runtime.h",
        "opt/rocm-6.10.0/include/hip/hip_runtime.h",
    ];

    #[test]
    fn picks_the_newest_libstdcxx_and_rocm() {
        let expected = [
            "usr/include/c++/12",
            "usr/include/ARCH-linux-gnu/c++/12",
            "opt/rocm-6.10.0/include",
            "usr/include/ARCH-linux-gnu",
            "usr/include",
        ];
        assert_eq!(found(DEBIAN, Language::Hip, None), expected);
    }

    #[test]
    fn a_named_rocm_is_the_only_one_tried() {
        assert_eq!(found(DEBIAN, Language::Hip, Some("opt/rocm-6.4.1"))[2], "opt/rocm-6.4.1/include");
        assert_eq!(found(DEBIAN, Language::Hip, Some("elsewhere"))[2], "usr/include/ARCH-linux-gnu");
    }

    #[test]
    fn a_release_that_is_asked_for_gets_no_headers_of_another_major_release() {
        let root = tempfile::tempdir().unwrap();
        for (install, major, minor) in [("rocm", 6, 3), ("rocm-6.1.0", 6, 1), ("rocm-5.7.1", 5, 7)] {
            let hip = root.path().join("opt").join(install).join("include/hip");
            fs::create_dir_all(&hip).unwrap();
            fs::write(hip.join("hip_runtime.h"), "").unwrap();
            let version = format!("#define HIP_VERSION_MAJOR {major}\n#define HIP_VERSION_MINOR {minor}\n");
            fs::write(hip.join("hip_version.h"), version).unwrap();
        }
        let release_found = |(major, minor)| {
            let (sysroot, rocm_release) = (Some(root.path().into()), Some(RocmRelease { major, minor }));
            let dirs =
                system_dirs(&CompileOptions { sysroot, rocm_release, ..CompileOptions::new(Language::Hip) });
            dirs.first().and_then(|dir| release_of(dir)).map(|release| (release.major, release.minor))
        };
        let found = [(5, 7), (6, 1), (6, 4), (7, 2)].map(release_found);
        assert_eq!(found, [Some((5, 7)), Some((6, 1)), Some((6, 3)), None]);
    }

    #[test]
    fn finds_the_core_sdk_and_the_hip_sdk_of_windows() {
        for install in ["opt/rocm/core-7.14", "Program Files/AMD/ROCm/6.4"] {
            let header = format!("{install}/include/hip/hip_runtime.h");
            assert_eq!(found(&[&header], Language::Hip, None), [format!("{install}/include")]);
        }
    }

    #[test]
    fn knows_the_fedora_layout() {
        let files =
            ["usr/include/c++/14/ARCH-redhat-linux/bits/c++config.h", "usr/include/hip/hip_runtime.h"];
        let expected = ["usr/include/c++/14", "usr/include/c++/14/ARCH-redhat-linux", "usr/include"];
        assert_eq!(found(&files, Language::Hip, Some("usr")), expected);
    }

    #[test]
    fn a_windows_host_gets_no_linux_libraries() {
        let options = CompileOptions { host: Host::Msvc, ..CompileOptions::new(Language::Hip) };
        assert_eq!(found_with(DEBIAN, options, None), ["opt/rocm-6.10.0/include"]);
    }

    #[test]
    fn openmp_in_c_gets_libc_but_not_libstdcxx() {
        let options = CompileOptions { openmp_offload: true, ..CompileOptions::new(Language::C) };
        let expected = ["opt/rocm-6.10.0/include", "usr/include/ARCH-linux-gnu", "usr/include"];
        assert_eq!(found_with(DEBIAN, options, None), expected);
    }

    #[test]
    fn code_for_the_gpu_alone_gets_no_host_headers() {
        assert!(found(DEBIAN, Language::OpenCl, None).is_empty());
        assert!(found(DEBIAN, Language::C, None).is_empty());
    }
}
