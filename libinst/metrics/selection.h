/* From metrics to the events that they need. */
#ifndef INST_METRICS_SELECTION_H
#define INST_METRICS_SELECTION_H

#include "metrics/request.h"
#include "support/countable.h"

/* Says how an event, spelled as event_respell() gives it, can be counted. Asked once per event. */
typedef enum countable (*event_probe)(void *context, const char *respelled);

struct index_set {
    size_t *items;
    size_t count;
};
bool index_set_has(const struct index_set *set, size_t item);
void index_set_add(struct index_set *set, size_t item);

struct candidate {
    char *name;      /* as first spelled */
    char *respelled; /* as the probe saw it */
    enum countable countable;
    bool chosen;
};

/* What one metric needs: positions in `candidates`, or in `missing` the ones that stop it. */
struct need {
    bool known, met;
    struct index_set events, missing;
    const char *reason; /* from unavailable() */
};

struct selection {
    const struct definitions *definitions;
    const char *arch;
    const struct strings *constants;
    event_probe probe;
    void *context;
    bool is_recorded; /* the probe tells what was counted, so if_counted() is like the rest */
    struct candidate *candidates;
    size_t count;
    struct dict keys;
    struct need *needs; /* by metric */
    struct bundle {
        struct index_set events; /* that are best counted together */
        uint32_t depth;          /* of their metric in its tree */
    } * bundles;
    size_t bundle_count;
    struct strings samples;
};

/* The arguments must outlive the selection. */
struct selection *selection_create(const struct definitions *definitions, const char *arch,
                                   const struct strings *constants, event_probe probe,
                                   void *context);
void selection_destroy(struct selection *selection);
const struct need *selection_need(struct selection *selection, const struct metric *metric);
/* The event's position among the candidates. */
size_t selection_event(struct selection *selection, const char *name);
/* Chooses the request's events and the view's. Those that cannot be counted are chosen too, so
 * that the reason gets recorded. */
void selection_choose(struct selection *selection, const struct request *request,
                      const struct view *view);
/* The chosen event that counts cycles, or NO_INDEX. */
size_t selection_clock(struct selection *selection);

#endif
