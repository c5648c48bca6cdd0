#include "tools/store/runtimes.h"

#include "support/text.h"

#include <fnmatch.h>

static const struct {
    enum runtime runtime;
    const char *pattern;
} files[] = {
    {RUNTIME_C, "@(libc|libpthread|libdl|librt|ld|ld-linux*|linux-vdso)?(-2.*).so*"},
    {RUNTIME_LANGUAGE, "lib@(m|mvec|stdc++|c++|gcc_s|gfortran)?(-*).so*"},
    {RUNTIME_INST, "@(libinst|libpapi|libpfm).so*"},
    {RUNTIME_OPENMP, "lib@(gomp|omp|iomp5|nvomp)?(-*).so*"},
    {RUNTIME_MPI, "libmpi?(ch)?(fort|cxx|_abi|_cxx|_mpifh|_usempi*|_cray*|_gnu*|_intel*).so*"},
    {RUNTIME_MPI, "lib@(open-pal|open-rte|pmix).so*"},
};

enum runtime runtime_of_module(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (fnmatch(files[i].pattern, path_basename(path), FNM_EXTMATCH) == 0)
            return files[i].runtime;
    return RUNTIME_NONE;
}

enum runtime runtime_of(const char *path, const char *function)
{
    return function && (starts_with(function, "gomp_") || starts_with(function, "GOMP_") ||
                        starts_with(function, "__kmp"))
               ? RUNTIME_OPENMP
               : runtime_of_module(path);
}

const char *openmp_activity(const char *function)
{
    static const char pattern[] = "@(GOMP_loop_*_next|GOMP_loop_*_start|GOMP_task|GOMP_taskloop*|"
                                  "__kmpc_dispatch*|__kmpc_omp_task|__kmpc_omp_task_alloc)";
    return function && fnmatch(pattern, function, FNM_EXTMATCH) == 0 ? "scheduling in OpenMP"
                                                                     : WAITING_IN_OPENMP;
}
