//! What the name of a header that was not read says about its contents.

/// Libraries that have no code for particular GPUs, and whose macros are named after them.
const PORTABLE_LIBRARIES: &str = "\
    absl argparse benchmark boost catch catch2 cblas cl cli curl cxxopts doctest drm eigen eigen3 fftw3 fmt gflags gl \
    glad glfw glm glog gmock google grpc grpcpp gsl gtest h5cpp hdf5 highfive hsakmt hwloc imgui infiniband jni json \
    lapacke libavcodec libavformat libavutil libdrm metis mpi msgpack nanobind netcdf nlohmann numa numaif numpy omp \
    opencl opencv2 openssl papi pci pmix png rapidjson rdma roctx sdl2 spdk spdlog sqlite3 stb_image tbb ucp umpire va \
    vulkan windows x11 yaml yaml-cpp zlib";

/// Further namespaces whose code builds for every GPU.
const PORTABLE_NAMESPACES: &str = "at c10 cv nb py pybind11 std testing torch";

/// Of the libraries that have a stand-in, those that kernels call.
const DEVICE_LIBRARIES: &str = "cub curand_kernel hipcub hiprand rocprim rocrand rocwmma thrust";

/// `mpi` for `mpi.h`, and `rocwmma` for `rocwmma/rocwmma.hpp`.
fn library_of(header: &str) -> String {
    header.split(['/', '.']).next().unwrap_or_default().to_ascii_lowercase()
}

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}

pub fn may_have_gpu_code(header: &str, has_stand_in: bool) -> bool {
    let library = library_of(header);
    if has_stand_in {
        lists(DEVICE_LIBRARIES, &library)
    } else {
        !lists(PORTABLE_LIBRARIES, &library) && !header.ends_with(".pb.h") && !is_export_header(header)
    }
}

/// CMake writes a `mylib_export.h` with the macros for a shared library's visibility.
fn is_export_header(header: &str) -> bool {
    let stem = header.rsplit_once('.').map_or(header, |(stem, _)| stem).to_ascii_lowercase();
    matches!(stem.rsplit(['/', '_', '-']).next(), Some("export" | "exports"))
}

/// `rocsparse_mat_descr` is named after `rocsparse/rocsparse.h`, and `rocwmma` after `rocwmma/rocwmma.hpp`.
pub fn is_named_after(name: &str, header: &str) -> bool {
    let library = library_of(header);
    let Some((start, rest)) = name.split_at_checked(library.len()) else { return false };
    // HIP's own prefix is also that of many projects' names.
    library != "hip" && start.eq_ignore_ascii_case(&library) && !rest.starts_with(char::is_lowercase)
}

pub fn is_portable_namespace(name: &str) -> bool {
    lists(PORTABLE_NAMESPACES, name) || lists(PORTABLE_LIBRARIES, name)
}

/// The stand-ins leave out some version numbers. `mpi.h` defines `MPI_VERSION`, but not `USE_DOT`.
pub fn may_define(header: &str, has_stand_in: bool, name: &str) -> bool {
    let is_named_after = name.to_ascii_lowercase().starts_with(&library_of(header));
    if has_stand_in {
        is_named_after && name.contains("VERSION")
    } else {
        is_named_after || may_have_gpu_code(header, false)
    }
}
