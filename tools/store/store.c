/* HDF5 trusts what it reads, and a flipped bit can make it crash or loop. So this process lets it
 * parse only a file whose checksum holds. One that has none is read by a proxy. */
#include "tools/store/store.h"

#include "tools/store/checksum.h"
#include "tools/store/format1.h"
#include "tools/store/packing.h"
#include "tools/store/proxy.h"
#include "tools/store/schema.h"
#include "tools/store/summary_store.h"
#include "tools/store/survey.h"
#include "tools/store/table_store.h"
#include "tools/support/draft.h"

#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SPARE_BYTES = 64 * 1024 };
/* The CPU time after which a proxy is taken to be looping: tens of times what reading needs. */
enum { LEAST_CPU_SECONDS = 2, BYTES_PER_CPU_SECOND = 1024 * 1024 };

/* What a file's root says. */
struct overview {
    int64_t version; /* below 1 if the file is not inst's */
    size_t parts;    /* NO_INDEX if they cannot be listed */
    bool is_merged;
    char problems[];
};

struct question {
    enum { ASK_OVERVIEW, ASK_PART, ASK_SUMMARY } topic;
    enum extent extent;
    size_t index;
};

struct store {
    hid_t file;
    char *path, *temporary;
    struct overview *overview; /* of a file being read */
    bool is_verified;
    struct proxy proxy;
    size_t parts, summaries;
    struct aiocb syncing;
    bool is_syncing;
    int sync_error;
};

bool store_recognize(const char *path)
{
    char start[4] = "";
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const bool ok = read(descriptor, start, sizeof start) == sizeof start &&
                    memcmp(start, "\x89HDF", sizeof start) == 0;
    close(descriptor);
    return ok;
}

struct member_name {
    char text[48];
};

static struct member_name member_name(const char *group, size_t index)
{
    struct member_name name;
    snprintf(name.text, sizeof name.text, "%s/%zu", group, index);
    return name;
}

static bool read_counts(hid_t group, struct part *part, bool is_format1)
{
    return (part->events = dataset_read(group, &event_dataset, &part->event_count)) &&
           (part->regions.items = dataset_read(group, &region_dataset, &part->regions.count)) &&
           format1_read_rows(group, part, is_format1) &&
           (part->counts = matrix_read(group, "counts", H5T_NATIVE_DOUBLE, part->row_count,
                                       part->event_count)) &&
           (part->coverage = matrix_read(group, "coverage", H5T_NATIVE_FLOAT, part->row_count,
                                         part->event_count)) &&
           (part->errors =
                matrix_read(group, "errors", H5T_NATIVE_FLOAT, part->row_count, part->event_count));
}

static bool read_samples(hid_t group, struct part *part)
{
    return H5Lexists(group, sampled_dataset.name, H5P_DEFAULT) == 0 ||
           ((part->sampled = dataset_read(group, &sampled_dataset, &part->sampled_count)) &&
            (part->sites = dataset_read(group, &site_dataset, &part->site_count)) &&
            (part->samples = dataset_read(group, &sample_dataset, &part->sample_count)) &&
            (part->sample_totals =
                 dataset_read(group, &sample_total_dataset, &part->sample_total_count)));
}

static bool read_frames(hid_t group, struct part *part)
{
    return H5Lexists(group, frame_dataset.name, H5P_DEFAULT) == 0 ||
           (part->frames.items = dataset_read(group, &frame_dataset, &part->frames.count));
}

static bool read_for_survey(hid_t group, struct part *part)
{
    bool ok = (part->regions.items = dataset_read(group, &region_dataset, &part->regions.count)) &&
              part_is_consistent(&(struct part){.regions = part->regions}) &&
              (!tables_are_stored(group) || tables_read_some(group, part, SURVEYED_TABLES));
    for (size_t i = 0; ok && i < part->table_count; i++)
        ok = part_table_is_consistent(&part->tables[i], part->process_count, part->regions.count);
    return ok;
}

static struct part *read_part(hid_t file, size_t index, enum extent extent)
{
    const hid_t group = H5Gopen2(file, member_name("parts", index).text, H5P_DEFAULT);
    struct part *part = part_create();
    /* Merging copies parts as they are, so a file may have both formats. */
    const bool is_format1 = extent == EXTENT_WHOLE && !tables_are_stored(group);
    bool ok = facts_read(group, part->facts) && format1_read_processes(group, part, is_format1);
    if (extent == EXTENT_SURVEY)
        ok = ok && read_for_survey(group, part);
    else if (extent == EXTENT_WHOLE)
        ok = ok && read_counts(group, part, is_format1) && read_samples(group, part) &&
             read_frames(group, part) && (is_format1 || tables_read(group, part)) &&
             part_is_consistent(part);
    H5Gclose(group);
    if (ok)
        return part;
    part_destroy(part);
    return NULL;
}

static struct summary *read_summary(hid_t file, size_t index)
{
    const hid_t group = H5Gopen2(file, member_name("summary", index).text, H5P_DEFAULT);
    struct summary *summary = group >= 0 ? summary_read(group) : NULL;
    H5Gclose(group);
    return summary;
}

static struct overview *read_overview(hid_t file, size_t *size)
{
    char *format = attribute_read_text(file, "format");
    char *problems = attribute_read_text(file, "problems");
    struct overview *overview = NULL;
    if (format && problems) {
        H5G_info_t parts;
        *size = sizeof *overview + strlen(problems) + 1;
        overview = must_alloc(1, *size);
        if (strcmp(format, FORMAT_NAME) == 0)
            overview->version = attribute_read_number(file, "version");
        overview->parts =
            H5Gget_info_by_name(file, "parts", &parts, H5P_DEFAULT) >= 0 ? parts.nlinks : NO_INDEX;
        overview->is_merged = H5Lexists(file, "summary", H5P_DEFAULT) > 0;
        memcpy(overview->problems, problems, *size - sizeof *overview);
    }
    free(format);
    free(problems);
    return overview;
}

static hid_t opened_file(struct store *store)
{
    if (store->file < 0) {
        const hid_t access = hdf5_access();
        store->file = H5Fopen(store->path, H5F_ACC_RDONLY, access);
        H5Pclose(access);
    }
    return store->file;
}

static void *answer(void *store, const void *asked, size_t *size)
{
    const struct question *question = asked;
    const hid_t file = opened_file(store);
    void *bytes;
    if (question->topic == ASK_PART) {
        struct part *part = read_part(file, question->index, question->extent);
        bytes = part ? part_pack(part, size) : NULL;
        part_destroy(part);
    } else if (question->topic == ASK_SUMMARY) {
        struct summary *summary = read_summary(file, question->index);
        bytes = summary ? summary_pack(summary, size) : NULL;
        summary_destroy(summary);
    } else {
        bytes = read_overview(file, size);
    }
    return bytes;
}

static bool verify(struct store *store, struct error *error)
{
    const int descriptor = open(store->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(error, "%s: %s", store->path, strerror(errno));
    const enum checksum checksum = checksum_verify(descriptor);
    const off_t size = lseek(descriptor, 0, SEEK_END);
    close(descriptor);
    store->is_verified = checksum == CHECKSUM_HOLDS;
    store->proxy = (struct proxy){.answer = answer,
                                  .context = store,
                                  .question_size = sizeof(struct question),
                                  .cpu_seconds = LEAST_CPU_SECONDS + size / BYTES_PER_CPU_SECOND};
    return checksum != CHECKSUM_FAILS ||
           fail(error, "%s is damaged: it does not match its checksum", store->path);
}

static bool check_format(struct store *store, struct error *error)
{
    size_t size;
    store->overview = store->is_verified
                          ? read_overview(opened_file(store), &size)
                          : proxy_ask(&store->proxy, &(struct question){.topic = ASK_OVERVIEW});
    if (!store->overview)
        return fail(error, "%s is cut short or damaged", store->path);
    const int64_t version = store->overview->version;
    if (version < 1)
        return fail(error, "%s is an HDF5 file, but damaged or not one of inst's", store->path);
    if (version > FORMAT_VERSION)
        return fail(error,
                    "%s has format %" PRId64 ", and this inst reads up to %d; use a newer inst",
                    store->path, version, FORMAT_VERSION);
    store->parts = store->overview->parts;
    return store->parts != NO_INDEX || fail(error, "%s is damaged", store->path);
}

struct store *store_open(const char *path, struct error *error)
{
    struct store *store = must_alloc(1, sizeof *store);
    *store = (struct store){.file = H5I_INVALID_HID, .path = must_strdup(path)};
    /* Starts the library once, rather than in each proxy. */
    H5Pclose(hdf5_access());
    if (verify(store, error) && check_format(store, error))
        return store;
    store_close(store);
    return NULL;
}

static bool cannot_write(const struct store *store, struct error *error)
{
    return fail(error, "cannot write %s: %s", store->path, errno ? strerror(errno) : "HDF5 failed");
}

static hid_t create_group(hid_t file, const char *name)
{
    /* HDF5 1.10 crashes copying text attributes once they leave the group's header. */
    const hid_t layout = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_attr_phase_change(layout, 64, 32);
    const hid_t group = H5Gcreate2(file, name, H5P_DEFAULT, layout, H5P_DEFAULT);
    H5Pclose(layout);
    return group;
}

struct store *store_create(const char *path, struct error *error)
{
    struct store *store = must_alloc(1, sizeof *store);
    const hid_t access = hdf5_access();
    store->path = must_strdup(path);
    store->temporary = draft_path(path);
    errno = 0;
    /* Most datasets have one chunk, and the usual node of their index takes 2 kB. */
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_istore_k(creation, 2);
    store->file = H5Fcreate(store->temporary, H5F_ACC_EXCL, creation, access);
    H5Pclose(creation);
    H5Pclose(access);
    if (store->file >= 0 && attribute_write_text(store->file, "format", FORMAT_NAME) &&
        attribute_write_number(store->file, "version", FORMAT_VERSION) &&
        H5Gclose(create_group(store->file, "parts")) >= 0)
        return store;
    cannot_write(store, error);
    store_close(store);
    return NULL;
}

/* The kernel reports a failed write only once, so it is kept for store_commit(). */
static void finish_syncing(struct store *store)
{
    while (store->is_syncing && aio_error(&store->syncing) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){&store->syncing}, 1, NULL);
    if (store->is_syncing && !store->sync_error)
        store->sync_error = aio_error(&store->syncing);
    store->is_syncing = false;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    finish_syncing(store);
    proxy_stop(&store->proxy);
    if (store->file >= 0)
        H5Fclose(store->file);
    if (store->temporary)
        unlink(store->temporary);
    free(store->temporary);
    free(store->overview);
    free(store->path);
    free(store);
}

void store_start_writing(struct store *store)
{
    int *descriptor;
    if ((store->is_syncing && aio_error(&store->syncing) == EINPROGRESS) ||
        H5Fget_vfd_handle(store->file, H5P_DEFAULT, (void **)&descriptor) < 0)
        return;
    finish_syncing(store);
    store->syncing =
        (struct aiocb){.aio_fildes = *descriptor, .aio_sigevent.sigev_notify = SIGEV_NONE};
    store->is_syncing = aio_fsync(O_DSYNC, &store->syncing) == 0;
}

bool store_commit(struct store *store, const char *instead, struct error *error)
{
    finish_syncing(store);
    errno = store->sync_error;
    bool ok = H5Fclose(store->file) >= 0 && !store->sync_error;
    store->file = H5I_INVALID_HID;
    const int descriptor = ok ? open(store->temporary, O_RDWR | O_CLOEXEC) : -1;
    /* Truncating gives back the room that was reserved past the end. */
    ok = descriptor >= 0 && checksum_append(descriptor) &&
         ftruncate(descriptor, lseek(descriptor, 0, SEEK_END)) == 0 && fsync(descriptor) == 0;
    if (descriptor >= 0)
        close(descriptor);
    /* A hard link takes a name only if it is free, on any file system that has links. */
    if (ok && !(instead && link(store->temporary, store->path) == 0))
        ok = rename(store->temporary, instead ? instead : store->path) == 0;
    if (!ok)
        cannot_write(store, error);
    store_close(store);
    return ok;
}

size_t store_part_count(const struct store *store)
{
    return store->parts;
}

struct part *store_read_part(struct store *store, size_t index, enum extent extent,
                             struct error *error)
{
    struct part *part;
    if (store->is_verified) {
        part = read_part(store->file, index, extent);
    } else {
        void *bytes = proxy_ask(&store->proxy, &(struct question){ASK_PART, extent, index});
        part = bytes ? part_unpack(bytes) : NULL;
        free(bytes);
    }
    if (!part)
        fail(error, "%s is damaged", store->path);
    return part;
}

bool store_add_part(struct store *store, const struct part *part, struct error *error)
{
    errno = 0;
    const hid_t group = create_group(store->file, member_name("parts", store->parts++).text);
    const size_t rows = part->row_count, width = part->event_count;
    bool ok = facts_write(group, part->facts) &&
              dataset_write(group, &event_dataset, part->events, width) &&
              dataset_write(group, &region_dataset, part->regions.items, part->regions.count) &&
              format1_write_processes(group, part) && format1_write_rows(group, part) &&
              tables_write(group, part) &&
              matrix_write(group, "counts", H5T_NATIVE_DOUBLE, part->counts, rows, width) &&
              matrix_write(group, "coverage", H5T_NATIVE_FLOAT, part->coverage, rows, width) &&
              matrix_write(group, "errors", H5T_NATIVE_FLOAT, part->errors, rows, width);
    if (ok && part->frames.count)
        ok = dataset_write(group, &frame_dataset, part->frames.items, part->frames.count);
    if (ok && part->sampled_count)
        ok = dataset_write(group, &sampled_dataset, part->sampled, part->sampled_count) &&
             dataset_write(group, &site_dataset, part->sites, part->site_count) &&
             dataset_write(group, &sample_dataset, part->samples, part->sample_count) &&
             dataset_write(group, &sample_total_dataset, part->sample_totals,
                           part->sample_total_count);
    H5Gclose(group);
    return ok || cannot_write(store, error);
}

/* HDF5 1.10 crashes when a write fails within a copy, so the room is secured first. Sets errno. */
static bool reserve_room(struct store *store, hsize_t more)
{
    int *descriptor;
    hsize_t used = 0;
    struct rlimit limit;
    if (H5Fget_vfd_handle(store->file, H5P_DEFAULT, (void **)&descriptor) < 0 ||
        H5Fget_filesize(store->file, &used) < 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return false;
    errno = EFBIG;
    return used + more <= limit.rlim_cur &&
           (fallocate(*descriptor, FALLOC_FL_KEEP_SIZE, (off_t)used, (off_t)more) == 0 ||
            (errno != ENOSPC && errno != EDQUOT));
}

bool store_copy_part(struct store *store, struct store *from, size_t index, struct error *error)
{
    if (!from->is_verified)
        return fail(error, "%s has no checksum, so it cannot be copied unread", from->path);
    hsize_t size = 0;
    H5Fget_filesize(from->file, &size);
    /* A merged file's parts are taken to be no more than eight times their mean. */
    if (!reserve_room(store, SPARE_BYTES + (from->parts > 8 ? 8 * size / from->parts : size)))
        return cannot_write(store, error);
    errno = 0;
    const struct member_name name = member_name("parts", store->parts);
    if (H5Ocopy(from->file, member_name("parts", index).text, store->file, name.text, H5P_DEFAULT,
                H5P_DEFAULT) >= 0) {
        store->parts++;
        return true;
    }
    /* Readers go by the number of parts, so a failed one must leave neither a gap nor a stump. */
    cannot_write(store, error);
    H5Ldelete(store->file, name.text, H5P_DEFAULT);
    return false;
}

bool store_is_merged(const struct store *store)
{
    return store->overview->is_merged;
}

bool store_add_summary(struct store *store, const struct summary *summary, struct error *error)
{
    errno = 0;
    if (!store->summaries)
        H5Gclose(create_group(store->file, "summary"));
    const hid_t group = create_group(store->file, member_name("summary", store->summaries++).text);
    const bool ok = summary_write(group, summary);
    H5Gclose(group);
    return ok || cannot_write(store, error);
}

struct summary *store_read_summary(struct store *store, size_t index)
{
    if (!store_is_merged(store))
        return NULL;
    if (store->is_verified)
        return read_summary(store->file, index);
    void *bytes = proxy_ask(&store->proxy, &(struct question){ASK_SUMMARY, EXTENT_WHOLE, index});
    struct summary *summary = bytes ? summary_unpack(bytes) : NULL;
    free(bytes);
    return summary;
}

char *store_read_problems(const struct store *store)
{
    return must_strdup(store->overview->problems);
}

bool store_write_problems(struct store *store, const char *problems)
{
    return attribute_write_text(store->file, "problems", problems);
}
