#include "support/launch.h"

#include "support/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#define SHELLS "sh bash dash zsh ksh csh tcsh fish busybox"

struct launcher {
    const char *marker; /* set only in processes that this launcher started */
    const char *rank, *size, *local_rank, *local_size;
    const char *identity[3];
    /* Adds what those variables do not tell, and returns the hash of the launch; may be NULL. */
    uint64_t (*complete)(struct launch *launch, uint64_t hash);
};

static int32_t number_from(const char *variable, int32_t otherwise)
{
    const char *text = variable ? getenv(variable) : NULL;
    char *end;
    const long value = text ? strtol(text, &end, 10) : -1;
    return value >= 0 && value <= INT32_MAX && end != text ? (int32_t)value : otherwise;
}

/* A file in /proc/PID, cut to fit and followed by two NULs. Returns its length. */
static size_t read_process_file(long pid, const char *name, char *bytes, size_t capacity)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    memset(bytes, 0, capacity);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    const ssize_t length = read(descriptor, bytes, capacity - 2);
    close(descriptor);
    return length > 0 ? (size_t)length : 0;
}

struct ancestor {
    long parent;
    bool has_reaped; /* some child of its has already ended */
};

/* All zeros if the process cannot be looked at. */
static struct ancestor ancestor_of(long pid)
{
    enum { PARENT_FIELD = 4, CHILD_FAULTS_FIELD = 11 }; /* as proc(5) numbers them */
    struct ancestor ancestor = {0};
    char line[512];
    read_process_file(pid, "stat", line, sizeof line);
    const char *at = strrchr(line, ')');
    for (int32_t field = 3; at && field <= CHILD_FAULTS_FIELD && (at = strchr(at + 1, ' '));
         field++) {
        if (field == PARENT_FIELD)
            ancestor.parent = strtol(at, NULL, 10);
        if (field == CHILD_FAULTS_FIELD)
            ancestor.has_reaped = strtol(at, NULL, 10) > 0;
    }
    return ancestor;
}

static uint64_t hash_variable(uint64_t hash, const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;
    return value ? hash_bytes(hash, value, strlen(value) + 1) : hash;
}

/* Hydra exports no job id, but every node's proxy is told the launcher's address. */
static uint64_t complete_hydra(struct launch *launch, uint64_t hash)
{
    (void)launch;
    long pid = getppid();
    for (int32_t generation = 0; generation < 8 && pid > 1; generation++) {
        static const char option[] = "--control-port";
        char line[1024];
        const size_t length = read_process_file(pid, "cmdline", line, sizeof line);
        const char *found = memmem(line, length, option, sizeof option);
        if (found)
            return hash_bytes(hash, found + sizeof option, strlen(found + sizeof option));
        pid = ancestor_of(pid).parent;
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

static uint64_t complete_slurm(struct launch *launch, uint64_t hash)
{
    launch->local_size = slurm_local_size();
    return hash;
}

/* Slurm's plug-in for Cray systems stands in for PALS, and names the application JOB.STEP. */
static bool is_pals_of_slurm(void)
{
    const char *application = getenv("PALS_APID"), *job = getenv("SLURM_JOB_ID");
    return application && job && starts_with(application, job) && application[strlen(job)] == '.';
}

/* That plug-in gives the sizes under PMI's names, or in its older versions not at all. */
static uint64_t complete_pals(struct launch *launch, uint64_t hash)
{
    if (!launch->local_size)
        launch->local_size = number_from("PMI_LOCAL_SIZE", 0);
    if (!launch->local_size && is_pals_of_slurm())
        launch->local_size = slurm_local_size();
    if (!launch->size && is_pals_of_slurm())
        launch->size = number_from("SLURM_STEP_NUM_TASKS", 0);
    return hash;
}

/* Flux gives no local size, but leaves no node of a job without a task. */
static uint64_t complete_flux(struct launch *launch, uint64_t hash)
{
    if (number_from("FLUX_JOB_NNODES", -1) == launch->size)
        launch->local_size = 1;
    return hash;
}

/* MPI launchers come first: under Slurm their ranks inherit the step of a daemon, which differs
 * from node to node.
 *
 * No port of srun's is common to a step: SLURM_SRUN_COMM_PORT differs among more than 48 nodes, and
 * SLURM_STEP_LAUNCHER_PORT among the components of a heterogeneous step. */
static const struct launcher launchers[] = {
    {.marker = "OMPI_COMM_WORLD_RANK",
     .rank = "OMPI_COMM_WORLD_RANK",
     .size = "OMPI_COMM_WORLD_SIZE",
     .local_rank = "OMPI_COMM_WORLD_LOCAL_RANK",
     .local_size = "OMPI_COMM_WORLD_LOCAL_SIZE",
     .identity = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports",
                  "OMPI_MCA_ess_base_jobid"}},
    {.marker = "MPI_LOCALNRANKS",
     .rank = "PMI_RANK",
     .size = "PMI_SIZE",
     .local_rank = "MPI_LOCALRANKID",
     .local_size = "MPI_LOCALNRANKS",
     .identity = {"PMI_KVSNAME", "I_MPI_HYDRA_UUID"},
     .complete = complete_hydra},
    {.marker = "PALS_APID",
     .rank = "PALS_RANKID",
     .size = "PMI_SIZE",
     .local_rank = "PALS_LOCAL_RANKID",
     .local_size = "PALS_LOCAL_SIZE",
     .identity = {"PALS_APID", "SLURM_RESTART_COUNT"},
     .complete = complete_pals},
    {.marker = "FLUX_TASK_RANK",
     .rank = "FLUX_TASK_RANK",
     .size = "FLUX_JOB_SIZE",
     .local_rank = "FLUX_TASK_LOCAL_ID",
     .identity = {"FLUX_JOB_ID"},
     .complete = complete_flux},
    {.marker = "SLURM_STEP_ID",
     .rank = "SLURM_PROCID",
     .size = "SLURM_STEP_NUM_TASKS",
     .local_rank = "SLURM_LOCALID",
     .identity = {"SLURM_STEP_ID", "SLURM_RESTART_COUNT"},
     .complete = complete_slurm},
    {.marker = "PMIX_RANK", .rank = "PMIX_RANK", .identity = {"PMIX_NAMESPACE"}},
};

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

static bool has_started_us(const struct launcher *launcher)
{
    const bool is_srun =
        launcher->complete == complete_slurm ||
        (launcher->complete == complete_pals && is_pals_of_slurm() && getenv("SLURM_STEP_ID"));
    return getenv(launcher->marker) && !(is_srun && is_slurm_shell());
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
        if (!has_started_us(launcher))
            continue;
        launch->has_launcher = true;
        launch->rank = number_from(launcher->rank, 0);
        launch->size = number_from(launcher->size, 0);
        launch->local_rank = number_from(launcher->local_rank, -1);
        launch->local_size = number_from(launcher->local_size, 0);
        hash = hash_bytes(HASH_START, launch->job, strlen(launch->job) + 1);
        for (size_t k = 0; k < COUNT_OF(launcher->identity); k++)
            hash = hash_variable(hash, launcher->identity[k]);
        if (launcher->complete)
            hash = launcher->complete(launch, hash);
    }
    /* A lone rank has nobody to agree with, and may be a script that runs many programs. */
    if (launch->size == 1)
        hash = random_id();
    launch_id_of_hash(hash, launch->id);
}

void launch_id_of_hash(uint64_t hash, char id[static LAUNCH_ID_SIZE])
{
    /* The leading letter keeps spreadsheets from reading an id like 12e345 as a number. */
    snprintf(id, LAUNCH_ID_SIZE, "%c%09" PRIx64, (char)('a' + hash % 6), hash >> 28);
}

size_t launch_ranks_to_await(const struct launch *launch, int32_t finalized_ranks)
{
    if (launch->local_size)
        return (size_t)launch->local_size;
    /* No rank gets through MPI_Finalize before all have started. */
    if (finalized_ranks > 1 && finalized_ranks >= launch->size)
        return 1;
    return launch->size ? (size_t)launch->size : SIZE_MAX;
}

bool launch_rank_ran_before(void)
{
    char link[64], program[256] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", (int)getppid());
    return readlink(link, program, sizeof program - 1) > 0 &&
           is_one_of(path_basename(program), SHELLS) && ancestor_of(getppid()).has_reaped;
}

bool launch_leads_node(const struct launch *launch)
{
    return launch->local_rank == 0 || (launch->local_rank < 0 && launch->rank == 0);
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
    return is_one_of(name, SHELLS " env time timeout nice nohup "
                                  "numactl taskset stdbuf setsid setarch chrt ionice prlimit xargs "
                                  "hwloc-bind ssh rsh inst inst-merge-mpi");
}
