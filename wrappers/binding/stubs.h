/* The code that a wrapped import is pointed at. Each binding has a stub of its own, which makes a
 * `struct call` and runs the wrapper. They are all in the library, so no code is made at run time.
 */
#ifndef INST_WRAPPERS_BINDING_STUBS_H
#define INST_WRAPPERS_BINDING_STUBS_H

#include "wrappers/binding/call.h"

#define MOST_BINDINGS 8192

extern struct binding bindings[MOST_BINDINGS] HIDDEN;

const void *stub_of(const struct binding *binding);
/* Code that enters the loader as the import's own PLT entry would have. */
const void *lazy_stub_of(const struct binding *binding);
/* NULL unless the address is a stub's. */
struct binding *binding_of_stub(const void *address);

#endif
