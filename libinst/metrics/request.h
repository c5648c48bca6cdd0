/* What the user asked to count or see: analyses, metrics, events and constants. */
#ifndef INST_METRICS_REQUEST_H
#define INST_METRICS_REQUEST_H

#include "metrics/definitions.h"

#define DEFAULT_ANALYSIS "overview"

struct request {
    struct strings analyses, metrics, events, samples;
    struct strings constants; /* NAME=VALUE; the last of a name wins */
};

bool request_is_empty(const struct request *request);
void request_clear(struct request *request);

/* Whether the text is NAME=VALUE with a number for a value. */
bool constant_is_valid(const char *setting, struct error *error);
/* Reads a percentage like 2 or 0.5% as a fraction. */
bool overhead_parse(const char *percent, double *fraction, struct error *error);
bool constant_find(const struct strings *constants, const char *name, double *value);

/* The request's metrics in order, under their analyses' headings. */
struct view_line {
    const char *heading;
    const struct metric *metric; /* NULL for a heading */
    uint32_t depth, tags;
};

struct view {
    struct view_line *lines;
    size_t count;
    const struct analysis **analyses;
    size_t analysis_count;
};

/* Fills the view with all that is known. Returns false, for the first name that is not. */
bool view_build(struct view *view, const struct definitions *definitions,
                const struct request *request, const char *arch, struct error *error);
/* Fails if an analysis is for other architectures only. */
bool view_fits(const struct view *view, const struct definitions *definitions, const char *arch,
               struct error *error);
bool view_has(const struct view *view, const struct metric *metric);
void view_clear(struct view *view);

#endif
