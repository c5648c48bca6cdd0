#include "wrappers/mpi/requests.h"

#include "core/notes.h"
#include "core/pages.h"
#include "wrappers/mpi/library.h"

enum { MOST_REQUESTS = 1 << 18, LEAST_SCRATCH = 4096 };

struct request {
    struct record record; /* its key is the handle */
    struct payload payload;
    struct caller *poster; /* of a receive that is under way */
    int64_t posting_ticks;
    bool is_persistent, is_claimed;
};

static struct record_kind requests = {.size = sizeof(struct request), .most = MOST_REQUESTS};
static _Atomic size_t followed;

static inline struct request *find(word handle)
{
    struct request *request = registry_find(&requests, handle);
    while (request && request->is_claimed)
        request = registry_find_from(request->record.next, &requests, handle);
    return request;
}

static inline void drop(struct request *request)
{
    if (request) {
        registry_remove(&requests, &request->record);
        POKE(followed, PEEK(followed) - 1);
    }
}

static inline struct request *follow(word handle, const struct request *model)
{
    struct request *request = registry_add(&requests, &requests, handle);
    if (UNLIKELY(!request))
        return NULL;
    const struct record head = request->record;
    *request = *model;
    request->record = head;
    BUMP(followed, 1);
    return request;
}

static inline bool awaits_status(const struct payload *payload)
{
    return payload->volume.receives && !payload->has_bytes;
}

void request_add(const struct arguments *arguments, const struct mpi_call *call,
                 struct payload payload)
{
    const word handle = handle_in(argument(arguments, ARG_NEW_REQUEST), 0);
    struct request new = {.payload = payload,
                          .is_persistent = arguments->function->role == ROLE_PREPARES};
    new.payload.volume.receives |= arguments->function->rule == RULE_RECEIVED;
    if (!new.is_persistent && awaits_status(&new.payload)) {
        new.poster = call->caller;
        new.posting_ticks = call->time.ticks;
    }
    registry_lock();
    /* An earlier one may have ended within a callback, where calls are not followed. */
    if (PEEK(followed))
        drop(find(handle));
    const bool is_lost = (new.is_persistent || new.poster) && !follow(handle, &new);
    registry_unlock();
    if (UNLIKELY(is_lost))
        note_add("a rank had more than 262144 receives and persistent requests at once; the bytes "
                 "of the rest are missing");
}

void request_forget(const struct arguments *arguments)
{
    const word place = argument(arguments, ARG_OLD_REQUEST);
    registry_lock();
    if (place)
        drop(find(handle_in(place, 0)));
    registry_unlock();
}

static void *scratch_for(struct call_scratch *scratch, size_t size)
{
    if (UNLIKELY(size > scratch->capacity)) {
        const size_t capacity = 2 * size < LEAST_SCRATCH ? LEAST_SCRATCH : 2 * size;
        scratch->memory = pages_alloc(capacity);
        scratch->capacity = scratch->memory ? capacity : 0;
    }
    return scratch->memory;
}

static inline enum argument statuses_of(const struct arguments *arguments)
{
    return has_argument(arguments, ARG_STATUS) ? ARG_STATUS : ARG_STATUSES;
}

struct claim requests_claim(const struct arguments *arguments, const struct mpi_call *call)
{
    const int32_t number =
        has_argument(arguments, ARG_NUMBER) ? integer_argument(arguments, ARG_NUMBER) : 1;
    const word handles = argument(arguments, ARG_REQUESTS);
    struct claim claim = {0};
    if (!PEEK(followed) || number <= 0 || !handles)
        return claim;
    const size_t count = (size_t)number;
    claim.requests =
        scratch_for(&call->calling->scratch, count * (sizeof(void *) + LARGEST_STATUS));
    if (!claim.requests)
        return claim;
    bool needs_statuses = false;
    registry_lock();
    for (size_t i = 0; i < count; i++) {
        struct request *request = claim.requests[i] = find(handle_in(handles, i));
        if (request) {
            request->is_claimed = true;
            needs_statuses |= request->poster != NULL;
            claim.count = count;
        }
    }
    registry_unlock();
    if (needs_statuses && arguments->function->role != ROLE_STARTS &&
        argument(arguments, statuses_of(arguments)) == mpi.is.no_status)
        set_argument(arguments, statuses_of(arguments), (word)(claim.requests + count));
    return claim;
}

/* A request that has ended has lost its handle, and Open MPI may give a started one another. */
void requests_release(struct claim claim, const struct arguments *arguments)
{
    const word handles = argument(arguments, ARG_REQUESTS);
    registry_lock();
    for (size_t i = 0; i < claim.count; i++) {
        struct request *request = claim.requests[i];
        if (!request)
            continue;
        request->is_claimed = false;
        if (handle_in(handles, i) == request->record.key)
            continue;
        if (arguments->function->role == ROLE_STARTS)
            follow(handle_in(handles, i), request);
        drop(request);
    }
    registry_unlock();
}

struct volume requests_start(struct claim claim, const struct arguments *arguments,
                             const struct mpi_call *call)
{
    struct volume volume = {0};
    if (!claim.count)
        return volume;
    const int64_t share = call->time.ticks / (int64_t)claim.count;
    registry_lock();
    for (size_t i = 0; i < claim.count; i++) {
        struct request *request = claim.requests[i];
        if (!request)
            continue;
        payload_count(&request->payload, call->caller, share);
        volume_add(&volume, request->payload.volume);
        request->poster = awaits_status(&request->payload) ? call->caller : NULL;
        request->posting_ticks = share;
    }
    registry_unlock();
    requests_release(claim, arguments);
    return volume;
}

static inline void receive(struct request *request, word status, struct volume *volume)
{
    int is_cancelled = 0;
    mpi.Test_cancelled(status, &is_cancelled);
    if (!is_cancelled) {
        const uint64_t bytes = library_bytes_received(status);
        volume_add(volume, (struct volume){1, bytes, false, true});
        registry_lock();
        traffic_add_message(request->poster, bytes, request->posting_ticks);
        registry_unlock();
    }
    request->poster = NULL;
}

struct volume requests_complete(struct claim claim, const struct arguments *arguments)
{
    struct volume volume = {0};
    if (!claim.count)
        return volume;
    const int *indices =
        has_argument(arguments, ARG_INDICES) ? (const int *)argument(arguments, ARG_INDICES) : NULL;
    const int64_t done = has_argument(arguments, ARG_DONE_NUMBER)
                             ? *(const int *)argument(arguments, ARG_DONE_NUMBER)
                         : indices ? 1
                                   : (int64_t)claim.count;
    const word statuses = argument(arguments, statuses_of(arguments));
    for (int64_t i = 0; i < done; i++) {
        const size_t at = (size_t)(indices ? indices[i] : i);
        if (at < claim.count && claim.requests[at] && claim.requests[at]->poster)
            receive(claim.requests[at], statuses + (size_t)i * mpi.is.status_size, &volume);
    }
    requests_release(claim, arguments);
    return volume;
}
