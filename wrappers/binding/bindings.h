/* Puts the wrappers in the way of the program's calls, by rewriting each module's own imports.
 *
 * libinst defines none of the wrapped names, so the loader binds every import just as it would
 * without inst: to the same library and version, or to nothing. inst then takes that address as the
 * wrapper's target, and stores a stub's address in its place. An import that is bound lazily stays
 * so; its relocation is changed to have the loader fill in the target instead. */
#ifndef INST_WRAPPERS_BINDING_BINDINGS_H
#define INST_WRAPPERS_BINDING_BINDINGS_H

#include "wrappers/binding/call.h"

/* Other libraries use words like "signal" and "daemon" for things of their own. With OTHER_LIBRARY,
 * the calls that a library makes to itself are left alone. */
enum name_owner { ANY_LIBRARY, OTHER_LIBRARY, C_LIBRARY };
void bindings_add(const struct wrapper *list, enum name_owner owner);
/* One wrapper for all the names that no list has and that `accepts` does, as of OTHER_LIBRARY. */
void bindings_add_fallback(const struct wrapper *wrapper, bool (*accepts)(const char *symbol));
/* Rewrites the modules that were loaded since the last call. The caller must be inside the loader,
 * so that no other thread has one half loaded. */
void bindings_catch_up(void);
bool bindings_are_behind(void);
/* Whether the address is in a module that was there at the first call. */
bool bindings_is_original(const void *address);

/* Whether the program itself defines a function that libraries can see, and whether it imports one.
 */
bool program_defines(const char *symbol);
bool program_imports(const char *symbol);

bool bindings_have(const char *symbol);
/* What to hand out instead of the definition that a lookup has found. */
const void *bindings_stand_in(const char *symbol, const void *found);
/* After a call through the binding: a definition from the library that the call reached, or else
 * from any module. It takes no lock in the first case. */
void *binding_symbol(const struct binding *binding, const char *name);
/* The first definition in any module, as for a variable, of which the program may have a copy. */
void *process_symbol(const char *name);

#endif
