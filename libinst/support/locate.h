/* Finds inst's own files, in a build tree or in an installation that may have been moved. */
#ifndef INST_SUPPORT_LOCATE_H
#define INST_SUPPORT_LOCATE_H

enum folder { FOLDER_BIN, FOLDER_LIB, FOLDER_LIBEXEC, FOLDER_INCLUDE };

/* The folder that holds `file`. The caller frees it. */
char *locate_folder(enum folder folder, const char *file);
char *locate_file(enum folder folder, const char *file);

#endif
