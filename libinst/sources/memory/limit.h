/* The memory that the job may use on this node, from its control group and those above it. */
#ifndef INST_SOURCES_MEMORY_LIMIT_H
#define INST_SOURCES_MEMORY_LIMIT_H

/* In bytes; or NaN, and `absence` says why. It allocates, so it is for the start only. */
double memory_limit(const char **absence);

#endif
