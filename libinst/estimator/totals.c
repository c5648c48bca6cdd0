#include "estimator/totals.h"

#include "support/seqlock.h"

#include <math.h>

struct view {
    const struct scheme *scheme;
    const struct ledger *ledger;
    const struct account *account;
    const struct reader *owner; /* NULL unless an open entry has been read since it began */
    double coverage, bypassed;
};

RACY static double open_count(const struct view *view, const uint64_t *start, size_t total)
{
    const int64_t counted = view->owner ? (int64_t)(view->owner->totals[total] - start[total]) : 0;
    return counted > 0 ? (double)counted : 0;
}

/* With `only_missed`, the variance leaves out what chance in the draws accounts for. */
RACY static struct estimate subset_total(const struct view *view, size_t total, bool only_missed)
{
    static const struct stratum_sums no_sums;
    const struct ledger *ledger = view->ledger;
    const struct unread_sums *unread = ledger->unread;
    const double read = (double)ledger->counts[view->scheme->width + total];
    const double mean = ledger->read_entries ? read / (double)ledger->read_entries : 0;
    struct estimate whole = {read + open_count(view, ledger->counts, total), 0, view->coverage};
    struct stratum usual = unread ? unread->usual : (struct stratum){0};
    const struct stratum_sums sums = unread ? unread->totals[total].usual : no_sums;
    usual.unread = (double)ledger->usual_unread;
    if (usual.unread > 0) {
        const struct audit audit = view->account->audits[total];
        struct estimate part = subset_unread(&usual, &sums, mean);
        part.variance = only_missed ? 0 : part.variance;
        subset_heed_audit(&part, &sums, &audit,
                          fmin(1, usual.unread / (double)view->account->unread_entries));
        part.count *= 1 + view->bypassed / usual.unread;
        part.variance *= square(1 + view->bypassed / usual.unread);
        if (view->account->audited_entries >= view->account->unread_entries)
            subset_heed_total(&part, audit.total);
        whole.count += part.count;
        whole.variance += part.variance;
    } else if (view->bypassed > 0) {
        /* All that were read may be first entries, or follow a pause. */
        usual.unread = view->bypassed;
        const struct estimate part = subset_unread(&usual, &sums, mean);
        whole.count += part.count;
        whole.variance += fmax(part.variance, square(fmax(1, part.count)));
    }
    if (unread && unread->lengthy.unread > 0) {
        const struct stratum lengthy = unread->lengthy;
        const struct stratum_sums long_sums = unread->totals[total].lengthy;
        struct estimate part = subset_unread(
            &lengthy, &long_sums, usual.weight > 0 ? sums.weighted / usual.weight : mean);
        subset_heed_bounds(&part, &lengthy, unread->totals[total].least,
                           unread->totals[total].most);
        whole.count += part.count;
        whole.variance += part.variance;
    }
    return whole;
}

static bool is_always_counted(const struct scheme *scheme, size_t event)
{
    for (size_t group = 0; scheme->group_count > 1 && group < scheme->group_count; group++)
        if (!scheme_counts(scheme, group, event))
            return false;
    return true;
}

RACY static struct estimate rotated_total(const struct view *view, size_t event,
                                          struct estimate work)
{
    const struct scheme *scheme = view->scheme;
    const struct turn_record *record = view->ledger->turns;
    if (!record)
        return (struct estimate){NAN, 0, 0};
    const size_t work_total = scheme->event_count;
    const double weight = view->ledger->weight;
    struct turn_sums sums = record->sums[event];
    turn_sums_add(&sums, record->open[work_total], scheme_counts(scheme, record->group, event),
                  record->open[event]);
    if (view->owner)
        turn_sums_add(&sums, weight * open_count(view, record->credited, work_total),
                      scheme_counts(scheme, view->owner->turn.group, event),
                      weight * open_count(view, record->credited, event));
    struct estimate total = turns_total(&sums, work);
    /* What the subset may have missed in the counted turns, it will have missed in the others. That
     * is a guess and no bound, so the error is half as large again. */
    if (total.coverage > 0)
        total.variance +=
            square(1.5 * work.coverage / total.coverage) * subset_total(view, event, true).variance;
    return total;
}

RACY static bool try_totals(struct view view, const struct reader *owner, int64_t now,
                            struct estimate *estimates)
{
    const struct scheme *scheme = view.scheme;
    const struct ledger *ledger = view.ledger;
    const bool is_open = ledger->is_open;
    const int64_t open_ticks = is_open && now > ledger->entered_at ? now - ledger->entered_at : 0;
    view.owner =
        is_open && ledger->weight && owner && owner->read_at > ledger->entered_at ? owner : NULL;
    const double read = (double)ledger->read_entries + (view.owner != NULL);
    const double unseen_ticks =
        (double)(view.owner ? (now > owner->read_at ? now - owner->read_at : 0) : open_ticks);
    const bool has_unread = ledger->read_entries < ledger->entries || view.bypassed > 0;
    view.coverage = read > 0 ? read / ((double)ledger->entries + is_open + view.bypassed) *
                                   (1 - unseen_ticks / ((double)(ledger->ticks + open_ticks) + 1))
                             : 0;
    const struct estimate work = scheme->group_count > 1
                                     ? subset_total(&view, scheme->event_count, false)
                                     : (struct estimate){0};
    for (size_t e = 0; e < scheme->event_count; e++)
        estimates[e] = read == 0                      ? (struct estimate){NAN, 0, 0}
                       : is_always_counted(scheme, e) ? subset_total(&view, e, false)
                                                      : rotated_total(&view, e, work);
    return has_unread;
}

bool ledger_totals(const struct scheme *scheme, const struct ledger *ledger, uint64_t bypassed,
                   const struct account *account, const struct reader *owner, int64_t now,
                   struct estimate *estimates)
{
    struct seqlock_reader attempt = {0};
    while (seqlock_read_begin(&attempt, &ledger->version)) {
        const bool has_unread =
            try_totals((struct view){scheme, ledger, account, NULL, 0, (double)bypassed}, owner,
                       now, estimates);
        if (seqlock_read_end(&attempt, &ledger->version))
            return has_unread;
    }
    for (size_t e = 0; e < scheme->event_count; e++)
        estimates[e] = (struct estimate){NAN, 0, 0};
    return false;
}

RACY uint64_t ledger_reads(const struct ledger *ledger)
{
    return ledger->reads;
}
