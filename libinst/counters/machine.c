#include "counters/machine.h"

#include "counters/sysfs.h"

#include <stdlib.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#define CPU0 "/sys/devices/system/cpu/cpu0"

char *machine_processor(void)
{
    char *name = read_labelled_line("/proc/cpuinfo", "model name");
    if (name)
        return name;
    char *part = read_labelled_line("/proc/cpuinfo", "CPU part");
    name = part ? must_format("Arm part %s", part) : must_strdup("unknown processor");
    free(part);
    return name;
}

char *machine_processor_id(void)
{
#if defined(__x86_64__)
    uint32_t highest, vendor[3], signature, unused[3];
    __cpuid(0, highest, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, signature, unused[0], unused[1], unused[2]);
    return must_format("%.12s-%u-%02X-%X", (const char *)vendor,
                       (signature >> 8 & 0xf) + (signature >> 20 & 0xff),
                       (signature >> 4 & 0xf) | (signature >> 12 & 0xf0), signature & 0xf);
#else
    char *line = read_first_line(CPU0 "/regs/identification/midr_el1");
    const uint32_t midr = line ? (uint32_t)strtoull(line, NULL, 16) : 0;
    free(line);
    return midr ? must_format("Arm-%02X-%03X-r%up%u", midr >> 24, midr >> 4 & 0xfff,
                              midr >> 20 & 0xf, midr & 0xf)
                : must_strdup("unknown");
#endif
}

static int32_t listed(const char *path)
{
    cpu_set_t set;
    return cpu_list_read(path, &set) ? CPU_COUNT(&set) : 1;
}

static void add_constant(struct strings *constants, const char *name, int64_t value)
{
    char *setting = must_format("%s=%lld", name, (long long)value);
    strings_add(constants, setting);
    free(setting);
}

double machine_nominal_hz(void)
{
    char *base = read_first_line(CPU0 "/cpufreq/base_frequency");
    char *scaled = read_first_line(CPU0 "/cpufreq/scaling_driver");
    /* Where a driver scales the clock, /proc/cpuinfo has the speed of the moment. */
    char *fixed = scaled ? NULL : read_labelled_line("/proc/cpuinfo", "cpu MHz");
    char *rated = read_first_line(CPU0 "/acpi_cppc/nominal_freq");
    const double hz = base    ? strtod(base, NULL) * 1e3
                      : rated ? strtod(rated, NULL) * 1e6
                      : fixed ? strtod(fixed, NULL) * 1e6
                              : 0;
    free(base);
    free(scaled);
    free(fixed);
    free(rated);
    return hz;
}

void machine_constants(struct strings *constants)
{
    const int32_t cpus = listed("/sys/devices/system/cpu/online");
    const int32_t per_core = listed(CPU0 "/topology/thread_siblings_list");
    const int32_t per_socket = listed(CPU0 "/topology/core_siblings_list");
    add_constant(constants, "smt_on", per_core > 1);
    add_constant(constants, "threads_per_core", per_core);
    add_constant(constants, "cpus", cpus);
    add_constant(constants, "sockets", (cpus + per_socket - 1) / per_socket);
    add_constant(constants, "cores_per_socket", (per_socket + per_core - 1) / per_core);
    add_constant(constants, "numa_domains", listed("/sys/devices/system/node/online"));
    add_constant(constants, "page_size", getpagesize());
    const double hz = machine_nominal_hz();
    if (hz > 0)
        add_constant(constants, "nominal_hz", (int64_t)hz);
}

int32_t machine_paranoia(void)
{
    char *line = read_first_line("/proc/sys/kernel/perf_event_paranoid");
    const int32_t level = line ? (int32_t)strtol(line, NULL, 10) : INT32_MIN;
    free(line);
    return level;
}
