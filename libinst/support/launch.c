#include "support/launch.h"

#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct launcher {
    const char *marker; /* set only in processes that this launcher started */
    const char *rank, *size, *local_rank, *local_size;
    const char *identity[3];
};

/* MPI launchers come first: under Slurm their ranks inherit the step of a daemon, which differs
 * from node to node. */
static const struct launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "OMPI_MCA_ess_base_jobid"}},
    {"MPI_LOCALNRANKS",
     "PMI_RANK",
     "PMI_SIZE",
     "MPI_LOCALRANKID",
     "MPI_LOCALNRANKS",
     {"PMI_KVSNAME", "I_MPI_HYDRA_UUID"}},
    {"PALS_APID", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", {"PALS_APID"}},
    {"FLUX_TASK_RANK",
     "FLUX_TASK_RANK",
     "FLUX_JOB_SIZE",
     "FLUX_TASK_LOCAL_ID",
     "",
     {"FLUX_JOB_ID"}},
    {"SLURM_STEP_ID",
     "SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_LOCALID",
     "",
     {"SLURM_STEP_ID", "SLURM_RESTART_COUNT", "SLURM_SRUN_COMM_PORT"}},
    {"PMIX_RANK", "PMIX_RANK", "", "", "", {"PMIX_NAMESPACE"}},
};

static int32_t number_from(const char *variable, int32_t otherwise)
{
    const char *text = getenv(variable);
    char *end;
    const long value = text ? strtol(text, &end, 10) : -1;
    return value >= 0 && value <= INT32_MAX && end != text ? (int32_t)value : otherwise;
}

static uint64_t hash_variable(uint64_t hash, const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;
    return value ? hash_bytes(hash, value, strlen(value) + 1) : hash;
}

/* Hydra exports no job id, but every node's proxy is told the launcher's address. */
static uint64_t hash_hydra_address(uint64_t hash)
{
    long pid = getppid();
    for (int32_t generation = 0; generation < 8 && pid > 1; generation++) {
        char path[64], line[1024] = "";
        snprintf(path, sizeof path, "/proc/%ld/cmdline", pid);
        FILE *file = fopen(path, "re");
        const size_t length = file ? fread(line, 1, sizeof line - 2, file) : 0;
        if (file)
            fclose(file);
        static const char option[] = "--control-port";
        const char *found = memmem(line, length, option, sizeof option);
        if (found)
            return hash_bytes(hash, found + sizeof option, strlen(found + sizeof option));
        snprintf(path, sizeof path, "/proc/%ld/status", pid);
        char *parent = read_labelled_line(path, "PPid");
        pid = parent ? strtol(parent, NULL, 10) : 0;
        free(parent);
    }
    return hash;
}

/* Slurm writes tasks per node like "4(x2),3". */
static int32_t slurm_local_size(void)
{
    long node = number_from("SLURM_NODEID", -1);
    char *at = getenv("SLURM_STEP_TASKS_PER_NODE");
    while (at && node >= 0) {
        const long tasks = strtol(at, &at, 10);
        node -= starts_with(at, "(x") ? strtol(at + 2, &at, 10) : 1;
        if (node < 0)
            return (int32_t)tasks;
        at = strchr(at, ',');
        at = at ? at + 1 : NULL;
    }
    return 0;
}

static bool has_terminal(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

/* What is typed into the shell of salloc or srun --pty is no task of that step. salloc's step has
 * a reserved number; the other shell has a terminal, and gives each command a process group. */
static bool is_slurm_shell(void)
{
    return number_from("SLURM_STEP_ID", -1) < 0 ||
           (getenv("SLURM_PTY_PORT") && has_terminal() &&
            getpgrp() != getpgid(number_from("SLURM_TASK_PID", 0)));
}

static void identify_job(struct launch *launch)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                            "FLUX_JOB_ID"};
    /* The task of a job array goes by the name that squeue shows. */
    const char *array = getenv("SLURM_ARRAY_JOB_ID"), *task = getenv("SLURM_ARRAY_TASK_ID");
    if (array && task)
        snprintf(launch->job, sizeof launch->job, "%s_%s", array, task);
    for (size_t i = 0; i < COUNT_OF(variables) && !launch->job[0]; i++) {
        const char *job = getenv(variables[i]);
        snprintf(launch->job, sizeof launch->job, "%s", job ? job : "");
    }
}

uint64_t random_id(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const pid_t pid = getpid();
    const uint64_t hash = hash_bytes(HASH_START, (const void *)getauxval(AT_RANDOM), 16);
    return hash_bytes(hash_bytes(hash, &now, sizeof now), &pid, sizeof pid);
}

void launch_identify(struct launch *launch)
{
    *launch = (struct launch){.size = 1, .local_size = 1};
    identify_job(launch);
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(launchers) && !launch->has_launcher; i++) {
        const struct launcher *launcher = &launchers[i];
        const bool is_slurm = strcmp(launcher->marker, "SLURM_STEP_ID") == 0;
        if (!getenv(launcher->marker) || (is_slurm && is_slurm_shell()))
            continue;
        launch->has_launcher = true;
        launch->rank = number_from(launcher->rank, 0);
        launch->size = number_from(launcher->size, 0);
        launch->local_rank = number_from(launcher->local_rank, -1);
        launch->local_size = number_from(launcher->local_size, 0);
        hash = hash_bytes(HASH_START, launch->job, strlen(launch->job) + 1);
        for (size_t k = 0; k < COUNT_OF(launcher->identity); k++)
            hash = hash_variable(hash, launcher->identity[k]);
        if (strcmp(launcher->marker, "MPI_LOCALNRANKS") == 0)
            hash = hash_hydra_address(hash);
        if (is_slurm)
            launch->local_size = slurm_local_size();
    }
    /* A lone rank has nobody to agree with, and may be a script that runs many programs. */
    if (launch->size == 1)
        hash = random_id();
    /* The leading letter keeps spreadsheets from reading an id like 12e345 as a number. */
    snprintf(launch->id, sizeof launch->id, "%c%09" PRIx64, (char)('a' + hash % 6), hash >> 28);
}

bool launch_leads_node(const struct launch *launch)
{
    return launch->local_rank == 0 || (launch->local_rank < 0 && launch->rank == 0);
}

char *launch_folder(const struct launch *launch, const char *chosen, const char *program)
{
    if (chosen && chosen[0] == '/')
        return must_strdup(chosen);
    char *here = getcwd(NULL, 0);
    const char *base = here ? here : ".";
    char *folder = chosen && *chosen
                       ? must_format("%s/%s", base, chosen)
                       : must_format("%s/inst-%s-%s", base, path_basename(program), launch->id);
    free(here);
    return folder;
}

void make_folders(char *path)
{
    for (char *slash = path;
         mkdir(path, 0777) != 0 && errno == ENOENT && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

void launch_variables(struct strings *names)
{
    const char *preload = getenv("LD_PRELOAD");
    if (preload)
        strings_add(names, "LD_PRELOAD");
    if (preload && !strstr(preload, "/" INST_SONAME) && getenv("LD_LIBRARY_PATH"))
        strings_add(names, "LD_LIBRARY_PATH");
    for (char **setting = environ; *setting; setting++) {
        char *name = must_strndup(*setting, strcspn(*setting, "="));
        if (starts_with(name, "INST_"))
            strings_add(names, name);
        free(name);
    }
}

static char *with_variables(const char *list)
{
    const char *chosen = getenv("OMPI_MCA_mca_base_env_list_delimiter");
    const char *delimiter = chosen && list ? chosen : ";";
    struct strings names = {0};
    if (list && *list)
        strings_add(&names, list);
    launch_variables(&names);
    char *joined = strings_join(&names, delimiter);
    strings_clear(&names);
    return joined;
}

static void list_variables_in(const char *variable)
{
    char *list = with_variables(getenv(variable));
    setenv(variable, list, 1);
    free(list);
}

bool launch_extend_list(char **words)
{
    for (; words[0] && words[1]; words++) {
        if (strcmp(words[0], "mca_base_env_list") == 0) {
            words[1] = with_variables(words[1]);
            return true;
        }
    }
    const bool is_listed = getenv("OMPI_MCA_mca_base_env_list") != NULL;
    if (is_listed)
        list_variables_in("OMPI_MCA_mca_base_env_list");
    return is_listed;
}

void launch_forward_from_within(const char *program, char **arguments)
{
    if (strcmp(program, "orterun") != 0 || launch_extend_list(arguments))
        return;
    /* This list, unlike the other, goes with -x. It would displace that of a tuning file. */
    bool is_tuned = getenv("OMPI_MCA_mca_base_envar_file_prefix") != NULL;
    for (char **word = arguments; *word; word++)
        is_tuned |= is_one_of(*word, "-tune --tune -am --am mca_base_envar_file_prefix");
    if (!is_tuned)
        list_variables_in("OMPI_MCA_mca_base_env_list_internal");
}

bool is_launcher(const char *name)
{
    return starts_with(name, "mpirun") || starts_with(name, "mpiexec") ||
           is_one_of(name, "orterun orted prterun prte prted prun oshrun srun sbatch salloc "
                           "slurmstepd hydra_pmi_proxy hydra_bstrap_proxy aprun jsrun ibrun flux");
}

bool is_shell_or_prefix(const char *name)
{
    return is_one_of(name, "sh bash dash zsh ksh csh tcsh fish busybox env time timeout nice nohup "
                           "numactl taskset stdbuf setsid setarch chrt ionice prlimit xargs "
                           "hwloc-bind ssh rsh inst inst-merge-mpi");
}
