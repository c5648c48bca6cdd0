/* Computes metrics on rows of counts, carrying each value's quality along. */
#ifndef INST_METRICS_EVALUATOR_H
#define INST_METRICS_EVALUATOR_H

#include "metrics/measures.h"
#include "metrics/request.h"

enum quality { QUALITY_EXACT, QUALITY_ESTIMATED, QUALITY_PARTIAL, QUALITY_UNAVAILABLE };

/* When several notes apply, the later kind here is kept. */
enum note_kind { NOTE_NONE, NOTE_NOT_COLLECTED, NOTE_REMARK, NOTE_DOUBT, NOTE_CAUSE };

struct value {
    double number;
    double error;    /* one standard error; NaN for an estimate that has none */
    double coverage; /* the share of the work that was really counted */
    enum quality quality;
    enum note_kind note_kind;
    const char *note; /* borrowed from the definitions, the evaluator or the row source */
    /* How values from different processor models combine. */
    bool additive;
    double weight;
};

#define DIVISION_BY_ZERO "division by zero"
#define FAILED_ITS_CHECK                                                                           \
    "doubtful: this metric, or one that it is made of, failed inst doctor --verify on this "       \
    "processor"

struct value value_exact(double number);
struct value value_unavailable(enum note_kind kind, const char *note);
void value_note(struct value *value, enum note_kind kind, const char *note);
const char *quality_name(enum quality quality);

/* A processor model among a launch's ranks. */
struct model {
    const char *arch;
    const struct strings *constants;
    const struct strings *doubted; /* ids of metrics, or NULL */
};

/* How the evaluator reads a row. `event` gets a position in the definitions' events. */
struct row_source {
    void *context;
    bool (*has_model)(void *context, const void *row, size_t model);
    struct value (*event)(void *context, const void *row, size_t model, size_t event);
    struct value (*measure)(void *context, const void *row, enum measure measure);
    const char *(*kind)(void *context, const void *row);
    struct value (*declared_measure)(void *context, const void *row, const char *name);
    /* The whole run's rows in turn, and then NULL. */
    const void *(*region)(void *context, size_t position);
};

struct evaluator;

/* The arguments must outlive the evaluator. `whole` is the row that total() reads. */
struct evaluator *evaluator_create(const struct definitions *definitions,
                                   const struct model *models, size_t model_count,
                                   const struct row_source *source, const void *whole);
void evaluator_destroy(struct evaluator *evaluator);
void evaluator_set_row(struct evaluator *evaluator, const void *row);
struct value evaluator_metric(struct evaluator *evaluator, const struct metric *metric);
/* Whether the metric's issue rule holds; unavailable if it has none or it cannot be evaluated. */
struct value evaluator_issue(struct evaluator *evaluator, const struct metric *metric);
/* Whether a condition in the metric's evidence holds. */
bool evaluator_holds(struct evaluator *evaluator, const struct metric *metric,
                     const struct expr *condition);
/* The seconds that the metric's issue costs on this row. */
double evaluator_stake(struct evaluator *evaluator, const struct metric *metric);

#endif
