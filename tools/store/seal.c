/* Sealing claims a journal by renaming it, recovers its parts, and writes them as HDF5. The journal
 * is removed last, so an interruption loses nothing. */
#include "support/launch.h"
#include "tools/store/recover.h"
#include "tools/store/store.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool write_parts(const struct parts *parts, const char *claimed, const char *problem,
                        struct error *error)
{
    const int folder_length = (int)(path_basename(claimed) - claimed);
    char *plain = must_format("%.*s%s.h5", folder_length, claimed,
                              path_basename(parts->items[0]->facts[FACT_NODE]));
    char *unique = must_format("%.*s.h5", (int)(strlen(claimed) - strlen(JOURNAL_SUFFIX)), claimed);
    struct store *store = store_create(plain, error);
    bool ok = store && (!problem || store_write_problems(store, problem) ||
                        fail(error, "cannot write %s", plain));
    for (size_t i = 0; ok && i < parts->count; i++)
        ok = store_add_part(store, parts->items[i], error);
    if (ok)
        ok = store_commit(store, unique, error);
    else
        store_close(store);
    free(plain);
    free(unique);
    return ok;
}

bool journal_seal(const char *journal, struct strings *problems, struct error *error)
{
    if (!ends_with(journal, JOURNAL_SUFFIX))
        return fail(error, "%s is not a journal", journal);
    /* Renaming claims the journal: one sealer wins, and a late writer starts a new one. */
    char *claimed =
        must_format("%.*s.%08" PRIx64 JOURNAL_SUFFIX,
                    (int)(strlen(journal) - strlen(JOURNAL_SUFFIX)), journal, random_id() >> 32);
    if (rename(journal, claimed) != 0) {
        free(claimed);
        return errno == ENOENT || fail(error, "%s: %s", journal, strerror(errno));
    }
    struct symbols *symbols = symbols_create();
    struct parts parts;
    bool ok = parts_recover(&parts, claimed, symbols, error);
    char *problem = parts.loss ? must_format("%s: %s", journal, parts.loss) : NULL;
    ok = ok && write_parts(&parts, claimed, problem, error);
    if (ok)
        unlink(claimed);
    if (problem && problems)
        strings_add(problems, problem);
    free(problem);
    parts_clear(&parts);
    symbols_destroy(symbols);
    free(claimed);
    return ok;
}
