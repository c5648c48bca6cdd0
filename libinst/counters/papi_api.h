/* A copy of PAPI that is inst's alone, so that the program may use PAPI as it likes. */
#ifndef INST_COUNTERS_PAPI_API_H
#define INST_COUNTERS_PAPI_API_H

#include "counters/code.h"

#include <papi.h>
#include <perfmon/pfmlib.h>

/* clang-format off */
#define PAPI_FUNCTIONS(X) \
    X(PAPI_library_init) X(PAPI_thread_init) X(PAPI_register_thread) \
    X(PAPI_unregister_thread) X(PAPI_get_component_info) X(PAPI_event_name_to_code) \
    X(PAPI_query_event) X(PAPI_get_event_info) X(PAPI_enum_event) \
    X(PAPI_create_eventset) X(PAPI_add_event) X(PAPI_start) \
    X(PAPI_stop) X(PAPI_read) X(PAPI_cleanup_eventset) \
    X(PAPI_destroy_eventset) X(PAPI_get_opt) X(PAPI_num_components) \
    X(PAPI_disable_component) X(pfm_initialize) \
    X(pfm_get_pmu_info) X(pfm_get_os_event_encoding) X(pfm_get_event_info) \
    X(pfm_get_event_next) X(pfm_get_event_attr_info)
/* clang-format on */

#define PAPI_POINTER(name) __typeof__(name) *(name);
struct papi_api {
    PAPI_FUNCTIONS(PAPI_POINTER)
    bool loaded;   /* the functions above can be called */
    bool counting; /* and PAPI's perf_event component works here */
    char problem[PAPI_HUGE_STR_LEN];
};
extern struct papi_api papi;

/* Loads PAPI without starting it, once. False if the functions above cannot be had. */
bool papi_open(void);
/* Lets the component that this event names start with PAPI. The others stay off, since some start
 * a GPU's runtime. */
void papi_want_component(const char *event);
bool papi_is_wanted(const PAPI_component_info_t *component);
/* Whether the event's name starts with the component's and `:::`. */
bool papi_is_event_of(const char *event, const PAPI_component_info_t *component);
/* Loads and starts PAPI, once. Not thread-safe. */
void papi_load(void);

#endif
