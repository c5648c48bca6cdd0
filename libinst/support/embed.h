/* Puts a file of the source tree into the program, as a NUL-terminated `const char symbol[]`. */
#ifndef INST_SUPPORT_EMBED_H
#define INST_SUPPORT_EMBED_H

#define EMBED_FILE(symbol, path)                                                                   \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n"        \
            ".incbin \"" INST_SOURCE_DIR "/" path "\"\n.byte 0\n.popsection");                     \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

#endif
