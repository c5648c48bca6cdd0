#include "support/unwind_table.h"

/* Pointer encodings, from the Linux Standard Base. */
enum { LEB128 = 0x01, SIZE_BITS = 0x07, SIGNED = 0x08, RELATIVE = 0x10, INDEX_ENCODING = 0x3b };

/* From section 6.4.2 of DWARF 5. The last three keep an operand in their low six bits. */
enum instruction {
    CFA_NOP,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2,
    CFA_ADVANCE_4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEFINE,
    CFA_DEFINE_REGISTER,
    CFA_DEFINE_OFFSET,
    CFA_DEFINE_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_SIGNED,
    CFA_DEFINE_SIGNED,
    CFA_DEFINE_OFFSET_SIGNED,
    CFA_VALUE_EXPRESSION = 0x16,
    CFA_SIGN_RETURN_ADDRESS = 0x2d,
    CFA_ARGUMENTS_SIZE,
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};
enum { OP_DEREFERENCE = 0x06, OP_BASE_0 = 0x70, OP_BASE_31 = 0x8f };
enum { MOST_REMEMBERED = 3, MOST_LETTERS = 8, LARGEST_ENTRY = 1 << 20 };

/* After a failed read it gives zeros. */
struct cursor {
    const struct unwind_table *table;
    uintptr_t at, end;
    bool has_failed;
};

static uint64_t take(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    cursor->has_failed = cursor->has_failed || cursor->at + size > cursor->end ||
                         !cursor->table->read(cursor->table->context, cursor->at, &value, size);
    cursor->at += size;
    return cursor->has_failed ? 0 : value;
}

static uint64_t sign_extended(uint64_t value, size_t bits)
{
    return bits < 64 && (value >> (bits - 1) & 1) ? value | UINT64_MAX << bits : value;
}

static uint64_t take_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    size_t bits = 0;
    for (; (byte & 0x80) && bits < 64; bits += 7)
        value |= ((byte = take(cursor, 1)) & 0x7f) << bits;
    return is_signed ? sign_extended(value, bits) : value;
}

static uint64_t take_encoded(struct cursor *cursor, uint64_t encoding)
{
    const uintptr_t base = (encoding & 0x70) == RELATIVE ? cursor->at : 0;
    if ((encoding & SIZE_BITS) == LEB128)
        return base + take_leb128(cursor, encoding & SIGNED);
    const size_t size = (encoding & SIZE_BITS) == 2 ? 2 : (encoding & SIZE_BITS) == 3 ? 4 : 8;
    const uint64_t value = take(cursor, size);
    return base + (encoding & SIGNED ? sign_extended(value, 8 * size) : value);
}

static struct cursor open_entry(const struct unwind_table *table, uintptr_t address)
{
    struct cursor cursor = {table, address, UINTPTR_MAX, false};
    const uint64_t length = take(&cursor, 4);
    cursor.end = length <= LARGEST_ENTRY ? cursor.at + length : 0;
    return cursor;
}

/* A function's entry, with what it shares with others. */
struct entry {
    struct cursor common, own; /* their instructions */
    uint64_t code_factor, data_factor, return_register, encoding;
    uintptr_t start, size;
    bool has_augmentation, is_signal_frame;
};

static void read_common(struct entry *entry)
{
    struct cursor *cursor = &entry->common;
    char letters[MOST_LETTERS] = "";
    take(cursor, 4);
    const uint64_t version = take(cursor, 1);
    for (size_t i = 0; i + 1 < MOST_LETTERS && (letters[i] = (char)take(cursor, 1)); i++)
        continue;
    entry->code_factor = take_leb128(cursor, false);
    entry->data_factor = take_leb128(cursor, true);
    entry->return_register = version == 1 ? take(cursor, 1) : take_leb128(cursor, false);
    if (!(entry->has_augmentation = letters[0] == 'z'))
        return;
    const uint64_t length = take_leb128(cursor, false), end = cursor->at + length;
    for (const char *letter = letters; *letter; letter++) {
        if (*letter == 'R')
            entry->encoding = take(cursor, 1);
        else if (*letter == 'P')
            take_encoded(cursor, take(cursor, 1));
        else if (*letter == 'L')
            take(cursor, 1);
        entry->is_signal_frame |= *letter == 'S';
    }
    cursor->at = end;
}

/* The index has a pair of offsets for each function, to its code and its entry, in order of code.
 */
static uintptr_t search_index(const struct unwind_table *table, uintptr_t address)
{
    struct cursor cursor = {table, table->index, UINTPTR_MAX, !table->index};
    const uint64_t head = take(&cursor, 4);
    if ((head & 0xff) != 1 || head >> 24 != INDEX_ENCODING)
        return 0;
    take_encoded(&cursor, head >> 8 & 0xff);
    uint64_t low = 0, high = (uint32_t)take_encoded(&cursor, head >> 16 & 0xff);
    uintptr_t found = 0;
    for (const uintptr_t pairs = cursor.at; low < high;) {
        const uint64_t middle = (low + high) / 2;
        cursor.at = pairs + 8 * middle;
        const uint64_t pair = take(&cursor, 8);
        if (table->index + sign_extended((uint32_t)pair, 32) > address) {
            high = middle;
        } else {
            low = middle + 1;
            found = table->index + sign_extended(pair >> 32, 32);
        }
    }
    return cursor.has_failed ? 0 : found;
}

static bool find_entry(const struct unwind_table *table, uintptr_t address, struct entry *entry)
{
    const uintptr_t place = search_index(table, address);
    if (!place)
        return false;
    *entry = (struct entry){.own = open_entry(table, place)};
    entry->common = open_entry(table, place + 4 - take(&entry->own, 4));
    read_common(entry);
    entry->start = take_encoded(&entry->own, entry->encoding);
    entry->size = take_encoded(&entry->own, entry->encoding & SIZE_BITS);
    const uint64_t skipped = entry->has_augmentation ? take_leb128(&entry->own, false) : 0;
    entry->own.at += skipped;
    return !entry->own.has_failed && !entry->common.has_failed &&
           address - entry->start < entry->size && entry->return_register < REGISTER_COUNT;
}

bool unwind_table_function(const struct unwind_table *table, uintptr_t address, uintptr_t *start)
{
    struct entry entry;
    if (!find_entry(table, address, &entry))
        return false;
    *start = entry.start;
    return true;
}

/* Runs an entry's instructions up to an address. */
struct machine {
    const struct entry *entry;
    uintptr_t location, address;
    uintptr_t row_start; /* the last location that was not past the address */
    bool is_in_plt;
    struct frame_rule *rule, initial, remembered[MOST_REMEMBERED];
    size_t depth;
};

static struct recipe recipe_from(enum recipe_kind kind, uint64_t base, uint64_t offset)
{
    const bool fits = base <= FRAME_ADDRESS && (uint64_t)(int32_t)offset == offset;
    return (struct recipe){fits ? (uint8_t)kind : RECIPE_UNKNOWN, fits ? (uint8_t)base : 0,
                           (int32_t)offset};
}

/* Compilers write a register plus an offset, and may load from there. The linker writes one
 * expression for all of the PLT, whose entries have pushed a word by their eleventh byte. */
static struct recipe take_expression(struct machine *machine, struct cursor *cursor,
                                     bool gives_place)
{
    const uint64_t length = take_leb128(cursor, false);
    struct cursor inner = {cursor->table, cursor->at, cursor->at + length, false};
    cursor->has_failed |= length > cursor->end - cursor->at;
    cursor->at = inner.end;
    const uint64_t first = take(&inner, 1), offset = take_leb128(&inner, true),
                   base = first - OP_BASE_0;
    if (first < OP_BASE_0 || first > OP_BASE_31 || base >= REGISTER_COUNT)
        return (struct recipe){.kind = RECIPE_UNKNOWN};
    if (inner.at == inner.end)
        return recipe_from(gives_place ? RECIPE_STORED : RECIPE_SUM, base, offset);
    const uint64_t second = gives_place ? 0 : take(&inner, 1);
    if (second == OP_BASE_0 + PROGRAM_COUNTER) {
        machine->is_in_plt = true;
        return recipe_from(RECIPE_SUM, base, offset + (machine->address % 16 >= 11 ? 8 : 0));
    }
    return recipe_from(second == OP_DEREFERENCE && inner.at == inner.end ? RECIPE_STORED
                                                                         : RECIPE_UNKNOWN,
                       base, offset);
}

static void describe_register(struct machine *machine, struct cursor *cursor,
                              enum instruction instruction, uint64_t number)
{
    struct recipe recipe = {.kind = instruction == CFA_UNDEFINED ? RECIPE_NONE : RECIPE_UNCHANGED};
    if (instruction == CFA_OFFSET_EXTENDED || instruction == CFA_OFFSET_SIGNED)
        recipe = recipe_from(RECIPE_STORED, FRAME_ADDRESS,
                             machine->entry->data_factor *
                                 take_leb128(cursor, instruction == CFA_OFFSET_SIGNED));
    else if (instruction == CFA_REGISTER)
        recipe = recipe_from(RECIPE_SUM, take_leb128(cursor, false), 0);
    else if (instruction == CFA_EXPRESSION || instruction == CFA_VALUE_EXPRESSION)
        recipe = take_expression(machine, cursor, instruction == CFA_EXPRESSION);
    if (number < REGISTER_COUNT)
        machine->rule->recipes[number] =
            instruction == CFA_RESTORE_EXTENDED ? machine->initial.recipes[number] : recipe;
}

static void define_frame(struct machine *machine, struct cursor *cursor,
                         enum instruction instruction)
{
    struct recipe *frame = &machine->rule->recipes[FRAME_ADDRESS];
    const bool keeps_base =
        instruction == CFA_DEFINE_OFFSET || instruction == CFA_DEFINE_OFFSET_SIGNED;
    const uint64_t base = keeps_base ? frame->base : take_leb128(cursor, false);
    const uint64_t offset = instruction == CFA_DEFINE_REGISTER ? (uint64_t)frame->offset
                            : instruction >= CFA_DEFINE_SIGNED
                                ? machine->entry->data_factor * take_leb128(cursor, true)
                                : take_leb128(cursor, false);
    *frame = recipe_from(base < REGISTER_COUNT ? RECIPE_SUM : RECIPE_UNKNOWN, base, offset);
}

static bool execute(struct machine *machine, struct cursor *cursor)
{
    const uint64_t byte = take(cursor, 1), operand = byte & 0x3f;
    const enum instruction instruction = (enum instruction)(byte & 0xc0 ? byte & 0xc0 : byte);
    switch (instruction) {
    case CFA_ADVANCE:
        machine->location += machine->entry->code_factor * operand;
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        machine->location +=
            machine->entry->code_factor * take(cursor, (size_t)1 << (instruction - CFA_ADVANCE_1));
        return true;
    case CFA_OFFSET:
    case CFA_RESTORE:
        describe_register(machine, cursor,
                          instruction == CFA_OFFSET ? CFA_OFFSET_EXTENDED : CFA_RESTORE_EXTENDED,
                          operand);
        return true;
    case CFA_OFFSET_EXTENDED:
    case CFA_RESTORE_EXTENDED:
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
    case CFA_REGISTER:
    case CFA_EXPRESSION:
    case CFA_OFFSET_SIGNED:
    case CFA_VALUE_EXPRESSION:
        describe_register(machine, cursor, instruction, take_leb128(cursor, false));
        return true;
    case CFA_DEFINE:
    case CFA_DEFINE_REGISTER:
    case CFA_DEFINE_OFFSET:
    case CFA_DEFINE_SIGNED:
    case CFA_DEFINE_OFFSET_SIGNED:
        define_frame(machine, cursor, instruction);
        return true;
    case CFA_DEFINE_EXPRESSION:
        machine->rule->recipes[FRAME_ADDRESS] = take_expression(machine, cursor, false);
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->depth < MOST_REMEMBERED)
            machine->remembered[machine->depth] = *machine->rule;
        return machine->depth++ < MOST_REMEMBERED;
    case CFA_RESTORE_STATE:
        if (machine->depth)
            *machine->rule = machine->remembered[machine->depth - 1];
        return machine->depth-- > 0;
    case CFA_ARGUMENTS_SIZE:
        take_leb128(cursor, false);
        return true;
    default:
        return instruction == CFA_NOP || instruction == CFA_SIGN_RETURN_ADDRESS;
    }
}

static bool run(struct machine *machine, struct cursor cursor)
{
    while (cursor.at < cursor.end && machine->location <= machine->address) {
        machine->row_start = machine->location;
        if (!execute(machine, &cursor) || cursor.has_failed)
            return false;
    }
    return true;
}

bool unwind_table_rule(const struct unwind_table *table, uintptr_t address, struct frame_rule *rule)
{
    struct entry entry;
    if (!find_entry(table, address, &entry))
        return false;
    *rule = (struct frame_rule){.function = entry.start,
                                .recipes[STACK_POINTER] = {RECIPE_SUM, FRAME_ADDRESS, 0},
                                .recipes[FRAME_ADDRESS] = {RECIPE_UNKNOWN, 0, 0},
                                .return_register = (uint8_t)entry.return_register,
                                .is_signal_frame = entry.is_signal_frame};
    struct machine machine = {.entry = &entry,
                              .location = entry.start,
                              .address = address,
                              .row_start = entry.start,
                              .rule = rule};
    if (!run(&machine, entry.common))
        return false;
    machine.initial = *rule;
    if (!run(&machine, entry.own))
        return false;
    rule->from = machine.is_in_plt ? address : machine.row_start;
    rule->to = machine.is_in_plt            ? address + 1
               : machine.location > address ? machine.location
                                            : entry.start + entry.size;
    return true;
}
