#ifndef INST_TESTS_BENCH_SYNTHETIC_MPI_H
#define INST_TESTS_BENCH_SYNTHETIC_MPI_H

#include "format/writer.h"

struct synthetic_mpi {
    int ranks, per_node, neighbours, sites;
    int first_path; /* of the MPI calls */
};

/* Adds a rank's MPI paths, their rows and the tables, and returns its seconds in them. */
double synthetic_mpi_put(struct journal_writer *writer, const struct synthetic_mpi *job, int rank);
/* What all the ranks so far really waited. */
void synthetic_mpi_print_truth(void);

#endif
