#include "tools/store/symbols.h"

#include "support/names.h"
#include "tools/store/code_index.h"
#include "tools/support/function_names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

char *demangle_cxx(const char *name, char *buffer, size_t *length,
                   int *status) __asm__("__cxa_demangle");

struct module {
    struct module *next;
    char *path, *build_id, *problem;
    Dwfl *session;
    Dwfl_Module *handle; /* NULL if there is a problem */
    struct code_index index;
    bool filters_read;
    struct strings filters;
};

struct symbols {
    struct module *modules;
};

struct symbols *symbols_create(void)
{
    /* Compute nodes have no network, and libdw would wait for it. */
    unsetenv("DEBUGINFOD_URLS");
    return must_alloc(1, sizeof(struct symbols));
}

void symbols_destroy(struct symbols *symbols)
{
    for (struct module *module = symbols ? symbols->modules : NULL, *next; module; module = next) {
        next = module->next;
        code_index_clear(&module->index);
        dwfl_end(module->session);
        strings_clear(&module->filters);
        free(module->path);
        free(module->build_id);
        free(module->problem);
        free(module);
    }
    free(symbols);
}

static bool has_build_id(Dwfl_Module *handle, const char *expected)
{
    const unsigned char *bytes;
    GElf_Addr address;
    struct text hex = {0};
    for (int i = 0, length = dwfl_module_build_id(handle, &bytes, &address); i < length; i++)
        text_addf(&hex, "%02x", bytes[i]);
    char *found = text_take(&hex);
    const bool same = *expected ? starts_with(found, expected) : !*found;
    free(found);
    return same;
}

struct module *symbols_module(struct symbols *symbols, const char *path, const char *build_id)
{
    for (struct module *module = symbols->modules; module; module = module->next)
        if (strcmp(module->path, path) == 0 && strcmp(module->build_id, build_id) == 0)
            return module;
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct module *module = must_alloc(1, sizeof *module);
    *module = (struct module){.next = symbols->modules,
                              .path = must_strdup(path),
                              .build_id = must_strdup(build_id),
                              .session = dwfl_begin(&callbacks)};
    symbols->modules = module;
    module->handle = dwfl_report_elf(module->session, path, path, -1, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    if (!module->handle && path[0] == '/') {
        module->problem = must_format("%s cannot be read, so its code is shown by offset", path);
    } else if (module->handle && !has_build_id(module->handle, build_id)) {
        module->problem =
            must_format("%s was rebuilt since the run, so its code is shown by offset", path);
        module->handle = NULL;
    }
    module->index.handle = module->handle;
    return module;
}

const char *module_problem(const struct module *module)
{
    return module->problem;
}

/* Keeps a compiler's suffix, such as ._omp_fn.0, behind the demangled name. */
static char *demangled(const char *symbol, size_t length)
{
    const size_t stem = strcspn(symbol, ".@") < length ? strcspn(symbol, ".@") : length;
    char *mangled = must_strndup(symbol, stem);
    char *plain = starts_with(mangled, "_Z") ? demangle_cxx(mangled, NULL, NULL, &(int){0}) : NULL;
    char *name = must_format("%s%.*s", plain ? plain : mangled,
                             symbol[stem] == '@' ? 0 : (int)(length - stem), symbol + stem);
    free(plain);
    free(mangled);
    return name;
}

static char *plain_name(const char *symbol, size_t length, bool may_be_fortran)
{
    char *name = demangled(symbol, length), *procedure = may_be_fortran ? fortran_name(name) : NULL;
    free(procedure ? name : NULL);
    return procedure ? procedure : name;
}

static const char *symbol_at(struct module *module, uint64_t offset, uint64_t *start, uint64_t *end)
{
    return code_index_symbol(&module->index, offset, start, end);
}

bool module_function_range(struct module *module, uint64_t offset, uint64_t *start, uint64_t *end)
{
    return symbol_at(module, offset, start, end) != NULL;
}

uint64_t module_function_start(struct module *module, uint64_t offset)
{
    return module ? code_index_unwind_start(&module->index, offset) : offset;
}

static char *name_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *linkage =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    const char *plain = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_name, &attribute));
    if (linkage && starts_with(linkage, "_Z"))
        return demangled(linkage, strlen(linkage));
    return plain ? must_strdup(plain) : NULL;
}

static bool is_fortran(Dwarf_Die *unit)
{
    const int language = dwarf_srclang(unit);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static void replace(char **name, char *better)
{
    if (better) {
        free(*name);
        *name = better;
    }
}

/* Outlined functions sit inside their owners' entries, though not inside their address ranges,
 * which is why dwarf_getscopes() does not find them. */
static bool find_scopes(Dwarf_Die *parent, Dwarf_Die *enclosing, Dwarf_Addr address, bool fortran,
                        struct place *place)
{
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); status == 0;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        const bool holds = dwarf_haspc(&die, address) > 0;
        if (holds && tag == DW_TAG_inlined_subroutine)
            replace(&place->inlined, name_of(&die));
        /* Fortran's symbols are decorated: MAIN__, solve_, __grid_MOD_solve. */
        if (holds && tag == DW_TAG_subprogram && fortran && !place->owner)
            replace(&place->function, name_of(&die));
        if (holds && tag == DW_TAG_subprogram && fortran && place->owner && enclosing)
            replace(&place->owner, name_of(enclosing));
        const bool may_hold_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                                   tag == DW_TAG_namespace || tag == DW_TAG_module;
        const bool is_named =
            tag == DW_TAG_subprogram && !dwarf_hasattr_integrate(&die, DW_AT_artificial);
        if (((holds || may_hold_code) &&
             find_scopes(&die, is_named ? &die : enclosing, address, fortran, place)) ||
            holds)
            return true;
    }
    return false;
}

/* Several lines can share a function's first address; the first of them is its heading. */
static Dwarf_Line *line_at(Dwarf_Die *unit, Dwarf_Addr address, bool is_entry)
{
    Dwarf_Lines *lines;
    size_t count = 0;
    if (is_entry)
        dwarf_getsrclines(unit, &lines, &count);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr at;
        bool is_end;
        if (dwarf_lineaddr(line, &at) == 0 && at == address &&
            dwarf_lineendsequence(line, &is_end) == 0 && !is_end)
            return line;
    }
    return dwarf_getsrc_die(unit, address);
}

static void add_line(Dwarf_Die *unit, Dwarf_Line *line, struct place *place)
{
    int number = 0;
    const char *file =
        line && dwarf_lineno(line, &number) == 0 ? dwarf_linesrc(line, NULL, NULL) : NULL;
    if (!file || number <= 0)
        return;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    place->file =
        file[0] == '/' || !folder ? must_strdup(file) : must_format("%s/%s", folder, file);
    place->line = (uint32_t)number;
}

static int number_of(Dwarf_Line *line)
{
    int number = 0;
    return line && dwarf_lineno(line, &number) == 0 ? number : 0;
}

/* Whether `line` starts code on the same line of the same file as `other`. */
static bool is_code_of(Dwarf_Line *line, Dwarf_Line *other, Dwarf_Addr *address)
{
    bool is_end;
    return number_of(line) == number_of(other) &&
           dwarf_linesrc(line, NULL, NULL) == dwarf_linesrc(other, NULL, NULL) &&
           dwarf_lineaddr(line, address) == 0 && dwarf_lineendsequence(line, &is_end) == 0 &&
           !is_end;
}

static void keep_common_start(char **name, const char *other)
{
    int length = 0;
    while ((*name)[length] && (*name)[length] == other[length])
        length++;
    if ((*name)[length] != other[length])
        replace(name, must_format("%.*s...", length, *name));
}

/* Whether the code holds the target's address as x86 would: in 32 bits, relative or absolute. */
static bool refers_to(struct module *module, uint64_t start, uint64_t end, uint64_t target)
{
    Dwarf_Addr within = start, bias;
    Elf_Scn *section = dwfl_module_address_section(module->handle, &within, &bias);
    const Elf_Data *code = section ? elf_getdata(section, NULL) : NULL;
    int32_t word;
    for (;
         code && code->d_buf && start + sizeof word <= end && within + sizeof word <= code->d_size;
         start++, within++) {
        memcpy(&word, (const char *)code->d_buf + within, sizeof word);
        if ((uint64_t)word == target || start + sizeof word + (uint64_t)word == target)
            return true;
    }
    return false;
}

/* Clang records no owner for an outlined function. The owner is a function whose code has the
 * directive's line. Of a template's instances it is the one that takes the function's address;
 * where that cannot be seen, only what their names share is certain. */
static char *owner_by_line(struct module *module, struct code_unit *holder, uint64_t offset,
                           Dwarf_Line *directive)
{
    Dwarf_Die *unit = &holder->lines;
    const Dwarf_Addr bias = module->index.bias;
    Dwarf_Lines *lines;
    size_t count = 0;
    dwarf_getsrclines(unit, &lines, &count);
    char *owner = NULL;
    uint64_t around = 0; /* the outlined function that holds the directive, if one does */
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr at;
        uint64_t start, end;
        const char *symbol = is_code_of(dwarf_onesrcline(lines, i), directive, &at)
                                 ? symbol_at(module, at + bias, &start, &end)
                                 : NULL;
        if (!symbol)
            continue;
        /* The compiler's own functions start with a dot. */
        if (symbol[0] == '.' || is_clang_outlined(symbol)) {
            const int heading = number_of(line_at(unit, start - bias, true));
            around = heading > 0 && heading < number_of(directive) ? start : around;
            continue;
        }
        struct place site = {0};
        find_scopes(&holder->scopes, NULL, at, false, &site);
        char *name = site.inlined ? site.inlined : demangled(symbol, strlen(symbol));
        if (i + 1 < count && dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &end) == 0 &&
            refers_to(module, at + bias, end + bias, offset)) {
            free(owner);
            return name;
        }
        if (owner)
            keep_common_start(&owner, name);
        else
            owner = must_strdup(name);
        free(name);
    }
    return owner || !around
               ? owner
               : owner_by_line(module, holder, around, line_at(unit, around - bias, true));
}

bool is_clang_outlined(const char *function)
{
    return strstr(function, ".omp_outlined") != NULL;
}

static bool is_in_namespace_std(const char *symbol)
{
    if (!starts_with(symbol, "_Z"))
        return false;
    const char *name = symbol + 2 + strspn(symbol + 2, "NKRO");
    return name[0] == 'S' || starts_with(name, "9__gnu_cxx");
}

void module_locate(struct module *module, uint64_t offset, bool is_entry, struct place *place)
{
    *place = (struct place){0};
    uint64_t start, end;
    const char *symbol = symbol_at(module, offset, &start, &end);
    if (!symbol)
        return;
    const char *outlined = strstr(symbol, is_clang_outlined(symbol) ? ".omp_outlined" : "._omp_fn");
    struct code_unit *holder = code_index_unit(&module->index, offset);
    const bool fortran = holder && is_fortran(&holder->scopes);
    place->function = plain_name(symbol, strlen(symbol), fortran || !holder);
    place->is_system = is_in_namespace_std(symbol);
    if (outlined && outlined != symbol)
        place->owner = plain_name(symbol, (size_t)(outlined - symbol), fortran || !holder);
    if (!holder)
        return;
    const Dwarf_Addr address = offset - module->index.bias;
    Dwarf_Line *line = line_at(&holder->lines, address, is_entry);
    add_line(&holder->lines, line, place);
    place->is_system |= place->file && (starts_with(place->file, "/usr/include/") ||
                                        strstr(place->file, "/include/c++/"));
    if (is_entry && outlined == symbol && place->line)
        place->owner = owner_by_line(module, holder, offset, line);
    if (!is_entry || fortran)
        find_scopes(&holder->scopes, NULL, address, fortran, place);
    if (fortran && outlined && outlined != symbol)
        replace(&place->function, must_format("%s%s", place->owner, outlined));
}

/* GCC calls every lambda operator(). Its class lies within the function that wrote it. */
static char *inlined_name(Dwarf_Die *die)
{
    char *name = name_of(die);
    Dwarf_Attribute attribute;
    Dwarf_Die origin, *scopes = NULL;
    const int count =
        name && starts_with(name, "operator()") &&
                dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin)
            ? dwarf_getscopes_die(&origin, &scopes)
            : 0;
    for (int i = 1; i < count; i++) {
        char *writer = dwarf_tag(&scopes[i]) == DW_TAG_subprogram ? name_of(&scopes[i]) : NULL;
        if (writer && starts_with(name, "operator()"))
            replace(&name, must_format("%s::{lambda}", writer));
        free(writer);
    }
    free(scopes);
    return name;
}

static void add_inlined(Dwarf_Die *parent, Dwarf_Addr address, struct strings *functions)
{
    Dwarf_Die die;
    int status = dwarf_child(parent, &die);
    while (status == 0 && (dwarf_tag(&die) == DW_TAG_subprogram || dwarf_haspc(&die, address) <= 0))
        status = dwarf_siblingof(&die, &die);
    if (status != 0)
        return;
    char *name = dwarf_tag(&die) == DW_TAG_inlined_subroutine ? inlined_name(&die) : NULL;
    Dwarf_Attribute attribute;
    const char *linkage =
        dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
    /* Names that start with an underscore are the compiler's and the C library's. */
    if (name && !strchr("_.", *name) && !(linkage && is_in_namespace_std(linkage)))
        strings_add(functions, name);
    free(name);
    add_inlined(&die, address, functions);
}

void module_functions_at(struct module *module, uint64_t offset, struct strings *functions)
{
    uint64_t start, end;
    const char *symbol = symbol_at(module, offset, &start, &end);
    if (!symbol)
        return;
    struct code_unit *holder = code_index_unit(&module->index, offset);
    Dwarf_Die *function = holder ? code_unit_function(holder, offset - module->index.bias) : NULL;
    const bool fortran = holder && is_fortran(&holder->scopes);
    struct place place = {0};
    /* Only the debug information knows what MAIN__ is called, and whose a region of Clang's is. */
    if ((holder && starts_with(symbol, "MAIN__")) || is_clang_outlined(symbol))
        module_locate(module, start, true, &place);
    char *name = place.owner && is_clang_outlined(symbol)
                     ? must_format("%s.omp_outlined", place.owner)
                 : place.function ? must_strdup(place.function)
                                  : plain_name(symbol, strlen(symbol), fortran || !holder);
    strings_add(functions, name);
    free(name);
    place_clear(&place);
    if (function)
        add_inlined(function, offset - module->index.bias, functions);
}

static void read_filters(struct module *module)
{
    static const char prefix[] = "inst_filter_";
    module->filters_read = true;
    for (int i = 0, count = module->handle ? dwfl_module_getsymtab(module->handle) : 0; i < count;
         i++) {
        GElf_Sym symbol;
        const char *name = dwfl_module_getsym(module->handle, i, &symbol, NULL);
        if (!name || !starts_with(name, prefix))
            continue;
        struct text pattern = {0};
        for (const char *hex = name + strlen(prefix); hex[0] && hex[1]; hex += 2)
            text_addf(&pattern, "%c", (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
        if (pattern.length > 1)
            strings_add_once(&module->filters, pattern.data);
        free(pattern.data);
    }
}

bool module_keeps_function(struct module *module, const char *name)
{
    if (!module->filters_read)
        read_filters(module);
    char *bare = must_strndup(name, strcspn(name, "("));
    bool has_includes = false, included = false, excluded = false;
    for (size_t i = 0; i < module->filters.count; i++) {
        const char *filter = module->filters.items[i];
        has_includes |= filter[0] == '+';
        *(filter[0] == '+' ? &included : &excluded) |= pattern_matches(filter + 1, bare, false);
    }
    free(bare);
    return !excluded && (included || !has_includes);
}

void place_clear(struct place *place)
{
    free(place->function);
    free(place->inlined);
    free(place->owner);
    free(place->file);
    *place = (struct place){0};
}
