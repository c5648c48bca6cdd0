/* How an event can be counted on a machine. */
#ifndef INST_SUPPORT_COUNTABLE_H
#define INST_SUPPORT_COUNTABLE_H

enum countable {
    COUNTABLE_NOT,
    COUNTABLE_SOFTWARE,
    COUNTABLE_HARDWARE,
    COUNTABLE_NODE_WIDE, /* for the whole node and run only */
};

#endif
