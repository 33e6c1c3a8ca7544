//! The flags that Makefiles give.

use super::{found, guarded};
use crate::support::Sandbox;

const RULE: &str = "\n%.o: %.hip\n\thipcc $(FLAGS) -c $< -o $@\n";

/// The findings for a kernel that needs `-DN=2`.
fn with(files: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::with(files);
    sandbox.write("k.hip", guarded("if N == 2"));
    found(&sandbox, "k.hip")
}

fn with_flags(text: &str) -> Vec<String> {
    with(&[("Makefile", &format!("{text}{RULE}")), ("flags.mk", "FLAGS += -DN=2")])
}

#[test]
fn variables_are_read_as_for_hip_with_default_options() {
    for text in [
        "FLAGS = -D N=$(SIZE) # -DN=3\nSIZE ?= 2",
        "FLAGS := -O3 \\\r\n  -DN=2\r\nFLAGS ?= -DN=1",
        "GPU ?= cuda\nifeq ($(GPU),cuda)\nFLAGS = -DN=1\nelse ifeq ($(GPU), hip)\nFLAGS = -DN=2\nendif",
        "USE_HIP = 0\nifeq ($(strip $(USE_HIP)),yes)\n\tFLAGS = -DN=2\nendif",
        "ifdef DEBUG\nFLAGS = -DN=1\nelse\nFLAGS = $(addprefix -D,A N=2)\nendif",
        "NAME = flags\n-include $(NAME).mk absent.mk Makefile",
        "FLAGS = -DN=2\nifneq ($(shell probe),)\nFLAGS := $(FLAGS) -DFAST\nendif",
        "FLAGS = $(filter-out -DN=1,-DN=1 $(if $(UNSET),-DN=3,-DN=2))",
    ] {
        assert_eq!(with_flags(text), ["k.hip:2 missing-feature"], "{text}");
    }
    for text in [
        "OTHER = -DN=2",
        "ifeq ($(FAST),1)\nFLAGS = -DN=2\nendif",
        "ifdef USE_CUDA\nFLAGS = -DN=2\nendif",
        "FLAGS = $(FLAGS) $(FLAGS) $(\nelse\nendif\nifeq (",
        "all:\n\tcmake -DN=2 -o . && echo hipcc -c -DN=2 k.hip",
    ] {
        assert_eq!(with_flags(text), [""; 0], "{text}");
    }
}

#[test]
fn what_only_the_build_finds_out_is_unknown() {
    for text in [
        "FLAGS = -DN=$(shell nproc)",
        "FLAGS = -DN=$(FROM_OUTSIDE)",
        "ifneq ($(wildcard /a),)\nFLAGS += -DN=2\nendif",
    ] {
        assert_eq!(with_flags(text), ["k.hip:1 undecided"], "{text}");
    }
}

#[test]
fn a_source_gets_the_flags_of_its_own_command() {
    let rules = |own, other| {
        format!(
            "host: k.hip\n\t$(CXX) -DN={other} -c $<\nl: l.hip\n\thipcc -DN={other} $^ -o $@\nk: k.hip\n\t@$(HIPCC) -DN={own} $^ -o $@"
        )
    };
    assert_eq!(with(&[("Makefile", &rules(2, 1))]), ["k.hip:2 missing-feature"]);
    assert_eq!(with(&[("Makefile", &rules(1, 2))]), [""; 0]);
    assert_eq!(with(&[("makefile", "CXX = hipcc\nCXXFLAGS = -DN=2")]), ["k.hip:2 missing-feature"]);
}

#[test]
fn one_build_file_speaks_for_a_folder() {
    let [one, two] = [1, 2].map(|value| format!("FLAGS = -DN={value}{RULE}"));
    assert_eq!(with(&[("Makefile", &one), ("Makefile.hip", &two)]), ["k.hip:2 missing-feature"]);
    assert_eq!(with(&[("Makefile", &two), ("CMakeLists.txt", "project(p)")]), [""; 0]);
}

#[test]
fn folders_and_forced_includes_count() {
    let headers = [("a/n.h", "#define N 1"), ("b/n.h", "#define N 2"), ("first.h", "#include <n.h>")];
    let makefile = format!("FLAGS = -I b -include first.h{RULE}");
    assert_eq!(with(&[&headers[..], &[("Makefile", &makefile)]].concat()), ["k.hip:2 missing-feature"]);
    let cmake = "project(p)\nadd_compile_options(\"SHELL:-include ${CMAKE_SOURCE_DIR}/b/n.h\")";
    assert_eq!(with(&[&headers[..], &[("CMakeLists.txt", cmake)]].concat()), ["k.hip:2 missing-feature"]);
}

#[test]
fn a_macro_is_not_for_a_source_that_has_a_constant_of_its_name() {
    let source = format!(
        "constexpr int N = 2;\ntemplate <int> {}template __global__ void dot<N>(int *);\n",
        super::KERNEL
    );
    let sandbox =
        Sandbox::with(&[("Makefile", "app: main.hip\n\thipcc -DN=4 main.hip\n"), ("old.hip", &source)]);
    let run = sandbox.run("check --arch gfx900");
    assert!(!run.expect(1, "old.hip:2").stdout.contains("-DN"));
}
